/** Which of a track's stored frames a player shows, and when. `src/video/timeline.rs` has the same rule. */

/** @import { Edit } from "./header.js" */
/** @typedef {{ stored: number, time: number, end: number }} Shown `stored` is the frame's place among the stored ones. */

/** Times differ by less than this only through rounding, in seconds. */
export const TICK = 1e-5;
/** An edit list's own times are rounded by up to this, so it may seem to show a sliver of a hidden frame. */
const EDIT_ROUNDING = 1 / 590;
/** Four days at 60 frames a second. An edit list of a few bytes can ask for any number. */
const MOST_FRAMES = 20_000_000;

/** @type {Edit[]} */
export const WHOLE = [{ start: 0, length: Infinity, from: 0, rate: 1 }];

/** An error of ours, which needs no more explaining. */
export class Refusal extends Error {}

/** @param {number[]} stamps The rising times of the stored frames. @param {number} lastEnd @param {Edit[]} edits */
export function shownFrames(stamps, lastEnd, edits) {
  /** @type {Shown[]} */
  const frames = [];
  for (const { start, length, from, rate } of edits) {
    if (rate < 0) throw new Refusal("A part of the video plays backwards. Export it again.");
    const later = stamps.findIndex((stamp) => stamp > from + TICK);
    const first = Math.max(0, (later < 0 ? stamps.length : later) - 1);
    if (!rate && stamps.length) frames.push({ stored: first, time: start, end: start + length });
    // Whole nanoseconds, so that a caller sees 0.04 and not 0.039999999999999994.
    const inMovie = (/** @type {number} */ stamp) =>
      Math.round(1e9 * (start + (stamp - from) / rate)) / 1e9;
    for (let stored = first; rate && inMovie(stamps[stored]) < start + length; stored++) {
      const whole = [stamps[stored], stamps[stored + 1] ?? lastEnd].map(inMovie);
      const [time, end] = [Math.max(whole[0], start), Math.min(whole[1], start + length)];
      if (end - time > Math.min(EDIT_ROUNDING, (whole[1] - whole[0]) / 2))
        frames.push({ stored, time, end });
    }
    if (frames.length > MOST_FRAMES)
      throw new Refusal(`The video has over ${MOST_FRAMES} frames, which is the limit.`);
  }
  return frames;
}

/** The median time from one frame to the next. @param {number[]} times @returns {number | undefined} */
export function usualPeriod(times) {
  const periods = times.slice(1).map((time, at) => time - times[at]);
  return periods.sort((a, b) => a - b)[periods.length >> 1];
}
