/** Finds where a clip cuts to another shot. @import * as api from "./gpublur.js" */

import { miniature } from "./miniature.js";

const SIDE = 16;
/** A cut changes a miniature by this many levels, and this many times as much as the frames before did. */
const [LEAST_CHANGE, LEAST_JUMP] = [20, 3];
/** The share of a change that still counts a frame later. A pan goes on although a frame is repeated. */
const MEMORY = 0.6;
/** Above this correlation, only the light has changed. That is when the detector is likeliest to miss. */
const SAME_SCENE = 0.8;

/** @type {(values: number[]) => number} */
const meanOf = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** @type {(a: number[], b: number[]) => number} */
function covariance(a, b) {
  return meanOf(a.map((value, at) => value * b[at])) - meanOf(a) * meanOf(b);
}

export class Cuts {
  /** @type {{ levels: number[], greys: number[], change: number } | undefined} */
  #before;

  /** Takes the next frame, and tells whether a shot begins with it. @param {api.ImageSource} frame */
  isNext(frame) {
    const { data } = miniature(
      frame,
      { x: 0, y: 0, width: frame.width, height: frame.height },
      SIDE,
    );
    const levels = [...data].filter((_, at) => at % 4 < 3);
    const greys = Array.from({ length: SIDE ** 2 }, (_, at) =>
      meanOf(levels.slice(3 * at, 3 * at + 3)),
    );
    const before = this.#before ?? { levels, greys, change: 0 };
    const change = meanOf(levels.map((level, at) => Math.abs(level - before.levels[at])));
    this.#before = { levels, greys, change: Math.max(change, MEMORY * before.change) };
    const spread = Math.sqrt(covariance(greys, greys) * covariance(before.greys, before.greys));
    const isSameScene = covariance(greys, before.greys) > SAME_SCENE * spread;
    return change > Math.max(LEAST_CHANGE, LEAST_JUMP * before.change) && !isSameScene;
  }
}
