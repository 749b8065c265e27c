// Saves the result: as a file, as a ZIP of the whole batch, to the clipboard or to the share sheet.
// What is saved is the state when it was asked for, however long it waits.

/** @import { Notice } from "./notices.js" */
/** @import { Saving } from "./settings.js" */
/** @import { State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { pictureOf, recipeOf } from "./engine.js";
import { markSaved, missedSearch, unhiddenFaces } from "./files.js";
import { formatBytes } from "./format.js";
import { withWorker } from "./lanes.js";
import { say } from "./messages.js";
import { resultName } from "./names.js";
import { isOfAbsence, warning } from "./notices.js";
import { offer } from "./offer.js";
import { isBare } from "./regions.js";
import { isVideo, saveOptions } from "./settings.js";
import { holds, keysOf, snapshot, state, update, watch } from "./state.js";
import { requested, runTask } from "./tasks.js";
import { ZIP_NAME, zipBatch } from "./zip.js";

/** A larger video is written straight to a file, where the browser can do that. */
const LARGE_VIDEO_BYTES = 200e6;

/** The downloads that have yet to end, oldest first. @type {{ subject: Partial<State>, saved: Promise<void> }[]} */
const queue = [];

watch(keysOf("file"), () => {
  if (state.timings.encode) update({ timings: { ...state.timings, encode: undefined } });
});

export const isSaving = () => queue.length > 0;

/** The part of a state that decides its download. @param {State} asked */
const subjectOf = (asked) => snapshot(keysOf(asked.isBatch ? "zip" : "file"), asked);

export function download() {
  return runTask("Saving", async (control) => {
    // A browser asks for a file only right after a click.
    const [handle, asked] = await Promise.all([chooseFile(), requested("saved", control, true)]);
    if (queue.some(({ subject }) => holds(subject)))
      return say("outcome", ["Already saving this."]);
    const save = () =>
      asked.isBatch ? saveBatch(asked, control) : savePicture(asked, control, handle);
    const saved = Promise.resolve(queue.at(-1)?.saved).then(save, save);
    queue.push({ subject: subjectOf(asked), saved });
    await saved.finally(() => queue.shift());
  });
}

/** @returns {Promise<FileSystemFileHandle> | undefined} */
function chooseFile({ picture, isBatch, loading } = state) {
  if (!picture || loading || isBatch || isSaving() || !isVideo(picture.info)) return undefined;
  const content = state.file?.content;
  if (typeof content !== "object" || content.size <= LARGE_VIDEO_BYTES) return undefined;
  const suggestedName = resultName(picture.source.name, picture.info.format);
  return Reflect.get(window, "showSaveFilePicker")?.({ suggestedName });
}

/** Says what was saved, and how it falls short. @param {Partial<State>} subject @param {(string | Notice)[]} texts */
function announce(subject, [saved, ...notes]) {
  if (!holds(subject)) notes.unshift(warning("Your later changes are not in it."));
  say("outcome", [saved, ...notes]);
}

/** The library knows of no jobs, so the page says this in its own words. @param {State} asked @returns {Notice[]} */
function absence({ job, regions }) {
  if (job === "soften" || !isBare(regions, job)) return [];
  const why = regions.some(({ off, face }) => off && face)
    ? "every face is switched off"
    : "no part is covered";
  const text =
    job === "hide"
      ? `Nothing in it is hidden: ${why}.`
      : "Its background is as it was: no part is marked to stay sharp.";
  return [{ ...warning(text), code: "nothing-hidden" }];
}

/** Like `announce`, for the open picture. @param {State} asked @param {string} saved @param {Notice[]} notices */
function announcePicture(asked, saved, notices) {
  const files = asked.file ? [asked.file] : [];
  const notes = notices.filter(({ code }) => code !== "nothing-hidden");
  if (!notes.some(isOfAbsence)) notes.unshift(...absence(asked));
  const missed = asked.file && missedSearch(asked.file, asked);
  if (missed) notes.unshift(warning(`It was not searched for ${missed}.`));
  markSaved(files);
  announce(snapshot(keysOf("file"), asked), [saved, ...unhiddenFaces(files), ...notes]);
}

