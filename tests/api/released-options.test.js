// The options of release 0.1.0 for filters and regions, through each call that takes them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answers, assertAnswer, fileOf, inputs, rectangle } from "./released-answers.js";
import { assertGives, engine } from "./released-engine.js";

const withMasks = (options) =>
  JSON.parse(JSON.stringify(options), (key, it) => (key === "data" ? Uint8Array.from(it) : it));

/** The answer of the call that takes this input as it lies in memory. */
async function filtered({ shape, channels, values }, options) {
  if (!channels) return (await engine.filterArray(Float32Array.from(values), shape, options)).data;
  const [height, width] = shape;
  const data = Uint8ClampedArray.from(values);
  if (channels === 4)
    return (await engine.filterImageData({ data, width, height }, options)).image.data;
  const picture = await engine.open({ data, width, height, channels });
  await picture.filter(options);
  const result = await picture.read();
  await picture.close();
  return result.data;
}

for (const [name, { input, options: spellings }] of Object.entries(answers)) {
  test(`the answer stays: ${name}`, async () => {
    for (const options of spellings.map(withMasks)) {
      await assertGives(options, name);
      assertAnswer(await filtered(inputs[input], options), name);
    }
  });
}

test("beside regions, the call's own stencil is not applied", async () => {
  await assertGives({ ...answers.rectangle.options[0], sigma: 3 }, "rectangle");
});

test("a region that hides nothing gets a warning", async () => {
  const fill = { ...rectangle(0, 0, 6, 5), effect: "fill" };
  const warningsFor = async (options) =>
    (await engine.filterFile(fileOf(inputs.grey), options)).warnings.join(" ");
  assert.deepEqual((await assertGives(answers.rectangle.options[0], "rectangle")).warnings, []);
  for (const [region, words] of [
    [{ ...fill, effect: "pixelate", block: 1 }, /hides/],
    [{ ...fill, effect: "blur", blur: { filter: "manhattan" } }, /manhattan/],
    [{ ...fill, x: 50 }, /no pixel/],
    [{ ...fill, width: 0.9, height: 0.9 }, /shares/],
    [{ ...fill, invert: true }, /whole picture/],
    [{ shape: "mask", data: Uint8Array.of(99), width: 1, height: 1, effect: "fill" }, /faint/],
  ]) {
    assert.match(await warningsFor({ regions: [region] }), words);
  }
  assert.match(await warningsFor(answers.later.options[0]), /uncovers/);
});
