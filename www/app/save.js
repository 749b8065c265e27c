// Saves the result: as a file, as a ZIP of the whole batch, to the clipboard or to the share sheet.
// What is saved is the state when it was asked for, however long it waits.

/** @import { Notice } from "./notices.js" */
/** @import { Saving } from "./settings.js" */
/** @import { State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { changeWork, isUnsearched } from "./batch.js";
import { engine, jobOf, pictureOf } from "./engine.js";
import { formatBytes } from "./format.js";
import { say } from "./messages.js";
import { resultName } from "./names.js";
import { isVideo, saveOptions } from "./settings.js";
import { FILE_KEYS, holds, snapshot, state, update, watch, ZIP_KEYS } from "./state.js";
import { requested, runTask } from "./tasks.js";
import { ZIP_NAME, zipBatch } from "./zip.js";

/** Some browsers read the link only after the visitor has picked a folder. */
const LINK_LIFETIME_MS = 60_000;

/** A larger video is written straight to a file, where the browser can do that. */
const LARGE_VIDEO_BYTES = 200e6;

/** The downloads that have yet to end, oldest first. @type {{ subject: Partial<State>, saved: Promise<void> }[]} */
const queue = [];

watch(FILE_KEYS, () => {
  if (state.timings.encode) update({ timings: { ...state.timings, encode: undefined } });
});

export const isSaving = () => queue.length > 0;

/** The part of a state that decides its download. @param {State} asked */
const subjectOf = (asked) =>
  asked.batch.length ? snapshot(ZIP_KEYS, asked) : snapshot(FILE_KEYS, asked);

export function download() {
  return runTask("Saving", async (control) => {
    // A browser asks for a file only right after a click.
    const [handle, asked] = await Promise.all([chooseFile(), requested("saved", control)]);
    if (queue.some(({ subject }) => holds(subject)))
      return say("outcome", ["Already saving this."]);
    const save = () =>
      asked.batch.length ? saveBatch(asked, control) : savePicture(asked, control, handle);
    const saved = Promise.resolve(queue.at(-1)?.saved).then(save, save);
    queue.push({ subject: subjectOf(asked), saved });
    await saved.finally(() => queue.shift());
  });
}

/** @returns {Promise<FileSystemFileHandle> | undefined} */
function chooseFile({ picture, batch, loading } = state) {
  if (!picture || loading || batch.length || isSaving() || !isVideo(picture.info)) return undefined;
  if ((picture.file?.size ?? 0) <= LARGE_VIDEO_BYTES) return undefined;
  const suggestedName = resultName(picture.source.name, picture.info.format);
  return Reflect.get(window, "showSaveFilePicker")?.({ suggestedName });
}

/** @param {Blob} blob @param {string} name */
function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFETIME_MS);
}

/** Says what was saved, and how it falls short. @param {Partial<State>} subject @param {(string | Notice)[]} texts */
function announce(subject, [saved, ...notes]) {
  if (!holds(subject)) notes.unshift("Your later changes are not in it.");
  say("outcome", [saved, ...notes]);
}

/** Like `announce`, for the open picture. @param {State} asked @param {string} saved @param {Notice[]} notices */
function announcePicture(asked, saved, notices) {
  const { mode, regions } = asked;
  const why = regions.length ? "every face is switched off" : "no region was drawn";
  const notes = notices.map((notice) =>
    notice.code === "nothing-hidden"
      ? { ...notice, text: `Nothing in it is hidden: ${why}.` }
      : notice,
  );
  if (mode !== "all" && isUnsearched(asked, asked))
    notes.unshift({ text: "It was not searched for faces." });
  update({ savedRegions: regions });
  announce(snapshot(FILE_KEYS, asked), [saved, ...notes]);
}

/** @param {State} asked @param {Saving} save @param {TaskControl} control @param {FileSystemFileHandle} [handle] */
async function encode(asked, save, control, handle) {
  const file = await engine.call(
    "save",
    { ...jobOf(asked), regions: asked.regions, save, handle },
    control,
  );
  const { encode, readback } = file.timings;
  if (holds(snapshot(FILE_KEYS, asked))) {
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

export function copy() {
  return runTask("Copying", async (control) => {
    if (!navigator.clipboard?.write) throw new Error("This browser cannot copy pictures.");
    const request = requested("copied", control);
    const file = request.then((asked) => encode(asked, { format: "png" }, control));
    // Safari allows a write only during the click, so the clipboard is handed a promise.
    const png = file.then(({ blob }) => blob);
    const item = new ClipboardItem({ "image/png": png });
    const [written] = await Promise.allSettled([navigator.clipboard.write([item]), png]);
    const [asked, { notices }] = await Promise.all([request, file]);
    if (written.status === "rejected") {
      throw new Error("The browser did not allow the picture to be copied.");
    }
    announcePicture(asked, "Copied to the clipboard.", notices);
  });
}

/** @param {State} asked @param {TaskControl} control */
async function saveBatch(asked, control) {
  const made = await zipBatch(asked, control);
  if (!made) return;
  offer(made.zip, ZIP_NAME);
  if (state.batch === asked.batch) {
    const saved = new Set(made.saved);
    changeWork((_, at) => (saved.has(at) ? { savedRegions: asked.batchRegions[at] } : undefined));
  }
  announce(subjectOf(asked), made.texts);
}
