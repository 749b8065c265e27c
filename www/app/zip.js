// Filters every file of a batch, each with its own regions, and puts the results in a ZIP.

/** @import { PageFile } from "./files.js" */
/** @import { Mark, State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { downloadZip } from "client-zip";
import { current, needsReview, unhiddenFaces, usesRegions, wasSearched } from "./files.js";
import { counted, formatBytes } from "./format.js";
import { eachFile } from "./lanes.js";
import { say } from "./messages.js";
import { resultName } from "./names.js";
import { isOfAbsence, warning } from "./notices.js";
import { isBare } from "./regions.js";
import { holds, keysOf, snapshot, update, watch } from "./state.js";

export const ARRAY_NOTE = "An array takes no regions, so it is left out of the ZIP.";
export const ZIP_NAME = "blurred.zip";

watch(keysOf("zip"), () => update({ marks: new Map() }));

/**
 * Gives the ZIP, the files that are in it and what to say of it; or nothing, and says why.
 * @param {State} asked
 * @param {TaskControl} control
 */
export async function zipBatch(asked, control) {
  const { files, job, settings, output, sound } = asked;
  const subject = snapshot(keysOf("zip"), asked);
  const hides = usesRegions(asked);
  /** @type {Map<number, Mark>} */
  const marks = new Map();
  const showMarks = () => holds(subject) && update({ marks: new Map(marks) });
  /** @type {(file: PageFile, status: Mark["status"], note?: string) => unknown} */
  const mark = ({ id }, status, note = "") => marks.set(id, { status, note }) && showMarks();
  const noteOf = (/** @type {PageFile} */ { id }) => marks.get(id)?.note;
  /** The strip shows marks only for the present settings. Without it, their notes go in the status. */
  const unlisted = () =>
    holds(subject) ? [] : files.filter(noteOf).map((file) => `${file.name}: ${noteOf(file)}`);

  /** @type {Map<PageFile, { blob: Blob, extension: string }>} */
  const results = new Map();
  try {
    await eachFile(
      asked,
      files,
      control,
      async (file, { lane, recipe, info, control }) => {
        if (hides && info.kind === "array") throw new Error(ARRAY_NOTE);
        // This file failed to open earlier, so the visitor never reviewed it.
        if (hides && file.fault) {
          throw new Error("It did not open before, so nothing is hidden in it. It opens now.");
        }
        mark(file, "working");
        const { regions } = file;
        const order = { ...recipe, settings, job, regions, output, sound };
        const result = await lane.call("convert", order, control);
        // The strip says already that nothing is hidden in the file.
        const notes = result.notices.filter((it) => !isOfAbsence(it)).map(({ text }) => text);
        mark(file, "done", notes.join(" "));
        results.set(file, result);
      },
      (file, note) => mark(file, "failed", note),
    );
  } catch (error) {
    for (const [id, { status }] of marks) if (status !== "failed") marks.delete(id);
    showMarks();
    if (!control.signal.aborted) throw error;
    say("outcome", ["Cancelled.", ...unlisted()]);
    return undefined;
  }

  const saved = files.filter((file) => results.has(file));
  const failed = files.length - saved.length;
  if (failed) say("task", [`${failed} of the ${files.length} files could not be blurred.`]);
  if (!saved.length) {
    say("outcome", ["Nothing was saved.", ...unlisted()]);
    return undefined;
  }
  function* entries() {
    const names = new Set();
    for (const file of saved) {
      const result = results.get(file);
      // The browser may free each file once the ZIP has it.
      results.delete(file);
      if (result)
        yield { name: resultName(file.name, result.extension, names), input: result.blob };
    }
  }
  const zip = await downloadZip(entries()).blob();
  control.signal.throwIfAborted();

  /** @type {(test: (file: PageFile) => unknown, words: (files: string) => string) => string[]} */
  const about = (test, words) => {
    const { length } = saved.filter(test);
    return length ? [words(counted(length, "file"))] : [];
  };
  const warnings = [
    ...asked.wanted.flatMap((kind) =>
      about(
        (file) => !wasSearched(file, kind),
        (files) => `The search for ${kind} did not get to ${files}.`,
      ),
    ),
    ...about(
      ({ regions }) => isBare(regions, job),
      (files) =>
        job === "background" ? `No part is marked in ${files}.` : `Nothing is hidden in ${files}.`,
    ),
    ...about(
      (file) => needsReview({ ...file, isSeen: (current(file) ?? file).isSeen }),
      (files) => `You have not looked at ${files}.`,
    ),
  ];
  const texts = [
    `Saved ${saved.length} of ${files.length} files in ${ZIP_NAME} (${formatBytes(zip.size)}).`,
    ...unhiddenFaces(saved, true),
    ...(hides && warnings.length ? [warning(warnings.join(" "))] : []),
    ...about(noteOf, (files) => `There is a warning for ${files}.`),
    ...unlisted(),
  ];
  return { zip, saved, texts };
}
