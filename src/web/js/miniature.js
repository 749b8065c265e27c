/** A part of a frame, made small. @import * as api from "./gpublur.js" */

/** Each pixel is the mean of this many samples across and down. */
const SAMPLES = 3;

/**
 * The square of `side` pixels that shows a box of an RGB or RGBA frame.
 * @param {api.ImageSource} frame
 * @param {{ x: number, y: number, width: number, height: number }} box
 * @param {number} side
 * @returns {api.Pixels}
 */
export function miniature({ data, width, height, channels = 4 }, box, side) {
  /** @type {(start: number, length: number, end: number) => number[]} */
  const places = (start, length, end) =>
    Array.from({ length: side * SAMPLES }, (_, at) =>
      Math.min(Math.max(Math.floor(start + ((at + 0.5) * length) / (side * SAMPLES)), 0), end - 1),
    );
  const [xs, ys] = [places(box.x, box.width, width), places(box.y, box.height, height)];
  const sums = new Float32Array(4 * side * side);
  for (const [row, y] of ys.entries()) {
    for (const [column, x] of xs.entries()) {
      const from = channels * (y * width + x);
      const to = 4 * (Math.floor(row / SAMPLES) * side + Math.floor(column / SAMPLES));
      for (let colour = 0; colour < 3; colour++)
        sums[to + colour] += data[from + colour] / SAMPLES ** 2;
      sums[to + 3] = 255;
    }
  }
  return { data: new Uint8ClampedArray(sums), width: side, height: side };
}
