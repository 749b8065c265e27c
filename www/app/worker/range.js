// The range of values in which an array or a 16-bit picture is shown.

/** @import { Picture } from "gpublur" */
/** @import { Info, Range } from "../state.js" */

import { cellAt, channelAxes, fullRanges, placeOf } from "../axes.js";
import { hasRange } from "../settings.js";

const SAMPLES = 30_000;
/** The share of the values that may lie beyond each end, so that a hot pixel does not set it. */
const SATURATED = 0.001;
/** Data that fills less than this share of its full range would open nearly black, or flat. */
const LEAST_FILL = 0.25;

/**
 * The range that holds nearly all values of a channel.
 * @param {Picture} picture
 * @param {Info} info
 * @param {number} channel An index into `channelRanges`, or 0.
 * @param {"result" | "original"} which
 * @returns {Promise<Range>}
 */
export async function automaticRange(picture, info, channel, which, most = SAMPLES) {
  const { shape, channels, channelRanges } = info;
  const fixed = channelRanges ? channelAxes(info) : [];
  const free = [...shape.keys()].filter((axis) => !fixed.includes(axis));
  const first = cellAt(info, placeOf(info, fixed, channel));
  const cells = free.reduce((count, axis) => count * shape[axis], 1);
  // Steps of an irrational share fall on no row or column more than on another.
  const pick = (/** @type {number} */ number) =>
    cells <= most ? number : Math.floor(((number * Math.SQRT2) % 1) * cells);
  const places = Array.from(
    { length: Math.min(cells, most) },
    (_, number) => first + cellAt(info, placeOf(info, free, pick(number))),
  );
  const isAlpha = (/** @type {number} */ at) => channels % 2 === 0 && (at + 1) % channels === 0;
  const sampled = await picture.sample(places, which);
  const values = sampled.filter((value, at) => Number.isFinite(value) && !isAlpha(at)).sort();
  // Values that differ only in their last bits are as good as equal.
  const rounding = info.sampleType === "float64" ? 1e-15 : 1e-6;
  for (const beyond of [Math.floor(SATURATED * values.length), 0]) {
    const [low, high] = [values[beyond], values[values.length - 1 - beyond]];
    if (high - low > rounding * Math.abs(high)) return [low, high];
  }
  return fullRanges(info)[channel];
}

/** For each channel, the full range, unless the data would hardly show in it. @param {Picture} picture */
export async function startingRanges(picture) {
  const { info } = picture;
  const all = fullRanges(info);
  if (!hasRange(info) || info.shape.length === 1) return all;
  const most = Math.ceil(SAMPLES / Math.sqrt(all.length));
  return Promise.all(
    all.map(async (full, channel) => {
      const [low, high] = await automaticRange(picture, info, channel, "original", most);
      // A bright picture of little contrast is meant to look so.
      const filled = high - (info.kind === "image" ? 0 : low);
      return filled < LEAST_FILL * (full[1] - full[0]) ? /** @type {Range} */ ([low, high]) : full;
    }),
  );
}
