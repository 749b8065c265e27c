// A program written against release 0.1.0 of the package. It must pass unchanged in every later
// release: add to it, but do not edit what is there. It goes on in the other files of this name,
// and those named `released-changed-in-*` have what the changelog lists. Its types are pinned in
// tests/install/consumer/released.ts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Engine, limits, parseKernel, regionSize, weights } from "../../pkg/gpublur.js";
import { assertAnswer, assertNear, fileOf, inputs, pgm, rectangle } from "./released-answers.js";
import { engine, hasKeys } from "./released-engine.js";

async function levels(original, options) {
  const { bytes } = await engine.filterFile(pgm(...original), options);
  return [...bytes.slice(-original.length)];
}

test("stencil options keep their answers", async () => {
  const box = { filter: "box", radius: 1 };
  for (const [options, expected] of [
    [undefined, [18, 60, 102]],
    [{ filter: "gaussian", sigma: 0.5 }, [7, 60, 113]],
    [{ filter: "gaussian", sigma: [0, 1], radius: [0, 1] }, [23, 60, 97]],
    [{ filter: "disc", radius: 1, edge: "constant" }, [12, 36, 36]],
    [{ filter: "custom", kernel: [[0, 1, 3]] }, [45, 105, 120]],
    [{ kernel: "-1 0 1", radius: null }, [60, 120, 60]],
    [{ ...box, steps: 2 }, [45, 60, 75]],
    [{ ...box, edge: "renormalize", grey: true, light: "stored" }, [30, 60, 90]],
    [{ ...box, edge: "nearest" }, [20, 60, 100]],
    [{ ...box, radius: 2, edge: "reflect" }, [48, 60, 72]],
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

test("regions keep their answers", async () => {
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
});

test("one-shot calls keep their results' fields", async () => {
  const shares = [];
  const onProgress = (share) => shares.push(share);
  const options = { radius: 1, signal: new AbortController().signal, onProgress };
  const pixels = {
    data: new Uint8ClampedArray([0, 60, 6, 255, 6, 0, 0, 255]),
    width: 2,
    height: 1,
  };
  for (const [call, expected] of [
    [() => engine.filterArray(new Float64Array([0, 6]), [2], options), [1, 5]],
    [() => engine.filterImageData(pixels, options), [1, 50, 5, 255, 5, 10, 1, 255]],
    [() => engine.filterFile(pgm(0, 6), options), [1, 5]],
  ]) {
    const result = await call();
    const values = result.data ?? result.image?.data ?? result.bytes.slice(-2);
    assert.deepEqual([...values].map(Math.round), expected);
    assert.deepEqual(
      [result.backend, typeof result.algorithm, result.warnings],
      ["cpu", "string", []],
    );
    hasKeys(result.timings, "decode compile upload kernel readback encode total");
    assert.equal(shares.splice(0).at(-1), 1);
  }
});

test("each type of array gives its type of floats, and is left as it was", async () => {
  for (const [Floats, types] of [
    [
      Float32Array,
      [Float32Array, Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array],
    ],
    [Float64Array, [Float64Array, Int32Array, Uint32Array, BigInt64Array, BigUint64Array]],
  ]) {
    for (const Type of types) {
      const input = Type.from(["0", "3"]);
      const { data } = await engine.filterArray(input, [2], { filter: "box", radius: 1 });
      assert.deepEqual([data.constructor, input.join()], [Floats, "0,3"]);
      assertNear(data, [1.5, 1.5], 1e-5);
    }
  }
});

test("out is filled and returned, and may be the input", async () => {
  const shift = { kernel: "1 0 0", edge: "wrap" };
  const values = Float32Array.of(1, 2, 4);
  for (const out of [new Float32Array(3), values]) {
    assert.equal((await engine.filterArray(values, [3], { ...shift, out })).data, out);
    assertNear(out, [4, 1, 2], 1e-5);
  }
  const two = (...levels) => ({ data: Uint8ClampedArray.from(levels), width: 2, height: 1 });
  const pixels = two(1, 2, 3, 255, 4, 5, 6, 255);
  for (const out of [two(...Array(8)), pixels]) {
    assert.equal((await engine.filterImageData(pixels, { ...shift, out })).image, out);
    assert.deepEqual([...out.data], [4, 5, 6, 255, 1, 2, 3, 255]);
  }
});

test("refusals and cancels keep their form, and the engine goes on", async () => {
  const grey = fileOf(inputs.grey);
  for (const [file, options, cause] of [
    [grey, { radius: -1 }, /radius/],
    [grey, { radios: 1 }, /radios/],
    [grey, { filter: "gaussian" }, /sigma/],
    [grey, { filter: "median", edge: "renormalize" }, /renormalize/],
    [new Uint8Array(), {}, /empty/],
  ]) {
    await assert.rejects(engine.filterFile(file, options), { name: "Error", message: cause });
  }
  for (const [reason, expected] of [
    [undefined, { name: "AbortError" }],
    [new RangeError(), RangeError],
  ]) {
    const controller = new AbortController();
    const call = engine.filterFile(grey, { signal: controller.signal });
    controller.abort(reason);
    await assert.rejects(call, expected);
  }
  assertAnswer((await engine.filterFile(grey)).bytes.slice(-30), "default");
});

test("an engine keeps its options and members", async () => {
  for (const [options, backend] of [
    [undefined, "cpu"],
    [{ backend: "cpu", workers: 1, ranking: "not understood" }, "cpu"],
    [{ backend: "serial", ranking: engine.ranking }, "serial"],
  ]) {
    const other = await Engine.create(options);
    await other.prepare();
    const { adapters, device, ranking, warnings } = other;
    assert.deepEqual(
      [other.backend, adapters, device, typeof ranking, warnings.length],
      [backend, [], undefined, "string", options ? 0 : 1],
    );
    const result = await other.filterFile(fileOf(inputs.grey), { sigma: 1 });
    assertAnswer(result.bytes.slice(-30), "gaussian");
    assert.equal(result.backend, backend);
    hasKeys(await other.memory(), "wasm gpu gpuWorking");
    await other.close();
    await assert.rejects(other.filterFile(pgm(0, 6)));
  }
  await assert.rejects(Engine.create({ backend: "gpu" }), /GPU/);
  const { gpus, cpu } = await Engine.devices();
  assert.ok(gpus.length === 0 && cpu.threads >= 1);
});

test("a kernel's text keeps its forms", () => {
  const [row, rows] = [
    [[1, 2, 1]],
    [
      [1, 2],
      [3, 4],
    ],
  ];
  for (const [expected, ...texts] of [
    [row, "1 2 1", "1,2,1", "1\t2\t1", "1;2;1", "Out[3]: array([[1, 2, 1]])"],
    [rows, "1 2\n3 4", "1 2 / 3 4", "[1 2; 3 4]", "h =\n1 2\n3 4"],
    [[...row, [2, 4, 2], ...row], "3x3: 1,2,1 2,4,2 1,2,1"],
    [[[0.25, 0.5, 0.25]], "0,25;0,5;0,25", "1/4 5e-1 25%", "k = np.array([[1, 2, 1]]) / 4"],
    [
      [
        [1, 0, 2],
        [3, 4, 5],
      ],
      "1\t\t2\n3\t4\t5",
    ],
  ]) {
    for (const text of texts) assert.deepEqual(parseKernel(text), expected, text);
  }
  assert.throws(() => parseKernel("1 2\n3"), /row 2/i);
  for (const text of ["[1; 2; 1]", "np.ones((3, 3))"]) assert.throws(() => parseKernel(text));
});

test("the other helpers keep their answers", () => {
  for (const [options, shape, data] of [
    [{ radius: [0, 1] }, [1, 3], [1, 5, 1]],
    [{ filter: "disc", radius: 1 }, [3, 3], [0, 1, 0, 1, 1, 1, 0, 1, 0]],
    [{ filter: "median", radius: [1, 0] }, [3, 1], [1, 1, 1]],
    [{ kernel: "[[[0 1 0]] [[1 4 2]] [[0 1 0]]]" }, [1, 3], [1, 4, 2]],
  ]) {
    const got = weights(options);
    assert.deepEqual([got.shape, got.data], [shape, Float64Array.from(data)]);
  }
  // Twice the pixel, less a Gaussian whose weights are e⁻², 1 and e⁻² before they are divided.
  const unsharp = weights({ filter: "unsharp", sigma: [0, 0.5], radius: [0, 1] });
  assertNear(unsharp.data, [-0.1065, 1.213, -0.1065], 1e-4);
  assert.ok(weights({ radius: 1000 }).shape.every((side) => side <= 129));

  const face = rectangle(0, 0, 60, 80);
  const regions = [
    rectangle(0, 0, 4, 4),
    face,
    rectangle(0, 0, 200, 12),
    { ...face, invert: true },
  ];
  assert.deepEqual(
    regions.map((region) => regionSize(region, [300, 300])),
    [8, 20, 12, 10],
  );

  for (const [name, least] of Object.entries({
    pixels: 25e7,
    dataBytes: 2 ** 30,
    fileBytes: 2 ** 30,
    fileSide: 16e6,
    frames: 1e5,
    tiffStrips: 4e6,
    radius: 8192,
    steps: 1e5,
    kernelSide: 1025,
    kernelText: 32e6,
    medianWindow: 65_025,
    regions: 1e5,
    brushPoints: 1e5,
  })) {
    assert.ok(limits()[name] >= least, name);
  }
});
