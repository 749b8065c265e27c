// Opens pictures and devices. What fails to open leaves the last one in place.

/** @import { Settings } from "./settings.js" */
/** @import { BatchFile, Device, OpenPicture, Sample } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { hasUnsavedRegions } from "./edits.js";
import { engine } from "./engine.js";
import { FILTERS } from "./filters.js";
import { checkLink, refuse } from "./link.js";
import { say } from "./messages.js";
import { keptRanking } from "./ranking.js";
import { DEFAULT_SETTINGS } from "./settings.js";
import { changeSettings, state, update } from "./state.js";
import { abortError, isAbort, load, messageOf } from "./tasks.js";
import { fittedView } from "./viewport.js";

/** @type {Partial<Settings>} */
const CABLE_SETTINGS = { filter: "box", size: 1, shares: [1, 1, 1], edge: "reflect", steps: 10 };
const SAMPLE_NAMES = { harbour: "harbour.png", cable: "cable.npy" };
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
  return opening("Starting", async (open) => isFileChosen || open("harbour"));
}

async function startEngine() {
  update({ limits: await engine.call("limits", undefined) });
  await useDevice(state.device).catch((error) => {
    refuse("backend", messageOf(error));
    return useDevice({ backend: "auto", adapters: [] });
  });
  await checkLink();
}

/** @param {Device} device @param {TaskControl} [control] */
async function useDevice(device, control) {
  const info = await engine.call("start", { device, ranking: keptRanking() }, control);
  update({ device, engine: info, timings: { decode: state.timings.decode, kernels: {} } });
}

/** @param {Device} device */
export function chooseDevice(device) {
  return load("Opening the device", (control) => useDevice(device, control));
}

/**
 * Runs a load that opens pictures. It starts the engine first, if no earlier one could.
 * @param {string} label
 * @param {(open: (content: File | Sample, isOfBatch?: boolean) => Promise<void>) => Promise<unknown>} action
 */
function opening(label, action) {
  const settingsAtClick = state.settings;
  return load(label, async (control) => {
    if (!state.engine) await startEngine();
    await action(async (content, isOfBatch = false) => {
      // `instanceof File` would be false for a file that another frame made.
      const isSample = typeof content === "string";
      const file = isSample ? undefined : content;
      const name = isSample ? SAMPLE_NAMES[content] : content.name;
      const source = { id: nextSourceId++, name, content };
      const opened = await engine.call("open", { device: state.device, source }, control);
      performance.mark("gpublur:opened");
      if (!isOfBatch || opened.info.kind === "array") clearRegions();
      show({ ...opened, file }, settingsAtClick);
    });
  });
}

/** Ends the load instead, if the visitor would rather keep them. */
function clearRegions() {
  const question = "The regions you drew are not saved. Discard them?";
  if (hasUnsavedRegions() && !confirm(question)) throw abortError();
  // Lengths in pixels of one picture do not suit the next.
  const unsized = { size: null, feather: 0, graded: false };
  const { hide, keep } = state.pens;
  const pens = { hide: { ...hide, ...unsized }, keep: { ...keep, ...unsized } };
  update({ regions: [], selected: [], undo: [], redo: [], gesture: undefined, pens });
}

/**
 * Applies settings that come with a picture, but none that the visitor has chosen since asking for it.
 * @param {Partial<Settings>} patch
 * @param {Settings} atClick
 */
function suggestSettings(patch, atClick) {
  const keys = /** @type {(keyof Settings)[]} */ (Object.keys(patch));
  const untouched = keys.filter((key) => state.settings[key] === atClick[key]);
  changeSettings(Object.fromEntries(untouched.map((key) => [key, patch[key]])));
}

/** Returns what the visitor should know. @param {number[]} shape */
function suitArray(shape) {
  const { filter } = state.settings;
  const notices = [];
  update({ mode: "all", tool: "move" });
  if (shape.length !== 2 && FILTERS[filter].needsTwoAxes) {
    changeSettings({ filter: DEFAULT_SETTINGS.filter });
    notices.push(
      `The ${filter} filter needs two axes, so this array gets ${DEFAULT_SETTINGS.filter}.`,
    );
  }
  if (shape.length === 3 && shape[2] <= MOST_CHANNELS && shape[1] > MOST_CHANNELS) {
    notices.push(
      "If the last axis holds colour channels, give it a size of 0 under Filter, so that they do not mix.",
    );
  }
  return notices;
}

/** @param {OpenPicture} picture @param {Settings} settingsAtClick */
function show(picture, settingsAtClick) {
  const { source, info, file } = picture;
  if (source.content === "cable") {
    settingsBeforeCable ??= settingsAtClick;
    suggestSettings(CABLE_SETTINGS, settingsAtClick);
  } else if (settingsBeforeCable && info.kind === "image") {
    suggestSettings(settingsBeforeCable, settingsAtClick);
    settingsBeforeCable = undefined;
  }
  const notices = info.kind === "array" ? suitArray(info.shape) : [];
  if (info.removed.length) notices.push(`Removed from what you save: ${info.removed.join(", ")}.`);
  update({
    picture,
    view: fittedView(state.stage, picture),
    brushWidth: Math.ceil(Math.min(...info.shape) * BRUSH_SHARE),
    slice: 0,
    range: info.range,
    timings: { decode: file && info.decode, kernels: {} },
  });
  say("file", [...notices, ...info.warnings], ["picture"]);
}

/** @param {File} file @param {unknown} error */
const refusal = (file, error) => new Error(`“${file.name}” was not opened. ${messageOf(error)}`);

/** Shows the first file that opens. Several become a batch. @param {File[]} files */
export function openFiles(files) {
  if (!files.length) return;
  isFileChosen = true;
  opening("Opening", async (open) => {
    /** @type {BatchFile[]} */
    const batch = files.map((file) => ({ file }));
    for (const entry of batch) {
      try {
        await open(entry.file);
        return update({ batch: files.length > 1 ? batch : [] });
      } catch (error) {
        if (isAbort(error)) throw error;
        entry.fault = messageOf(error);
      }
    }
    if (!state.picture) await open("harbour");
    throw refusal(files[0], batch[0].fault + (files.length > 1 ? " Nor were the others." : ""));
  });
}

/** Shows another file of the batch, with the regions that it will get. @param {File} file */
export function previewFile(file) {
  if (file === state.picture?.file && !state.loading) return;
  opening("Opening", (open) =>
    open(file, true).catch((error) => {
      throw isAbort(error) ? error : refusal(file, error);
    }),
  );
}

/** @param {Sample} sample */
export function openSample(sample) {
  opening("Opening", async (open) => {
    await open(sample);
    update({ batch: [] });
  });
}
