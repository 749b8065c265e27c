// Knows a file by its SHA-256, and brings its regions back from a work file or from the store.

/** @import { PageFile } from "../files.js" */
/** @import { NamedWork, Work } from "./format.js" */
/** @import { methods } from "../worker/hash.js" */

import { changeFile, changeFiles, current, isOwn, unhiddenFaces } from "../files.js";
import { counted, listed } from "../format.js";
import { withStep } from "../history.js";
import { entering } from "../jobs.js";
import { say } from "../messages.js";
import { warning } from "../notices.js";
import { hasEverything, jobOf, shareBackground } from "../regions.js";
import { released, state, update, watch } from "../state.js";
import { holdRequests } from "../tasks.js";
import { Bridge } from "../worker/bridge.js";
import { beforeRecall, storedCount, storedWork } from "./store.js";

/** @type {Bridge<typeof methods>} */
const hasher = new Bridge(new URL("./worker/hash.js", import.meta.url));

/** The entries of work files whose pictures are not open yet. @type {NamedWork[]} */
let offered = [];
export const forgetOffered = () => (offered = []);

/** @type {Promise<unknown>} */
let lastPass = Promise.resolve();
/** Settles once every open file has its hash, and any regions that were stored under it. */
export const hashed = () => lastPass;

/** The file that is being hashed. @type {{ file: PageFile, stop: AbortController } | undefined} */
let hashing;
watch(["contents"], () => hashing && !current(hashing.file) && hashing.stop.abort());

/** A file that cannot be read has no hash, and whatever opens it says why. @param {PageFile} file */
async function hashOf(file) {
  // The open file is in memory, and may have moved on disk.
  const content = file.id === state.picture?.fileId ? state.picture.source.content : file.content;
  if (typeof content === "string") return undefined;
  hashing = { file, stop: new AbortController() };
  return hasher.call("sha256", content, { signal: hashing.stop.signal }).catch(() => undefined);
}

/** Of copies of one file, each gets the entry with its own name. @param {{ name: string, sha256?: string }} file */
function offeredFor({ name, sha256 }) {
  const matches = offered.filter((it) => it.sha256 === sha256);
  return matches.find((it) => it.name === name) ?? matches[0];
}

/** The changes that give a file this work, as a step of `action`. @param {PageFile} file @param {Work} work @param {object} action */
const withWork = (file, { frames, regions }, action) => ({
  ...withStep(file, regions, { action }),
  ...(frames && { reading: { frames }, isArray: false }),
  isSeen: false,
});

/** Regions that come back lead to their own job. @param {Work[]} works */
function arriving(works) {
  const jobs = works.flatMap(({ regions }) => regions.map(jobOf));
  const job = jobs.includes("hide") ? "hide" : jobs[0];
  const cleared = { selected: [], gesture: undefined, interactive: false, comparing: false };
  return job && !jobs.some((it) => it === state.job) ? entering(job) : cleared;
}

/** Whoever has asked for a stack does not want the regions of its pages. @param {PageFile} file @param {Work} work */
const suits = ({ isArray, reading }, { frames, regions }) =>
  regions.length > 0 && (!isArray || (frames && !reading.frames));

/**
 * Gives a new file this work, beside the regions that it has of its own.
 * @param {PageFile} before The file as it was before any came back. A long video may have been drawn on while it was hashed.
 * @param {Work} work
 * @param {object} action
 */
function restore(before, work, action) {
  const isWhole = hasEverything(work.regions);
  const own = before.regions.filter(({ everything }) => !(isWhole && everything));
  if (!before.regions.length) beforeRecall.add(before.regions);
  const regions = shareBackground([...work.regions, ...own]);
  changeFile(
    before,
    withWork(current(before) ?? before, { ...work, regions }, action),
    arriving([work]),
  );
}

/** @param {PageFile[]} files */
async function recallEach(files) {
  /** @type {PageFile[]} */
  const restored = [];
  const actions = [{}, {}];
  for (const added of files) {
    const sha256 = current(added) && (await hashOf(added));
    if (!sha256) continue;
    const named = offeredFor({ name: added.name, sha256 });
    offered = offered.filter((it) => it !== named);
    // A work file's regions replace the stored ones as a second step, so that Undo leads to those.
    const works = [await storedWork(sha256), named];
    if (works.some(Boolean)) await released();
    const file = current(added);
    const used = works.map((work) => (file && work && suits(file, work) ? work : undefined));
    for (const [step, work] of used.entries()) if (file && work) restore(file, work, actions[step]);
    changeFile(added, { sha256 });
    const last = used.findLast(Boolean);
    if (!last) continue;
    restored.push({ ...added, regions: last.regions });
    const count = counted(restored.flatMap((it) => it.regions).length, "region");
    const where = state.isBatch ? `on ${counted(restored.length, "file")}` : "on this file";
    const text = `Brought back ${count} from ${last === named ? "the work file" : "earlier work"} ${where}. Undo removes what came back.`;
    say("work", [text, ...unhiddenFaces(restored, state.isBatch)], ["contents"]);
  }
}

/**
 * Hashes new files, and restores their regions. Hashing a long video takes seconds, so a save waits for
 * it only if there is anything that could come back.
 * @param {PageFile[]} files
 */
export function recall(files) {
  if (!files.some(isOwn)) return;
  const stored = storedCount();
  const pass = lastPass.then(() => recallEach(files));
  lastPass = pass;
  update({ recalls: state.recalls + 1 });
  const needed = stored.then((count) => (count || offered.length ? pass : undefined));
  holdRequests(needed.finally(() => update({ recalls: state.recalls - 1 })));
}

/**
 * Gives the open files their regions from a work file, in place of their own. Its other entries wait
 * for their files.
 * @param {string} name
 * @param {NamedWork[]} entries
 */
export async function applyWork(name, entries) {
  await hashed();
  const hashes = new Set(entries.map(({ sha256 }) => sha256));
  offered = [...entries, ...offered.filter(({ sha256 }) => !hashes.has(sha256))];
  const [matched, action] = [state.files.filter(({ sha256 = "" }) => hashes.has(sha256)), {}];
  const works = new Map(matched.map((file) => [file, offeredFor(file)]));
  changeFiles(
    (file) => {
      const work = works.get(file);
      return work && withWork(file, work, action);
    },
    arriving([...works.values()]),
  );
  const open = new Set(matched.map(({ sha256 }) => sha256));
  offered = offered.filter(({ sha256 }) => !open.has(sha256));

  const left = entries.filter(({ sha256 }) => !open.has(sha256)).map((it) => it.name);
  const changed = left.filter((it) =>
    state.files.some((file) => file.name === it && !works.has(file)),
  );
  const missing = left.filter((it) => !changed.includes(it));
  const texts = [
    !entries.length && `“${name}” names no file.`,
    matched.length && `Applied “${name}” to ${counted(matched.length, "file")}.`,
    changed.length &&
      warning(`Changed since the work was saved, so it was not applied: ${listed(changed)}.`),
    missing.length &&
      `Open ${listed(missing)} to get ${matched.length ? "the rest" : `the regions in “${name}”`}.`,
    ...unhiddenFaces(
      matched.flatMap((file) => current(file) ?? []),
      state.isBatch,
    ),
  ];
  say(
    "work",
    texts.flatMap((text) => text || []),
    ["contents"],
  );
}
