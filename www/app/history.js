// Undo and redo. Each file of a batch has a history of its own.

/** @import { PageRegion } from "./regions.js" */
/** @import { State, Work } from "./state.js" */

import { allWork, changeWork, openIndex } from "./batch.js";
import { state } from "./state.js";

const UNDO_DEPTH = 200;

/**
 * Makes a change to the open file that can be undone.
 * @param {Partial<State>} patch
 * @param {unknown} [gesture] Consecutive changes with the same gesture are one step.
 */
export function record({ regions = state.regions, ...patch }, gesture) {
  const open = openIndex();
  recordEach((_, index) => (index === open ? regions : undefined), patch, gesture);
}

/**
 * Like `record`, for a change to any files of the batch. An undo in one file also undoes the change
 * in each other file that has not been edited since.
 * @param {(work: Work, index: number) => PageRegion[] | undefined} regionsOf Undefined leaves a file alone.
 * @param {Partial<State>} patch
 * @param {unknown} [gesture]
 */
export function recordEach(regionsOf, patch, gesture) {
  const [continues, action, open] = [
    gesture !== undefined && gesture === state.gesture,
    {},
    openIndex(),
  ];
  changeWork(
    (work, index) => {
      // The open file always gets the step, or Undo would take back an earlier step instead.
      const regions = regionsOf(work, index) ?? (index === open ? work.regions : undefined);
      return regions && (continues ? { regions, redo: [] } : withStep(work, regions, action));
    },
    { ...patch, gesture, interactive: gesture !== undefined },
  );
}

/** New regions, with a step that leads back. @param {Work} work @param {PageRegion[]} regions @param {object} [action] */
export function withStep(work, regions, action) {
  const step = { regions: work.regions, mode: state.mode, minScore: state.minScore, action };
  return { regions, undo: [...work.undo, step].slice(-UNDO_DEPTH), redo: [] };
}

/** @param {"undo" | "redo"} from @param {"undo" | "redo"} to */
function travel(from, to) {
  const step = state[from].at(-1);
  if (!step) return;
  const { action } = step;
  const steps = allWork().map((work) => {
    const last = work[from].at(-1);
    return last === step || (action && last?.action === action) ? last : undefined;
  });
  // Between hiding and keeping only the pen differs, and an undo must not swap it unnoticed.
  const isOfAll = step.mode === "all" || state.mode === "all";
  // Blurring it all would take the other files' regions out of force.
  const isNeeded = allWork().some((work, at) => (steps[at] ?? work).regions.length);
  const mode = isOfAll && !(isNeeded && step.mode === "all") ? step.mode : state.mode;
  changeWork(
    (work, at) =>
      steps[at] && {
        regions: steps[at].regions,
        [from]: work[from].slice(0, -1),
        [to]: [
          ...work[to],
          { regions: work.regions, mode: state.mode, minScore: state.minScore, action },
        ],
      },
    {
      mode,
      // It holds for every file, so it goes back only if they all do.
      minScore: steps.every((it, at) => it || !allWork()[at].search)
        ? step.minScore
        : state.minScore,
      tool: mode === "all" ? "move" : state.tool,
      comparing: false,
      selected: step.regions.length === state.regions.length ? state.selected : [],
      gesture: undefined,
    },
  );
}

export const undo = () => travel("undo", "redo");
export const redo = () => travel("redo", "undo");
