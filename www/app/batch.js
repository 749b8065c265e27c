// Changes the list of files: opens others in its place, adds to it, removes from it and steps through it.

/** @import { PageFile } from "./files.js" */
/** @import { Open } from "./open.js" */
/** @import { Reading, Sample } from "./state.js" */

import { FACES } from "./faces.js";
import { changeFile, current, isOwn, isUnsaved, newFile } from "./files.js";
import { counted } from "./format.js";
import { withStep } from "./history.js";
import { chooseJob, takesRegions } from "./jobs.js";
import { say } from "./messages.js";
import { opening } from "./open.js";
import { isWhole } from "./regions.js";
import { hideInAdded } from "./search.js";
import { state, update, watch } from "./state.js";
import { abortError, isAbort, messageOf } from "./tasks.js";
import { SECRETS, TEXT } from "./text.js";
import { isWorkFile, openWorkFile } from "./work/file.js";
import { hashed, recall } from "./work/recall.js";

let isFileChosen = false;

/** Starts the engine, and shows the sample unless the visitor has already chosen a file. */
export function start() {
  return opening("Starting", async (open) => isFileChosen || replace(open, [newFile("harbour")]));
}

/** Ends the load if the visitor would rather keep regions that could not be stored. @param {PageFile[]} closing */
function askBeforeLoss(closing) {
  const question = "Your regions are not saved. Discard them?";
  if (closing.some(isUnsaved) && !confirm(question)) throw abortError();
}

/** Regions are stored once their file has its hash. */
const stored = () => state.files.some(isUnsaved) && hashed();

/**
 * Shows the first of these files that opens. With none, it throws the first one's fault.
 * @param {PageFile[]} files
 * @param {(file: PageFile) => Promise<void>} open
 * @param {(file: PageFile, fault: string) => void} onFault
 */
async function showFirst(files, open, onFault) {
  let first;
  for (const file of files) {
    try {
      return await open(file);
    } catch (error) {
      if (isAbort(error)) throw error;
      first ??= `“${file.name}” was not opened. ${messageOf(error)}`;
      onFault(file, messageOf(error));
    }
  }
  throw new Error(first + (files.length > 1 ? " Nor were the others." : ""));
}

/** @param {Open} open @param {PageFile[]} files */
const showListed = (open, files) =>
  showFirst(files, open, (file, fault) => changeFile(file, { fault }));

/** @param {Open} open @param {PageFile[]} files */
async function replace(open, files) {
  await stored();
  const replacing = () => {
    askBeforeLoss(state.files);
    return files;
  };
  // These entries are not in the state yet, so they may be changed in place.
  await showFirst(
    files,
    (file) => open(file, replacing),
    (file, fault) => Object.assign(file, { fault }),
  );
  recall(files);
}

/** A file that joins the others is hidden as they are, by a search or whole. @param {Open} open @param {File[]} chosen */
async function add(open, chosen) {
  const keyOf = (/** @type {File} */ it) => String([it.size, it.lastModified, it.name]);
  const present = new Set(state.files.map(({ content }) => keyOf(/** @type {File} */ (content))));
  const regions = state.regions
    .filter(isWhole)
    .map((it) => (it.erase ? { ...it, erase: undefined } : it));
  const files = chosen
    .filter((it) => !present.has(keyOf(it)))
    .map((it) => ({ ...newFile(it), regions }));
  if (!files.length) return say("outcome", ["Those files are open already."]);
  update({ files: [...state.files, ...files] });
  const shown = showListed(open, files);
  await shown.catch(() => {});
  recall(files);
  for (const finder of [FACES, TEXT, SECRETS]) hideInAdded(finder, hashed());
  await shown;
}

/**
 * Opens pictures, and then applies any work files among the chosen.
 * @param {Promise<{ files: File[], skipped?: number }> | { files: File[], skipped?: number }} chosen
 * @param {boolean} adds Whether the pictures join the open ones.
 */
export function openFiles(chosen, adds) {
  isFileChosen = true;
  opening("Opening", async (open) => {
    try {
      const { files, skipped } = await chosen;
      if (!files.length) throw new Error("There is no picture in that folder.");
      const pictures = files.filter((file) => !isWorkFile(file));
      if (pictures.length && adds && isOwn(state.file)) await add(open, pictures);
      else if (pictures.length)
        await replace(
          open,
          pictures.map((it) => newFile(it)),
        );
      if (skipped) say("outcome", [`Left out ${counted(skipped, "file")} of other kinds.`]);
      if (!state.picture) await replace(open, [newFile("harbour")]);
      for (const file of files.filter(isWorkFile)) await openWorkFile(file);
    } finally {
      if (!state.picture) await replace(open, [newFile("harbour")]);
    }
  });
}

/** Shows another of the files. @param {() => PageFile | undefined} pick Called once earlier loads have ended. */
function showOther(pick) {
  opening("Opening", async (open) => {
    const file = pick();
    if (file && file !== state.file) await showListed(open, [file]);
  });
}

/** @param {PageFile} file */
export const showFile = (file) => showOther(() => current(file));

/** The files after the open one, or those before it, nearest first. @param {1 | -1} direction */
function neighbours(direction) {
  const files = direction > 0 ? state.files : state.files.toReversed();
  return files
    .slice(files.findIndex(({ id }) => id === state.file?.id) + 1)
    .filter(({ fault }) => !fault);
}

/** Goes to the next or the previous file that opens. @param {1 | -1} direction */
export const stepFile = (direction) => showOther(() => neighbours(direction)[0]);

/** Takes a file out of the batch. Its regions stay stored. @param {PageFile} file */
export function removeFile({ id, name }) {
  opening("Removing", async (open) => {
    await stored();
    askBeforeLoss(state.files.filter((file) => file.id === id));
    if (id === state.file?.id) {
      const others = [...neighbours(1), ...neighbours(-1)];
      if (!others.length) throw new Error("This is the only file that opens, so it stays.");
      await showListed(open, others);
    }
    const index = state.files.findIndex((file) => file.id === id);
    if (index < 0) return;
    /** @type {[number, PageFile]} */
    const removed = [index, state.files[index]];
    const files = state.files
      .toSpliced(index, 1)
      .map((it) => (it === state.file ? { ...it, ...withStep(it, it.regions, { removed }) } : it));
    update({ files, gesture: undefined });
    if (!takesRegions()) chooseJob("soften");
    say("outcome", [`Took “${name}” out of the batch. Undo puts it back.`]);
  });
}

/** @param {Sample} sample */
export function openSample(sample) {
  opening("Opening", (open) => replace(open, [newFile(sample)]));
}

/** Opens the one file again, taken in another way. @param {Reading} reading */
export function reopen(reading) {
  const { content } = state.files[0];
  opening("Opening", (open) => replace(open, [newFile(content, reading)]));
}

// Regions that come back for a stack's pages need it opened as pictures.
watch(["file"], () => {
  if (state.file?.reading.frames === state.picture?.source.frames) return;
  opening("Opening", async (open) => {
    const { file, picture } = state;
    if (file && file.reading.frames !== picture?.source.frames) await open(file);
  });
});
