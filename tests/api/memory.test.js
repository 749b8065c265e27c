// Wasm has 4 GiB, and running out of it is a trap from which an engine does not come back.

import assert from "node:assert/strict";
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
