// The filter settings, and the engine options that they stand for.

/** @import { Edge, SaveOptions, StencilOptions } from "gpublur" */
/** @import { Filter } from "./filters.js" */
/** @import { Info } from "./state.js" */

import { filterAxes, usualShares } from "./axes.js";
import { FILTERS, SIGMAS_PER_RADIUS } from "./filters.js";

/**
 * @typedef {object} Settings
 * @property {Filter} filter
 * @property {number | null} size The radius before rounding, and four times a Gaussian's sigma.
 *   With null, the radius follows the picture's size.
 * @property {number[] | null} shares Each axis's share of `size`, where they are set apart.
 * @property {string} kernel
 * @property {boolean | null} normalize With null, the library decides by the weights.
 * @property {number} amount
 * @property {number} angle
 * @property {Edge | "auto"} edge
 * @property {number} cval
 * @property {import("gpublur").Nan} nan
 * @property {number} steps
 * @property {boolean} grey
 * @property {"stored" | "linear"} light
 */

/** @typedef {Settings & { size: number }} SizedSettings */

/**
 * @typedef {object} Output
 * @property {typeof OUTPUT_FORMATS[number]} format
 * @property {number | null} quality With null, a lossy picture keeps its own.
 * @property {number | null} maxSide
 */

/** `webp` is lossless. `web` is JPEG, or lossy WebP for a picture with alpha. */
export const OUTPUT_FORMATS = /** @type {const} */ ([
  "auto",
  "png",
  "jpeg",
  "webp",
  "webp-lossy",
  "web",
  "tiff",
  "pnm",
]);

export const KERNEL_PRESETS = {
  smooth: "1 2 1\n2 4 2\n1 2 1",
  mean: "1 1 1\n1 1 1\n1 1 1",
  sharpen: "0 -1 0\n-1 5 -1\n0 -1 0",
  edges: "-1 -1 -1\n-1 8 -1\n-1 -1 -1",
  heat: "[[[0 0 0] [0 1 0] [0 0 0]]\n [[0 1 0] [1 4 1] [0 1 0]]\n [[0 0 0] [0 1 0] [0 0 0]]] / 10",
};

/** @type {Settings} */
export const DEFAULT_SETTINGS = {
  filter: "manhattan",
  size: null,
  shares: null,
  kernel: KERNEL_PRESETS.smooth,
  normalize: null,
  amount: 1,
  angle: 0,
  edge: "auto",
  cval: 0,
  nan: "propagate",
  steps: 1,
  grey: false,
  light: "stored",
};

/** @type {Output} */
export const DEFAULT_OUTPUT = { format: "auto", quality: null, maxSide: null };
/** @type {Output} */
export const WEB_OUTPUT = { format: "web", quality: 80, maxSide: 1600 };

/** The largest value of `maxSide` that the page takes. */
export const LONGEST_SIDE = 1_000_000;

export const LARGEST_AMOUNT = 1000;

/** The radius of an array or a small picture, until the visitor chooses a radius. */
export const USUAL_RADIUS = 5;
/** Where the slider ends. */
export const SLIDER_RADIUS = 500;
/** A radius of this share of a picture's longer side still shows when the picture is fitted. */
const VISIBLE_SHARE = 1 / 80;

/** @param {Info} [info] */
export function startingRadius(info) {
  const longer = info?.kind === "image" ? Math.max(...(info.pages?.[0] ?? info).shape) : 0;
  return Math.max(USUAL_RADIUS, Math.min(Math.round(longer * VISIBLE_SHARE), SLIDER_RADIUS));
}

/** @param {Settings} settings @param {Info} [info] @returns {SizedSettings} */
export function sized(settings, info) {
  const size = settings.size ?? FILTERS[settings.filter].usualRadius ?? startingRadius(info);
  return { ...settings, size };
}

