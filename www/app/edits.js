// What the visitor does to the regions: making, selecting and changing them.

/** @import { Point, Shape } from "./geometry.js" */
/** @import { Style, Mode, PageRegion, Tool } from "./regions.js" */

import { allWork, changeCard, openIndex } from "./batch.js";
import { counted } from "./format.js";
import { boundsOf, contains, movedBy, withBounds } from "./geometry.js";
import { record, recordEach } from "./history.js";
import { say } from "./messages.js";
import { isPresent, outlineAt, placedAt, stayingAt, stillAt } from "./motion.js";
import { canJoin, inForce, joined, shareBackground } from "./regions.js";
import { momentOf, state, update } from "./state.js";
import { pictureSize } from "./viewport.js";

/** A tilt-shift's sharp band and its fade, as shares of the picture's height. */
const BAND = { height: 0.16, feather: 0.3 };

/** Makes a face an ordinary region. */
const NO_FACE = { face: undefined, off: undefined };

/** The gesture that made a region, with the effect that it began with. */
class Making {
  /** @param {Style["effect"]} effect */
  constructor(effect) {
    this.effect = effect;
  }
}

/** The gesture that made the selected region, if nothing has come since. */
export const making = () => (state.gesture instanceof Making ? state.gesture : undefined);

const penName = () => (state.mode === "keep" ? "keep" : "hide");
const background = () => state.regions.find((region) => region.invert);

export const selectedRegions = () => state.selected.map((index) => state.regions[index]);

/** Where a region is on screen. @param {PageRegion} region */
export const outlineOf = (region) => outlineAt(region, momentOf());

/** With the Faces tool, the panel sets every face in every file, whatever is selected. */
export const setsFaces = () => state.tool === "faces";

/** The style of the faces so far, which the next face gets too. @returns {Style} */
export const facesStyle = () => state.regions.find(({ face }) => face) ?? state.pens.hide;

/** The region whose style the panel shows, or -1 for the pen. Inverted regions all show the first's. */
export function shownIndex() {
  if (setsFaces()) return -1;
  const isInverted = selectedRegions()[0]?.invert ?? state.mode === "keep";
  return isInverted
    ? state.regions.findIndex((region) => region.invert)
    : (state.selected[0] ?? -1);
}

/** @returns {Style} */
export function shownStyle() {
  if (setsFaces()) return facesStyle();
  const pen = state.pens[penName()];
  return {
    ...(state.regions[shownIndex()] ?? pen),
    feather: (selectedRegions()[0] ?? pen).feather,
  };
}

export function hasUnsavedRegions() {
  return allWork().some(({ regions, savedRegions }) => regions.length && regions !== savedRegions);
}

/** @param {number[]} selected */
export function select(selected) {
  update({ selected, picked: true, gesture: undefined });
}

export const selectAll = () => select([...state.regions.keys()]);

/** The regions at a point, smallest first. @param {Point} point @param {number} margin */
export function regionsAt(point, margin) {
  /** @param {number} index */
  const area = (index) => {
    const { width, height } = boundsOf(outlineOf(state.regions[index]));
    return width * height;
  };
  return [...state.regions.keys()]
    .filter((index) => isPresent(state.regions[index], state.frame))
    .filter((index) => contains(outlineOf(state.regions[index]), point, margin))
    .sort((a, b) => area(a) - area(b) || b - a);
}

/** @param {Mode} mode */
export function chooseMode(mode) {
  const cleared = { mode, selected: [], gesture: undefined };
  if (mode !== "all") {
    const draws = state.tool !== "move" && !setsFaces();
    const tool = draws ? state.tool : mode === "hide" ? "rectangle" : "ellipse";
    // The divider would hide regions drawn on its left.
    update({ ...cleared, tool, comparing: false });
  } else if (!allWork().some(({ regions }) => regions.length)) update({ ...cleared, tool: "move" });
  else if (confirm("Blurring it all removes your regions. Remove them?")) {
    recordEach(({ regions }) => (regions.length ? [] : undefined), { ...cleared, tool: "move" });
  }
}

/** @param {Tool} tool */
export function chooseTool(tool) {
  if (state.picture?.info.kind === "array") return;
  if (tool === "faces") return update({ tool, mode: "hide", selected: [], comparing: false });
  update(tool === "move" ? { tool, picked: true } : { tool });
  if (tool !== "move") chooseMode(penName());
}

/** Draws a region with the pen. @param {Shape} outline @param {boolean} picked */
export function addRegion(outline, picked) {
  const region = { ...state.pens[penName()], ...placedAt(outline, momentOf()) };
  const regions = shareBackground([...state.regions, region], background());
  const selected = [state.regions.length];
  record({ regions, selected, picked, comparing: false }, new Making(region.effect));
}

