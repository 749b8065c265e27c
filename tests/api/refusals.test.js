// Bad input rejects with an Error that names the cause, and the engine works afterwards.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import {
  ascii,
  assertRefused,
  assertWorks,
  Engine,
  fixture,
  limits,
  noise,
  noisyPixels,
  onEachBackend,
  parseKernel,
} from "./support.js";

const BAD_STENCILS = [
  [{ radius: -1 }, /radius.*-1/],
  [{ radius: 1.5 }, /radius.*1\.5/],
  [{ radius: NaN }, /radius.*NaN/],
  [{ radius: Infinity }, /radius.*Infinity/],
  [{ radius: "3" }, /radius.*"3"/],
  [{ radius: limits().radius + 1 }, /radius.*limit/],
  [{ radius: [1, 1, 1] }, /radius.*2 axes/],
  [{ raduis: 1 }, /Unknown key "raduis".*one of.*radius/],
  [{ radius: 3n }, /radius.*BigInt 3/],
  [{ filter: "bilateral" }, /filter.*bilateral/],
  [{ edge: "clamp" }, /edge.*clamp/],
  [{ steps: 0 }, /steps.*0/],
  [{ steps: 2.5 }, /steps.*2\.5/],
  [{ steps: limits().steps + 1 }, /steps.*limit/],
  [{ filter: "gaussian" }, /needs.*sigma/],
  [{ filter: "gaussian", sigma: -1 }, /sigma.*-1/],
  [{ filter: "gaussian", sigma: 1e6 }, /sigma.*limit/],
  [{ filter: "box", sigma: 1 }, /sigma.*gaussian/],
  [{ filter: "custom" }, /needs.*kernel/],
  [{ filter: "box", kernel: [[1]] }, /kernel.*custom/],
  [{ kernel: [[1]], radius: 1 }, /no radius/],
  [{ kernel: [] }, /kernel is empty/],
  [{ kernel: [[1], [1, 1, 1], [1]] }, /Row 2/],
  [{ kernel: [[1], [NaN], [1]] }, /row 2.*NaN/],
  [{ kernel: "1 2 1\n2 x 2\n1 2 1" }, /Row 2/],
  [{ kernel: [[-1, 3, -1]], edge: "renormalize" }, /renormalize.*negative/],
  [{ grey: "yes" }, /grey/],
  [{ light: "gamma" }, /light.*gamma/],
  [{ signal: true }, /signal/],
  [{ onProgress: 1 }, /onProgress/],
  ["gaussian", /options must be an object/],
];