/** The largest size that the filter takes, along the axes that it is set to. @param {Settings} settings @param {number[]} usual As for `axisSizes`. */
export function largestSize(settings, usual) {
  const { largestRadius = Infinity, largestWindow } = FILTERS[settings.filter];
  if (!largestWindow) return largestRadius;
  const shares = axisSizes({ ...settings, size: 1 }, usual);
  const cellsAt = (/** @type {number} */ size) =>
    shares.reduce((cells, share) => cells * (2 * Math.round(share * size) + 1), 1);
  let size = 0;
  while (size < largestWindow && cellsAt(size + 1) <= largestWindow) size++;
  return size;
}

/**
 * The size along each axis that can be filtered. Shares made for another number of axes do not apply.
 * @param {SizedSettings} settings
 * @param {number[]} usual The shares until others are chosen.
 */
export function axisSizes({ filter, size, shares }, usual) {
  let own = shares?.length === usual.length ? shares : usual;
  if (FILTERS[filter].isFlat && own.length === 3)
    own = own[1] || own[2] ? own.with(0, 0) : [0, 1, 1];
  return own.map((share) => share * size);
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

/** A motion blur's length for a size. @param {number} size */
export const lengthOf = (size) => Number((2 * size + 1).toPrecision(12));

/** Whether the edge rule `renormalize` can be chosen. @param {Settings} settings */
export const canRenormalize = ({ filter, normalize }) =>
  !FILTERS[filter].isRank && (filter !== "custom" || normalize !== false);

/**
 * @param {Filter} filter
 * @param {number[]} sizes
 * @returns {StencilOptions}
 */
export function sizedStencil(filter, sizes) {
  if (filter === "motion") return { filter, length: lengthOf(Math.max(...sizes)) };
  const { hasSigma } = FILTERS[filter];
  const values = sizes.map(hasSigma ? sigmaOf : Math.round);
  const value = new Set(values).size === 1 ? values[0] : values;
  return hasSigma ? { filter, sigma: value } : { filter, radius: value };
}

/**
 * @param {SizedSettings} settings
 * @param {Info} [info] Without it, the options are for a plane.
 * @returns {StencilOptions}
 */
export function stencilOptions(settings, info) {
  const [axes, sizes] = [filterAxes(info), axisSizes(settings, usualShares(info))];
  // One size also suits pages that have other axes than this one.
  const isUsual = String(sizes) === String(usualShares(info).map((share) => share * settings.size));
  const forEach = Array.from(info?.shape ?? axes, (_, axis) => sizes[axes.indexOf(axis)] ?? 0);
  const { filter, kernel, normalize, amount, angle, edge, cval, nan, steps } = settings;
  const isOwnEdge = edge === "auto" || (edge === "renormalize" && !canRenormalize(settings));
  return {
    ...(filter === "custom"
      ? { filter, kernel }
      : sizedStencil(filter, isUsual ? [settings.size] : forEach)),
    ...(filter === "custom" && normalize !== null && { normalize }),
    ...(filter === "unsharp" && { amount }),
    ...(filter === "motion" && { angle }),
    ...(!isOwnEdge && { edge }),
    ...(edge === "constant" && { cval }),
    ...(nan === "ignore" && { nan }),
    steps,
  };
}

/** @typedef {Omit<SaveOptions, "format"> & { format: string, sound?: boolean }} Saving */

/** @param {Info} info */
export const isVideo = ({ format }) => ["mp4", "mov", "webm", "mkv"].includes(format);

/** Whether a picture has more values than a screen has levels. @param {Info} info */
export const hasRange = ({ sampleType }) => sampleType !== "uint8";

/** A clip keeps its format and its size. @param {{ output: Output, sound: boolean }} choices @param {Info} info @returns {Saving} */
export function saveOptions({ output: { format, quality, maxSide }, sound }, info) {
  if (info.kind === "array") return { format: info.format };
  if (info.times) return { format: info.format, ...(isVideo(info) && { sound }) };
  const sizing = { quality: quality ?? undefined, maxSide: maxSide ?? undefined };
  if (format === "auto") return { ...sizing, format: info.format };
  const chosen = format !== "web" ? format : info.channels % 2 ? "jpeg" : "webp-lossy";
  const lossy = chosen === "webp-lossy";
  return { ...sizing, format: lossy ? "webp" : chosen, lossy };
}
