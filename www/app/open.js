// Opens pictures and devices. What fails to open leaves the last one in place.

/** @import { PictureInfo } from "gpublur" */
/** @import { Settings } from "./settings.js" */
/** @import { BatchFile, Device, Sample, Source } from "./state.js" */

import { hasUnsavedRegions } from "./edits.js";
import { engine } from "./engine.js";
import { checkLink } from "./link.js";
import { changeSettings, state, update } from "./state.js";
import { isAbort, load, messageOf, notify } from "./tasks.js";
import { fittedView } from "./viewport.js";

/** @type {Partial<Settings>} */
const CABLE_SETTINGS = { filter: "box", size: 1, shares: [1, 1, 1], edge: "reflect", steps: 10 };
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
  update({ error: "" });
  return load("Opening the device", () => useDevice(device));
}

/** @param {string} name @param {Source["content"]} content @param {{ signal: AbortSignal }} control */
async function openSource(name, content, control) {
  const source = { id: nextSourceId++, name, content };
  const info = await engine.call("open", { device: state.device, source }, control);
  if (settingsBeforeCable && info.kind === "image") {
    update({ settings: settingsBeforeCable });
    settingsBeforeCable = undefined;
  }
  show(source, info);
}

/** @param {Source} source @param {PictureInfo} info */
function show(source, info) {
  const picture = { source, info };
  update({
    picture,
    view: fittedView(state.stage, picture),
    regions: [],
    selected: -1,
    undo: [],
    redo: [],
    tool: "move",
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

function mayLeavePicture() {
  if (hasUnsavedRegions() && !confirm("The regions you drew are not saved. Discard them?")) {
    return false;
  }
  update({ error: "", message: "" });
  return true;
}

/** @param {File} file @param {unknown} error */
const refusal = (file, error) => new Error(`“${file.name}” was not opened. ${messageOf(error)}`);

/** Shows the first file that opens. Several become a batch. @param {File[]} files */
export function openFiles(files) {
  if (!files.length || !mayLeavePicture()) return;
  isFileChosen = true;
  load("Opening", async (control) => {
    /** @type {BatchFile[]} */
    const batch = files.map((file) => ({ file, status: "waiting", note: "" }));
    for (const [index, file] of files.entries()) {
      try {
        await openSource(file.name, file, control);
        return update({ batch: files.length > 1 ? batch : [] });
      } catch (error) {
        if (isAbort(error)) throw error;
        batch[index] = { file, status: "failed", note: messageOf(error) };
      }
    }
    if (!state.picture) await openSource("harbour.png", "harbour", control);
    throw refusal(files[0], batch[0].note + (files.length > 1 ? " Nor were the others." : ""));
  });
}

/** Shows another file of the batch. @param {File} file */
export function previewFile(file) {
  if (file === state.picture?.source.content || !mayLeavePicture()) return;
  load("Opening", (control) =>
    openSource(file.name, file, control).catch((error) => {
      throw isAbort(error) ? error : refusal(file, error);
    }),
  );
}

/** @param {Sample} sample */
export function openSample(sample) {
  if (!mayLeavePicture()) return;
  load("Opening", async (control) => {
    await openSource(sample === "cable" ? "cable.npy" : "harbour.png", sample, control);
    update({ batch: [] });
    if (sample !== "cable") return;
    settingsBeforeCable ??= state.settings;
    changeSettings(CABLE_SETTINGS);
  });
}
