// The page's one state object, and the table of its fields. Each part of the page changes the state
// with `update` and follows it with `watch`.

/** @import { AdapterId, AdapterInfo, Backend, Measurement, PictureInfo, Verdict } from "gpublur" */
/** @import { PageFile } from "./files.js" */
/** @import { Message } from "./messages.js" */
/** @import { Job, PageRegion, Tool } from "./regions.js" */
/** @import { Settings } from "./settings.js" */

import { channelAt } from "./axes.js";
import { FIRST_PENS } from "./regions.js";
import { DEFAULT_OUTPUT, DEFAULT_SETTINGS } from "./settings.js";

/**
 * @typedef {{ backend: Backend | "auto", adapters: AdapterId[], workers?: number }} Device
 * @typedef {"harbour" | "cable"} Sample
 * @typedef {{ id: number, name: string, content: Blob | Sample } & Reading} Source What a worker opens.
 * @typedef {{ frames?: import("gpublur").FrameChoice, axes?: string }} Reading How a file is taken.
 * @typedef {[number, number]} Range The values that are drawn black and white.
 * @typedef {Omit<PictureInfo, "format"> & Partial<import("gpublur").ClipInfo<string>> & { format: string }} Info Only a clip has `times`.
 * @typedef {{ fileId: number, source: Source, info: Info, ofFile?: Info }} OpenPicture Where a file's pages differ, `info` is of the page on screen.
 * @typedef {{ backend: Backend, adapters: AdapterInfo[], warnings: string[] }} EngineInfo
 * @typedef {{ label: string, done?: number, secondsLeft?: number, cancel: () => void }} Task
 * @typedef {{ status: "working" | "done" | "failed", note: string }} Mark
 */

/**
 * Milliseconds. `run` is the latest filter call, and `kernels` are its warmed repeats.
 * @typedef {object} PageTimings
 * @property {number} [decode]
 * @property {number} [compile]
 * @property {number} [upload]
 * @property {number} [readback]
 * @property {number} [encode]
 * @property {{ backend: Backend, algorithm: string, kernel: number }} [run]
 * @property {Partial<Record<Backend, Measurement>>} kernels
 */

/**
 * How long a field keeps its value: for the visit, until other files are opened in place of these, or
 * until another picture is on screen. A `derived` field is a view of the others, and is never set.
 * @typedef {"visit" | "files" | "picture" | "derived"} Life
 */

/**
 * What a field has a part in: the filtered picture, the saved file, a batch's ZIP, how the picture is
 * drawn, or an edit that a cancelled drag or a refused number takes back.
 * @typedef {"result" | "file" | "zip" | "view" | "edit"} Role
 */

/** @template T @param {T} initial @param {Life} life @param {Role[]} roles */
const field = (initial, life, ...roles) => ({ initial, life, roles });

const FIELDS = {
  job: field(/** @type {Job} */ ("soften"), "visit", "result", "file", "zip"),
  /** Soften's filter. */
  settings: field(DEFAULT_SETTINGS, "visit", "result", "file", "zip", "edit"),
  /** The settings that the cable sample brought, and the visitor's own, which return when it goes. */
  lent: field(/** @type {{ brought: Settings, own: Settings } | null} */ (null), "picture"),
  output: field(DEFAULT_OUTPUT, "visit", "file", "zip", "edit"),
  /** Whether a video is saved with its sound. */
  sound: field(true, "visit", "file", "zip"),
  /** What the visitor asked to run on, and what the engine made of it. */
  device: field(
    /** @type {Device} */ ({ backend: "auto", adapters: [] }),
    "visit",
    "result",
    "file",
    "zip",
  ),
  engine: field(/** @type {EngineInfo | null} */ (null), "visit"),
  limits: field({ radius: Infinity, steps: Infinity }, "visit"),

  /** Every open file, with all the work on it. */
  files: field(/** @type {PageFile[]} */ ([]), "files"),
  /** The file on screen, as the engine has opened it. */
  picture: field(/** @type {OpenPicture | null} */ (null), "picture", "result", "file"),
  /** That file's entry in `files`, its regions and its search. */
  file: field(/** @type {PageFile | undefined} */ (undefined), "derived"),
  regions: field(/** @type {PageRegion[]} */ ([]), "derived", "result", "file"),
  search: field(/** @type {PageFile["search"]} */ (undefined), "derived"),
  isBatch: field(false, "derived"),
  /** Changes only when a file comes or goes, or its regions change. */
  contents: field(/** @type {unknown[]} */ ([]), "derived", "zip"),
  /** How each file fared in the ZIP for these settings, by its id. */
  marks: field(/** @type {Map<number, Mark>} */ (new Map()), "files"),
  /** What these files are to be searched for, as its button has been pressed. */
  wanted: field(/** @type {import("./files.js").SearchKind[]} */ ([]), "files"),
  /** What a click with the Text tool hides or keeps. */
  textUnit: field(/** @type {"word" | "line"} */ ("word"), "visit"),
  /** The score above which a face is hidden, if the visitor has chosen one. */
  minScore: field(/** @type {number | null} */ (null), "files"),

  /** The style of the next region, in each job that has regions. */
  pens: field(FIRST_PENS, "visit", "edit"),
  tool: field(/** @type {Tool} */ ("move"), "picture"),
  brushWidth: field(40, "picture", "edit"),
  /** The indices of the regions that the panel edits. */
  selected: field(/** @type {number[]} */ ([]), "picture", "edit"),
  /** Whether the selection was asked for, and not merely drawn last. */
  picked: field(false, "picture", "edit"),
  /** The drag or control that made the last edit. Its consecutive edits are one undo step. */
  gesture: field(/** @type {unknown} */ (undefined), "picture", "edit"),
  /** Whether resizing a region of a clip adds a key, and so leaves the other frames as they are. */
  resizesOverTime: field(false, "picture"),

  /** The stage's size in device pixels, and how many of them make a CSS pixel. */
  stage: field({ width: 0, height: 0, ratio: 1 }, "visit", "view"),
  /** Device pixels per picture pixel, and where the picture's corner lies on the stage. */
  view: field({ scale: 1, left: 0, top: 0, fitted: true }, "picture", "view"),
  comparing: field(true, "visit", "view"),
  /** The share of the stage's width that shows the original while comparing. */
  split: field(0.5, "visit", "view", "edit"),
  holding: field(false, "visit", "view"),
  /** The index of a clip's frame that is on screen. */
  frame: field(0, "picture", "result"),
  playing: field(false, "picture"),
  /** For an array: the index along each axis. Those of the plane that is drawn are not used. */
  place: field(/** @type {number[]} */ ([]), "picture", "view"),
  /** The value scale of each channel. */
  ranges: field(/** @type {Range[]} */ ([[0, 1]]), "picture", "view", "edit"),

  /** Whether a pointer is down on the picture. */
  pressing: field(false, "visit"),
  /** Whether the last edit came from a slider or a drag, and so must not wait for a compile. */
  interactive: field(false, "picture"),
  /** Whether a picture or a device is being opened. */
  loading: field(false, "visit"),
  /** The passes over new files that may yet bring stored regions back. */
  recalls: field(0, "visit"),
  /** Whether the screen is behind the state. */
  drawing: field(false, "visit"),
  /** Whether thumbnails are being made. */
  previewing: field(false, "visit"),
  tasks: field(/** @type {Task[]} */ ([]), "visit"),
  messages: field(/** @type {Message[]} */ ([]), "visit"),

  /** The bytes that the open picture would be saved in. */
  fileSize: field(/** @type {number | "pending" | "unknown"} */ ("pending"), "picture"),
  showsTimings: field(true, "visit"),
  timings: field(/** @type {PageTimings} */ ({ kernels: {} }), "picture"),
  verdict: field(/** @type {Verdict | null} */ (null), "picture"),
};

