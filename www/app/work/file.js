// Saves and opens the work file, and forgets the stored regions.

import { isOwn, markSaved } from "../files.js";
import { counted, listed } from "../format.js";
import { say } from "../messages.js";
import { warning } from "../notices.js";
import { offer } from "../offer.js";
import { state } from "../state.js";
import { messageOf, requested, runTask } from "../tasks.js";
import { formatWorkFile, parseWorkFile } from "./format.js";
import { applyWork, forgetOffered, hashed } from "./recall.js";
import { forgetAll, storedCount } from "./store.js";

const NAME = "gpublur-work.json";
/** About a million keys of tracks. The file is read whole. */
const LARGEST_BYTES = 200e6;

/** @param {File} file */
export const isWorkFile = ({ name }) => /\.json$/i.test(name);

/** @param {File} file */
export async function openWorkFile(file) {
  try {
    if (file.size > LARGEST_BYTES) throw new Error("A work file may have at most 200 MB.");
    await applyWork(file.name, parseWorkFile(await file.text()));
  } catch (error) {
    throw new Error(`“${file.name}” was not opened. ${messageOf(error)}`);
  }
}

export function saveWorkFile() {
  return runTask("Saving the work", async (control) => {
    await requested("saved", control, true);
    await hashed();
    control.signal.throwIfAborted();
    const own = state.files.filter(isOwn);
    if (!own.length) throw new Error("A work file is for your own files, so open one first.");
    const files = own.filter(({ sha256 }) => sha256);
    const unread = own.filter(({ sha256 }) => !sha256).map(({ name }) => name);
    offer(new Blob([formatWorkFile(files)], { type: "application/json" }), NAME);
    markSaved(files);
    say("outcome", [
      `Saved the work on ${counted(files.length, "file")} in ${NAME}. It holds no pixels.`,
      ...(unread.length ? [warning(`It lacks ${listed(unread)}, which could not be read.`)] : []),
    ]);
  });
}

export function forgetWork() {
  return runTask("Forgetting", async () => {
    const count = await storedCount();
    forgetOffered();
    if (count) await forgetAll();
    say("outcome", [
      count ? `Forgot the regions of ${counted(count, "file")}.` : "Nothing is stored.",
    ]);
  });
}
