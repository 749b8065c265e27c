// A kept picture, and verifying it, as in release 0.1.0.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Picture, verify } from "../../pkg/gpublur.js";
import { assertAnswer, fileOf, inputs, pgm } from "./released-answers.js";
import { drawnReds, engine, hasKeys } from "./released-engine.js";

const SHIFT = { kernel: "1 0 0", normalize: false };
const grey = fileOf(inputs.grey);

test("open takes files, samples and arrays, and describes them", async () => {
  const two = (data, channels) => ({ data, width: 2, height: 1, channels });
  const image = { kind: "image", shape: [1, 2], channels: 1, sampleType: "uint8", range: [0, 255] };
  const array = { kind: "array", shape: [2], channels: 1, range: [-3, 9], format: "npy" };
  const rgba = Uint8ClampedArray.of(1, 2, 3, 255, 7, 8, 9, 255);
  for (const [source, info, expected] of [
    [pgm(3, 9), { ...image, format: "pnm", lossy: false, removed: [], warnings: [] }, [3, 3]],
    [pgm(3, 9).buffer, image, [3, 3]],
    [new Blob([pgm(3, 9)]), image, [3, 3]],
    [two(rgba), { ...image, channels: 4, format: "png" }, [1, 2, 3, 255, 1, 2, 3, 255]],
    [two(Uint16Array.of(300, 9), 1), { sampleType: "uint16", range: [0, 65_535] }, [300, 300]],
    [{ data: Int16Array.of(-3, 9), shape: [2] }, { ...array, sampleType: "float32" }, [-3, -3]],
    [{ data: Float64Array.of(-3, 9), shape: [2] }, { ...array, sampleType: "float64" }, [-3, -3]],
  ]) {
    const picture = await engine.open(source, {
      signal: new AbortController().signal,
      onProgress() {},
    });
    assert.ok(picture instanceof Picture && picture.info.decode >= 0);
    for (const key in info) assert.deepEqual(picture.info[key], info[key], key);
    await picture.filter(SHIFT);
    assert.deepEqual([...(await picture.read()).data], expected);
    await picture.close();
    await assert.rejects(picture.read());
  }
  await assert.rejects(engine.open(grey, { signal: AbortSignal.abort() }), { name: "AbortError" });
});

test("a picture is filtered from its original, and keeps its last result", async () => {
  const picture = await engine.open(grey);
  assert.equal((await picture.save()).warnings.length, 1);
  await assert.rejects(picture.filter({ radius: -1 }));
  await assert.rejects(picture.save());

  hasKeys(await picture.filter({ sigma: 1 }), "backend algorithm timings warnings");
  await picture.filter({ filter: "median", radius: 1, interactive: true });
  const saved = await picture.save();
  assertAnswer(saved.bytes.slice(-30), "median");
  hasKeys(saved, "format mediaType extension timings");
  assert.deepEqual(saved.warnings, []);

  await assert.rejects(picture.filter({ radius: -1 }));
  assert.equal((await picture.save()).warnings.length, 1);
  const { backend, median, min, max, ...rest } = await picture.measure({
    radius: 1,
    backend: "serial",
  });
  assert.ok(backend === "serial" && min <= median && median <= max);
  hasKeys(rest, "algorithm repeats clock");
  const { data, ...sides } = await picture.read("result", { onProgress() {} });
  assertAnswer(data, "median");
  assert.deepEqual(sides, { width: 6, height: 5, channels: 1 });
  assert.deepEqual([...(await picture.read("original")).data], inputs.grey.values);
  await picture.close();
});

test("a picture is sampled and drawn", async () => {
  // Its first two rows go from 12 200 45 90 and 180 5 130 220 to 12 12 200 45 and 180 180 5 130.
  const picture = await engine.open(grey);
  await picture.filter(SHIFT);
  assert.deepEqual(await picture.sample([1, 8]), Float64Array.of(12, 5));
  assert.deepEqual(await picture.sample([1, 8], "original"), Float64Array.of(200, 130));
  const three = { width: 3, height: 1 };
  for (const [view, expected] of [
    [{}, [12, 12, 200]],
    [{ x: 1, y: 1 }, [180, 5, 130]],
    [{ width: 1, height: 2 }, [12, 180]],
    [{ x: 2, scale: 2 }, [200, 200, 45]],
    [{ split: 2 }, [12, 200, 200]],
    [{ levels: [0, 51] }, [60, 60, 255]],
  ]) {
    assert.deepEqual(await drawnReds(picture, { ...three, ...view }), expected);
  }
  const volume = await engine.open(fileOf(inputs.volume));
  await volume.filter(SHIFT);
  const second = { ...three, slice: 1, range: [-100, 155] };
  assert.deepEqual(await drawnReds(volume, second), [70, 70, 240]);
  assert.deepEqual((await volume.read()).shape, [2, 3, 4]);
});

test("evidence can be posted, and verify finds a wrong level in it", async () => {
  const picture = await engine.open(grey);
  await picture.filter(SHIFT);
  const evidence = structuredClone(await picture.evidence());
  hasKeys(evidence, "original result options backend seams");
  const verdict = await verify(evidence, { full: true });
  const { passed, maxError, rmsError, checked, total, difference } = verdict;
  assert.deepEqual([passed, maxError, rmsError, checked, total], [true, 0, 0, 30, 30]);
  assert.ok(verdict.tolerance <= 1 && verdict.serial >= 0);
  assert.deepEqual([difference.width, difference.height, difference.data.length], [6, 5, 120]);

  evidence.result.data[1] = 200;
  const wrong = await verify(evidence);
  assert.deepEqual([wrong.passed, wrong.maxError], [false, 188]);
});