/**
 * @typedef {keyof typeof FIELDS} Key
 * @typedef {{ [K in Key]: typeof FIELDS[K]["initial"] }} State
 * @typedef {Partial<Omit<State, "file" | "regions" | "search" | "isBatch" | "contents">>} Patch
 */

const KEYS = /** @type {Key[]} */ (Object.keys(FIELDS));

/** The fields that have a part in any of these. @param {Role[]} roles */
export const keysOf = (...roles) =>
  KEYS.filter((key) => FIELDS[key].roles.some((role) => roles.includes(role)));

/** The first values of the fields with these lives. @param {Life[]} lives @returns {Patch} */
export const fresh = (...lives) =>
  Object.fromEntries(
    KEYS.filter((key) => lives.includes(FIELDS[key].life)).map((key) => [key, FIELDS[key].initial]),
  );

export const state = /** @type {State} */ (fresh("visit", "files", "picture", "derived"));

/** @param {State} from */
function derived({ files, picture, contents: last }) {
  const file = files.find(({ id }) => id === picture?.fileId);
  const contents = files.flatMap(({ id, regions }) => [id, regions]);
  const isSame = contents.length === last.length && contents.every((it, at) => it === last[at]);
  return {
    file,
    regions: file?.regions ?? FIELDS.regions.initial,
    search: file?.search,
    isBatch: files.length > 1,
    contents: isSame ? last : contents,
  };
}

/** @type {{ keys: readonly Key[], listener: () => void }[]} */
const watchers = [];

/**
 * Replaces fields, and calls their watchers. Values are never changed in place.
 * @param {Patch} patch
 */
export function update(patch) {
  const before = { ...state };
  Object.assign(state, patch);
  if (patch.files || patch.picture) Object.assign(state, derived(state));
  const changed = KEYS.filter((key) => before[key] !== state[key]);
  for (const watcher of watchers) {
    if (watcher.keys.some((key) => changed.includes(key))) watcher.listener();
  }
}

/**
 * Calls the listener now, and whenever one of the fields changes.
 * @param {readonly Key[]} keys
 * @param {() => void} listener
 */
export function watch(keys, listener) {
  watchers.push({ keys, listener });
  listener();
}

/**
 * The current values of some fields. `holds` tells whether they have changed since.
 * @param {readonly Key[]} keys
 * @returns {Partial<State>}
 */
export function snapshot(keys, from = state) {
  return Object.fromEntries(keys.map((key) => [key, from[key]]));
}

/** Whether a snapshot's fields are unchanged. @param {Partial<State>} taken */
export function holds(taken) {
  return /** @type {Key[]} */ (Object.keys(taken)).every((key) => taken[key] === state[key]);
}

/** @type {((value: unknown) => void)[]} */
const afterPress = [];
watch(["pressing"], () => {
  if (!state.pressing) for (const resume of afterPress.splice(0)) resume(undefined);
});

/** Waits until no pointer is down on the picture. Regions that arrived sooner would end its drag half-way. */
export const released = () => state.pressing && new Promise((resume) => afterPress.push(resume));

/** The frame on screen. @returns {import("./motion.js").Moment} */
export const momentOf = ({ frame, picture } = state) => ({ frame, times: picture?.info.times });

/** The index in `ranges` of the channel on screen. */
export const shownChannel = ({ picture, place } = state) =>
  picture ? channelAt(picture.info, place) : 0;

/** @param {Partial<Settings>} patch */
export function changeSettings(patch, interactive = false) {
  update({ settings: { ...state.settings, ...patch }, interactive });
}