/** Adds a sharp band across the picture, with a blur that grows away from it. */
export function addTiltShift() {
  const { width, height } = pictureSize();
  const box = { x: 0, y: (height * (1 - BAND.height)) / 2, width, height: height * BAND.height };
  const { pens } = state;
  addRegion(withBounds({ shape: "rectangle", ...box }, box), true);
  editStyle({ effect: "blur", graded: true, feather: Math.round(height * BAND.feather) }, making());
  update({ pens, tool: "move" });
}

/** @param {(region: PageRegion, place: number) => Partial<PageRegion>} change Gets its place in the selection. */
function withSelected(change) {
  return state.regions.map((region, index) => {
    const place = state.selected.indexOf(index);
    return place < 0 ? region : { ...region, ...change(region, place) };
  });
}

/** @param {Shape[]} outlines One for each selected region. @param {unknown} gesture */
export function reshape(outlines, gesture) {
  const regions = withSelected(({ motion }, place) =>
    placedAt(outlines[place], momentOf(), motion),
  );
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

/**
 * Changes the selection's style, and the pen's with it. With nothing selected, a background that is
 * being kept follows the pen.
 * @param {Partial<Style>} patch
 * @param {unknown} [gesture]
 */
export function editStyle(patch, gesture) {
  if (setsFaces()) return editFaces(patch, gesture);
  const isOfPen = !state.selected.length;
  const name = shownStyle().invert ? "keep" : "hide";
  // A size that suited one region may be too weak for the next, so it carries over as a minimum.
  const carried = "size" in patch ? { ...patch, isLeast: !isOfPen } : patch;
  const pens = { ...state.pens, [name]: { ...state.pens[name], ...carried } };
  const exact = "size" in patch ? { ...patch, isLeast: false } : patch;
  const isOfBackground = isOfPen ? name === "keep" : selectedRegions().some((it) => it.invert);
  const old = isOfBackground ? background() : undefined;
  if (isOfPen && !old) return update({ pens });
  const regions = shareBackground(
    withSelected(() => exact),
    old && { ...old, ...exact },
  );
  record({ regions, pens }, gesture);
}

/** @param {Partial<Style>} patch @param {unknown} [gesture] */
function editFaces(patch, gesture) {
  // The size is exact only in the open file. In the others it is a minimum, since it may be too weak.
  const sized = (isLeast = true) => ("size" in patch ? { ...patch, isLeast } : patch);
  const pens = { ...state.pens, hide: { ...state.pens.hide, ...sized() } };
  recordEach(
    ({ regions }, index) => {
      if (!regions.some(({ face }) => face)) return undefined;
      const style = sized(index !== openIndex());
      return regions.map((region) => (region.face ? { ...region, ...style } : region));
    },
    { pens },
    gesture,
  );
}

/** @param {Style["effect"]} effect */
export function chooseEffect(effect) {
  if (state.mode === "all") chooseTool("rectangle");
  // After drawing in solid, a new effect is meant for the next region, and must not uncover the last.
  if (!state.picked && making()?.effect === "fill") select([]);
  editStyle({ effect, size: null }, making());
}

/** @param {boolean} invert */
export function invertSelected(invert) {
  const regions = withSelected(() => ({ invert, graded: false, size: null, ...NO_FACE }));
  const leader = background() ?? regions.find((region) => region.invert);
  record({ regions: shareBackground(regions, leader) });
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
    ...NO_FACE,
    ...placedAt(movedBy(outlineOf(it), [0, dy]), momentOf()),
  }));
  const selected = copies.map((_, index) => state.regions.length + index);
  const regions = [...state.regions, ...copies];
  record({ regions, selected, picked: true }, new Making(copies[0].effect));
}

/** Adds this file's regions to every other file, at the same pixel positions, but none twice. */
export function copyToOtherFiles() {
  const copies = inForce(stillAt(state.regions, momentOf())).map((region) => ({
    ...region,
    ...NO_FACE,
  }));
  const changed = allWork().map(({ regions }, index) => {
    const fresh = copies.filter(({ outline }) => !regions.some((it) => it.outline === outline));
    const { fault, isArray } = state.cards[index];
    if (index === openIndex() || !fresh.length || fault || isArray) return undefined;
    const all = [...regions, ...fresh];
    return shareBackground(
      all,
      all.find(({ invert }) => invert),
    );
  });
  recordEach((_, index) => changed[index], {});
  for (const index of changed.keys()) if (changed[index]) changeCard(index, { isSeen: false });
  const files = counted(changed.filter(Boolean).length, "other file");
  const note = momentOf().times ? ["The copies are of this frame's regions, and do not move."] : [];
  say("outcome", [`Copied to ${files}, at the same pixel positions.`, ...note]);
}

export function deleteSelected() {
  if (!state.selected.length) return;
  const regions = state.regions.filter((_, index) => !state.selected.includes(index));
  record({ regions, selected: [] });
}
