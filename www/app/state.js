// The page's one state object. Each part of the page changes it with `update` and follows it
// with `watch`.

/** @import { AdapterId, AdapterInfo, Backend, Measurement, PictureInfo, Verdict } from "gpublur" */
/** @import { PageRegion, Tool } from "./regions.js" */

import { DEFAULT_OUTPUT, DEFAULT_SETTINGS } from "./settings.js";

/**
 * @typedef {{ backend: Backend | "auto", adapters: AdapterId[] }} Device
 * @typedef {"harbour" | "cable"} Sample
 * @typedef {{ id: number, name: string, content: Blob | Sample }} Source
 * @typedef {{ backend: Backend, adapters: AdapterInfo[], warnings: string[] }} EngineInfo
 * @typedef {{ label: string, done?: number, cancel: () => void }} Task
 * @typedef {"waiting" | "working" | "done" | "failed"} FileStatus
 * @typedef {{ file: File, status: FileStatus, note: string }} BatchFile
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
  /** Whether the last edit came from a slider or a drag, and so must not wait for a compile. */
  interactive: false,

  /** What the visitor asked to run on, and what the engine made of it. */
  device: /** @type {Device} */ ({ backend: "auto", adapters: [] }),
  engine: /** @type {EngineInfo | null} */ (null),
  limits: { radius: Infinity, steps: Infinity },

  picture: /** @type {{ source: Source, info: PictureInfo } | null} */ (null),
  batch: /** @type {BatchFile[]} */ ([]),
  /** Whether a picture, a device or a kernel is being taken in. */
  loading: false,
  /** Whether the screen is behind the state. */
  drawing: false,

  regions: /** @type {PageRegion[]} */ ([]),
  /** The radius or block of each region in the last frame, its default included. */
  regionRadii: /** @type {number[]} */ ([]),
  savedRegions: /** @type {PageRegion[]} */ ([]),
  /** An index into `regions`. While there are any, one is always selected. */
  selected: -1,
  undo: /** @type {PageRegion[][]} */ ([]),
  redo: /** @type {PageRegion[][]} */ ([]),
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
  slice: 0,
  range: /** @type {[number, number]} */ ([0, 1]),

  timings: /** @type {PageTimings} */ ({ kernels: {} }),
  verdict: /** @type {Verdict | null} */ (null),
  tasks: /** @type {Task[]} */ ([]),
  error: "",
  /** How the last action ended. */
  message: "",
  notices: /** @type {string[]} */ ([]),
};

/** @typedef {typeof state} State */

/** @type {{ keys: readonly (keyof State)[], listener: () => void }[]} */
const watchers = [];

/**
 * Replaces fields, and tells those who watch them. Values are never changed in place.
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

/** The fields that decide the filtered picture. */
export const RESULT_KEYS = /** @type {const} */ (["picture", "device", "settings", "regions"]);

/** The fields that decide how it is drawn. */
export const VIEW_KEYS = /** @type {const} */ ([
  "stage",
  "view",
  "comparing",
  "split",
  "holding",
  "tool",
  "slice",
  "range",
]);

/** Whether the first region is about to be drawn. The original is shown meanwhile, to aim at. */
export const isAiming = () => state.tool !== "move" && !state.regions.length;

/** @param {Partial<State["settings"]>} patch */
export function changeSettings(patch, interactive = false) {
  const settings = { ...state.settings, ...patch };
  const tool = isAiming() ? "move" : state.tool;
  update({ settings, tool, interactive, error: "", message: "" });
}
