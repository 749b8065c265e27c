// The page's one state object. Each part of the page changes it with `update` and follows it
// with `watch`.

/** @import { AdapterId, AdapterInfo, Backend, FoundFaces, Measurement, PictureInfo, Track, Verdict } from "gpublur" */
/** @import { Message } from "./messages.js" */
/** @import { Mode, PageRegion, Tool } from "./regions.js" */

import { channelAt } from "./axes.js";
import { FIRST_PENS } from "./regions.js";
import { DEFAULT_OUTPUT, DEFAULT_SETTINGS } from "./settings.js";

/**
 * @typedef {{ backend: Backend | "auto", adapters: AdapterId[], workers?: number }} Device
 * @typedef {"harbour" | "cable"} Sample
 * @typedef {{ id: number, name: string, content: Blob | Sample } & Reading} Source
 * @typedef {{ frames?: import("gpublur").FrameChoice, axes?: string }} Reading How a file is taken.
 * @typedef {[number, number]} Range The values that are drawn black and white.
 * @typedef {Omit<PictureInfo, "format"> & Partial<import("gpublur").ClipInfo<string>> & { format: string }} Info Only a clip has `times`.
 * @typedef {FoundFaces & { tracks?: Track[] }} Search All that may be a face, whatever its score.
 * @typedef {{ source: Source, info: Info, ofFile?: Info, file?: File }} OpenPicture Where a file's pages differ, `info` is of the page on screen.
 * @typedef {{ backend: Backend, adapters: AdapterInfo[], warnings: string[] }} EngineInfo
 * @typedef {{ label: string, done?: number, secondsLeft?: number, cancel: () => void }} Task
 * @typedef {{ status: "waiting" | "working" | "done" | "failed", note: string }} Mark
 * @typedef {{ regions: PageRegion[], mode: Mode, minScore: number | null, action?: object }} UndoStep Steps of several files
 *   that have the same `action` are undone together.
 */

/**
 * What the page knows of one file of a batch.
 * @typedef {object} Card
 * @property {Work} work
 * @property {boolean} isSeen Whether the file has been on screen since its regions were last generated.
 * @property {{ pixels: ImageData, scale: number }} [thumbnail]
 * @property {boolean} [isArray]
 * @property {string} [fault] Why the file does not open.
 */

/**
 * What has been done to one picture.
 * @typedef {object} Work
 * @property {PageRegion[]} regions
 * @property {PageRegion[]} savedRegions
 * @property {UndoStep[]} undo
 * @property {UndoStep[]} redo
 * @property {Search | null} search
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

export const state = {
  settings: DEFAULT_SETTINGS,
  output: DEFAULT_OUTPUT,
  /** Whether a video is saved with its sound. */
  sound: true,
  /** Whether the last edit came from a slider or a drag, and so must not wait for a compile. */
  interactive: false,

  /** What the visitor asked to run on, and what the engine made of it. */
  device: /** @type {Device} */ ({ backend: "auto", adapters: [] }),
  engine: /** @type {EngineInfo | null} */ (null),
  limits: { radius: Infinity, steps: Infinity },

  picture: /** @type {OpenPicture | null} */ (null),
  /** The files, if there are several, and a card for each. */
  batch: /** @type {File[]} */ ([]),
  cards: /** @type {Card[]} */ ([]),
  /** The cards' regions. Unlike the cards, this list changes only when the ZIP would. */
  batchRegions: /** @type {PageRegion[][]} */ ([]),
  /** Whether thumbnails are being made. */
  previewing: false,
  /** How each file of the batch fared in the ZIP for these settings. */
  marks: /** @type {Mark[]} */ ([]),
  /** Whether a picture or a device is being opened. */
  loading: false,
  /** Whether the screen is behind the state. */
  drawing: false,

  mode: /** @type {Mode} */ ("all"),
  regions: /** @type {PageRegion[]} */ ([]),
  /** The radius or block that the engine suggests for each region of the last frame. */
  suggestedSizes: /** @type {number[]} */ ([]),
  savedRegions: /** @type {PageRegion[]} */ ([]),
  /** Whether Hide faces has been pressed for this picture or batch. */
  wantsFaces: false,
  /** What the face detector found in this picture, if it has run. */
  search: /** @type {Search | null} */ (null),
  /** The score above which a face is hidden, if the visitor has chosen one for these files. */
  minScore: /** @type {number | null} */ (null),
  /** The indices of the regions that the panel edits. With no selection, the panel edits the pen. */
  selected: /** @type {number[]} */ ([]),
  /** Whether the selection was asked for, and not merely drawn last. Only a picked selection has handles. */
  picked: false,
  /** The style of the next region: a pen for hiding, and a pen for keeping sharp. */
  pens: FIRST_PENS,
  undo: /** @type {UndoStep[]} */ ([]),
  redo: /** @type {UndoStep[]} */ ([]),
  /** The drag or control that made the last edit. Its consecutive edits are one undo step. */
  gesture: /** @type {unknown} */ (undefined),
  tool: /** @type {Tool} */ ("move"),
  brushWidth: 40,

  /** The stage's size in device pixels, and how many of them make a CSS pixel. */
  stage: { width: 0, height: 0, ratio: 1 },
  /** Device pixels per picture pixel, and where the picture's corner lies on the stage. */
  view: { scale: 1, left: 0, top: 0, fitted: true },
  comparing: true,
  /** The share of the stage's width that shows the original while comparing. */
  split: 0.5,
  holding: false,
  /** Whether a pointer is down on the picture. */
  pressing: false,
  /** The index of a clip's frame that is on screen. */
  frame: 0,
  playing: false,
  /** For an array: the index along each axis. Those of the plane that is drawn are not used. */
  place: /** @type {number[]} */ ([]),
  /** The value scale of each channel. */
  ranges: /** @type {Range[]} */ ([[0, 1]]),

  /** The bytes that the open picture would be saved in. */
  fileSize: /** @type {number | "pending" | "unknown"} */ ("pending"),

  timings: /** @type {PageTimings} */ ({ kernels: {} }),
  verdict: /** @type {Verdict | null} */ (null),
  tasks: /** @type {Task[]} */ ([]),
  messages: /** @type {Message[]} */ ([]),
};

