// Saves the result: as a file, as a ZIP of the whole batch, to the clipboard or to the share sheet.
// What is saved is the state when it was asked for, however long it waits.

/** @import { SaveOptions } from "gpublur" */
/** @import { Mark, State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { downloadZip } from "client-zip";
import { engine, jobOf, pictureOf } from "./engine.js";
import { formatBytes } from "./format.js";
import { say } from "./messages.js";
import { resultName } from "./names.js";
import { saveOptions } from "./settings.js";
import { FILE_KEYS, holds, snapshot, state, update, watch, ZIP_KEYS } from "./state.js";
import { isAbort, messageOf, requested, runTask } from "./tasks.js";

/** Some browsers read the link only after the visitor has picked a folder. */
const LINK_LIFETIME_MS = 60_000;

/** @type {Mark} */
export const WAITING = { status: "waiting", note: "" };

/** The downloads that have yet to end, oldest first. @type {{ subject: Partial<State>, saved: Promise<void> }[]} */
const queue = [];

watch(ZIP_KEYS, () => update({ marks: [] }));
watch(FILE_KEYS, () => {
  if (state.timings.encode) update({ timings: { ...state.timings, encode: undefined } });
});

export const isSaving = () => queue.length > 0;

/** The part of a state that decides its download. @param {State} asked */
const subjectOf = (asked) =>
  asked.batch.length ? snapshot(ZIP_KEYS, asked) : snapshot(FILE_KEYS, asked);

export function download() {
  return runTask("Saving", async (control) => {
    const asked = await requested("saved", control);
    if (queue.some(({ subject }) => holds(subject)))
      return say("outcome", ["Already saving this."]);
    const save = () => (asked.batch.length ? saveBatch : savePicture)(asked, control);
    const saved = Promise.resolve(queue.at(-1)?.saved).then(save, save);
    queue.push({ subject: subjectOf(asked), saved });
    await saved.finally(() => queue.shift());
  });
}

/** @param {Blob} blob @param {string} name */
function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFETIME_MS);
}

/** Says what was saved, and how it falls short. @param {State} asked @param {Partial<State>} subject @param {string[]} texts */
function announce({ mode, regions }, subject, [saved, ...notes]) {
  if (!holds(subject)) notes.unshift("Your later changes are not in it.");
  if (mode !== "all" && !regions.length)
    notes.unshift("Nothing in it is hidden: no region was drawn.");
  say("outcome", [saved, ...notes]);
}

/** @param {State} asked @param {SaveOptions} save @param {TaskControl} control */
async function encode(asked, save, control) {
  const file = await engine.call("save", { ...jobOf(asked), save }, control);
  const { encode, readback } = file.timings;
  if (holds(snapshot(FILE_KEYS, asked))) {
    update({ timings: { ...state.timings, encode, readback: readback || state.timings.readback } });
  }
  return file;
}

/** The open picture's result, named. @param {State} asked @param {TaskControl} control */
async function resultFile(asked, control) {
  const { source, info } = pictureOf(asked);
  const { blob, extension, warnings } = await encode(
    asked,
    saveOptions(asked.output, info),
    control,
  );
  return {
    file: new File([blob], resultName(source.name, extension), { type: blob.type }),
    warnings,
  };
}

/** @param {State} asked @param {TaskControl} control */
async function savePicture(asked, control) {
  const { file, warnings } = await resultFile(asked, control);
  offer(file, file.name);
  update({ savedRegions: asked.regions });
  announce(asked, subjectOf(asked), [
    `Saved ${file.name} (${formatBytes(file.size)}).`,
    ...warnings,
  ]);
}

export function share() {
  return runTask("Sharing", async (control) => {
    const asked = await requested("shared", control);
    const { file, warnings } = await resultFile(asked, control);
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
    update({ savedRegions: asked.regions });
    announce(asked, subjectOf(asked), [
      `Shared ${file.name} (${formatBytes(file.size)}).`,
      ...warnings,
    ]);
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
    const [asked, { warnings }] = await Promise.all([request, file]);
    if (written.status === "rejected") {
      throw new Error("The browser did not allow the picture to be copied.");
    }
    update({ savedRegions: asked.regions });
    announce(asked, snapshot(FILE_KEYS, asked), ["Copied to the clipboard.", ...warnings]);
  });
}

/**
 * Reads each file only when the ZIP is ready for it, so waiting files cost no memory.
 * @param {State} asked
 * @param {TaskControl} control
 */
async function saveBatch(asked, { signal, onProgress }) {
  const { source, ...job } = jobOf(asked);
  const subject = subjectOf(asked);
  const files = asked.batch.map(({ file }) => file);
  const names = new Set();
  let marks = files.map(() => WAITING);
  /** @param {Mark[]} next */
  const setMarks = (next) => {
    marks = next;
    if (holds(subject)) update({ marks });
  };
  /** The list shows marks only for the present settings. Without it, its notes go in the status. */
  const unlisted = () =>
    marks.flatMap(({ note }, at) => (note && !holds(subject) ? `${files[at].name}: ${note}` : []));

  async function* results() {
    for (const [index, file] of files.entries()) {
      const report = (/** @type {number} */ done) => onProgress((index + done) / files.length);
      report(0);
      setMarks(marks.with(index, { status: "working", note: "" }));
      try {
        // The open file is already in memory.
        const content = file === asked.picture?.file ? /** @type {Blob} */ (source.content) : file;
        const result = await engine.call(
          "convert",
          { ...job, output: asked.output, file: content },
          { signal, onProgress: report },
        );
        setMarks(marks.with(index, { status: "done", note: result.warnings.join(" ") }));
        yield { name: resultName(file.name, result.extension, names), input: result.blob };
      } catch (error) {
        if (isAbort(error)) return;
        setMarks(marks.with(index, { status: "failed", note: messageOf(error) }));
      }
    }
  }

  const zip = await downloadZip(results()).blob();
  if (signal.aborted) {
    setMarks(marks.map((mark) => (mark.status === "failed" ? mark : WAITING)));
    return say("outcome", ["Cancelled.", ...unlisted()]);
  }
  const failed = files.length - names.size;
  if (failed) say("task", [`${failed} of the ${files.length} files could not be blurred.`]);
  if (!names.size) return say("outcome", ["Nothing was saved.", ...unlisted()]);
  offer(zip, "blurred.zip");
  update({ savedRegions: asked.regions });
  const warned = marks.filter(({ status, note }) => status === "done" && note).length;
  announce(asked, subject, [
    `Saved ${names.size} of ${files.length} files in blurred.zip (${formatBytes(zip.size)}).`,
    ...(warned ? [`There is a warning for ${warned} of them.`] : []),
    ...unlisted(),
  ]);
}
