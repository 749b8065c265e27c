// Regions as the page holds them, and the rules for their styles.

/** @import { Filter } from "gpublur" */
/** @import { Shape, Stroke } from "./geometry.js" */
/** @import { Motion } from "./motion.js" */

import { strokesTouch } from "./geometry.js";

/**
 * @typedef {"all" | "hide" | "keep"} Mode Blur it all, hide parts, or keep a part sharp.
 * @typedef {"move" | "rectangle" | "ellipse" | "brush" | "faces"} Tool
 */

/**
 * @typedef {object} Style
 * @property {"blur" | "pixelate" | "fill"} effect
 * @property {Filter} filter
 * @property {string} color
 * @property {boolean} graded
 * @property {number | null} size The radius or the block. With null, the size follows the region's.
 * @property {boolean} isLeast Whether a region that needs more than `size` gets more.
 * @property {number} feather
 * @property {boolean} invert
 */

/**
 * A `face` that the detector found has its index in the search as `place`; a face added by a click has none.
 * A region that is `off` hides nothing.
 * In a clip, `outline` is where the region was last put, and `motion` says where it is in each frame.
 * @typedef {Style & { outline: Shape, motion?: Motion, face?: { place?: number }, off?: boolean }} PageRegion
 */

/** @type {Style} */
const PLAIN = {
  effect: "blur",
  filter: "gaussian",
  color: "#000000",
  graded: false,
  size: null,
  isLeast: false,
  feather: 0,
  invert: false,
};

export const FIRST_PENS = { hide: PLAIN, keep: { ...PLAIN, invert: true } };

/** The regions that are not switched off. @param {PageRegion[]} regions */
export const inForce = (regions) => regions.filter(({ off }) => !off);

/** The radius or the block in force. @param {Style} style @param {number} suggested */
export function sizeOf({ size, isLeast }, suggested) {
  return size === null || isLeast ? Math.max(size ?? 0, suggested) : size;
}

/**
 * Gives every inverted region the effect of `leader`, since they share one background.
 * @param {PageRegion[]} regions
 * @param {Style | undefined} leader
 */
export function shareBackground(regions, leader) {
  if (!leader) return regions;
  const { effect, filter, color, graded, size, isLeast } = leader;
  const shared = { effect, filter, color, graded, size, isLeast };
  return regions.map((region) => (region.invert ? { ...region, ...shared } : region));
}

/** @param {PageRegion} region @returns {Stroke[]} */
export const strokesOf = ({ outline }) => (outline.shape === "strokes" ? outline.strokes : []);

/** @param {Style} style */
const kindOf = ({ effect, filter, color, invert }) =>
  String([effect, invert, { blur: filter, pixelate: "", fill: color }[effect]]);

/** Whether a region is in one place for the whole of a clip. @param {PageRegion} region */
const isStill = ({ motion }) =>
  !motion || (motion.keys.length === 1 && !motion.first && motion.last === Infinity);

/** Whether two regions are painted with the same effect, stay put and touch. @param {PageRegion} a @param {PageRegion} b */
export function canJoin(a, b) {
  return (
    kindOf(a) === kindOf(b) &&
    isStill(a) &&
    isStill(b) &&
    strokesOf(a).some((one) => strokesOf(b).some((other) => strokesTouch(one, other)))
  );
}

/** The union of painted regions, as strong as the strongest. @param {PageRegion[]} parts @returns {PageRegion} */
export function joined(parts) {
  const sizes = parts.flatMap(({ size }) => size ?? []);
  return {
    ...parts[0],
    outline: { shape: "strokes", strokes: parts.flatMap(strokesOf) },
    size: sizes.length ? Math.max(...sizes) : null,
    isLeast: parts.some(({ size, isLeast }) => size === null || isLeast),
    feather: Math.max(...parts.map(({ feather }) => feather)),
  };
}
