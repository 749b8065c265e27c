// Opens pictures and devices. What fails to open leaves the last one in place.

/** @import { PictureInfo } from "gpublur" */
/** @import { Settings } from "./settings.js" */
/** @import { BatchFile, Device, Sample, Source } from "./state.js" */

import { hasUnsavedRegions } from "./edits.js";
import { engine } from "./engine.js";
import { FILTERS } from "./filters.js";
import { checkLink } from "./link.js";
import { DEFAULT_SETTINGS } from "./settings.js";
import { changeSettings, state, update } from "./state.js";
import { isAbort, load, messageOf, notify } from "./tasks.js";
import { fittedView } from "./viewport.js";

/** @type {Partial<Settings>} */
const CABLE_SETTINGS = { filter: "box", size: 1, shares: [1, 1, 1], edge: "reflect", steps: 10 };
const MOST_CHANNELS = 4;
const BRUSH_SHARE = 1 / 16;

let nextSourceId = 0;
let isFileChosen = false;
/**
 * The settings that the cable sample replaced. They come back with the next image.
 * @type {Settings | undefined}
 */
let settingsBeforeCable;

/** Starts the engine, and shows the sample unless the visitor has already chosen a file. */
export function start() {
  load("Starting", async (control) => {
    update({ limits: await engine.call("limits", undefined) });
    await checkLink();
    await useDevice(state.device).catch((error) => {
      notify(`The link's backend was ignored, and the default is used. ${messageOf(error)}`);
      return useDevice({ backend: "auto", adapters: [] });
    });
    if (!isFileChosen) await openSource("harbour.png", "harbour", control);
  });
}

/** @param {Device} device */
async function useDevice(device) {
  const info = await engine.call("start", device);
  update({ device, engine: info, timings: { decode: state.timings.decode, kernels: {} } });
}

/** @param {Device} device */
export function chooseDevice(device) {
  update({ error: "", message: "" });
  return load("Opening the device", () => useDevice(device));
}

/**
 * Returns whether it is now shown: the visitor may choose to keep unsaved regions instead.
 * @param {string} name
 * @param {Source["content"]} content
 * @param {{ signal: AbortSignal }} control
 */
async function openSource(name, content, control, isOfBatch = false) {
  const source = { id: nextSourceId++, name, content };
  const info = await engine.call("open", { device: state.device, source }, control);
  const keepsRegions = isOfBatch && info.kind === "image";
  const question = "The regions you drew are not saved. Discard them?";
  if (!keepsRegions && hasUnsavedRegions() && !confirm(question)) return false;
  if (!keepsRegions) update({ regions: [], selected: -1, undo: [], redo: [], tool: "move" });
  if (settingsBeforeCable && info.kind === "image") {
    update({ settings: settingsBeforeCable });
    settingsBeforeCable = undefined;
  }
  show(source, info);
  if (info.kind === "array") suitArray(info.shape);
  return true;
}

/** @param {number[]} shape */
function suitArray(shape) {
  const { filter } = state.settings;
  if (shape.length !== 2 && FILTERS[filter].needsTwoAxes) {
    changeSettings({ filter: DEFAULT_SETTINGS.filter });
    notify(`The ${filter} filter needs two axes, so this array gets ${DEFAULT_SETTINGS.filter}.`);
  }
  if (shape.length === 3 && shape[2] <= MOST_CHANNELS && shape[1] > MOST_CHANNELS) {
    notify(
      "If the last axis holds colour channels, give it a size of 0 under Filter, so that they do not mix.",
    );
  }
}

/** @param {Source} source @param {PictureInfo} info */
function show(source, info) {
  const picture = { source, info };
  update({
    picture,
    view: fittedView(state.stage, picture),
    brushWidth: Math.ceil(Math.min(...info.shape) * BRUSH_SHARE),
    slice: 0,
    range: info.range,
    timings: { decode: source.content instanceof Blob ? info.decode : undefined, kernels: {} },
    message: info.removed.length ? `Removed from what you save: ${info.removed.join(", ")}.` : "",
    // The first picture follows the notices about the link, which must stay.
    notices: state.picture ? [] : state.notices,
  });
  notify(...info.warnings);
}

/** @param {Parameters<typeof load>[1]} action */
function opening(action) {
  update({ error: "", message: "" });
  load("Opening", action);
}

/** @param {File} file @param {unknown} error */
const refusal = (file, error) => new Error(`“${file.name}” was not opened. ${messageOf(error)}`);

/** Shows the first file that opens. Several become a batch. @param {File[]} files */
export function openFiles(files) {
  if (!files.length) return;
  isFileChosen = true;
  opening(async (control) => {
    /** @type {BatchFile[]} */
    const batch = files.map((file) => ({ file, status: "waiting", note: "" }));
    for (const [index, file] of files.entries()) {
      try {
        const isShown = await openSource(file.name, file, control);
        return isShown ? update({ batch: files.length > 1 ? batch : [] }) : undefined;
      } catch (error) {
        if (isAbort(error)) throw error;
        batch[index] = { file, status: "failed", note: messageOf(error) };
      }
    }
    if (!state.picture) await openSource("harbour.png", "harbour", control);
    throw refusal(files[0], batch[0].note + (files.length > 1 ? " Nor were the others." : ""));
  });
}

/** Shows another file of the batch, with the regions that it will get. @param {File} file */
export function previewFile(file) {
  if (file === state.picture?.source.content) return;
  opening(async (control) => {
    await openSource(file.name, file, control, true).catch((error) => {
      throw isAbort(error) ? error : refusal(file, error);
    });
  });
}

/** @param {Sample} sample */
export function openSample(sample) {
  opening(async (control) => {
    const { settings } = state;
    const name = sample === "cable" ? "cable.npy" : "harbour.png";
    if (!(await openSource(name, sample, control))) return;
    update({ batch: [] });
    if (sample !== "cable") return;
    settingsBeforeCable ??= settings;
    update({ notices: [] });
    changeSettings(CABLE_SETTINGS);
  });
}
