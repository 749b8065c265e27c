// The line plot of an array with one axis.

/** @import { Picture, View } from "gpublur" */

import { formatCount, formatValue } from "../format.js";

/** Colours that read well on both themes. */
const COLOURS = { axis: "#8a8f9c", original: "#8a8f9c99", result: "#6d6af8" };
const MARGIN = { left: 64, right: 24, top: 56, bottom: 40 };
const MOST_INTERVALS = 6;

/**
 * Draws the original in grey and the result over it. A `split` across the whole view leaves the
 * result out.
 * @param {Picture} picture
 * @param {View} view
 * @param {number} ratio Bitmap pixels per CSS pixel.
 */
export async function plot(picture, view, ratio) {
  const canvas = new OffscreenCanvas(view.width, view.height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const width = view.width / ratio - MARGIN.left - MARGIN.right;
  const height = view.height / ratio - MARGIN.top - MARGIN.bottom;
  const [low, high] = view.range ?? picture.info.range;
  const last = picture.info.shape[0] - 1;
  const x = (/** @type {number} */ index) => (last ? index / last : 0.5) * width;
  const y = (/** @type {number} */ value) =>
    (high > low ? (high - value) / (high - low) : 0.5) * height;

  pen.scale(ratio, ratio);
  pen.translate(MARGIN.left, MARGIN.top);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.fillStyle = COLOURS.axis;
  pen.textAlign = "right";
  for (const value of ticks(low, high)) {
    pen.fillRect(0, y(value), width, 0.25);
    pen.fillText(formatValue(value), -8, y(value));
  }
  pen.textAlign = "center";
  for (const index of ticks(0, last).filter(Number.isInteger)) {
    pen.fillText(formatCount(index), x(index), height + 18);
  }

  pen.lineJoin = pen.lineCap = "round";
  /** @type {("original" | "result")[]} */
  const lines = view.split === view.width ? ["original"] : ["original", "result"];
  for (const [place, which] of lines.entries()) {
    const { data } = await picture.read(which);
    pen.strokeStyle = pen.fillStyle = COLOURS[which];
    pen.lineWidth = which === "result" ? 2 : 1;
    pen.stroke(trace(data, Math.ceil(data.length / view.width), x, y));
    pen.fillRect(place * 100, -29, 18, 2);
    pen.fillStyle = COLOURS.axis;
    pen.textAlign = "left";
    pen.fillText(which === "result" ? "Filtered" : "Original", place * 100 + 24, -28);
  }
  return canvas.transferToImageBitmap();
}

/**
 * The index that is plotted at a distance from the stage's left side, in CSS pixels.
 * @param {number} x
 * @param {number} stageWidth
 * @param {number} length
 */
export const indexAt = (x, stageWidth, length) =>
  Math.round(((x - MARGIN.left) / (stageWidth - MARGIN.left - MARGIN.right)) * (length - 1));

/** Round values between two ends. @param {number} low @param {number} high */
function ticks(low, high) {
  const rough = (high - low) / MOST_INTERVALS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough);
  if (!step || !Number.isFinite(step)) return [low];
  const first = Math.ceil(low / step);
  const all = Array.from({ length: MOST_INTERVALS + 1 }, (_, index) => (first + index) * step);
  return all.filter((value) => value <= high);
}

/**
 * Traces the least and greatest of each run of values, so that no spike is lost in a long array.
 * A run with no finite value leaves a gap.
 * @param {ArrayLike<number>} values
 * @param {number} run
 * @param {(index: number) => number} x
 * @param {(value: number) => number} y
 */
function trace(values, run, x, y) {
  const path = new Path2D();
  let joined = false;
  for (let start = 0; start < values.length; start += run) {
    let [least, most] = [Infinity, -Infinity];
    for (let index = start; index < Math.min(start + run, values.length); index++) {
      if (!Number.isFinite(values[index])) continue;
      least = Math.min(least, values[index]);
      most = Math.max(most, values[index]);
    }
    if (least <= most) {
      path[joined ? "lineTo" : "moveTo"](x(start), y(least));
      path.lineTo(x(start) + 0.01, y(most));
    }
    joined = least <= most;
  }
  return path;
}
