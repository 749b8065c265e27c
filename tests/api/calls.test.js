// Calls that overlap, report progress, are cancelled, or come after a close.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertClose,
  assertRefused,
  assertWorks,
  Engine,
  fixture,
  noise,
  noisyPixels,
  onEachBackend,
  verify,
} from "./support.js";

/** Regions report progress one by one, so this job can be stopped part-way on any backend. */
const regions = [0, 4, 8, 12].map((x) => ({ shape: "ellipse", x, y: 0, width: 8, height: 16 }));

onEachBackend((engine) => {
  test("overlapping calls end in order, each with its own answer", async () => {
    const calls = [
      () => engine.filterArray(noise(900), [30, 30], { radius: 9 }),
      () => engine.filterFile(fixture("rgb.png"), { filter: "disc", radius: 2 }),
      () => engine.filterArray(noise(4), [4], { filter: "disc" }),
      () => engine.filterImageData(noisyPixels(20, 16), { regions }),
      () => engine.filterArray(noise(5), [5]),
    ];
    const outcome = (call) =>
      call().then(
        ({ data, bytes, image }) => data ?? bytes ?? image,
        (error) => error.message,
      );
    const [alone, together] = [[], []];
    for (const call of calls) alone.push(await outcome(call));
    await Promise.all(calls.map(async (call) => together.push(await outcome(call))));
    assert.deepEqual(together, alone);
  });

  test("open takes its copy at once, and a one-shot call needs one from its caller", async () => {
    const scratch = new Float32Array(3);
    const opens = [1, 2, 3].map((value) => engine.open({ data: scratch.fill(value), shape: [3] }));
    const calls = [1, 2, 3].map((value) => engine.filterArray(scratch.fill(value).slice(), [3]));
    scratch.fill(NaN);
    for (const [index, picture] of (await Promise.all(opens)).entries()) {
      assertClose((await picture.read("original")).data, Array(3).fill(index + 1));
      assertClose((await calls[index]).data, Array(3).fill(index + 1));
      await picture.close();
    }
  });

  test("progress rises to 1", async () => {
    const shares = [];
    const onProgress = (done) => shares.push(done);
    await engine.filterImageData(noisyPixels(20, 16), { regions, onProgress });
    assert.ok(shares.length >= regions.length);
    assert.ok(shares.every((done, index) => done > (shares[index - 1] ?? 0)));
    assert.equal(shares.at(-1), 1);
  });

  test("a waiting call that is cancelled rejects at once, and spares the others", async () => {
    const [controller, reason, ended] = [new AbortController(), new Error("enough"), []];
    const call = (signal) =>
      engine.filterArray(noise(4), [4], { signal }).then(
        () => ended.push("done"),
        (error) => ended.push(error),
      );
    const calls = [call(), call(AbortSignal.abort(reason)), call(controller.signal), call()];
    controller.abort(reason);
    await Promise.all(calls);
    assert.deepEqual(ended, [reason, reason, "done", "done"]);
  });

  test("a call that is cancelled part-way, or refused, leaves the last result", async () => {
    const picture = await engine.open(noisyPixels(20, 16));
    await picture.filter({ radius: 1 });
    const before = await picture.evidence();
    const controller = new AbortController();
    const control = { signal: controller.signal, onProgress: () => controller.abort() };
    await assert.rejects(picture.filter({ regions, ...control }), { name: "AbortError" });
    await assertRefused(picture.filter({ radius: -1 }), /radius/);
    assert.deepEqual(await picture.evidence(), before);
  });

  test("an error in onProgress ends the call", async () => {
    const onProgress = () => assert.fail("from the caller");
    const call = engine.filterImageData(noisyPixels(20, 16), { regions, onProgress });
    await assert.rejects(call, /from the caller/);
    await assertWorks(engine);
  });

  test("an error in the last report cannot part a result from its options", async () => {
    const picture = await engine.open(noisyPixels(20, 16));
    await picture.filter({ radius: 1 });
    const fill = { ...regions[0], effect: "fill" };
    const onProgress = (done) => assert.ok(done < 1);
    await Promise.allSettled([picture.filter({ regions: [fill], onProgress })]);
    assert.ok((await verify(await picture.evidence())).passed);
  });

  test("memory stays level over many calls", async () => {
    const values = noise(256 * 256);
    const memoryAfter = async (calls) => {
      for (let call = 0; call < calls; call++) {
        await engine.filterArray(values, [256, 256], { radius: 0 });
      }
      return (await engine.memory()).wasm;
    };
    const warm = await memoryAfter(5);
    assert.ok((await memoryAfter(40)) - warm < 4 * values.byteLength);
  });
});

test("a close waits for the calls before it, and refuses those after", async () => {
  const engine = await Engine.create();
  const [first, second] = [
    await engine.open(fixture("rgb.png")),
    await engine.open(fixture("rgb.png")),
  ];
  await first.close();
  await assertRefused(first.filter(), /picture is closed/);
  await Promise.all([assertWorks(engine), engine.close()]);
  await assertRefused(second.filter(), /engine is closed/);
  await assertRefused(engine.filterArray(noise(4), [4]), /engine is closed/);
  await assert.doesNotReject(Promise.all([second.close(), engine.close()]));
});
