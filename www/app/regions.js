// Regions as the page holds them: their effects and their geometry.

/** @import { Filter } from "gpublur" */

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
