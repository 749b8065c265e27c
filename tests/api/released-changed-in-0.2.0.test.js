// What the changelog lists for 0.2.0: each new default, and that the step which it advises gives the
// answer of 0.1.0.

import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { describe, test } from "node:test";
import { Engine } from "../../pkg/gpublur.js";
import {
  answers,
  assertHidden,
  assertNear,
  fileOf,
  fixture,
  gaussian,
  HEAD,
  inputs,
  isLossyWebp,
  jpegStep,
  meanRed,
  rectangle,
} from "./released-answers.js";
import { assertGives, engine, opened } from "./released-engine.js";

const regionsOf = (name) => ({ regions: answers[name].options[0].regions });
const blurred = (blur) => ({ regions: [{ ...rectangle(1, 1, 4, 3), blur }] });
const saved = async (name, options) => (await engine.filterFile(fixture(name), options)).bytes;

/** A file of tests/fixtures/files after a maximum, which takes its first red from 20 to 164. */
async function brightened(name, options) {
  const bytes = await saved(`files/${name}`, { filter: "maximum", radius: 20, ...options });
  assertNear((await opened(bytes)).data.slice(0, 1), [164], 8);
  return bytes;
}

const SMALL_SUM = { kernel: "-1 0 1.125" };

describe("now", () => {
  test("an empty list of regions changes nothing, with a warning that has a code", async () => {
    const report = await engine.filterFile(fileOf(inputs.grey), { regions: [] });
    assert.deepEqual([...report.bytes.slice(-30)], inputs.grey.values);
    assert.deepEqual([report.warnings.length, report.warningCodes.length], [1, 1]);
  });

  test("the strongest region shows", () => assertGives(regionsOf("strongest"), "strongest"));

  test("regions and faces erase invisible colour", async () => {
    await assertGives(regionsOf("invisible cleared"), "invisible cleared");
    const { bytes } = await engine.filterFile(fileOf(inputs.alpha), { faces: true });
    assert.deepEqual([...bytes.slice(-8)], [20, 240, 60, 102, 0, 0, 0, 0]);
  });

  test("a blur with only a radius is a Gaussian", async () => {
    await assertGives(blurred({ radius: 4 }), "gaussian region");
    const { image } = await engine.filterImageData(HEAD, { faces: { blur: { radius: 80 } } });
    assertHidden(image, meanRed(gaussian(20)));
  });

  test("filter options beside faces are their blur", async () => {
    const { image, warnings } = await engine.filterImageData(HEAD, { faces: true, sigma: 20 });
    assertHidden(image, meanRed(gaussian(20)));
    assert.deepEqual(warnings, []);
  });

  test("filter options that nothing takes are unused, with a warning", async () => {
    const { warnings } = await assertGives({ ...regionsOf("rectangle"), sigma: 3 }, "rectangle");
    assert.equal(warnings.length, 1);
    for (const [faces, red] of [
      [{ effect: "fill" }, 0],
      [{ blur: { sigma: 20 } }, meanRed(gaussian(20))],
    ]) {
      const { image, warnings } = await engine.filterImageData(HEAD, { faces, sigma: 3 });
      assertHidden(image, red);
      assert.equal(warnings.length, 1);
    }
  });

  test("a weak blur or block warns", async () => {
    const { warnings } = await assertGives(blurred({ sigma: 1 }), "gaussian region");
    const regions = [{ ...rectangle(0, 0, 160, 160), effect: "pixelate", block: 4 }];
    const blocks = await engine.filterImageData(HEAD, { regions });
    assert.deepEqual([warnings.length, blocks.warnings.length], [1, 1]);
  });

  test("animations and stacks stay whole", async () => {
    assert.equal((await opened(await brightened("rgb-several.gif"), "all")).count, 2);
    assert.deepEqual((await opened(await saved("stacks/imagej.tif"), "all")).shape, [6, 5, 7]);
    assert.equal((await engine.open(fixture("files/rgb-several.gif"))).info.times.length, 2);
    assert.deepEqual((await engine.open(fixture("stacks/imagej.tif"))).info.shape, [6, 5, 7]);
  });

  test("a format of one frame gets the first, with a warning", async () => {
    for (const [name, format, shape, level] of [
      ["files/rgb-several.gif", "pnm", [11, 19], 28],
      ["stacks/imagej.tif", "png", [5, 7], 1],
    ]) {
      const { bytes, warnings } = await engine.filterFile(fixture(name), {
        kernel: "0 0 1",
        format,
      });
      const result = await opened(bytes);
      assert.deepEqual([result.shape, result.data[0]], [shape, level]);
      assert.match(warnings.join(" "), /first/);
    }
  });

  test("a file keeps its quality", async () => {
    assert.equal(jpegStep(await brightened("rgb-lossy.jpg")), 1);
    assert.ok(isLossyWebp(await brightened("rgba-lossy.webp")));
    const picture = await engine.open(fixture("files/rgb-lossy.jpg"));
    assert.equal(jpegStep((await picture.save()).bytes), 1);
  });

  test("a kernel of a small sum is used as it is, with no warning", async () => {
    await assertGives(SMALL_SUM, "small sum as it is");
    const { warnings } = await engine.filterFile(fileOf(inputs.line), { kernel: "-1 0 1.001" });
    assert.deepEqual(warnings, []);
  });

  test("devices counts Node's threads", async () => {
    assert.equal((await Engine.devices()).cpu.threads, Math.min(availableParallelism(), 16));
  });
});

describe("upgraded", () => {
  for (const [step, options, name] of [
    ["regions is left out", {}, "default"],
    ["overlap is later", { ...regionsOf("later"), overlap: "later" }, "later"],
    [
      "clearInvisible is false",
      { ...regionsOf("invisible kept"), clearInvisible: false },
      "invisible kept",
    ],
    ["a blur names manhattan", blurred({ filter: "manhattan", radius: 4 }), "manhattan region"],
    ["normalize is true", { ...SMALL_SUM, normalize: true }, "small sum divided"],
  ]) {
    test(step, () => assertGives(options, name));
  }

  test("frames is first", async () => {
    const first = { frames: "first", kernel: "0 0 1" };
    for (const [name, shape, level] of [
      ["files/rgb-several.gif", [11, 19], 28],
      ["stacks/imagej.tif", [5, 7], 1],
    ]) {
      const result = await opened(await saved(name, first), "all");
      assert.deepEqual([result.shape, result.count, result.data[0]], [shape, undefined, level]);
      const original = await opened(fixture(name), "first");
      assert.deepEqual([original.shape, original.count], [shape, undefined]);
    }
  });

  test("quality is 90 and lossy is false", async () => {
    const asBefore = { quality: 90, lossy: false };
    assert.equal(jpegStep(await brightened("rgb-lossy.jpg", asBefore)), 3);
    assert.ok(!isLossyWebp(await brightened("rgba-lossy.webp", asBefore)));
  });
});
