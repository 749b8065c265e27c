// Filters every file of a batch, each with its own regions, and puts the results in a ZIP.

/** @import { Mark, State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { downloadZip } from "client-zip";
import { batchMode, isUnsearched } from "./batch.js";
import { counted, formatBytes } from "./format.js";
import { eachFile } from "./lanes.js";
import { say } from "./messages.js";
import { resultName } from "./names.js";
import { isOfAbsence } from "./notices.js";
import { inForce } from "./regions.js";
import { holds, snapshot, state, update, watch, ZIP_KEYS } from "./state.js";

/** @type {Mark} */
export const WAITING = { status: "waiting", note: "" };
export const ZIP_NAME = "blurred.zip";

watch(ZIP_KEYS, () => update({ marks: [] }));

/**
 * Gives the ZIP, the files that are in it and what to say of it; or nothing, and says why.
 * @param {State} asked
 * @param {TaskControl} control
 */
export async function zipBatch(asked, control) {
  const { batch, batchRegions, settings, output, sound } = asked;
  const [subject, mode] = [snapshot(ZIP_KEYS, asked), batchMode(asked)];
  let marks = batch.map(() => WAITING);
  /** @param {Mark[]} next */
  const setMarks = (next) => {
    marks = next;
    if (holds(subject)) update({ marks });
  };
  /** The strip shows marks only for the present settings. Without it, their notes go in the status. */
  const unlisted = () =>
    marks.flatMap(({ note }, at) => (note && !holds(subject) ? `${batch[at].name}: ${note}` : []));

  /** @type {Map<number, { blob: Blob, extension: string }>} */
  const results = new Map();
  try {
    await eachFile(
      asked,
      [...batch.keys()],
      control,
      async (index, { lane, job, control }) => {
        // Its card said that it had failed, so nobody has checked it.
        if (mode !== "all" && asked.cards[index].fault) {
          throw new Error("It did not open before, so nothing is hidden in it. It opens now.");
        }
        setMarks(marks.with(index, { status: "working", note: "" }));
        const regions = batchRegions[index];
        const file = await lane.call(
          "convert",
          { ...job, settings, mode, regions, output, sound },
          control,
        );
        // The file's card says already that nothing is hidden in it.
        const notes = file.notices.filter((notice) => !isOfAbsence(notice)).map(({ text }) => text);
        setMarks(marks.with(index, { status: "done", note: notes.join(" ") }));
        results.set(index, file);
      },
      (index, note) => setMarks(marks.with(index, { status: "failed", note })),
    );
  } catch (error) {
    setMarks(marks.map((mark) => (mark.status === "failed" ? mark : WAITING)));
    if (!control.signal.aborted) throw error;
    say("outcome", ["Cancelled.", ...unlisted()]);
    return undefined;
  }

  const saved = [...batch.keys()].filter((index) => results.has(index));
  const failed = batch.length - saved.length;
  if (failed) say("task", [`${failed} of the ${batch.length} files could not be blurred.`]);
  if (!saved.length) {
    say("outcome", ["Nothing was saved.", ...unlisted()]);
    return undefined;
  }
  function* entries() {
    const names = new Set();
    for (const [index, { name }] of batch.entries()) {
      const result = results.get(index);
      // The browser may free each file once the ZIP has it.
      results.delete(index);
      if (result) yield { name: resultName(name, result.extension, names), input: result.blob };
    }
  }
  const zip = await downloadZip(entries()).blob();
  control.signal.throwIfAborted();

  const { cards } = state.batch === batch ? state : asked;
  /** @type {(test: (index: number) => unknown, words: (files: string) => string) => string[]} */
  const about = (test, words) => {
    const { length } = saved.filter(test);
    return length ? [words(counted(length, "file"))] : [];
  };
  const hides = mode !== "all";
  const texts = [
    `Saved ${saved.length} of ${batch.length} files in ${ZIP_NAME} (${formatBytes(zip.size)}).`,
    ...about(
      (at) => hides && isUnsearched(asked.cards[at].work, asked),
      (files) => `The search for faces did not get to ${files}.`,
    ),
    ...about(
      (at) => hides && !inForce(batchRegions[at]).length,
      (files) => `Nothing is hidden in ${files}.`,
    ),
    ...about(
      (at) => hides && !cards[at].isSeen,
      (files) => `You have not looked at ${files}.`,
    ),
    ...about(
      (at) => marks[at].note,
      (files) => `There is a warning for ${files}.`,
    ),
    ...unlisted(),
  ];
  return { zip, saved, texts };
}
