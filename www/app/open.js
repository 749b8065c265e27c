// Opens pictures and devices. If one fails to open, the previous picture or device stays.

/** @import { PageFile } from "./files.js" */
/** @import { Settings } from "./settings.js" */
/** @import { Device, Info, OpenPicture, Patch, Range, Reading } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { engine } from "./engine.js";
import { isOwn } from "./files.js";
import { serves } from "./filters.js";
import { entering, FIRST_TOOLS, isOfSearch } from "./jobs.js";
import { checkLink, refuse } from "./link.js";
import { say } from "./messages.js";
import { noticesOf, warning } from "./notices.js";
import { keptRanking } from "./ranking.js";
import { DEFAULT_SETTINGS } from "./settings.js";
import { fresh, state, update } from "./state.js";
import { load, messageOf } from "./tasks.js";
import { fittedView } from "./viewport.js";

/** @type {Partial<Settings>} */
const CABLE_SETTINGS = { filter: "box", size: 1, shares: [1, 1, 1], edge: "reflect", steps: 10 };
const BRUSH_SHARE = 1 / 16;

let nextSourceId = 0;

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
 * Puts a file on screen. With `replacing`, the file is of a new list, which that function gives once
 * the file has opened.
 * @typedef {(file: PageFile, replacing?: () => PageFile[]) => Promise<void>} Open
 */

/**
 * Runs a load that opens pictures, and first starts the engine if no earlier load could.
 * @param {string} label
 * @param {(open: Open) => Promise<unknown>} action
 */
export function opening(label, action) {
  const settingsAtClick = state.settings;
  return load(label, async (control) => {
    if (!state.engine) await startEngine();
    await action(async (file, replacing) => {
      const { ranges, ...opened } = await openWholeOrFirst(file, control);
      performance.mark("gpublur:opened");
      show(file, { ...opened, fileId: file.id }, replacing?.(), ranges, settingsAtClick);
    });
  });
}

/**
 * Asks whether a file's first picture will do, where no more can be read, or nothing could be hidden in all.
 * @param {PageFile} file
 * @param {TaskControl} control
 */
async function openWholeOrFirst({ name, content, reading }, control) {
  const open = (/** @type {Reading} */ other) => {
    const source = { name, content, ...reading, ...other, id: nextSourceId++ };
    return engine.call("open", { device: state.device, source }, control);
  };
  const opened = await open({}).catch((error) => {
    const question = `Only the first picture in “${name}” can be read. Go on with that alone?`;
    if (messageOf(error).includes("frames to first.") && confirm(question))
      return open({ frames: "first" });
    throw error;
  });
  const copy = noticesOf(opened.info).find(({ code }) => code === "smaller-copy");
  const takesFirst = copy && !reading.frames && confirm(`${copy.text} Go on with page 1 alone?`);
  return takesFirst ? open({ frames: "first" }) : opened;
}

/**
 * The settings for a picture. The cable sample brings its own, which leave with it. What the visitor has
 * chosen since asking for the picture stays either way.
 * @param {PageFile} file
 * @param {Settings} atClick
 */
function settingsFor({ content }, atClick) {
  const own = state.lent?.own ?? atClick;
  const from = content === "cable" ? CABLE_SETTINGS : state.lent?.own;
  if (!from) return { settings: state.settings };
  const keys = /** @type {(keyof Settings)[]} */ (Object.keys(CABLE_SETTINGS));
  const untouched = keys.filter((key) => state.settings[key] === atClick[key]);
  const settings = {
    ...state.settings,
    ...Object.fromEntries(untouched.map((key) => [key, from[key]])),
  };
  return { settings, lent: content === "cable" ? { brought: settings, own } : null };
}

/** The fields that change when other files take the place of these. @param {Info} info @returns {Patch} */
function freshStart(info) {
  // A length in pixels, or a low strength, that suited one picture may not suit the next.
  const { hide, background } = state.pens;
  const pens = {
    hide: { ...hide, feather: null, strength: Math.max(hide.strength, 1) },
    background: { ...background, feather: null, graded: false },
  };
  const isSoftened = info.kind === "array" && state.job !== "soften";
  return { ...fresh("files"), pens, ...(isSoftened && entering("soften")) };
}

/**
 * @param {PageFile} file
 * @param {OpenPicture} picture
 * @param {PageFile[] | undefined} list The files that replace the open ones, if any do.
 * @param {Range[]} ranges
 * @param {Settings} settingsAtClick
 */
function show(file, picture, list, ranges, settingsAtClick) {
  const { source, info } = picture;
  const [isArray, { job, tool }] = [info.kind === "array", state];
  let { settings, lent = null } = settingsFor(file, settingsAtClick);
  const notices = [];
  if (info.likelyAxes) {
    notices.push(
      `The file does not name its axes. They are taken as ${info.axes}, and filtered only in the plane that you see. You can change that under Axes.`,
    );
  }
  if (isArray && source.frames === "pages")
    notices.push("These numbers are no picture's, so they stay an array.");
  if (isArray && list && job !== "soften")
    notices.push(warning("An array takes no regions. This is Soften, which hides nothing."));
  if (!serves(settings.filter, info.shape.length)) {
    const { filter } = DEFAULT_SETTINGS;
    notices.push(
      `The ${settings.filter} filter does not suit this array's axes, so it gets ${filter}.`,
    );
    settings = { ...settings, filter };
  }
  if (info.removed.length) notices.push(`Removed from what you save: ${info.removed.join(", ")}.`);

  const reading = { frames: source.frames, axes: source.axes };
  const known = {
    reading,
    isArray,
    frameCount: info.times?.length,
    fault: undefined,
    isSeen: true,
  };
  // The first drag on a picture draws. Only the review of a search goes on from file to file.
  const keepsTool = tool !== "move" && tool !== "eraser" && !(list && isOfSearch(tool));
  update({
    ...fresh("picture"),
    tool: keepsTool ? tool : FIRST_TOOLS[job],
    ...(list && freshStart(info)),
    ranges,
    files: (list ?? state.files).map((it) => (it.id === file.id ? { ...it, ...known } : it)),
    picture,
    settings,
    lent,
    view: fittedView(state.stage, picture),
    brushWidth: Math.ceil(Math.min(...info.shape) * BRUSH_SHARE),
    place: info.shape.map(() => 0),
    timings: { decode: isOwn(file) ? info.decode : undefined, kernels: {} },
  });
  say("file", [...notices, ...noticesOf(info)], ["picture"]);
}
