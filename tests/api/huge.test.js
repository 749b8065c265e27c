// Jobs too large for wasm. They grow its memory for good, so they have a process of their own.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertWorks, Engine } from "./support.js";

test("a job whose one tile would not fit in memory is refused, or gets under way", async () => {
  const engine = await Engine.create({ backend: "cpu" });
  const [side, controller] = [12_000, new AbortController()];
  const control = { signal: controller.signal, onProgress: () => controller.abort() };
  const options = { radius: 1, steps: 20_000, ...control };
  const call = engine.filterArray(new Float32Array(side * side), [side, side], options);
  await assert.rejects(call, /memory|limit|abort/);
  await assertWorks(engine);
});

test("an input is refused where the runtime allows wasm only 256 MiB", () => {
  const script = `
    import { assertWorks, Engine } from "${new URL("./support.js", import.meta.url)}";
    const engine = await Engine.create({ backend: "cpu" });
    const error = await engine.filterArray(new Float32Array(1e8), [1e8]).catch((error) => error);
    await assertWorks(engine);
    console.log(error.name);`;
  const flags = ["--wasm-max-mem-pages=4096", "--input-type=module", "--eval", script];
  assert.equal(execFileSync(process.execPath, flags, { encoding: "utf8" }), "OutOfMemoryError\n");
});

test("a pixelation over a picture of one very long row", async () => {
  const engine = await Engine.create({ backend: "cpu" });
  const width = 60_000_000;
  const data = new Uint8Array(width).fill(80, width - 4);
  const picture = await engine.open({ data, width, height: 1, channels: 1 });
  const all = { shape: "rectangle", x: 0, y: 0, width, height: 1 };
  await picture.filter({ regions: [{ ...all, effect: "pixelate" }] });
  assert.deepEqual([...(await picture.read()).data.subarray(-9)], [0, ...Array(8).fill(40)]);
  await engine.close();
});
