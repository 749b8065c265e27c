// Does long work on lanes: workers with an engine of their own. The files of a batch go side by side.
// The page's own engine stays free to show whichever file or frame the visitor picks meanwhile.

/** @import { PageFile } from "./files.js" */
/** @import { Info, Source, State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */
/** @import { methods } from "./worker/engine.js" */
/** @import { Recipe } from "./worker/session.js" */

import { engine, pictureOf } from "./engine.js";
import { changeFile, current } from "./files.js";
import { keptRanking } from "./ranking.js";
import { isVideo } from "./settings.js";
import { state, watch } from "./state.js";
import { isAbort, messageOf } from "./tasks.js";
import { Bridge } from "./worker/bridge.js";

const MOST_LANES = 3;
/**
 * A file's size is known only once it is open. So files open one at a time, and only while the files
 * in progress total at most this many pixels. Memory then holds this budget plus one file.
 */
const PIXEL_BUDGET = 25e6;

/** @typedef {Bridge<typeof methods>} Lane */

/** @returns {Lane} */
const newLane = () => new Bridge(new URL("./worker/engine.js", import.meta.url));

/**
 * @typedef {object} OpenFile
 * @property {Lane} lane
 * @property {Pick<Recipe, "device" | "source">} recipe
 * @property {Info} info
 * @property {TaskControl} control
 */

/** The pixels that an open file holds. Of a video, that is one frame at a time. @param {Info} info */
function pixelsIn(info) {
  const frames = info.pages ?? (info.times && !isVideo(info) ? info.times.map(() => info) : [info]);
  return frames.reduce((sum, { shape }) => sum + shape.reduce((a, b) => a * b), 0);
}

/** The lane of each clip that is on screen or at work, with its calls under way. @type {Map<Source, { lane: Lane, calls: number, isLarge: boolean }>} */
const clipLanes = new Map();

/** The lane of the clip on screen is kept, since it has the search and the last saved file. */
function closeIdleLanes() {
  for (const [source, { lane, calls, isLarge }] of clipLanes) {
    if (calls || (source === state.picture?.source && !isLarge)) continue;
    lane.close();
    clipLanes.delete(source);
  }
}
watch(["picture"], closeIdleLanes);

/**
 * Hands `work` the worker for a search or a save of the open file. Going through a whole clip takes
 * long, so a clip gets a lane.
 * @template T
 * @param {State} asked
 * @param {(worker: Lane) => Promise<T>} work
 */
export async function withWorker(asked, work) {
  const { source, info } = pictureOf(asked);
  if (!info.times) return work(engine);
  const own = clipLanes.get(source) ?? {
    lane: newLane(),
    calls: 0,
    isLarge: pixelsIn(info) > PIXEL_BUDGET,
  };
  clipLanes.set(source, own);
  own.calls++;
  // The work's own call meets the same error, and shows it.
  own.lane.call("start", { device: asked.device, ranking: keptRanking() }).catch(() => {});
  try {
    return await work(own.lane);
  } finally {
    own.calls--;
    closeIdleLanes();
  }
}

/** Passes run one after another, so that the budget holds. @type {Promise<unknown>} */
let lastPass = Promise.resolve();

/**
 * Opens these files and hands each to `work`. A file that does not open gets its fault in the list of
 * files, and a file that opens gets its thumbnail. A failure does not stop the other files.
 * @param {Pick<State, "picture" | "device">} asked
 * @param {PageFile[]} files
 * @param {TaskControl} control
 * @param {(file: PageFile, open: OpenFile) => Promise<unknown>} work
 * @param {(file: PageFile, message: string) => void} [onFailure]
 */
export function eachFile(asked, files, control, work, onFailure) {
  const run = () => runPass(asked, files, control, work, onFailure);
  const pass = lastPass.then(run, run);
  lastPass = pass;
  return pass;
}

/** @param {Parameters<typeof eachFile>} parameters */
async function runPass(
  ...[{ picture, device: chosen }, files, { signal, onProgress }, work, onFailure]
) {
  const cores = navigator.hardwareConcurrency;
  const count = Math.min(MOST_LANES, cores, files.length);
  const device = { ...chosen, workers: Math.ceil(cores / count) };
  const waiting = [...files];
  /** The pixels of each lane's file, and its end. @type {Set<{ pixels: number, ended: Promise<unknown> }>} */
  const atWork = new Set();
  /** @type {Promise<unknown>} */
  let lastOpening = Promise.resolve();
  let done = 0;

  /** @param {Lane} lane @param {PageFile} file */
  async function open(lane, file) {
    while ([...atWork].reduce((sum, { pixels }) => sum + pixels, 0) > PIXEL_BUDGET) {
      await Promise.race([...atWork].map(({ ended }) => ended));
    }
    // The open file is in memory already, and may have moved on disk.
    const content = file.id === picture?.fileId ? picture.source.content : file.content;
    /** @type {Source} */
    const source = { id: file.id, name: file.name, content, ...file.reading };
    return lane.call("open", { device, source }, { signal }).catch((error) => {
      if (!isAbort(error)) changeFile(file, { fault: messageOf(error) });
      throw error;
    });
  }

  /** @param {Lane} lane @param {PageFile} file */
  async function take(lane, file) {
    let [share, end] = [0, (/** @type {unknown} */ _) => {}];
    const entry = { pixels: 0, ended: new Promise((resolve) => (end = resolve)) };
    /** @param {number} next */
    const report = (next) => {
      done += next - share;
      share = next;
      onProgress(done / files.length);
    };
    const opening = lastOpening.then(async () => {
      const opened = await open(lane, file);
      entry.pixels = pixelsIn(opened.info);
      atWork.add(entry);
      return opened;
    });
    lastOpening = opening.catch(() => {});
    try {
      const { source, info } = await opening;
      const recipe = { device, source };
      const thumbnail =
        current(file)?.thumbnail ?? (await lane.call("thumbnail", recipe, { signal }));
      changeFile(file, {
        thumbnail,
        fault: undefined,
        isArray: info.kind === "array",
        frameCount: info.times?.length,
      });
      await work(file, { lane, recipe, info, control: { signal, onProgress: report } });
      await lane.call("closePicture", undefined, { signal });
    } catch (error) {
      if (!isAbort(error)) onFailure?.(file, messageOf(error));
    }
    // Wasm never gives memory back, so a worker that has held a large file is replaced.
    if (entry.pixels > PIXEL_BUDGET) lane.close();
    atWork.delete(entry);
    end(undefined);
    if (!signal.aborted) report(1);
  }

  async function runLane() {
    const lane = newLane();
    try {
      await lane.call("start", { device, ranking: keptRanking() }, { signal });
      while (waiting.length && !signal.aborted) await take(lane, waiting.splice(0, 1)[0]);
    } finally {
      lane.close();
    }
  }

  const lanes = await Promise.allSettled(Array.from({ length: count }, runLane));
  signal.throwIfAborted();
  // A lane that could not start has left its files to the others, if there were any.
  if (waiting.length) throw lanes.find((lane) => lane.status === "rejected")?.reason;
}
