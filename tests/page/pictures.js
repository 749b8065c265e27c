// Test pictures, and right answers worked out without the engine.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { PNG } from "pngjs";

/** An RGBA picture from a function of x and y that gives three or four channels. */
export function picture(width, height, colourAt) {
  const data = Buffer.alloc(width * height * 4, 255);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) data.set(colourAt(x, y), (y * width + x) * 4);
  }
  return { width, height, data };
}

/** Gives whole numbers below its argument, the same ones for the same seed. */
export function dice(seed) {
  let value = seed;
  return (count) => {
    value = (value * 48271) % 2147483647;
    return value % count;
  };
}

/** Noise on a ramp, so that a wrong weight or a shifted pixel shows. */
export function noise(width = 96, height = 64, seed = 1) {
  const roll = dice(seed);
  const next = () => roll(150);
  return picture(width, height, (x, y) => [next() + (x % 100), next() + (y % 100), next() + 50]);
}

export const pixel = ({ width, data }, x, y) => [
  ...data.subarray((y * width + x) * 4, (y * width + x + 1) * 4),
];

/** A file as Playwright's `setInputFiles` takes it. */
export const file = (name, content) => ({
  name,
  mimeType: "application/octet-stream",
  buffer: Buffer.from(content),
});

/** One of the files in tests/fixtures/files. */
export const fixture = (name) =>
  file(name, readFileSync(new URL(`../fixtures/files/${name}`, import.meta.url)));

export const pngFile = (image, name = "noise.png") => file(name, PNG.sync.write(image));

export const readPng = (bytes) => PNG.sync.read(Buffer.from(bytes));

export const manhattan = (dx, dy) => (dx || dy ? 1 / (Math.abs(dx) + Math.abs(dy)) : 5);
export const box = () => 1;
export const gaussian = (sigma) => (dx, dy) => Math.exp(-(dx * dx + dy * dy) / (2 * sigma * sigma));

const EDGES = {
  renormalize: (at, size) => (at >= 0 && at < size ? at : undefined),
  nearest: (at, size) => Math.min(Math.max(at, 0), size - 1),
  wrap: (at, size) => ((at % size) + size) % size,
};

/** The stencil's definition, for an opaque picture. `radius` is a number or `[rows, columns]`. */
export function filtered(image, weightAt, radius, edge = "renormalize") {
  const [down, across] = Array.isArray(radius) ? radius : [radius, radius];
  return picture(image.width, image.height, (x, y) => {
    const sums = [0, 0, 0];
    let total = 0;
    for (let dy = -down; dy <= down; dy++) {
      for (let dx = -across; dx <= across; dx++) {
        const [row, column] = [EDGES[edge](y + dy, image.height), EDGES[edge](x + dx, image.width)];
        if (row === undefined || column === undefined) continue;
        const weight = weightAt(dx, dy);
        total += weight;
        for (const c of [0, 1, 2])
          sums[c] += weight * image.data[(row * image.width + column) * 4 + c];
      }
    }
    return sums.map((sum) => Math.min(Math.max(Math.round(sum / total), 0), 255));
  });
}

/** Asserts that no channel is more than `levels` off, among the pixels that `where` accepts. */
export function expectPixels(actual, expected, { levels = 1, where = () => true } = {}) {
  expect([actual.width, actual.height]).toEqual([expected.width, expected.height]);
  let worst = { error: -1 };
  for (let index = 0; index < expected.data.length; index++) {
    const [x, y] = [(index >> 2) % expected.width, Math.floor((index >> 2) / expected.width)];
    const error = Math.abs(actual.data[index] - expected.data[index]);
    if (where(x, y) && error > worst.error) worst = { error, x, y };
  }
  expect(worst.error, "some pixel is compared").toBeGreaterThanOrEqual(0);
  expect(worst.error, `the error at ${worst.x}, ${worst.y}`).toBeLessThanOrEqual(levels);
}

/** The smallest `[left, top, right, bottom]` that holds every differing pixel, or null. */
export function changedBox(before, after) {
  let bounds = null;
  for (let y = 0; y < before.height; y++) {
    for (let x = 0; x < before.width; x++) {
      if (`${pixel(before, x, y)}` === `${pixel(after, x, y)}`) continue;
      const [left, top, right] = bounds ?? [x, y, x];
      bounds = [Math.min(left, x), top, Math.max(right, x + 1), y + 1];
    }
  }
  return bounds;
}

export const within =
  ([left, top, right, bottom]) =>
  (x, y) =>
    x >= left && x < right && y >= top && y < bottom;

export const outside =
  (...boxes) =>
  (x, y) =>
    !boxes.some((each) => within(each)(x, y));

/** The picture with black boxes on it. */
export const blackened = (image, ...boxes) =>
  picture(image.width, image.height, (x, y) =>
    outside(...boxes)(x, y) ? pixel(image, x, y) : [0, 0, 0],
  );

export function npyFile(values, shape, descr = "<f4") {
  const fields = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${shape.join(", ")},), }`;
  const header = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${fields.padEnd(117)}\n`, "latin1");
  return file("array.npy", Buffer.concat([header, Buffer.from(values.buffer)]));
}

export function readNpy(bytes) {
  const start = 10 + bytes.readUInt16LE(8);
  const header = bytes.toString("latin1", 10, start);
  expect(header).toContain("<f4");
  const shape = header
    .match(/\((.*)\)/)[1]
    .match(/\d+/g)
    .map(Number);
  return { shape, data: new Float32Array(Uint8Array.from(bytes.subarray(start)).buffer) };
}
