// Stores each file's regions in IndexedDB as they change, under the file's SHA-256.

/** @import { PageFile } from "../files.js" */
/** @import { PageRegion } from "../regions.js" */

import { clear, createStore, del, delMany, entries, get, keys, set } from "idb-keyval";
import { changeFiles } from "../files.js";
import { say } from "../messages.js";
import { warning } from "../notices.js";
import { state, watch } from "../state.js";
import { parseStored, VERSION, writtenWork } from "./format.js";

const LIFETIME_MS = 30 * 24 * 3600 * 1000;
const NOT_STORED =
  "This browser did not store your regions, so a reload would lose them. You can save a work file under Work.";

const store = createStore("gpublur", "regions");

/** The regions that were last sent to the store, by the file's id. @type {Map<number, PageRegion[]>} */
const sent = new Map();
/** The files that wait to be written, by their hash. A slider changes them faster than that can be done. @type {Map<string, PageFile>} */
const waiting = new Map();
/** @type {Promise<unknown>} */
let last = Promise.resolve();

/** Runs a call of the store after those before it. @template T @param {() => Promise<T>} call */
function inTurn(call) {
  const turn = last.then(call);
  last = turn.catch(() => {});
  return turn;
}

/** @param {{ time?: number } | undefined} entry */
const isFresh = (entry) => Date.now() - (entry?.time ?? 0) < LIFETIME_MS;

/** Where storage is blocked, nothing is stored. @param {string} sha256 */
export const storedWork = (sha256) =>
  inTurn(() => get(sha256, store)).then(
    (entry) => (isFresh(entry) ? parseStored(entry) : undefined),
    () => undefined,
  );

export const storedCount = () =>
  inTurn(() => keys(store)).then(
    ({ length }) => length,
    () => 0,
  );

export const forgetExpired = () =>
  inTurn(async () => {
    const expired = (await entries(store)).filter(([, entry]) => !isFresh(entry));
    await delMany(
      expired.map(([key]) => key),
      store,
    );
  }).catch(() => {});

/** The open files keep their regions, which are stored again only once they change. */
export async function forgetAll() {
  waiting.clear();
  await inTurn(() => clear(store));
  changeFiles(() => ({ savedRegions: undefined }));
}

async function writeWaiting() {
  const files = [...waiting];
  waiting.clear();
  const write = (/** @type {[string, PageFile]} */ [key, file]) =>
    file.regions.length
      ? set(key, { v: VERSION, time: Date.now(), ...writtenWork(file) }, store)
      : del(key, store);
  try {
    await Promise.all(files.map(write));
  } catch {
    const failed = new Set(files.map(([, { id }]) => id));
    changeFiles(({ id }) => failed.has(id) && { savedRegions: undefined });
    say("store", [warning(NOT_STORED)], ["picture"]);
  }
}

export function startStoring() {
  watch(["files", "pressing"], () => {
    const isDue = (/** @type {PageFile} */ { id, sha256, regions }) =>
      sha256 && (sent.has(id) ? sent.get(id) !== regions : regions.length);
    const due = new Set(state.pressing ? [] : state.files.filter(isDue));
    if (!due.size) return;
    if (!waiting.size) inTurn(writeWaiting);
    for (const file of due) {
      sent.set(file.id, file.regions);
      waiting.set(String(file.sha256), file);
    }
    changeFiles((file) => due.has(file) && { savedRegions: file.regions });
  });
}
