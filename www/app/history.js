// Undo and redo. Each file of a batch has a history of its own.

/** @import { PageRegion } from "./regions.js" */
/** @import { State, Work } from "./state.js" */

import { allWork, changeWork, openIndex } from "./batch.js";
import { snapshot, state, update } from "./state.js";

const UNDO_DEPTH = 200;

const presentStep = () => snapshot(["regions", "mode"]);

/**
 * Makes a change that can be undone.
 * @param {Partial<State>} patch
 * @param {unknown} [gesture] Changes in a row with the same one are a single step.
 */
export function record({ regions = state.regions, ...patch }, gesture) {
  const open = openIndex();
  recordEach((_, index) => (index === open ? regions : undefined), patch, gesture);
}

/**
 * Like `record`, for any files of the batch. Each can undo its own part.
 * @param {(work: Work, index: number) => PageRegion[] | undefined} regionsOf Undefined leaves a file alone.
 * @param {Partial<State>} patch
 * @param {unknown} [gesture]
 */
export function recordEach(regionsOf, patch, gesture) {
  const continues = gesture !== undefined && gesture === state.gesture;
  const changed = allWork().map(regionsOf);
  // A change to other files must not break up a drag on this one.
  const isOfOthers = gesture === undefined && !changed[openIndex()];
  changeWork(
    ({ regions, undo }, index) =>
      changed[index] && {
        regions: changed[index],
        undo: continues ? undo : [...undo, { regions, mode: state.mode }].slice(-UNDO_DEPTH),
        redo: [],
      },
    isOfOthers ? patch : { ...patch, gesture, interactive: gesture !== undefined },
  );
}

/** @param {"undo" | "redo"} from @param {"undo" | "redo"} to */
function travel(from, to) {
  const step = state[from].at(-1);
  if (!step) return;
  // Between hiding and keeping only the pen differs, and an undo must not swap it unnoticed.
  const isOfAll = step.mode === "all" || state.mode === "all";
  // Blurring it all would take the other files' regions out of force.
  const isNeeded = allWork().some(({ regions }, at) => regions.length && at !== openIndex());
  const mode = isOfAll && !(isNeeded && step.mode === "all") ? step.mode : state.mode;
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
