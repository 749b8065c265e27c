// Runs a detector over every open file, as a task that saving waits for.

/** @import { Warnings } from "gpublur" */
/** @import { PageFile, SearchKind } from "./files.js" */
/** @import { Lane } from "./lanes.js" */
/** @import { Notice } from "./notices.js" */
/** @import { Tool } from "./regions.js" */
/** @import { State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */
/** @import { Recipe } from "./worker/session.js" */

import { recipeOf } from "./engine.js";
import { current, wasSearched } from "./files.js";
import { counted } from "./format.js";
import { chooseTool, takesRegions } from "./jobs.js";
import { eachFile, withWorker } from "./lanes.js";
import { say } from "./messages.js";
import { noticesOf } from "./notices.js";
import { released, state, update, watch } from "./state.js";
import { prerequisite, requested } from "./tasks.js";

/**
 * What is particular to one button.
 * @typedef {object} Finder
 * @property {SearchKind} kind
 * @property {Tool} tool Corrects what was found.
 * @property {(file: PageFile) => any} kept An earlier search of the file, if that will do.
 * @property {(worker: Lane, recipe: Pick<Recipe, "device" | "source">, control: TaskControl) => Promise<Partial<Warnings>>} find
 * @property {(file: PageFile, found: any) => void} add Takes what `kept` or `find` gave.
 * @property {() => (string | Notice)[]} summary
 */

/** @typedef {{ finder: Finder, stop: AbortController, isOfLoad: boolean, files?: PageFile[] }} Running A search, with its files once those are known. */

/** @type {Set<Running>} */
const running = new Set();
const runningOf = (/** @type {Finder} */ finder) =>
  [...running].filter((it) => it.finder === finder);

watch(["contents"], () => {
  for (const { stop, files } of running) if (files && !files.some(current)) stop.abort();
});

export const adviceOnChecking = () =>
  state.isBatch
    ? "check each picture"
    : state.picture?.info.times
      ? "play it through"
      : "check the picture";

/**
 * @param {Finder} finder
 * @param {(control: TaskControl) => Promise<PageFile[]>} filesOf Gives the files, once they are ready.
 * @param {boolean} isOfLoad Whether adding files began the search, and not the button.
 */
async function search(finder, filesOf, isOfLoad) {
  /** @type {Running} */
  const own = { finder, stop: new AbortController(), isOfLoad };
  running.add(own);
  /** @param {TaskControl} control */
  async function action(control) {
    own.files = await filesOf(control);
    control.signal.throwIfAborted();
    update({ wanted: [...new Set([...state.wanted, finder.kind])] });
    await searchAll(finder, own.files, { ...state }, control);
  }
  const failure = `the search for ${finder.kind} did not finish`;
  await prerequisite(`Finding ${finder.kind}`, action, { failure, stop: own.stop, isOfLoad });
  running.delete(own);
}

/** What a finder's button does. @param {Finder} finder */
export async function hideAll(finder) {
  const [isOpening, others] = [state.loading, runningOf(finder)];
  if (!isOpening && !takesRegions()) return;
  chooseTool(finder.tool);
  // While something opens, the search under way may be of the previous picture.
  if (!isOpening && others.some(({ stop, isOfLoad }) => !isOfLoad && !stop.signal.aborted)) return;
  for (const { stop } of others) stop.abort();
  /** @param {TaskControl} control */
  async function filesOf(control) {
    const { files } = await requested("searched", control, true);
    // New files bring their own tool.
    if (isOpening) chooseTool(finder.tool);
    return files;
  }
  await search(finder, filesOf, false);
}

/** Searches the files that have joined others that were searched. @param {Finder} finder @param {Promise<unknown>} ready */
export function hideInAdded(finder, ready) {
  const isDone = (/** @type {PageFile} */ file) => wasSearched(file, finder.kind);
  if (!state.wanted.includes(finder.kind) && !state.files.some(isDone)) return;
  const isTaken = (/** @type {PageFile} */ { id }) =>
    runningOf(finder).some(({ files }) => files?.some((it) => it.id === id));
  search(
    finder,
    () => ready.then(() => state.files.filter((it) => !isDone(it) && !isTaken(it))),
    true,
  );
}

/** @param {Finder} finder @param {PageFile[]} files @param {State} asked @param {TaskControl} control */
async function searchAll({ kept, find, add, summary }, files, asked, { signal, onProgress }) {
  /** @type {Map<string, Notice>} */
  const warnings = new Map();
  /** @param {PageFile} file @param {Partial<Warnings>} found */
  async function apply(file, found) {
    if (file.id === state.file?.id) await released();
    signal.throwIfAborted();
    const notices = found.warnings ? noticesOf(/** @type {Warnings} */ (found)) : [];
    for (const notice of notices) warnings.set(notice.text, notice);
    add(file, found);
  }

  // The picture on screen comes first, with every core.
  const first = files.find(({ id }) => id === asked.file?.id);
  if (first && !asked.file?.isArray) {
    const control = { signal, onProgress: (done = 0) => onProgress(done / files.length) };
    const anew = () => withWorker(asked, (worker) => find(worker, recipeOf(asked), control));
    await apply(first, kept(first) ?? (await anew()));
  }
  const rest = files.filter((file) => file !== first);
  for (const file of rest) if (kept(file)) await apply(file, kept(file));
  /** @type {string[]} */
  const failures = [];
  await eachFile(
    asked,
    rest.filter((file) => !kept(file)),
    { signal, onProgress: (done) => onProgress((1 + done * rest.length) / (1 + rest.length)) },
    async (file, { lane, recipe, info, control }) => {
      if (info.kind === "image") await apply(file, await find(lane, recipe, control));
    },
    (file, message) => {
      // A file that does not open is marked in the strip, and is left out of the ZIP.
      const now = current(file);
      if (now && !now.fault) failures.push(`“${file.name}”: ${message}`);
    },
  );
  say("outcome", [...summary(), ...warnings.values()]);
  if (failures.length) {
    throw new Error(`${counted(failures.length, "file")} could not be searched. ${failures[0]}`);
  }
}
