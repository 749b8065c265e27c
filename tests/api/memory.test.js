// Wasm has 4 GiB, and running out of it is a trap from which an engine does not come back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { initSync } from "../../pkg/core.js";
import { assertWorks, Engine, noisyPixels, verify } from "./support.js";

const MIB = 2 ** 20;
/** Far more than the slack that the engine keeps, so that a block that it overlooks is fatal. */
const PICTURE_MIB = 96;
const BALLAST_MIB = 32;
const HEAP_MIB = 1024;

const ELLIPSE = { shape: "ellipse", x: 9, y: 9, width: 99, height: 99 };

test("as memory runs short, each call is done or refused, and the engine goes on", async () => {
  // Pages that are never touched cost nothing, and leave the engine a small heap.
  const { memory } = initSync({});
  memory.grow(((4096 - HEAP_MIB) * MIB - memory.buffer.byteLength) / 65_536);

  const engine = await Engine.create({ backend: "cpu" });
  const [width, height] = [4096, (PICTURE_MIB * MIB) / 4 / 4096];
  const data = new Uint8ClampedArray(Buffer.alloc(4 * width * height, noisyPixels(251, 9).data));
  const picture = await engine.open({ data, width, height });
  await picture.filter({ radius: 0 });
  const evidence = await picture.evidence();
  const values = new Float32Array(width * height).fill(NaN, 0, 1);

  const calls = new Map([
    ["blur", () => picture.filter({ radius: 1 })],
    ["regions", () => picture.filter({ regions: [ELLIPSE, { ...ELLIPSE, effect: "fill" }] })],
    ["invert", () => picture.filter({ regions: [{ ...ELLIPSE, invert: true, effect: "fill" }] })],
    ["array", () => engine.filterArray(values, [height, width], { radius: 0 })],
    ["verify", () => verify({ ...evidence, options: { regions: [ELLIPSE] } })],
  ]);
  const openings = new Map();
  for (const format of ["png", "jpeg", "webp", "tiff", "pnm"]) {
    const { bytes } = await picture.save({ format });
    openings.set(`open ${format}`, async () => (await engine.open(bytes)).close());
  }
  // A codec has memory of its own, so a full engine can still save.
  await sweep(engine, calls, () => picture.save({ format: "jpeg" }));
  await sweep(engine, openings);
});

/** Fills the heap, then frees it bit by bit. Every call must be refused at first, and done at last. */
async function sweep(engine, calls, whenFull) {
  const filler = {
    data: new Float32Array((BALLAST_MIB * MIB) / 4),
    shape: [(BALLAST_MIB * MIB) / 4],
  };
  const refusal = (error) => {
    assert.equal(error.name, "OutOfMemoryError", error.stack);
    assert.match(error.message, /not enough memory.*another \d+ MB/);
  };
  const ballast = [];
  await (async () => {
    for (;;) ballast.push(await engine.open(filler));
  })().catch(refusal);

  await whenFull?.();
  const full = ballast.length;
  while (calls.size) {
    assert.ok(ballast.length, `Never done: ${[...calls.keys()]}`);
    for (const [name, call] of calls) {
      await call().then(() => {
        assert.ok(ballast.length < full, `${name} needed no memory.`);
        calls.delete(name);
      }, refusal);
    }
    await assertWorks(engine);
    await ballast.pop().close();
  }
  for (const each of ballast) await each.close();
}
