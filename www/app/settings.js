// The filter settings, and the engine options that they stand for.

/** @import { Edge, Filter, Format, PictureInfo, SaveOptions, StencilOptions } from "gpublur" */

import { SIGMAS_PER_RADIUS } from "./filters.js";

/**
 * @typedef {object} Settings
 * @property {Filter} filter
 * @property {number} size The radius before rounding, and four times a Gaussian's sigma.
 * @property {number[] | null} shares Each axis's share of `size`, where they are set apart.
 * @property {string} kernel
 * @property {Edge | "auto"} edge
 * @property {number} steps
 * @property {boolean} grey
 * @property {"stored" | "linear"} light
 */

/** @typedef {{ format: Exclude<Format, "npy"> | "auto", quality: number }} Output */

export const KERNEL_PRESETS = {
  smooth: "1 2 1\n2 4 2\n1 2 1",
  mean: "1 1 1\n1 1 1\n1 1 1",
  sharpen: "0 -1 0\n-1 5 -1\n0 -1 0",
  edges: "-1 -1 -1\n-1 8 -1\n-1 -1 -1",
};

/** @type {Settings} */
export const DEFAULT_SETTINGS = {
  filter: "manhattan",
  size: 5,
  shares: null,
  kernel: KERNEL_PRESETS.smooth,
  edge: "auto",
  steps: 1,
  grey: false,
  light: "stored",
};

/** @type {Output} */
export const DEFAULT_OUTPUT = { format: "auto", quality: 90 };

/**
 * The size along each axis. Shares made for another number of axes do not apply.
 * @param {Settings} settings
 * @param {number} axes
 */
export function axisSizes({ size, shares }, axes) {
  return shares?.length === axes ? shares.map((share) => share * size) : Array(axes).fill(size);
}

/**
 * The settings that give these sizes, one per axis.
 * @param {number[]} sizes
 */
export function fromAxisSizes(sizes) {
  const size = Math.max(...sizes);
  return { size, shares: sizes.map((each) => (size ? each / size : 1)) };
}

/**
 * A Gaussian's sigma for a size, without the noise that scaling by a share leaves.
 * @param {number} size
 */
export function sigmaOf(size) {
  return Number((size / SIGMAS_PER_RADIUS).toPrecision(12));
}

/**
 * @param {Filter} filter
 * @param {number[]} sizes
 * @returns {StencilOptions}
 */
export function sizedStencil(filter, sizes) {
  const values = sizes.map(filter === "gaussian" ? sigmaOf : Math.round);
  const value = new Set(values).size === 1 ? values[0] : values;
  return filter === "gaussian" ? { filter, sigma: value } : { filter, radius: value };
}

/**
 * @param {Settings} settings
 * @param {number} axes
 * @returns {StencilOptions}
 */
export function stencilOptions(settings, axes) {
  const { filter, kernel, edge, steps } = settings;
  return {
    ...(filter === "custom" ? { filter, kernel } : sizedStencil(filter, axisSizes(settings, axes))),
    ...(edge === "auto" ? {} : { edge }),
    steps,
  };
}

/** @param {Output} output @param {PictureInfo} info @returns {SaveOptions} */
export function saveOptions({ format, quality }, { kind }) {
  return kind === "array" ? {} : { quality, ...(format !== "auto" && { format }) };
}
