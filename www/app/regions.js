// Regions as the page holds them: their geometry, and the engine's regions that they stand for.

/** @import { Filter, Region } from "gpublur" */

import { SIGMAS_PER_RADIUS, sizedStencil } from "./settings.js";

/**
 * @typedef {"rectangle" | "ellipse" | "brush"} ShapeName
 * @typedef {"move" | ShapeName} Tool
 * @typedef {[x: number, y: number]} Point
 * @typedef {{ x: number, y: number, width: number, height: number }} Box
 * @typedef {({ shape: "rectangle" | "ellipse" } & Box)
 *   | { shape: "brush", points: Point[], width: number }} Shape
 */

/**
 * @typedef {object} Effect
 * @property {"blur" | "pixelate" | "fill"} effect
 * @property {Filter} filter
 * @property {number | null} radius With null, it follows the region's size.
 * @property {number | null} block With null, it follows the region's size.
 * @property {string} color
 */

/** @typedef {Effect & { outline: Shape, feather: number, invert: boolean }} PageRegion */

/** A sigma or a block of a sixth of a face leaves nobody to recognise. */
const HIDING_SHARE = 1 / 6;
/** Around a subject, the aim is only to soften. */
const SOFTENING_SHARE = 1 / 40;
/** Keeps the default for the largest regions inside the engine's limit. */
const LARGEST_DEFAULT = 4096;

/** @param {Shape} outline @returns {PageRegion} */
export function newRegion(outline) {
  return {
    outline,
    effect: "blur",
    filter: "gaussian",
    radius: null,
    block: null,
    color: "#000000",
    feather: 0,
    invert: false,
  };
}

/** @param {Shape} outline @returns {Box} */
export function boundsOf(outline) {
  if (outline.shape !== "brush") return outline;
  const { x, y, width, height } = boxAround(outline.points);
  const pen = outline.width;
  return { x: x - pen / 2, y: y - pen / 2, width: width + pen, height: height + pen };
}

/** @param {Point[]} points @returns {Box} */
export function boxAround(points) {
  const xs = points.map(([x]) => x);
  const ys = points.map(([, y]) => y);
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/**
 * The shape, moved and stretched to new bounds. A box lands on whole pixels, so that none is only
 * partly hidden, and a brush stroke keeps its width.
 * @param {Shape} outline
 * @param {Box} box
 * @returns {Shape}
 */
export function withBounds(outline, box) {
  if (outline.shape !== "brush") {
    const [x, y] = [box.x, box.y].map(Math.round);
    const [width, height] = [box.width, box.height].map((side) => Math.max(1, Math.round(side)));
    return { shape: outline.shape, x, y, width, height };
  }
  const from = boxAround(outline.points);
  /** @type {(offset: number, old: number, start: number, side: number) => number} */
  const place = (offset, old, start, side) =>
    start + outline.width / 2 + (old ? offset / old : 0.5) * Math.max(0, side - outline.width);
  return {
    ...outline,
    points: outline.points.map(([x, y]) => [
      place(x - from.x, from.width, box.x, box.width),
      place(y - from.y, from.height, box.y, box.height),
    ]),
  };
}

/** A blur's radius or a pixelation's block, in pixels. @param {PageRegion} region */
export function strengthOf(region) {
  const { width, height } = boundsOf(region.outline);
  const scale = Math.min(width, height) * (region.invert ? SOFTENING_SHARE : HIDING_SHARE);
  const tidy = (/** @type {number} */ size) =>
    Math.min(Math.max(Math.round(size), 2), LARGEST_DEFAULT);
  if (region.effect === "pixelate") return region.block ?? tidy(scale);
  return region.radius ?? tidy(scale * radiusPerSigma(region.filter));
}

/** The other filters are flatter than a Gaussian, and spread as far with half its radius. @param {Filter} filter */
const radiusPerSigma = (filter) => SIGMAS_PER_RADIUS * (filter === "gaussian" ? 1 : 0.5);

/** How much a region hides, as a sigma or a block. @param {PageRegion} region */
function hiding(region) {
  if (region.effect === "pixelate") return strengthOf(region);
  return region.filter === "manhattan" ? 0 : strengthOf(region) / radiusPerSigma(region.filter);
}

/**
 * The engine lays later regions over earlier ones, so the strongest go last: a thin region drawn
 * across a hidden face must not bring it back. The inverted ones and the fills keep their order.
 * @param {PageRegion[]} regions
 */
export function toEngineRegions(regions) {
  const rank = (/** @type {PageRegion} */ region) =>
    region.invert || region.effect === "fill" ? -1 : hiding(region);
  return regions.toSorted((a, b) => rank(a) - rank(b)).map(toEngineRegion);
}

/** @param {PageRegion} region @returns {Region} */
function toEngineRegion(region) {
  const { outline, effect, filter, color, feather, invert } = region;
  const place = { ...outline, feather, invert };
  if (effect === "fill") return { ...place, effect, color };
  if (effect === "pixelate") return { ...place, effect, block: strengthOf(region) };
  return { ...place, effect, blur: sizedStencil(filter, [strengthOf(region)]) };
}
