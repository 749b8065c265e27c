// Numbers at the ends of their range, and jobs that are long for their size.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, assertRefused, noise, onEachBackend, verify } from "./support.js";

onEachBackend((engine) => {
  test("verify allows for the rounding of the output's own type", async () => {
    for (const [data, options] of [
      [noise(64), { kernel: "0 -1 0 / -1 5 -1 / 0 -1 0", steps: 5 }],
      [noise(64), { kernel: "1000 -2000 1000" }],
      [noise(64).map((value) => value * 1e-44), { radius: 1 }],
    ]) {
      const picture = await engine.open({ data, shape: [8, 8] });
      await picture.filter(options);
      const { passed, maxError } = await verify(await picture.evidence());
      assert.ok(passed, `${JSON.stringify(options)} is off by ${maxError}.`);
    }
  });

  test("a kernel of extreme scale is right or refused", async () => {
    for (const weight of [1e-320, 1e-310, 1e-25, 1e25, 9e299]) {
      const kernel = [[weight, weight, weight]];
      await engine.filterArray(new Float32Array([0, 2 ** 40]), [1, 2], { kernel }).then(
        ({ data }) => assertClose(data, [2 ** 39, 2 ** 39], 1e-5 * 2 ** 40),
        (error) => assert.match(error.message, /Row 1|too small/),
      );
    }
  });

  test("renormalize divides by a weight too small for float32", async () => {
    const kernel = [[1e-50, 0, 1]];
    const { data } = await engine.filterArray(new Float32Array([1, 2, 3]), [1, 3], { kernel });
    assertClose(data, [2, 3, 2]);
  });

  test("a number past 32 bits is not misquoted", async () => {
    await assertRefused(
      engine.filterArray(noise(4), [4], { radius: 1e12 }),
      /radius.*1000000000000/,
    );
  });

  test("many steps can be cancelled part-way", async () => {
    const [controller, shares] = [new AbortController(), []];
    const onProgress = (done) => {
      shares.push(done);
      controller.abort();
    };
    const options = { radius: 2, steps: 3000, signal: controller.signal, onProgress };
    const call = engine.filterArray(noise(256 * 256), [256, 256], options);
    await assert.rejects(call, { name: "AbortError" });
    assert.ok(shares[0] < 1);
  });
});
