// Regions as the page holds them, and the rules for their styles.

/** @import { Filter } from "./filters.js" */
/** @import { Shape, Stroke } from "./geometry.js" */
/** @import { Motion } from "./motion.js" */

import { strokesTouch } from "./geometry.js";

export const JOBS = /** @type {const} */ (["soften", "hide", "background"]);
export const EFFECTS = /** @type {const} */ (["blur", "pixelate", "fill"]);

/**
 * @typedef {typeof JOBS[number]} Job
 * @typedef {"move" | "rectangle" | "ellipse" | "brush" | "eraser" | "faces" | "text"} Tool
 */

/**
 * @typedef {object} Style
 * @property {typeof EFFECTS[number]} effect
 * @property {string} color In sRGB.
 * @property {number} strength A multiple of the size that suits the region, in each frame.
 * @property {number | null} feather With null, a blurred face has the soft edge that suits it, and the rest none.
 * @property {boolean} invert Set for a part that Background keeps sharp. Only those use the next three.
 * @property {Filter} filter
 * @property {boolean} graded
 * @property {boolean} linear
 */

/**
 * @typedef {object} Placement
 * @property {Shape} outline In a clip, this is where the region was last put.
 * @property {Motion} [motion] Where the region is in each frame of a clip.
 * @property {{ id?: string, score?: number }} [face] A face that was added by a click has neither field.
 * @property {boolean} [text] Set for a line or for words that a search found.
 * @property {boolean} [off] Set for a face or text that is not hidden.
 * @property {boolean} [person] Set for the person in front, whose shape the engine finds.
 * @property {Stroke[]} [erase] What is taken out of that shape.
 * @property {boolean} [everything] Set for the region that covers every frame whole.
 */

/** @typedef {Style & Placement} PageRegion */

/** @type {Style} */
export const PLAIN = {
  effect: "blur",
  color: "#000000",
  strength: 1,
  feather: null,
  invert: false,
  filter: "gaussian",
  graded: false,
  linear: false,
};

export const FIRST_PENS = { hide: PLAIN, background: { ...PLAIN, invert: true } };

/** The outline is larger than any picture. @type {Placement} */
export const EVERYTHING = {
  everything: true,
  outline: { shape: "rectangle", x: 0, y: 0, width: 1e6, height: 1e6 },
};

/** @type {Placement} */
export const PERSON = { person: true, outline: EVERYTHING.outline };

/** Whether a region has no outline of its own, and so cannot be picked. @param {Placement} region */
export const isWhole = ({ everything, person }) => Boolean(everything || person);

/** @param {PageRegion[]} regions */
export const hasEverything = (regions) => regions.some(({ everything }) => everything);

/** The soft edge that a region has until another is chosen. Only a blurred face has one. @param {PageRegion} region */
export const ownFeather = ({ effect, outline }) =>
  (effect === "blur" && "feather" in outline && outline.feather) || 0;

/** Up to this score, a detection is more often an elbow or a wheel than a face. */
const DOUBTFUL_SCORE = 0.5;

/** The job that makes and edits a region. @param {Style} region */
export const jobOf = ({ invert }) => (invert ? "background" : "hide");

/** The regions that are not switched off. @param {PageRegion[]} regions */
export const inForce = (regions) => regions.filter(({ off }) => !off);

/** Whether none of a job's regions is in force. Soften has none of its own, so any counts there. @param {PageRegion[]} regions @param {Job} job */
export const isBare = (regions, job) =>
  !inForce(regions).some((region) => job === "soften" || jobOf(region) === job);

/** Whether a doubtful detection was switched off, most likely as no face at all. @param {PageRegion} region */
export const isDismissed = ({ off, face }) => Boolean(off) && (face?.score ?? 1) <= DOUBTFUL_SCORE;

/** Whether a region is a face that was left visible. @param {PageRegion} region */
export const isVisible = (region) => Boolean(region.off && region.face) && !isDismissed(region);

/** The word for a face that is switched off. @param {PageRegion} region */
export const offLabel = (region) => (isDismissed(region) ? "Dismissed" : "Visible");

/** How many regions there are of each kind. Under Everything, no face shows. @param {PageRegion[]} regions */
export function tally(regions) {
  const count = (/** @type {(region: PageRegion) => unknown} */ test) =>
    regions.filter(test).length;
  const everything = count((it) => it.everything);
  return {
    everything,
    faces: count(({ face, off }) => face && !off),
    others: count((it) => !it.face && !it.off && !it.everything && !it.invert),
    sharpParts: count(({ invert }) => invert),
    visible: everything ? 0 : count(isVisible),
    dismissed: everything ? 0 : count(isDismissed),
  };
}

/**
 * The style that stands for some regions. It has the greatest of their strengths, so that a step up
 * from it weakens none.
 * @param {Style[]} regions
 * @param {Style} pen Gives whatever else they differ in.
 * @returns {Style}
 */
export function commonStyle(regions, pen) {
  const keys = /** @type {(keyof Style)[]} */ (Object.keys(PLAIN));
  const [first = pen] = regions;
  const shared = keys.filter((key) => regions.every((region) => region[key] === first[key]));
  return {
    ...pen,
    ...Object.fromEntries(shared.map((key) => [key, first[key]])),
    strength: regions.reduce((most, { strength }) => Math.max(most, strength), first.strength),
  };
}

/**
 * Gives every sharp part the effect of the first, since they share one background.
 * @param {PageRegion[]} regions
 */
export function shareBackground(regions) {
  const first = regions.find(({ invert }) => invert);
  if (!first) return regions;
  const { effect, color, strength, filter, graded, linear } = first;
  const shared = { effect, color, strength, filter, graded, linear };
  return regions.map((region) => (region.invert ? { ...region, ...shared } : region));
}

/** @param {PageRegion} region @returns {Stroke[]} */
export const strokesOf = ({ outline }) => (outline.shape === "strokes" ? outline.strokes : []);

/** @param {Style} style */
const kindOf = ({ effect, color, invert }) => String([effect, invert, effect === "fill" && color]);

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
export const joined = (parts) => ({
  ...parts[0],
  outline: { shape: "strokes", strokes: parts.flatMap(strokesOf) },
  strength: Math.max(...parts.map(({ strength }) => strength)),
  feather: Math.max(...parts.map(({ feather }) => feather ?? 0)),
});
