// Changes to the regions, with undo and redo.

/** @import { Effect, PageRegion, Shape } from "./regions.js" */

import { newRegion } from "./regions.js";
import { state, update } from "./state.js";

const UNDO_DEPTH = 200;

/**
 * The drag or control that made the last edit. Edits in a row from one gesture are undone as one.
 * @type {unknown}
 */
let lastGesture;

/** @param {PageRegion[]} regions @param {number} selected */
function show(regions, selected) {
  const last = regions.length - 1;
  return {
    regions,
    selected: selected < 0 ? last : Math.min(selected, last),
    error: "",
    message: "",
  };
}

/** @param {PageRegion[]} regions @param {number} selected @param {unknown} [gesture] */
function edit(regions, selected, gesture) {
  const continues = gesture !== undefined && gesture === lastGesture;
  lastGesture = gesture;
  update({
    ...show(regions, selected),
    undo: continues ? state.undo : [...state.undo, state.regions].slice(-UNDO_DEPTH),
    redo: [],
    interactive: gesture !== undefined,
  });
}

/** @param {number} index @param {Partial<PageRegion>} patch @param {unknown} [gesture] */
function patchRegion(index, patch, gesture) {
  if (!state.regions[index]) return;
  const regions = state.regions.map((each, at) => (at === index ? { ...each, ...patch } : each));
  edit(regions, state.selected, gesture);
}

/** @returns {PageRegion | undefined} */
export const selectedRegion = () => state.regions[state.selected];

/** All inverted regions show the effect of the first. */
export function effectIndex() {
  return selectedRegion()?.invert ? state.regions.findIndex((each) => each.invert) : state.selected;
}

/** The region whose effect the selected one shows. @returns {PageRegion | undefined} */
export const selectedEffect = () => state.regions[effectIndex()];

/** @param {number} selected */
export function select(selected) {
  if (selected !== state.selected) lastGesture = undefined;
  update({ selected });
}

/** @param {Shape} outline @param {unknown} [gesture] */
export function addRegion(outline, gesture) {
  edit([...state.regions, newRegion(outline)], state.regions.length, gesture);
}

/** @param {Partial<Omit<PageRegion, keyof Effect>>} patch @param {unknown} [gesture] */
export function editSelected(patch, gesture) {
  patchRegion(state.selected, patch, gesture);
}

/** @param {Partial<Effect>} patch @param {unknown} [gesture] */
export function editEffect(patch, gesture) {
  patchRegion(effectIndex(), patch, gesture);
}

export function deleteSelected() {
  if (selectedRegion()) edit(state.regions.toSpliced(state.selected, 1), state.selected);
}

export function undo() {
  const regions = state.undo.at(-1);
  if (!regions) return;
  lastGesture = undefined;
  const redo = [...state.redo, state.regions];
  update({ ...show(regions, state.selected), undo: state.undo.slice(0, -1), redo });
}

export function redo() {
  const regions = state.redo.at(-1);
  if (!regions) return;
  lastGesture = undefined;
  const selected = regions.length > state.regions.length ? -1 : state.selected;
  const undo = [...state.undo, state.regions];
  update({ ...show(regions, selected), undo, redo: state.redo.slice(0, -1) });
}

/** Takes back what an interrupted gesture did. @param {unknown} gesture */
export function abandon(gesture) {
  if (gesture !== lastGesture) return;
  undo();
  update({ redo: [] });
}

export function hasUnsavedRegions() {
  return state.regions.length > 0 && state.regions !== state.savedRegions;
}
