// Opens pictures and devices. If one fails to open, the previous picture or device stays.

/** @import { Settings } from "./settings.js" */
/** @import { Card, Device, OpenPicture, Reading, Sample, State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { batchMode, changeCard, NO_WORK, openIndex } from "./batch.js";
import { hasUnsavedRegions } from "./edits.js";
import { engine, pictureOf } from "./engine.js";
import { serves } from "./filters.js";
import { counted } from "./format.js";
import { checkLink, refuse } from "./link.js";
import { say } from "./messages.js";
import { noticesOf } from "./notices.js";
import { keptRanking } from "./ranking.js";
import { DEFAULT_SETTINGS } from "./settings.js";
import { changeSettings, state, update } from "./state.js";
import { abortError, isAbort, load, messageOf } from "./tasks.js";
import { fittedView } from "./viewport.js";

/** @type {Partial<Settings>} */
const CABLE_SETTINGS = { filter: "box", size: 1, shares: [1, 1, 1], edge: "reflect", steps: 10 };
const SAMPLE_NAMES = { harbour: "harbour.png", cable: "cable.npy" };
const BRUSH_SHARE = 1 / 16;

let nextSourceId = 0;
let isFileChosen = false;
/**
 * The settings that the cable sample replaced, which the next image restores.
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
 * Runs a load that opens pictures, and first starts the engine if no earlier load could.
 * @param {string} label
 * @param {(open: (content: File | Sample, patch?: () => Partial<State>, reading?: Reading) => Promise<void>) => Promise<unknown>} action
 *   `patch` gives the fields that change with the picture, once that is open.
 */
function opening(label, action) {
  const settingsAtClick = state.settings;
  return load(label, async (control) => {
    if (!state.engine) await startEngine();
    await action(async (content, patch = freshStart, reading = {}) => {
      // `instanceof File` would be false for a file that another frame made.
      const isSample = typeof content === "string";
      const file = isSample ? undefined : content;
      const name = isSample ? SAMPLE_NAMES[content] : content.name;
      const source = { name, content, ...reading };
      const { ranges, ...opened } = await openWholeOrFirst(source, control);
      performance.mark("gpublur:opened");
      show({ ...opened, file }, { ...patch(), ranges }, settingsAtClick);
    });
  });
}

/**
 * Asks whether a file's first picture will do, where no more can be read, or nothing could be hidden in all.
 * @param {Omit<import("./state.js").Source, "id">} source
 * @param {TaskControl} control
 */
async function openWholeOrFirst(source, control) {
  const open = (/** @type {Reading} */ reading) =>
    engine.call(
      "open",
      { device: state.device, source: { ...source, ...reading, id: nextSourceId++ } },
      control,
    );
  const opened = await open({}).catch((error) => {
    const question = `Only the first picture in “${source.name}” can be read. Go on with that alone?`;
    if (messageOf(error).includes("frames to first.") && confirm(question))
      return open({ frames: "first" });
    throw error;
  });
  const copy = noticesOf(opened.info).find(({ code }) => code === "smaller-copy");
  const takesFirst = copy && !source.frames && confirm(`${copy.text} Go on with page 1 alone?`);
  return takesFirst ? open({ frames: "first" }) : opened;
}

/**
 * The fields that drop the batch and all regions. Ends the load instead, if the visitor would rather
 * keep them.
 * @returns {Partial<State>}
 */
