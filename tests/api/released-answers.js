// What the tests named `released` expect, worked out without the package. The answers are from
// tests/released/answers.py.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url));

export const fixture = (name) => read(`fixtures/${name}`);

export const { inputs, answers } = JSON.parse(read("released/answers.json"), (_, it) => it ?? NaN);

export const pgm = (...levels) =>
  new TextEncoder().encode(`P2 ${levels.length} 1 255 ${levels.join(" ")}`);

export const rectangle = (x, y, width, height) => ({ shape: "rectangle", x, y, width, height });

/** An input as a PAM or, if it is an array, a `.npy` file. */
export function fileOf({ shape, channels, values }) {
  const fields = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape},), }`;
  const header = channels
    ? `P7\nWIDTH ${shape[1]}\nHEIGHT ${shape[0]}\nDEPTH ${channels}\nMAXVAL 255\nENDHDR\n`
    : `\x93NUMPY\x01\x00\x76\x00${fields.padEnd(117)}\n`;
  const { buffer } = (channels ? Uint8Array : Float32Array).from(values);
  return Buffer.concat([Buffer.from(header, "latin1"), Buffer.from(buffer)]);
}

/** The values in a file that is like that of this input. */
export function valuesIn(bytes, { channels, values }) {
  const Type = channels ? Uint8Array : Float32Array;
  return new Type(Uint8Array.from(bytes).slice(-values.length * Type.BYTES_PER_ELEMENT).buffer);
}

export function assertNear(actual, expected, tolerance, name = "The result") {
  const isNear = (value, at) =>
    Object.is(actual[at], value) || Math.abs(actual[at] - value) <= tolerance;
  assert.ok(
    actual.length === expected.length && expected.every(isNear),
    `${name}: ${[...actual]} is not ${expected}.`,
  );
}

/** `loss` is what a lossy format may add, in levels. */
export function assertAnswer(actual, name, loss = 0) {
  const { input, values } = answers[name];
  assertNear(actual, values, loss + (inputs[input].channels ? 1 : 2e-3), name);
}

/** The first number of a JPEG's tables: 16 at quality 50, 3 at 90, 2 at 95 and 1 at 98. */
export const jpegStep = (bytes) => bytes[Buffer.from(bytes).indexOf("ffdb", "hex") + 5];

export function isLossyWebp(bytes) {
  assert.ok(Buffer.from(bytes).includes("WEBP"));
  return Buffer.from(bytes).includes("VP8 ");
}

export const HEAD = PNG.sync.read(fixture("faces/head.png"));
const [NOSE_X, NOSE_Y] = [95, 120];

export const gaussian = (sigma) => (x, y) => Math.exp(-(x * x + y * y) / (2 * sigma * sigma));

/** The mean red of `HEAD` around the middle of its face, by a weight for each offset. */
export function meanRed(weightAt) {
  let [sum, total] = [0, 0];
  for (let at = 0; at < HEAD.width * HEAD.height; at++) {
    const weight = weightAt((at % HEAD.width) - NOSE_X, Math.floor(at / HEAD.width) - NOSE_Y);
    sum += weight * HEAD.data[4 * at];
    total += weight;
  }
  return sum / total;
}

/** The mean red of the block that holds the middle of the face, in the grid of this region. */
export function blockRed({ x, y }, block) {
  const isBeside = (start, nose, offset) =>
    Math.floor((nose + offset + 0.5 - start) / block) === Math.floor((nose + 0.5 - start) / block);
  return meanRed((dx, dy) => Number(isBeside(x, NOSE_X, dx) && isBeside(y, NOSE_Y, dy)));
}

/** The face is hidden by this level of red, and the picture's corner is as it was. */
export function assertHidden({ data, channels = 4 }, red) {
  const nose = NOSE_Y * HEAD.width + NOSE_X;
  assert.ok(Math.abs(HEAD.data[4 * nose] - red) > 2, "The original would pass.");
  assertNear([data[channels * nose], data[0]], [red, HEAD.data[0]], 1);
}