/** @param {State} asked @param {Saving} save @param {TaskControl} control @param {FileSystemFileHandle} [handle] */
async function encode(asked, save, control, handle) {
  const recipe = { ...recipeOf(asked), regions: asked.regions, save, handle };
  const file = await withWorker(asked, (worker) => worker.call("save", recipe, control));
  const { encode, readback } = file.timings;
  if (holds(snapshot(keysOf("file"), asked))) {
    update({ timings: { ...state.timings, encode, readback: readback || state.timings.readback } });
  }
  return file;
}

/** The open picture's result, named. @param {State} asked @param {TaskControl} control @param {FileSystemFileHandle} [handle] */
async function resultFile(asked, control, handle) {
  const { source, info } = pictureOf(asked);
  const { blob, extension, notices } = await encode(
    asked,
    saveOptions(asked, info),
    control,
    handle,
  );
  const name = handle?.name ?? resultName(source.name, extension);
  return { file: new File([blob], name, { type: blob.type }), notices };
}

/** @param {State} asked @param {TaskControl} control @param {FileSystemFileHandle} [handle] */
async function savePicture(asked, control, handle) {
  const { file, notices } = await resultFile(asked, control, handle);
  if (!handle) offer(file, file.name);
  announcePicture(asked, `Saved ${file.name} (${formatBytes(file.size)}).`, notices);
}

export function share() {
  return runTask("Sharing", async (control) => {
    const asked = await requested("shared", control);
    const { file, notices } = await resultFile(asked, control);
    if (!navigator.canShare({ files: [file] })) {
      throw new Error("This browser cannot share this format. Choose JPEG or PNG under File.");
    }
    try {
      await navigator.share({ files: [file] });
    } catch (error) {
      // A browser opens the sheet only for a short while after a tap, and encoding may outlast that.
      if (!(error instanceof DOMException) || error.name !== "NotAllowedError") throw error;
      return say("outcome", ["The file is ready. Press Share again."]);
    }
    announcePicture(asked, `Shared ${file.name} (${formatBytes(file.size)}).`, notices);
  });
}

/** What the clipboard holds, until the visitor is told that it is out of date. @type {State | undefined} */
let copied;

watch(["regions"], () => {
  if (copied?.picture !== state.picture || copied.regions === state.regions) return;
  copied = undefined;
  say("clipboard", [warning("The copy on the clipboard lacks your later changes.")], ["picture"]);
});

export function copy() {
  copied = undefined;
  say("clipboard", []);
  return runTask("Copying", async (control) => {
    if (!navigator.clipboard?.write) {
      throw new Error("This browser cannot copy pictures, so the clipboard is as it was.");
    }
    // The clipboard may hold the original, which must not be pasted if the copy is slow or fails.
    const emptied = navigator.clipboard.writeText("").catch(() => {});
    const request = requested("copied", control);
    const file = request.then((asked) => {
      const { kind, times } = pictureOf(asked).info;
      if (kind === "image" && !times) return encode(asked, { format: "png" }, control);
      throw new Error("Only a still picture can be copied. Press Download to save this file.");
    });
    // Safari allows a write only during the click, so the clipboard is handed a promise.
    const png = Promise.all([file, emptied]).then(([{ blob }]) => blob);
    const item = new ClipboardItem({ "image/png": png });
    const [written] = await Promise.allSettled([navigator.clipboard.write([item]), png]);
    const [asked, { notices }] = await Promise.all([request, file]);
    if (written.status === "rejected") {
      throw new Error("The browser did not allow the picture to be copied.");
    }
    copied = asked;
    announcePicture(asked, "Copied to the clipboard.", notices);
  });
}

/** @param {State} asked @param {TaskControl} control */
async function saveBatch(asked, control) {
  const made = await zipBatch(asked, control);
  if (!made) return;
  offer(made.zip, ZIP_NAME);
  markSaved(made.saved);
  announce(subjectOf(asked), made.texts);
}
