// A program written against release 0.1.0 of the package. It must pass unchanged in every later
// release: add to it, but do not edit what is there. Its types are pinned in
// tests/install/consumer/released.ts.

import assert from "node:assert/strict";
import { test } from "node:test";
import init, { Engine, limits, Picture, parseKernel, verify, weights } from "../../pkg/gpublur.js";

await init();
const engine = await Engine.create({ backend: "auto", adapters: [], workers: 0 });

const pgm = (...levels) =>
  new TextEncoder().encode(`P2 ${levels.length} 1 255 ${levels.join(" ")}`);
const hasKeys = (object, keys) =>
  assert.deepEqual(
    keys.split(" ").filter((key) => !(key in object)),
    [],
  );

async function levels(original, options) {
  const { bytes } = await engine.filterFile(pgm(...original), options);
  return [...bytes.slice(-original.length)];
}

test("stencil options keep their answers", async () => {
  const box = { filter: "box", radius: 1 };
  for (const [options, expected] of [
    [undefined, [18, 60, 102]],
    [{ filter: "gaussian", sigma: 1 }, [30, 60, 90]],
    [{ filter: "gaussian", sigma: [0, 1], radius: [0, 1] }, [23, 60, 97]],
    [{ filter: "disc", radius: 1 }, [30, 60, 90]],
    [{ filter: "custom", kernel: [[0, 1, 3]] }, [45, 105, 120]],
    [{ kernel: "-1 0 1", radius: null }, [60, 120, 60]],
    [{ ...box, steps: 2 }, [45, 60, 75]],
    [{ ...box, edge: "renormalize", grey: true, light: "stored" }, [30, 60, 90]],
    [{ ...box, edge: "nearest" }, [20, 60, 100]],
    [{ ...box, edge: "reflect" }, [20, 60, 100]],
    [{ ...box, edge: "mirror" }, [40, 60, 80]],
    [{ ...box, edge: "wrap" }, [60, 60, 60]],
    [{ ...box, edge: "constant" }, [7, 20, 20]],
  ]) {
    assert.deepEqual(await levels([0, 60, 120], options), expected, JSON.stringify(options));
  }
  assert.deepEqual(
    await levels([0, 255], { ...box, edge: "nearest", light: "linear" }),
    [156, 213],
  );
});

test("regions keep their answers, and the later of two wins", async () => {
  const span = (x, width, shape = "rectangle") => ({ shape, x, y: 0, width, height: 1 });
  const dot = { shape: "brush", points: [[5.5, 0.5]], width: 1 };
  const regions = [
    { ...span(0, 2), effect: "pixelate", block: 2 },
    { ...span(2, 1, "ellipse"), effect: "blur", blur: { filter: "box", radius: 1 } },
    { ...dot, effect: "fill", color: "#c8c8c8", feather: 1 },
  ];
  assert.deepEqual(await levels([0, 20, 100, 30, 0, 0], { regions }), [10, 10, 50, 30, 100, 200]);
  const inverted = { ...span(1, 1), effect: "fill", invert: true };
  assert.deepEqual(await levels([1, 2, 3], { regions: [inverted] }), [0, 2, 0]);
  const later = [regions[0], { ...span(1, 1), blur: { radius: 0 } }];
  assert.deepEqual(await levels([0, 20], { regions: later }), [10, 20]);
});

test("one-shot calls keep their results' fields", async () => {
  const control = { signal: new AbortController().signal, onProgress() {} };
  const array = await engine.filterArray(new Float64Array([0, 6]), [2], { radius: 1, ...control });
  assert.deepEqual([...array.data].map(Math.round), [1, 5]);
  hasKeys(array, "backend algorithm timings warnings");
  hasKeys(array.timings, "decode compile upload kernel readback encode total");
  const pixels = { data: new Uint8ClampedArray([1, 2, 3, 255]), width: 1, height: 1 };
  assert.deepEqual((await engine.filterImageData(pixels, control)).image.data, pixels.data);
  for (const format of ["png", "jpeg", "webp", "tiff", "pnm", "npy"]) {
    const file = await engine.filterFile(pgm(1).buffer, { format, quality: 80, ...control });
    hasKeys(file, "bytes mediaType extension backend algorithm timings warnings");
    assert.equal(file.format, format);
  }
});

test("a picture keeps its members", async (context) => {
  const picture = await engine.open({ data: new Uint16Array(2), width: 2, height: 1, channels: 1 });
  assert.ok(picture instanceof Picture);
  hasKeys(picture.info, "kind shape channels sampleType format range removed warnings decode");
  await picture.filter({ radius: 1, interactive: true });
  const samples = { data: new Uint16Array(2), width: 2, height: 1, channels: 1 };
  assert.deepEqual([await picture.read(), await picture.read("original")], [samples, samples]);
  hasKeys(await picture.save({ format: "png" }), "bytes format mediaType timings warnings");
  const measured = await picture.measure({ radius: 1, backend: "serial" });
  hasKeys(measured, "backend algorithm median min max repeats clock");

  // Node has no bitmaps, so the pixels for one stand in for it.
  globalThis.createImageBitmap = (pixels) => pixels;
  context.after(() => delete globalThis.createImageBitmap);
  const view = { width: 1, height: 1, x: 0, y: 0, scale: 1, split: 0, slice: 0, range: [0, 1] };
  assert.deepEqual([...(await picture.draw(view)).data], [0, 0, 0, 255]);

  const evidence = await picture.evidence();
  hasKeys(evidence, "original result options backend seams");
  const verdict = await verify(evidence, { full: true });
  hasKeys(verdict, "maxError rmsError tolerance checked total serial difference");
  assert.ok(verdict.passed);
  await picture.close();
});

test("the engine and the helpers keep their members", async () => {
  hasKeys(engine, "backend adapters warnings prepare close");
  hasKeys(await engine.memory(), "wasm gpu gpuWorking");
  assert.deepEqual(await Engine.devices(), { gpus: [], cpu: { threads: 1 } });
  assert.deepEqual(parseKernel("1 2 1"), [[1, 2, 1]]);
  assert.deepEqual([...weights({ radius: [0, 1] }).data], [1, 5, 1]);
  const released = { pixels: 25e7, dataBytes: 2 ** 30, fileBytes: 2 ** 30, radius: 8192 };
  for (const [name, least] of Object.entries({ ...released, steps: 1e5, kernelSide: 1025 })) {
    assert.ok(limits()[name] >= least, name);
  }
});
