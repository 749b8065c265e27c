// Undo and redo.

/** @import { State } from "./state.js" */

import { snapshot, state, update } from "./state.js";

const UNDO_DEPTH = 200;

const presentStep = () => snapshot(["regions", "mode"]);

/**
 * Makes a change that can be undone.
 * @param {Partial<State>} patch
 * @param {unknown} [gesture] Changes in a row with the same one are a single step.
 */
export function record(patch, gesture) {
  const continues = gesture !== undefined && gesture === state.gesture;
  const undo = continues ? state.undo : [...state.undo, presentStep()].slice(-UNDO_DEPTH);
  update({ ...patch, undo, redo: [], gesture, interactive: gesture !== undefined });
}

/** @param {"undo" | "redo"} from @param {"undo" | "redo"} to */
function travel(from, to) {
  const step = state[from].at(-1);
  if (!step) return;
  // Between hiding and keeping only the pen differs, and an undo must not swap it unnoticed.
  const mode = step.mode === "all" || state.mode === "all" ? step.mode : state.mode;
  update({
    regions: step.regions,
    mode,
    tool: mode === "all" ? "move" : state.tool,
    comparing: false,
    selected: step.regions.length === state.regions.length ? state.selected : [],
    gesture: undefined,
    [from]: state[from].slice(0, -1),
    [to]: [...state[to], presentStep()],
  });
}

export const undo = () => travel("undo", "redo");
export const redo = () => travel("redo", "undo");
