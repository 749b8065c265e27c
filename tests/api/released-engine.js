// The engine of the tests named `released`, and the checks that they share.

import assert from "node:assert/strict";
import init, { Engine } from "../../pkg/gpublur.js";
import { answers, assertAnswer, fileOf, inputs, valuesIn } from "./released-answers.js";

await init();
export const engine = await Engine.create({ backend: "auto", adapters: [], workers: 0 });

export const hasKeys = (object, keys) =>
  assert.deepEqual(
    keys.split(" ").filter((key) => !(key in object)),
    [],
  );

/** Asserts that these options turn an answer's input into it, and gives the report. */
export async function assertGives(options, name) {
  const input = inputs[answers[name].input];
  const result = await engine.filterFile(fileOf(input), options);
  assertAnswer(valuesIn(result.bytes, input), name);
  return result;
}

/** A file's `info` and its samples, with `count` frames if it is an animation. */
export async function opened(bytes, frames = "first") {
  const picture = await engine.open(bytes, { frames });
  const samples = await picture.read("original");
  await picture.close();
  return { ...picture.info, ...samples, count: picture.info.times?.length };
}

/** Node has no bitmaps, so the pixels for one stand in for it. */
export async function drawnReds(picture, view) {
  globalThis.createImageBitmap = (pixels) => pixels;
  const { data } = await picture.draw(view).finally(() => delete globalThis.createImageBitmap);
  return [...data].filter((_, at) => at % 4 === 0);
}
