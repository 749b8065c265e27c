// Compares an answer with float64 arithmetic, at every corner and at points on edges and inside.

import { randomBits } from "./inputs.js";

/** @import { Pixels } from "gpublur" */
/** @import { Stencil } from "./stencils.js" */
/** @typedef {keyof typeof EDGES} Edge */

/** The errors that gpublur promises, for float32 and float64 from 0 to 1. */
export const ARRAY_TOLERANCE = 1e-5;
export const DOUBLE_TOLERANCE = 1e-12;
/** Rounding to a level, on top of that promise. */
export const LEVEL_TOLERANCE = 0.5 + 255 * ARRAY_TOLERANCE;
/** An 8-bit Gaussian may be computed at a lower resolution, which costs up to a tenth of a level. */
export const GAUSSIAN_LEVEL_TOLERANCE = 0.6;
/** Other blurs approximate, so this many levels only tell a blur from a picture left sharp. */
export const PEER_LEVEL_TOLERANCE = 40;
/** Peers promise nothing. An error past this means that they were given the wrong job. */
export const PEER_TOLERANCE = 1e-3;

/** The taps that one check may add up, which sets the number of points. */
const TAP_BUDGET = 2e7;
const ABSENT = -1;

/** @satisfies {Record<string, (i: number, size: number) => number>} */
const EDGES = {
  renormalize: () => ABSENT,
  constant: () => ABSENT,
  nearest: (i, size) => (i < 0 ? 0 : size - 1),
  reflect: (i, size) => {
    const phase = ((i % (2 * size)) + 2 * size) % (2 * size);
    return phase < size ? phase : 2 * size - 1 - phase;
  },
};

/**
 * @param {number[]} shape Three axes.
 * @param {number} tapsPerPoint
 */
function samplePoints(shape, tapsPerPoint) {
  const next = randomBits(3);
  const corners = Array.from({ length: shape[0] > 1 ? 8 : 4 }, (_, bits) =>
    shape.map((size, axis) => ((bits >> (2 - axis)) & 1) * (size - 1)),
  );
  const count = Math.min(Math.max(TAP_BUDGET / tapsPerPoint, 8), 1000);
  const others = Array.from({ length: count }, (_, i) => {
    const point = shape.map((size) => next() % size);
    const axis = 1 + (i % 2);
    if (i < 4 || i % 32 < 2) point[axis] = (next() % 2) * (shape[axis] - 1);
    return point;
  });
  return [...corners, ...others];
}

/**
 * The weighted mean of the window around a point.
 * @param {(index: number) => number} valueAt
 * @param {number[]} shape
 * @param {Stencil} stencil
 * @param {Edge} edge
 * @param {number[]} point
 */
function meanAt(valueAt, shape, { radii, weight }, edge, point) {
  const [zs, ys, xs] = radii.map((radius, axis) =>
    Int32Array.from({ length: 2 * radius + 1 }, (_, tap) => {
      const i = point[axis] + tap - radius;
      return i >= 0 && i < shape[axis] ? i : EDGES[edge](i, shape[axis]);
    }),
  );
  let sum = 0;
  let divisor = 0;
  for (let k = 0; k < zs.length; k++) {
    for (let j = 0; j < ys.length; j++) {
      for (let i = 0; i < xs.length; i++) {
        const present = zs[k] !== ABSENT && ys[j] !== ABSENT && xs[i] !== ABSENT;
        if (!present && edge === "renormalize") continue;
        const w = weight(k - radii[0], j - radii[1], i - radii[2]);
        divisor += w;
        if (present) sum += w * valueAt((zs[k] * shape[1] + ys[j]) * shape[2] + xs[i]);
      }
    }
  }
  return sum / divisor;
}

/** @type {(stencil: Stencil) => number} */
const tapsOf = ({ radii }) => radii.reduce((taps, radius) => taps * (2 * radius + 1), 1);

/**
 * The largest error in an array, or NaN if a sampled value is NaN. With `channels`, the values are
 * that many interleaved arrays of the given shape.
 * @param {{ data: ArrayLike<number>, shape: readonly number[], channels?: number }} source
 * @param {ArrayLike<number>} result
 * @param {Stencil} stencil
 * @param {Edge} edge
 */
export function arrayError({ data, shape, channels = 1 }, result, stencil, edge) {
  const axes = [1, ...shape].slice(-3);
  const errors = samplePoints(axes, tapsOf(stencil)).map((point, n) => {
    const channel = n % channels;
    const index = (point[0] * axes[1] + point[1]) * axes[2] + point[2];
    const right = meanAt((i) => data[i * channels + channel], axes, stencil, edge, point);
    return Math.abs(result[index * channels + channel] - right);
  });
  return Math.max(...errors);
}

/**
 * The error of an RGBA picture's colours in levels, against unrounded means weighted by alpha.
 * @param {Pixels} source
 * @param {ArrayLike<number>} result
 * @param {Stencil} stencil
 * @param {Edge} edge
 */
export function pictureError({ data, width, height }, result, stencil, edge) {
  const axes = [1, height, width];
  const errors = samplePoints(axes, 2 * tapsOf(stencil)).map((point, n) => {
    const channel = n % 3;
    const colour = meanAt(
      (i) => data[4 * i + channel] * data[4 * i + 3],
      axes,
      stencil,
      edge,
      point,
    );
    const alpha = meanAt((i) => data[4 * i + 3], axes, stencil, edge, point);
    return Math.abs(result[4 * (point[1] * width + point[2]) + channel] - colour / alpha);
  });
  return {
    error: Math.max(...errors),
    rmsError: Math.hypot(...errors) / Math.sqrt(errors.length),
  };
}

/**
 * The largest error in a median of two axes, which must be 0.
 * @param {Parameters<typeof arrayError>[0]} source
 * @param {ArrayLike<number>} result
 * @param {number} radius
 * @param {"nearest" | "reflect"} edge
 */
export function medianError({ data, shape: [height, width], channels = 1 }, result, radius, edge) {
  const side = 2 * radius + 1;
  /** @type {(i: number, size: number) => number} */
  const seen = (i, size) => (i >= 0 && i < size ? i : EDGES[edge](i, size));
  const errors = samplePoints([1, height, width], 20 * side * side).map(([, y, x], n) => {
    /** @type {(y: number, x: number) => number} */
    const index = (y, x) => (seen(y, height) * width + seen(x, width)) * channels + (n % channels);
    const window = Float64Array.from({ length: side * side }, (_, tap) => {
      return data[index(y + Math.floor(tap / side) - radius, x + (tap % side) - radius)];
    });
    return Math.abs(result[index(y, x)] - window.sort()[window.length >> 1]);
  });
  return { error: Math.max(...errors), tolerance: 0 };
}
