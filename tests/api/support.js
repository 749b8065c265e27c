// The built package, loaded, and what its tests share.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe } from "node:test";
import init, { Engine } from "../../pkg/gpublur.js";

export * from "../../pkg/gpublur.js";

await init();
const engines = await Promise.all(["cpu", "serial"].map((backend) => Engine.create({ backend })));

/** Declares a suite for each backend that Node has, with one engine for all of its tests. */
export function onEachBackend(declare) {
  for (const engine of engines) describe(engine.backend, () => declare(engine));
}

export const fixture = (name) =>
  readFileSync(new URL(`../fixtures/files/${name}`, import.meta.url));

export const ascii = (text) => new TextEncoder().encode(text);

/** A function that gives the same numbers, from 0 up to 1, for the same seed. */
export function seeded(seed) {
  let state = BigInt(seed);
  return () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 40n) / 2 ** 24;
  };
}

export const noise = (length, seed = 1) => Float32Array.from({ length }, seeded(seed));

export function noisyPixels(width, height, seed = 1) {
  const data = Uint8ClampedArray.from(noise(4 * width * height, seed), (value) => 255 * value);
  return { data, width, height };
}

/** An image of one row, from each pixel's RGBA. */
export const row = (...pixels) => ({
  data: new Uint8ClampedArray(pixels.flat()),
  width: pixels.length,
  height: 1,
});

/** NaN and the infinities must be just where they are expected. */
export function assertClose(actual, expected, tolerance = 1e-5) {
  assert.equal(actual.length, expected.length);
  for (const [index, value] of expected.entries()) {
    const isClose = Object.is(actual[index], value) || Math.abs(actual[index] - value) <= tolerance;
    assert.ok(isClose, `Element ${index} is ${actual[index]}, not ${value}.`);
  }
}

export async function assertWorks(engine) {
  const { data } = await engine.filterArray(new Float32Array([0, 6]), [1, 2], { radius: 1 });
  assertClose(data, [1, 5]);
}

/** Asserts that a call rejects with a plain `Error` that matches `cause`. */
export function assertRefused(call, cause) {
  return assert.rejects(call, (error) => {
    assert.equal(error.constructor, Error);
    assert.match(error.message, cause);
    return true;
  });
}
