// The range of values in which an array or a 16-bit picture is shown.

/** @import { Picture } from "gpublur" */

import { hasRange } from "../settings.js";

const SAMPLES = 30_000;
/** The share of the values that may lie beyond each end, so that a hot pixel does not set it. */
const SATURATED = 0.001;
/** Data that fills less than this share of its full range would open nearly black, or flat. */
const LEAST_FILL = 0.25;

/**
 * The range that holds nearly all values.
 * @param {Picture} picture
 * @param {"result" | "original"} which
 * @returns {Promise<[number, number]>}
 */
export async function automaticRange(picture, which) {
  const { shape, channels, range } = picture.info;
  const cells = shape.reduce((count, side) => count * side);
  // Steps of an irrational share fall on no row or column more than on another.
  const place = (/** @type {number} */ number) =>
    cells <= SAMPLES ? number : Math.floor(((number * Math.SQRT2) % 1) * cells);
  const places = Array.from({ length: Math.min(cells, SAMPLES) }, (_, number) => place(number));
  const isAlpha = (/** @type {number} */ at) => channels % 2 === 0 && (at + 1) % channels === 0;
  const sampled = await picture.sample(places, which);
  const values = sampled.filter((value, at) => Number.isFinite(value) && !isAlpha(at)).sort();
  for (const beyond of [Math.floor(SATURATED * values.length), 0]) {
    const [low, high] = [values[beyond], values[values.length - 1 - beyond]];
    if (low < high) return [low, high];
  }
  return range;
}

/** The full range, unless the data would hardly show in it. @param {Picture} picture */
export async function startingRange(picture) {
  const { range, kind, shape } = picture.info;
  if (!hasRange(picture.info) || shape.length === 1) return range;
  const [low, high] = await automaticRange(picture, "original");
  // A bright picture of little contrast is meant to look so.
  const filled = high - (kind === "image" ? 0 : low);
  return filled < LEAST_FILL * (range[1] - range[0])
    ? /** @type {typeof range} */ ([low, high])
    : range;
}
