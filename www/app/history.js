// Undo and redo. Each file has a history of its own.

/** @import { PageFile, UndoStep } from "./files.js" */
/** @import { PageRegion } from "./regions.js" */
/** @import { Patch } from "./state.js" */

import { changeFiles } from "./files.js";
import { counted } from "./format.js";
import { say } from "./messages.js";
import { warning } from "./notices.js";
import { isWhole, jobOf } from "./regions.js";
import { keysOf, snapshot, state, update } from "./state.js";

const UNDO_DEPTH = 200;

/**
 * Makes a change to the open file that can be undone.
 * @param {Patch & { regions: PageRegion[] }} patch
 * @param {unknown} [gesture] Consecutive changes with the same gesture are one step.
 */
export function record({ regions, ...patch }, gesture) {
  recordEach((file) => file === state.file && regions, patch, gesture);
}

/**
 * Like `record`, for a change to any of the files. An undo in one file also undoes the change in each
 * other file that has not been edited since.
 * @param {(file: PageFile) => PageRegion[] | undefined | false} regionsOf Gives no list to leave a file alone.
 * @param {Patch} patch
 * @param {unknown} [gesture]
 */
export function recordEach(regionsOf, patch, gesture) {
  const [continues, action] = [gesture !== undefined && gesture === state.gesture, {}];
  changeFiles(
    (file) => {
      // The open file always gets the step, or Undo would take back an earlier step instead.
      const regions = regionsOf(file) || (file === state.file && file.regions);
      return regions && (continues ? { regions, redo: [] } : withStep(file, regions, { action }));
    },
    { ...patch, gesture, interactive: gesture !== undefined },
  );
}

/**
 * Like `recordEach`, for regions that the visitor has yet to see in the other files. Returns how many files changed.
 * @param {Parameters<typeof recordEach>} change
 */
export function recordForReview(...change) {
  const before = new Set(state.files.map(({ regions }) => regions));
  recordEach(...change);
  const isChanged = (/** @type {PageFile} */ { regions }) => !before.has(regions);
  changeFiles((file) => isChanged(file) && { isSeen: false });
  return state.files.filter(isChanged).length;
}

/** New regions, with a step that leads back. @param {PageFile} file @param {PageRegion[]} regions @param {Partial<UndoStep>} [about] */
export function withStep(file, regions, about) {
  const step = { regions: file.regions, minScore: state.minScore, ...about };
  return { regions, undo: [...file.undo, step].slice(-UNDO_DEPTH), redo: [] };
}

/**
 * Returns a function that takes back the edits from now on, and leaves no step of them.
 * @param {PageFile[]} files The files that those edits can change.
 */
export function checkpoint(files) {
  const fields = snapshot(keysOf("edit"));
  const before = new Map(files.map(({ id, regions, undo, redo }) => [id, { regions, undo, redo }]));
  return () => changeFiles(({ id }) => before.get(id), fields);
}

/**
 * Whether the next step may be taken in this job. One that takes away only another job's regions may not:
 * whoever presses Ctrl+Z after moving Soften's radius does not mean to uncover anything.
 * @param {"undo" | "redo"} from
 */
export function canTravel(from) {
  const step = state.file?.[from].at(-1);
  const staying = new Set(step?.regions);
  const jobs = state.regions.filter((region) => !staying.has(region)).map(jobOf);
  return Boolean(step) && (!jobs.length || jobs.some((job) => job === state.job));
}

/** @param {"undo" | "redo"} from @param {"undo" | "redo"} to */
function travel(from, to) {
  const step = state.file?.[from].at(-1);
  if (!step) return;
  if (!canTravel(from))
    return say("outcome", ["That change is of another job. Go there to take it back."]);
  const { action, regions, removed } = step;
  if (removed) {
    const files = state.files.map((it) =>
      it === state.file ? { ...it, undo: it.undo.slice(0, -1) } : it,
    );
    update({ files: files.toSpliced(removed[0], 0, removed[1]) });
    return say("outcome", [`Put “${removed[1].name}” back.`]);
  }
  /** @param {PageFile} file */
  const stepOf = (file) => {
    const last = file[from].at(-1);
    return last === step || (action && last?.action === action) ? last : undefined;
  };
  const others = state.files.filter(stepOf).length - 1;
  const isOfAll = state.files.every((file) => stepOf(file) || !file.search);
  const staysSelected = (/** @type {number} */ index) =>
    regions.length === state.regions.length &&
    jobOf(regions[index]) === state.job &&
    !isWhole(regions[index]);
  changeFiles(
    (file) => {
      const own = stepOf(file);
      const back = { regions: file.regions, minScore: state.minScore, action };
      return (
        own && { regions: own.regions, [from]: file[from].slice(0, -1), [to]: [...file[to], back] }
      );
    },
    {
      // The threshold holds for every file, so it goes back only if they all do.
      minScore: isOfAll ? step.minScore : state.minScore,
      comparing: false,
      selected: state.selected.filter(staysSelected),
      gesture: undefined,
    },
  );
  if (others) say("outcome", [warning(`That also changed ${counted(others, "other file")}.`)]);
}

export const undo = () => travel("undo", "redo");
export const redo = () => travel("redo", "undo");
