// Stores each file's regions in IndexedDB as they change, under the file's SHA-256.

/** @import { PageFile } from "../files.js" */
/** @import { PageRegion } from "../regions.js" */

import { clear, createStore, del, delMany, entries, get, keys, set } from "idb-keyval";
import { changeFiles, markSaved } from "../files.js";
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
/** The open copies of each file that waits to be written, by its hash. A slider changes regions faster than they are written. @type {Map<string, PageFile[]>} */
const waiting = new Map();
/** The regions that this tab last read or wrote under each hash, as JSON. Any others there are another tab's. @type {Map<string, Set<string>>} */
const known = new Map();
/** The empty lists that files had before their regions came back. An undo to one leaves the entry in the store. @type {WeakSet<PageRegion[]>} */
export const beforeRecall = new WeakSet();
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

/** A damaged or expired entry counts as none. @param {string} sha256 */
async function read(sha256) {
  const entry = await get(sha256, store);
  const work = isFresh(entry) ? parseStored(entry) : undefined;
  /** @type {string[]} */
  const texts = work ? entry.regions.map((/** @type {object} */ it) => JSON.stringify(it)) : [];
  return { work, texts };
}

/** Where storage is blocked, nothing is stored. @param {string} sha256 */
export const storedWork = (sha256) =>
  inTurn(async () => {
    const { work, texts } = await read(sha256);
    known.set(sha256, new Set(texts));
    return work;
  }).catch(() => undefined);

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

/** Copies of a file, here or in other tabs, share one entry, which gets the regions of them all. @param {[string, PageFile[]]} change */
async function write([sha256, copies]) {
  const works = copies.map(writtenWork);
  const own = new Set(works.flatMap(({ regions }) => regions.map((it) => JSON.stringify(it))));
  const others = (await read(sha256)).texts.filter(
    (it) => !known.get(sha256)?.has(it) && !own.has(it),
  );
  const regions = [...own, ...others].map((it) => JSON.parse(it));
  known.set(sha256, own);
  if (regions.length)
    await set(sha256, { v: VERSION, time: Date.now(), ...works[0], regions }, store);
  else await del(sha256, store);
}

async function writeWaiting() {
  const changes = new Map(waiting);
  waiting.clear();
  await Promise.all([...changes].map(write)).catch(() => {
    changeFiles(({ sha256 = "" }) => changes.has(sha256) && { savedRegions: undefined });
    say("store", [warning(NOT_STORED)], ["picture"]);
  });
}

export function startStoring() {
  watch(["files", "pressing"], () => {
    const isDue = (/** @type {PageFile} */ { id, sha256, regions }) =>
      sha256 &&
      !beforeRecall.has(regions) &&
      (sent.has(id) ? sent.get(id) !== regions : regions.length);
    const due = state.pressing ? [] : state.files.filter(isDue);
    if (!due.length) return;
    if (!waiting.size) inTurn(writeWaiting);
    for (const { id, regions, sha256 = "" } of due) {
      sent.set(id, regions);
      waiting.set(
        sha256,
        state.files.filter((it) => it.sha256 === sha256),
      );
    }
    markSaved(due);
  });
}