const SQUARE = { shape: "rectangle", x: 0, y: 0, width: 2, height: 2 };
const MASK = { shape: "mask", data: new Uint8Array(1), width: 1, height: 1 };
const BAD_REGIONS = [
  [{ ...SQUARE, shape: "star" }, /shape.*star/],
  [{ ...SQUARE, x: undefined }, /x is missing/],
  [{ ...SQUARE, width: -2 }, /width.*-2/],
  [{ ...SQUARE, feather: -1 }, /feather.*-1/],
  [{ ...SQUARE, effect: "erase" }, /effect.*erase/],
  [{ ...SQUARE, effect: "fill", color: "red" }, /color.*#rrggbb/],
  [{ ...SQUARE, effect: "pixelate", block: 0 }, /block.*0/],
  [{ ...SQUARE, blur: { strength: 1 } }, /Unknown key "strength"/],
  [{ ...SQUARE, color: "#ff0000" }, /color needs the effect fill/],
  [{ ...SQUARE, effect: "fill", block: 4 }, /block needs the effect pixelate/],
  [{ ...SQUARE, turn: 45 }, /Unknown key "turn"/],
  [{ ...SQUARE, angle: NaN }, /angle.*NaN/],
  [{ ...SQUARE, effect: "fill", graded: true }, /Only a blur can be graded/],
  [{ ...SQUARE, blur: { kernel: "1 1 1" }, graded: true }, /kernel cannot be graded/],
  [{ ...SQUARE, blur: { steps: 0 } }, /steps.*0/],
  [{ shape: "brush", points: [[0, 0]], width: 2, angle: 9 }, /angle needs the shape rectangle/],
  [{ shape: "brush", points: [[0]], width: 2 }, /points.*two numbers/],
  [{ shape: "brush", points: Array(15e6), width: 2 }, /points has 15000000.*limit is 100000/],
  [{ ...MASK, data: [255] }, /data must be a Uint8Array, not Array/],
  [{ ...MASK, width: 2 }, /2×1 mask needs 2 bytes.*has 1/],
  [{ ...MASK, feather: 3 }, /mask takes no feather/],
  [{ shape: "brush", points: [], width: 2 }, /points/],
  [{ shape: "strokes", strokes: [] }, /strokes cannot be empty/],
  [{ shape: "strokes", strokes: [{ points: [[0, 0]], width: 0 }] }, /width.*above 0/],
  [
    { shape: "strokes", strokes: Array(3).fill({ points: Array(4e4).fill([0, 0]), width: 2 }) },
    /has 120000 points; the limit is 100000/,
  ],
];

const firstHalf = (bytes) => bytes.subarray(0, bytes.length >> 1);
const BAD_FILES = [
  [ascii(""), /empty/],
  [ascii("%PDF-1.7\n"), /PDF/],
  [ascii("no picture here"), /not an image/],
  [ascii("P2 2 2 255 1"), /cut short/],
  [ascii("P5 99999 99999 255 "), /99999×99999.*limit/],
  [firstHalf(fixture("rgb.png")), /PNG.*cut short/],
  [firstHalf(fixture("rgb-lossy.jpg")), /JPEG.*cut short/],
  [firstHalf(fixture("cube.npy")), /cut short/],
  [fixture("records.npy"), /record|structured/],
  ["photo.png", /Uint8Array, not String/],
];

onEachBackend((engine) => {
  const refuse = async (call, cause) => {
    await assertRefused(call, cause);
    await assertWorks(engine);
  };

  for (const [options, cause] of BAD_STENCILS) {
    test(inspect(options, { breakLength: Infinity }), async () => {
      const picture = await engine.open(noisyPixels(2, 2));
      await refuse(engine.filterArray(noise(4), [2, 2], options), cause);
      await refuse(engine.filterImageData(noisyPixels(2, 2), options), cause);
      await refuse(engine.filterFile(fixture("rgb.png"), options), cause);
      await refuse(picture.filter(options), cause);
    });
  }

  test("bad regions", async () => {
    for (const [region, cause] of BAD_REGIONS) {
      await refuse(engine.filterImageData(noisyPixels(2, 2), { regions: [region] }), cause);
    }
    const regions = [SQUARE, { ...SQUARE, x: undefined }];
    await refuse(
      engine.filterImageData(noisyPixels(2, 2), { regions }),
      /Region 2: .*x is missing/,
    );
    const many = { regions: Array(limits().regions + 1).fill(SQUARE) };
    await refuse(
      engine.filterImageData(noisyPixels(2, 2), many),
      /regions has 100001.*limit is 100000/,
    );
  });

  test("bad files", async () => {
    for (const [bytes, cause] of BAD_FILES) {
      await refuse(engine.filterFile(bytes), cause);
      await refuse(engine.open(bytes), cause);
    }
  });

  test("bad ways to save", async () => {
    await refuse(engine.filterFile(fixture("rgb.png"), { format: "bmp" }), /format.*bmp/);
    await refuse(engine.filterFile(fixture("rgb.png"), { quality: 101 }), /quality.*101/);
    await refuse(engine.filterFile(fixture("cube.npy"), { format: "png" }), /array.*png/);
  });

  test("bad arrays and pixels", async () => {
    await refuse(engine.filterArray([1, 2], [2]), /Float32Array.*not Array/);
    await refuse(engine.filterArray(noise(4), [2, 3]), /needs 6.*has 4/);
    await refuse(engine.filterArray(noise(1), [1, 1, 1, 1, 1, 1, 1]), /1 to 6 axes/);
    await refuse(engine.filterArray(noise(4), { radius: 1 }), /shape must be a list.*radius/);
    await refuse(engine.filterArray(noise(0), [0]), /empty axis/);
    await refuse(engine.filterArray(noise(4), [-2, -2]), /shape.*-2/);
    await refuse(engine.filterArray(noise(4), [2 ** 32 + 4]), /limit/);
    await refuse(
      engine.filterImageData({ ...noisyPixels(2, 2), width: 3 }),
      /4 channels.*needs 24.*has 16/,
    );
    const deep = { data: new Uint16Array(4), width: 1, height: 1 };
    await refuse(engine.filterImageData(deep), /Uint8ClampedArray/);
  });

  test("options that an array cannot take", async () => {
    const line = (options) => engine.filterArray(noise(4), [4], options);
    await refuse(line({ filter: "disc" }), /disc.*2 axes/);
    await refuse(line({ kernel: [[1], [1]] }), /kernel.*2 axes/);
    await refuse(line({ grey: true }), /grey.*images/);
    await refuse(line({ light: "linear" }), /light.*images/);
    await refuse(line({ regions: [SQUARE] }), /regions.*images/);
  });
});

test("with no GPU, gpu fails and auto says why it takes the CPU", async () => {
  await assertRefused(Engine.create({ backend: "gpu" }), /No GPU.*WebGPU/);
  const engine = await Engine.create({ backend: "auto" });
  assert.match(engine.warnings.join(), /WebGPU.*CPU/);
  assert.equal((await engine.filterArray(noise(4), [4])).backend, "cpu");
  assert.deepEqual((await Engine.devices()).gpus, []);
});

test("bad options for an engine", async () => {
  await assertRefused(Engine.create({ backend: "cuda" }), /backend.*cuda/);
  await assertRefused(Engine.create({ workers: -1 }), /workers.*-1/);
  await assertRefused(Engine.create({ threads: 2 }), /Unknown key "threads"/);
  await assertRefused(Engine.create({ backend: "cpu", adapters: ["fallback"] }), /adapters/);
});

test("a typed kernel's fault is named by its row", () => {
  assert.throws(() => parseKernel("1 2 1\n2 4\n1 2 1"), /Row 2/);
  assert.throws(() => parseKernel(121), /text, not Number/);
});
