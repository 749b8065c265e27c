// Results that go into the caller's own memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, assertWorks, noise, noisyPixels, onEachBackend, row } from "./support.js";

const BOX = { filter: "box", radius: 1, edge: "nearest" };

onEachBackend((engine) => {
  test("an array's result fills out, and nothing around it", async () => {
    for (const Type of [Float32Array, Float64Array]) {
      const all = new Type(5).fill(7);
      const out = all.subarray(1, 4);
      const { data } = await engine.filterArray(new Type([0, 3, 9]), [3], { ...BOX, out });
      assert.equal(data, out);
      assertClose(all, [7, 1, 4, 7, 7]);
    }
  });

  test("out may be the input itself, also where that is not finite", async () => {
    const data = new Float32Array([0, 3, 9, 0, Infinity]);
    await engine.filterArray(data, [5], { ...BOX, out: data });
    assertClose(data, [1, 4, 4, Infinity, Infinity]);

    const image = row([0, 0, 0, 255], [255, 90, 0, 255]);
    assert.equal((await engine.filterImageData(image, { ...BOX, out: image })).image, image);
    assert.deepEqual([...image.data], [85, 30, 0, 255, 170, 60, 0, 255]);
  });

  test("an out that does not fit is refused, and left as it was", async () => {
    for (const out of [new Float32Array(3), new Float64Array(2), new Int32Array(4), [0, 0, 0, 0]]) {
      await assert.rejects(engine.filterArray(noise(4), [4], { out }), /option out.*Float32Array/);
      assert.ok(out.every((value) => value === 0));
    }
    for (const out of [noisyPixels(3, 2), new Uint8ClampedArray(24), { width: 2, height: 3 }]) {
      await assert.rejects(engine.filterImageData(noisyPixels(2, 3), { out }), /option out/);
    }
  });

  test("an input or an out that is transferred during the call is an error, not a crash", async () => {
    for (const end of [0, 1]) {
      const ends = [noise(4), new Float32Array(4)];
      const call = engine.filterArray(ends[0], [4], { out: ends[1] });
      structuredClone(ends[end].buffer, { transfer: [ends[end].buffer] });
      await assert.rejects(call, /transferred/);
      await assertWorks(engine);
    }
  });
});
