// Answers worked out from the definitions, through each way into the engine.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { ascii, assertClose, fixture, noise, onEachBackend, row } from "./support.js";

const MEAN_OF_THREE = { filter: "box", radius: 1, edge: "nearest" };
const CENTRE = [0, 0, 0, 0, 1, 0, 0, 0, 0];

/** What each rule sees in the three cells before 1 2 3 4, and in the three after. */
const OUTSIDE = {
  nearest: [1, 1, 1, 4, 4, 4],
  reflect: [3, 2, 1, 4, 3, 2],
  mirror: [4, 3, 2, 3, 2, 1],
  wrap: [2, 3, 4, 1, 2, 3],
  constant: [0, 0, 0, 0, 0, 0],
};

onEachBackend((engine) => {
  const filter = async (values, shape, options) =>
    (await engine.filterArray(new Float32Array(values), shape, options)).data;

  test("manhattan weights are fractions, and 5 at the centre", async () => {
    assertClose(await filter([0, 1], [1, 2], { radius: 1 }), [1 / 6, 5 / 6]);
    const side = [1 / 15, 1 / 9, 1 / 15];
    const expected = [...side, 1 / 9, 5 / 11, 1 / 9, ...side];
    assertClose(await filter(CENTRE, [3, 3], { filter: "manhattan", radius: 1 }), expected);
  });

  test("the default is manhattan at radius 5, renormalized, once", async () => {
    const spelt = { filter: "manhattan", radius: 5, edge: "renormalize", steps: 1 };
    assert.deepEqual(await filter(noise(256), [16, 16]), await filter(noise(256), [16, 16], spelt));
  });

  test("a Gaussian is sampled out to floor(4σ + 0.5)", async () => {
    const offsets = [-4, -3, -2, -1, 0, 1, 2, 3, 4];
    const bell = offsets.map((d) => (Math.abs(d) <= 3 ? Math.exp(-(d * d) / (2 * 0.85 ** 2)) : 0));
    const total = bell.reduce((sum, weight) => sum + weight);
    const output = await filter(CENTRE, [9], { filter: "gaussian", sigma: 0.85, edge: "constant" });
    assertClose(
      output,
      bell.map((weight) => weight / total),
      1e-6,
    );
  });

  test("a disc holds the cells within its radius", async () => {
    const output = await filter(CENTRE, [3, 3], { filter: "disc", radius: 1, edge: "constant" });
    assertClose(output, [0, 0.2, 0, 0.2, 0.2, 0.2, 0, 0.2, 0]);
  });

  test("a kernel is not flipped, nor divided if it sums to 0", async () => {
    assertClose(await filter([1, 2, 4, 8], [1, 4], { kernel: [[-1, 0, 1]] }), [1, 3, 6, 4]);
    assertClose(await filter([4, 8, 0], [1, 3], { kernel: "0 1 3" }), [7, 2, 0]);
  });

  for (const [edge, outside] of Object.entries(OUTSIDE)) {
    test(`the edge rule ${edge}`, async () => {
      const shifted = (kernel) => filter([1, 2, 3, 4], [1, 4], { kernel, edge });
      assertClose(await shifted("1 0 0 0 0 0 0"), [...outside.slice(0, 3), 1]);
      assertClose(await shifted("0 0 0 0 0 0 1"), [4, ...outside.slice(3)]);
    });
  }

  test("sizes go slowest axis first, and 0 leaves an axis alone", async () => {
    const along = (radius) =>
      filter([0, 2, 4, 6, 8, 10, 12, 14], [2, 2, 2], { filter: "box", radius });
    assertClose(await along([1, 0, 0]), [4, 6, 8, 10, 4, 6, 8, 10]);
    assertClose(await along([0, 0, 1]), [1, 1, 5, 5, 9, 9, 13, 13]);
    assertClose(await along(0), [0, 2, 4, 6, 8, 10, 12, 14]);
    assertClose(await along(4096), Array(8).fill(7));
  });

  test("steps repeat the stencil with no rounding in between", async () => {
    const { bytes } = await engine.filterFile(ascii("P2 5 1 255 0 0 4 0 0"), {
      ...MEAN_OF_THREE,
      steps: 2,
    });
    assert.deepEqual([...bytes.slice(-5)], [0, 1, 1, 1, 0]);
    assertClose(
      await filter([0, 0, 9, 0, 0], [5], { ...MEAN_OF_THREE, steps: 2 }),
      [1, 2, 3, 2, 1],
    );
  });

  test("NaN and infinity reach just the windows that hold them", async () => {
    const box = { filter: "box", radius: 1 };
    assertClose(await filter([0, NaN, 0, 0, 0, 0, 0], [7], box), [NaN, NaN, NaN, 0, 0, 0, 0]);
    const output = await filter([Infinity, 0, -Infinity, 0, 0], [5], box);
    assertClose(output, [Infinity, NaN, -Infinity, -Infinity, 0]);
  });

  test("float64 stays float64, to 1e-12", async () => {
    const { data } = await engine.filterArray(new Float64Array([0, 1]), [1, 2], { radius: 1 });
    assert.ok(data instanceof Float64Array);
    assertClose(data, [1 / 6, 5 / 6], 1e-12);
  });

  test("a view into a larger buffer is read, and not written", async () => {
    const whole = new Float32Array([9, 0, 6, 9]);
    const { data } = await engine.filterArray(whole.subarray(1, 3), [2], { radius: 1 });
    assertClose(data, [1, 5]);
    assert.deepEqual([...whole], [9, 0, 6, 9]);
  });

  test("a result says what ran and how long it took", async () => {
    const { backend, timings, warnings } = await engine.filterArray(noise(4), [4]);
    assert.equal(backend, engine.backend);
    assert.deepEqual(warnings, []);
    for (const stage of ["decode", "compile", "upload", "kernel", "readback", "encode", "total"]) {
      assert.ok(timings[stage] >= 0, stage);
    }
  });

  test("levels are rounded to nearest, in stored or linear light", async () => {
    for (const [file, light, expected] of [
      ["P2 5 1 255 0 0 2 0 0", "stored", [0, 1, 1, 1, 0]],
      ["P2 2 1 255 0 255", "stored", [85, 170]],
      ["P2 2 1 255 0 255", "linear", [156, 213]],
    ]) {
      const { bytes, extension } = await engine.filterFile(ascii(file), {
        ...MEAN_OF_THREE,
        light,
      });
      assert.equal(extension, "pgm");
      assert.deepEqual([...bytes.slice(-expected.length)], expected);
    }
  });

  test("colour under alpha 0 does not bleed, in pixels or in a file", async () => {
    const pixels = row([255, 255, 255, 255], [255, 0, 0, 0]);
    const expected = [255, 255, 255, 170, 255, 255, 255, 85];
    const { image } = await engine.filterImageData(pixels, MEAN_OF_THREE);
    assert.deepEqual([image.width, image.height, ...image.data], [2, 1, ...expected]);

    const file = PNG.sync.write({ ...pixels, data: Buffer.from(pixels.data) });
    const { bytes } = await engine.filterFile(file, MEAN_OF_THREE);
    assert.deepEqual([...PNG.sync.read(Buffer.from(bytes)).data], expected);
  });

  test("a faint flat image stays flat", async () => {
    const pixels = row(...Array(300).fill([51, 51, 51, 2]));
    for (const radius of [1, 100, 4096]) {
      assert.deepEqual((await engine.filterImageData(pixels, { radius })).image.data, pixels.data);
    }
  });

  test("grey is Rec. 709 luma", async () => {
    const primaries = row([255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]);
    const { image } = await engine.filterImageData(primaries, { radius: 0, grey: true });
    assert.deepEqual(
      [...image.data],
      [54, 182, 18].flatMap((luma) => [luma, luma, luma, 255]),
    );
  });

  test("a kernel that sums to 0 leaves alpha as it was", async () => {
    const pixels = row([0, 0, 0, 255], [100, 100, 100, 255], [200, 200, 200, 51]);
    const { image } = await engine.filterImageData(pixels, { kernel: "-1 1 0" });
    assert.deepEqual([...image.data], [0, 0, 0, 255, 100, 100, 100, 255, 0, 0, 0, 51]);
  });

  test("only regions change, and nothing under a fill shows in a blur beside it", async () => {
    const box = (x, width) => ({ shape: "rectangle", x, y: 0, width, height: 1 });
    const regions = [
      { ...box(0, 1), effect: "fill", color: "#1e1e1e" },
      { ...box(1, 1), blur: MEAN_OF_THREE },
      { ...box(3, 2), effect: "pixelate", block: 2 },
    ];
    for (const secret of [0, 255]) {
      const file = ascii(`P2 6 1 255 ${secret} 0 60 10 20 7`);
      const { bytes } = await engine.filterFile(file, { regions });
      assert.deepEqual([...bytes.slice(-6)], [30, 30, 60, 15, 15, 7]);
    }
  });

  test("the format is the input's, else PNG", async () => {
    const formats = {
      "rgb.png": "png",
      "rgb-lossy.jpg": "jpeg",
      "rgb.webp": "webp",
      "rgb.tif": "tiff",
      "rgb.ppm": "pnm",
      "cube.npy": "npy",
      "rgb.bmp": "png",
      "rgb-palette.gif": "png",
    };
    for (const [name, format] of Object.entries(formats)) {
      const saved = await engine.filterFile(fixture(name), { radius: 1 });
      const { info } = await engine.open(saved.bytes);
      assert.deepEqual([saved.format, info.format], [format, format], name);
    }
  });

  test("a lossless file keeps the result's depth, channels and values", async () => {
    for (const [name, ...formats] of [
      ["deep.png", "png", "tiff", "pnm"],
      ["greyalpha.png", "png", "tiff", "pnm"],
      ["rgb.png", "png", "tiff", "pnm", "webp"],
      ["cube.npy", "npy"],
    ]) {
      const picture = await engine.open(fixture(name));
      await picture.filter({ radius: 2 });
      for (const format of formats) {
        const saved = await engine.open((await picture.save({ format })).bytes);
        assert.deepEqual(await saved.read("original"), await picture.read(), `${name}, ${format}`);
      }
    }
  });

  test("a kept picture is always filtered from its original", async () => {
    const picture = await engine.open({ data: new Float32Array([0, 6]), shape: [2] });
    assert.deepEqual([picture.info.kind, picture.info.range], ["array", [0, 6]]);
    await picture.filter({ filter: "box" });
    assertClose((await picture.read()).data, [3, 3]);
    await picture.filter({ radius: 1 });
    assertClose((await picture.read()).data, [1, 5]);
    assertClose((await picture.read("original")).data, [0, 6]);
  });
});