/** @typedef {typeof state} State */

/** @type {{ keys: readonly (keyof State)[], listener: () => void }[]} */
const watchers = [];

/**
 * Replaces fields, and calls their watchers. Values are never changed in place.
 * @param {Partial<State>} patch
 */
export function update(patch) {
  const keys = /** @type {(keyof State)[]} */ (Object.keys(patch));
  const changed = keys.filter((key) => patch[key] !== state[key]);
  Object.assign(state, patch);
  for (const watcher of watchers) {
    if (watcher.keys.some((key) => changed.includes(key))) watcher.listener();
  }
}

/**
 * Calls the listener now, and whenever one of the fields changes.
 * @param {readonly (keyof State)[]} keys
 * @param {() => void} listener
 */
export function watch(keys, listener) {
  watchers.push({ keys, listener });
  listener();
}

/**
 * The current values of some fields. `update` restores them, and `holds` tells whether they changed.
 * @template {keyof State} K
 * @param {readonly K[]} keys
 * @returns {Pick<State, K>}
 */
export function snapshot(keys, from = state) {
  return /** @type {Pick<State, K>} */ (Object.fromEntries(keys.map((key) => [key, from[key]])));
}

/** Whether a snapshot's fields are unchanged. @param {Partial<State>} taken */
export function holds(taken) {
  return /** @type {(keyof State)[]} */ (Object.keys(taken)).every(
    (key) => taken[key] === state[key],
  );
}

/** The fields that decide what is done to every picture. */
const RECIPE_KEYS = /** @type {const} */ (["device", "settings", "mode"]);

/** The fields that decide the filtered picture. */
export const RESULT_KEYS = /** @type {const} */ ([...RECIPE_KEYS, "regions", "picture", "frame"]);

/** The fields that decide the saved file. */
export const FILE_KEYS = /** @type {const} */ ([
  ...RECIPE_KEYS,
  "regions",
  "picture",
  "output",
  "sound",
]);

/** The fields that decide the ZIP of a batch. */
export const ZIP_KEYS = /** @type {const} */ ([
  ...RECIPE_KEYS,
  "batch",
  "batchRegions",
  "output",
  "sound",
]);

/** The fields that are kept separately for each file of a batch. */
export const WORK_KEYS = /** @type {const} */ ([
  "regions",
  "savedRegions",
  "undo",
  "redo",
  "search",
]);

/** The fields that an edit of the regions changes. */
export const EDIT_KEYS = /** @type {const} */ ([
  "regions",
  "selected",
  "picked",
  "pens",
  "undo",
  "redo",
  "gesture",
]);

/** The fields that decide how the picture is drawn. */
export const VIEW_KEYS = /** @type {const} */ ([
  "stage",
  "view",
  "comparing",
  "split",
  "holding",
  "place",
  "ranges",
]);

/** The frame on screen. @returns {import("./motion.js").Moment} */
export const momentOf = ({ frame, picture } = state) => ({ frame, times: picture?.info.times });

/** The index in `ranges` of the channel on screen. */
export const shownChannel = ({ picture, place } = state) =>
  picture ? channelAt(picture.info, place) : 0;

/** @param {Partial<State["settings"]>} patch */
export function changeSettings(patch, interactive = false) {
  update({ settings: { ...state.settings, ...patch }, interactive });
}