function freshStart() {
  const question = "Your regions are not saved. Discard them?";
  if (hasUnsavedRegions() && !confirm(question)) throw abortError();
  // Lengths in pixels of one picture do not suit the next.
  const unsized = { size: null, feather: 0, graded: false };
  const { hide, keep } = state.pens;
  const pens = { hide: { ...hide, ...unsized }, keep: { ...keep, ...unsized } };
  const tool = state.tool === "faces" ? "ellipse" : state.tool;
  return { ...NO_WORK, batch: [], cards: [], batchRegions: [], wantsFaces: false, pens, tool };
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

/** Returns what the visitor should know. @param {OpenPicture} picture */
function suitArray({ info, source }) {
  const { filter } = state.settings;
  const notices = [];
  if (info.likelyAxes) {
    notices.push(
      `The file does not name its axes. They are taken as ${info.axes}, and filtered only in the plane that you see. You can change that under Axes.`,
    );
  }
  if (source.frames === "pages")
    notices.push("These numbers are no picture's, so they stay an array.");
  if (serves(filter, info.shape.length)) return notices;
  changeSettings({ filter: DEFAULT_SETTINGS.filter });
  return [
    ...notices,
    `The ${filter} filter does not suit this array's axes, so it gets ${DEFAULT_SETTINGS.filter}.`,
  ];
}

/** @param {OpenPicture} picture @param {Partial<State>} patch @param {Settings} settingsAtClick */
function show(picture, patch, settingsAtClick) {
  const { source, info, file } = picture;
  if (source.content === "cable") {
    settingsBeforeCable ??= settingsAtClick;
    suggestSettings(CABLE_SETTINGS, settingsAtClick);
  } else if (settingsBeforeCable && info.kind === "image") {
    suggestSettings(settingsBeforeCable, settingsAtClick);
    settingsBeforeCable = undefined;
  }
  const notices = info.kind === "array" ? suitArray(picture) : [];
  if (info.removed.length) notices.push(`Removed from what you save: ${info.removed.join(", ")}.`);
  update({
    ...patch,
    mode: batchMode({ ...state, ...patch }),
    ...(info.kind === "array" && { mode: "all", tool: "move" }),
    selected: [],
    gesture: undefined,
    picture,
    view: fittedView(state.stage, picture),
    brushWidth: Math.ceil(Math.min(...info.shape) * BRUSH_SHARE),
    frame: 0,
    playing: false,
    place: info.shape.map(() => 0),
    timings: { decode: file && info.decode, kernels: {} },
  });
  changeCard(openIndex(), { fault: undefined, isArray: info.kind === "array" });
  say("file", [...notices, ...noticesOf(info)], ["picture"]);
}

/** @param {File} file @param {unknown} error */
const refusal = (file, error) => new Error(`“${file.name}” was not opened. ${messageOf(error)}`);

/**
 * Shows the first file that opens. Several become a batch.
 * @param {Promise<{ files: File[], skipped?: number }> | { files: File[], skipped?: number }} chosen
 */
export function openFiles(chosen) {
  isFileChosen = true;
  opening("Opening", async (open) => {
    const { files, skipped } = await chosen;
    /** @type {Card[]} */
    const cards = files.map(() => ({ work: NO_WORK, isSeen: false }));
    const batch = files.length > 1 && { batch: files, cards };
    for (const [index, file] of files.entries()) {
      try {
        await open(file, () => ({ ...freshStart(), ...batch }));
        if (skipped) say("outcome", [`Left out ${counted(skipped, "file")} of other kinds.`]);
        return;
      } catch (error) {
        if (isAbort(error)) throw error;
        cards[index].fault = messageOf(error);
      }
    }
    if (!state.picture) await open("harbour");
    if (!files.length) throw new Error("There is no picture in that folder.");
    throw refusal(files[0], cards[0].fault + (files.length > 1 ? " Nor were the others." : ""));
  });
}

/**
 * Shows another file of the batch, with its own regions.
 * @param {() => File | undefined} pick Called once earlier loads have ended.
 */
function showOfBatch(pick) {
  opening("Opening", async (open) => {
    const file = pick();
    if (!file || file === state.picture?.file || !state.batch.includes(file)) return;
    await open(file, () => state.cards[state.batch.indexOf(file)].work).catch((error) => {
      throw isAbort(error) ? error : refusal(file, error);
    });
  });
}

/** @param {File} file */
export const previewFile = (file) => showOfBatch(() => file);

/** Goes to the next or the previous file that opens. @param {1 | -1} direction */
export function stepFile(direction) {
  showOfBatch(() => {
    const isAhead = (/** @type {number} */ at) => Math.sign(at - openIndex()) === direction;
    return state.batch
      .filter((_, at) => isAhead(at) && !state.cards[at].fault)
      .at(direction > 0 ? 0 : -1);
  });
}

/** @param {Sample} sample */
export function openSample(sample) {
  opening("Opening", (open) => open(sample));
}

/** Opens the file on screen again, taken in another way. @param {Reading} reading */
export function reopen(reading) {
  const { file, source } = pictureOf();
  const content = file ?? /** @type {Sample} */ (source.content);
  opening("Opening", (open) => open(content, freshStart, reading));
}
