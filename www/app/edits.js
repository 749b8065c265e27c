// What the visitor does to the regions' shapes: making, selecting, moving and resizing them.

/** @import { Point, Shape } from "./geometry.js" */
/** @import { PageRegion } from "./regions.js" */

import { counted } from "./format.js";
import { boundsOf, contains, movedBy, withBounds } from "./geometry.js";
import { record, recordForReview } from "./history.js";
import { say } from "./messages.js";
import { isPresent, outlineAt, placedAt, stayingAt, stillAt, throughout } from "./motion.js";
import { canJoin, inForce, isWhole, jobOf, joined, shareBackground } from "./regions.js";
import { momentOf, state, update } from "./state.js";
import { Making, making, nextStyle } from "./styles.js";
import { pictureSize } from "./viewport.js";

/** A tilt-shift's sharp band and its fade, as shares of the picture's height. */
const BAND = { height: 0.16, feather: 0.3 };

/** Makes a face or text an ordinary region. */
const ORDINARY = { face: undefined, text: undefined, off: undefined };

export const selectedRegions = () => state.selected.map((index) => state.regions[index]);

/** Where a region is on screen. @param {PageRegion} region */
export const outlineOf = (region) => outlineAt(region, momentOf());

/** Whether a region can be picked in this job. @param {PageRegion} region */
export const isEditable = (region) => jobOf(region) === state.job && !isWhole(region);

export const editableIndices = () =>
  [...state.regions.keys()].filter((index) => isEditable(state.regions[index]));

/** @param {number[]} selected */
export function select(selected) {
  update({ selected, picked: true, gesture: undefined });
}

export const selectAll = () => select(editableIndices());

/** The regions at a point, smallest first. @param {Point} point @param {number} margin */
export function regionsAt(point, margin) {
  /** @param {number} index */
  const area = (index) => {
    const { width, height } = boundsOf(outlineOf(state.regions[index]));
    return width * height;
  };
  return editableIndices()
    .filter((index) => isPresent(state.regions[index], state.frame))
    .filter((index) => contains(outlineOf(state.regions[index]), point, margin))
    .sort((a, b) => area(a) - area(b) || b - a);
}

/** Draws a region in the style that the panel shows. @param {Shape} outline @param {boolean} picked */
export function addRegion(outline, picked) {
  const region = { ...nextStyle(), ...placedAt(outline, momentOf()) };
  const [regions, selected] = [[...state.regions, region], [state.regions.length]];
  record({ regions, selected, picked, comparing: false }, new Making(region.effect));
}

/** Adds a sharp band across the picture, with a blur that grows away from it. */
export function addTiltShift() {
  const { width, height } = pictureSize();
  const box = { x: 0, y: (height * (1 - BAND.height)) / 2, width, height: height * BAND.height };
  const outline = withBounds({ shape: "rectangle", ...box }, box);
  const feather = Math.round(height * BAND.feather);
  const band = { ...nextStyle(), feather, ...placedAt(outline, momentOf()) };
  const isBand = (/** @type {PageRegion} */ it) =>
    it.invert && JSON.stringify(it.outline) === JSON.stringify(outline);
  const regions = [...state.regions.filter((it) => !isBand(it)), band].map((it) =>
    it.invert ? { ...it, effect: /** @type {const} */ ("blur"), graded: true } : it,
  );
  record({ regions, selected: [regions.length - 1], picked: true, tool: "move" });
}

/** @param {(region: PageRegion, place: number) => Partial<PageRegion>} change Gets its place in the selection. */
function withSelected(change) {
  return state.regions.map((region, index) => {
    const place = state.selected.indexOf(index);
    return place < 0 ? region : { ...region, ...change(region, place) };
  });
}

/**
 * Puts the selected regions at new outlines. In a clip that adds a key, and they travel there.
 * @param {Shape[]} outlines One for each.
 * @param {unknown} gesture
 */
export function place(outlines, gesture) {
  const regions = withSelected(({ motion }, at) => placedAt(outlines[at], momentOf(), motion));
  record({ regions }, gesture);
}

/**
 * Resizes or turns the selected regions. In a clip that holds for every frame, unless the visitor has
 * asked otherwise: a cover that grew gradually would let what it is for show on the way.
 * @param {(outline: Shape, shown: Shape) => Shape} change Gets each key's outline, and the one on screen.
 * @param {unknown} gesture
 * @param {PageRegion[]} originals The selected regions when the gesture began.
 */
export function transform(change, gesture, originals = selectedRegions()) {
  const shown = originals.map(outlineOf);
  if (state.resizesOverTime)
    return place(
      shown.map((it) => change(it, it)),
      gesture,
    );
  const regions = withSelected((_, at) => throughout(originals[at], (it) => change(it, shown[at])));
  record({ regions }, gesture);
}

/** Makes the frame on screen the first or the last of the selected regions. @param {"first" | "last"} end */
export function setSpan(end) {
  const { frame } = state;
  const regions = withSelected(({ outline, motion }) => {
    const { first, last, ...rest } = motion ?? stayingAt(outline, frame);
    // If the new end passes the other end, that one moves to the clip's limit, which hides the most.
    const span = { first: first > frame ? 0 : first, last: last < frame ? Infinity : last };
    return { motion: { ...span, [end]: frame, ...rest } };
  });
  record({ regions });
}

/** Joins the stroke just painted with the painted regions that it touches. */
export function joinStrokes() {
  const [stroke] = selectedRegions();
  if (!stroke) return;
  const parts = state.regions.filter((other) => other === stroke || canJoin(stroke, other));
  if (parts.length < 2) return;
  const union = joined(parts);
  const whole = { ...union, ...placedAt(union.outline, momentOf()) };
  const regions = state.regions.flatMap((region) => {
    return region === parts[0] ? [whole] : parts.includes(region) ? [] : [region];
  });
  record({ regions, selected: [regions.indexOf(whole)] }, making());
}

/** Puts copies right beneath the selection, or above it at the foot of the picture. */
export function duplicateSelected() {
  const originals = selectedRegions();
  if (!originals.length) return;
  const { y, height } = boundsOf(...originals.map(outlineOf));
  const bottom = pictureSize().height;
  const dy = y + 1.5 * height <= bottom ? height : -Math.min(height, bottom / 4);
  const copies = originals.map((it) => ({
    ...it,
    ...ORDINARY,
    ...placedAt(movedBy(outlineOf(it), [0, dy]), momentOf()),
  }));
  const selected = copies.map((_, index) => state.regions.length + index);
  const regions = [...state.regions, ...copies];
  record({ regions, selected, picked: true }, new Making(copies[0].effect));
}

/** Adds this job's regions to every other file, at the same pixel positions, but none twice. */
export function copyToOtherFiles() {
  const own = inForce(stillAt(state.regions.filter(isEditable), momentOf()));
  const copies = own.map((region) => ({ ...region, ...ORDINARY }));
  const changed = recordForReview(({ id, regions, fault, isArray }) => {
    const fresh = copies.filter(({ outline }) => !regions.some((it) => it.outline === outline));
    if (id === state.file?.id || !fresh.length || fault || isArray) return undefined;
    return shareBackground([...regions, ...fresh]);
  }, {});
  const files = counted(changed, "other file");
  const note = momentOf().times ? ["The copies are of this frame's regions, and do not move."] : [];
  say("outcome", [`Copied to ${files}, at the same pixel positions.`, ...note]);
}

export function deleteSelected() {
  if (!state.selected.length) return;
  const regions = state.regions.filter((_, index) => !state.selected.includes(index));
  record({ regions, selected: [] });
}
