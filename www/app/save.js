// Saves the result: as a file, as a ZIP of the whole batch, or to the clipboard.

/** @import { BatchFile } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { downloadZip } from "client-zip";
import { currentJob, currentPicture, engine } from "./engine.js";
import { formatBytes } from "./format.js";
import { resultName } from "./names.js";
import { saveOptions } from "./settings.js";
import { state, update } from "./state.js";
import { isAbort, loaded, messageOf, notify, runTask } from "./tasks.js";

/** Some browsers read the link only after the visitor has picked a folder. */
const LINK_LIFETIME_MS = 60_000;

let isSaving = false;

export async function download() {
  if (isSaving) return;
  isSaving = true;
  await loaded();
  await runTask("Saving", state.batch.length ? saveBatch : savePicture);
  isSaving = false;
}

/** @param {Blob} blob @param {string} name */
function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFETIME_MS);
}

/** @param {import("gpublur").SaveOptions} save @param {TaskControl} control */
async function encode(save, control) {
  const { regions } = state;
  const job = currentJob();
  const file = await engine.call("save", { ...job, save }, control);
  const { encode, readback } = file.timings;
  update({
    savedRegions: regions,
    timings: { ...state.timings, encode, readback: readback || state.timings.readback },
  });
  notify(...file.warnings);
  return { blob: file.blob, name: resultName(job.source.name, file.extension) };
}

/** @param {TaskControl} control */
async function savePicture(control) {
  const { info } = currentPicture();
  const removed = info.removed.join(", ");
  const { blob, name } = await encode(saveOptions(state.output, info), control);
  offer(blob, name);
  const saved = `Saved ${name} (${formatBytes(blob.size)}).`;
  update({ message: removed ? `${saved} Removed: ${removed}.` : saved });
}

export function copy() {
  return runTask("Copying", async (control) => {
    if (!navigator.clipboard?.write) throw new Error("This browser cannot copy pictures.");
    // Safari allows a write only during the click, so the clipboard is handed a promise.
    const png = loaded().then(async () => (await encode({ format: "png" }, control)).blob);
    const written = navigator.clipboard.write([new ClipboardItem({ "image/png": png })]).then(
      () => true,
      () => false,
    );
    await png;
    if (!(await written)) throw new Error("The browser did not allow the picture to be copied.");
    update({ message: "Copied to the clipboard." });
  });
}

/** @param {File} file @param {BatchFile["status"]} status */
function mark(file, status, note = "") {
  update({
    batch: state.batch.map((each) => (each.file === file ? { file, status, note } : each)),
  });
}

function markAllWaiting() {
  update({ batch: state.batch.map(({ file }) => ({ file, status: "waiting", note: "" })) });
}

/**
 * Reads each file only when the ZIP is ready for it, so waiting files cost no memory.
 * @param {TaskControl} control
 */
async function saveBatch({ signal, onProgress }) {
  const { device, settings, regions, output } = state;
  const files = state.batch.map(({ file }) => file);
  const names = new Set();
  let warned = 0;
  markAllWaiting();

  async function* results() {
    for (const [index, file] of files.entries()) {
      const report = (/** @type {number} */ done) => onProgress((index + done) / files.length);
      report(0);
      mark(file, "working");
      try {
        const result = await engine.call(
          "convert",
          { device, settings, regions, output, file },
          { signal, onProgress: report },
        );
        mark(file, "done", result.warnings.join(" "));
        if (result.warnings.length) warned++;
        yield { name: resultName(file.name, result.extension, names), input: result.blob };
      } catch (error) {
        if (isAbort(error)) return markAllWaiting();
        mark(file, "failed", messageOf(error));
      }
    }
  }

  const zip = await downloadZip(results()).blob();
  signal.throwIfAborted();
  if (!names.size) throw new Error("None of the files could be blurred. The list says why.");
  offer(zip, "blurred.zip");
  const failed = files.length - names.size;
  const saved = `Saved ${names.size} of ${files.length} files in blurred.zip (${formatBytes(zip.size)}).`;
  update({
    savedRegions: regions,
    message: warned ? `${saved} The list has a warning for ${warned} of them.` : saved,
    error: failed ? `${failed} of the files could not be blurred. The list says why.` : "",
  });
}
