// Works on the files of a batch side by side, each on a worker with an engine of its own. The page's
// own engine stays free to show whichever file the visitor picks meanwhile.

/** @import { Info, Source, State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */
/** @import { methods } from "./worker/engine.js" */
/** @import { Job } from "./worker/session.js" */

import { changeCard } from "./batch.js";
import { keptRanking } from "./ranking.js";
import { isVideo } from "./settings.js";
import { state } from "./state.js";
import { isAbort, messageOf } from "./tasks.js";
import { Bridge } from "./worker/bridge.js";

const MOST_LANES = 3;
/**
 * A file's size is known only once it is open. So files open one at a time, and only while the files
 * in progress total at most this many pixels. Memory then holds this budget plus one file.
 */
const PIXEL_BUDGET = 25e6;

/**
 * @typedef {object} OpenFile
 * @property {Bridge<typeof methods>} lane
 * @property {Pick<Job, "device" | "source">} job
 * @property {Info} info
 * @property {TaskControl} control
 */

/** The pixels that an open file holds. Of a video, that is one frame at a time. @param {Info} info */
function pixelsIn(info) {
  const frames = info.pages ?? (info.times && !isVideo(info) ? info.times.map(() => info) : [info]);
  return frames.reduce((sum, { shape }) => sum + shape.reduce((a, b) => a * b), 0);
}

/** Passes run one after another, so that the budget holds. @type {Promise<unknown>} */
let lastPass = Promise.resolve();

/**
 * Opens these files of a batch and hands each to `work`. A file that does not open gets its fault on
 * its card, and a file that opens gets its thumbnail. A failure does not stop the other files.
 * @param {Pick<State, "batch" | "picture" | "device">} asked
 * @param {number[]} indices
 * @param {TaskControl} control
 * @param {(index: number, file: OpenFile) => Promise<unknown>} work
 * @param {(index: number, message: string) => void} [onFailure]
 */
export function eachFile(asked, indices, control, work, onFailure) {
  const run = () => runPass(asked, indices, control, work, onFailure);
  const pass = lastPass.then(run, run);
  lastPass = pass;
  return pass;
}

/** @param {Parameters<typeof eachFile>} parameters */
async function runPass(
  ...[{ batch, picture, device: chosen }, indices, { signal, onProgress }, work, onFailure]
) {
  const cores = navigator.hardwareConcurrency;
  const count = Math.min(MOST_LANES, cores, indices.length);
  const device = { ...chosen, workers: Math.ceil(cores / count) };
  const waiting = [...indices];
  /** The pixels of each lane's file, and its end. @type {Set<{ pixels: number, ended: Promise<unknown> }>} */
  const atWork = new Set();
  /** @type {Promise<unknown>} */
  let lastOpening = Promise.resolve();
  let done = 0;
  /** @type {typeof changeCard} */
  const note = (index, patch) => (state.batch === batch ? changeCard(index, patch) : undefined);

  /** @param {OpenFile["lane"]} lane @param {number} index */
  async function open(lane, index) {
    while ([...atWork].reduce((sum, { pixels }) => sum + pixels, 0) > PIXEL_BUDGET) {
      await Promise.race([...atWork].map(({ ended }) => ended));
    }
    const file = batch[index];
    // The open file is in memory already, and may have moved on disk.
    const content = file === picture?.file ? picture.source.content : file;
    /** @type {Source} */
    const source = { id: index, name: file.name, content };
    return lane.call("open", { device, source }, { signal }).catch((error) => {
      if (!isAbort(error)) note(index, { fault: messageOf(error) });
      throw error;
    });
  }

  /** @param {OpenFile["lane"]} lane @param {number} index */
  async function take(lane, index) {
    let [share, end] = [0, (/** @type {unknown} */ _) => {}];
    const entry = { pixels: 0, ended: new Promise((resolve) => (end = resolve)) };
    /** @param {number} next */
    const report = (next) => {
      done += next - share;
      share = next;
      onProgress(done / indices.length);
    };
    const opening = lastOpening.then(async () => {
      const opened = await open(lane, index);
      entry.pixels = pixelsIn(opened.info);
      atWork.add(entry);
      return opened;
    });
    lastOpening = opening.catch(() => {});
    try {
      const { source, info } = await opening;
      const job = { device, source };
      const known = state.batch === batch ? state.cards[index].thumbnail : undefined;
      const thumbnail = known ?? (await lane.call("thumbnail", job, { signal }));
      note(index, { thumbnail, fault: undefined, isArray: info.kind === "array" });
      await work(index, { lane, job, info, control: { signal, onProgress: report } });
      await lane.call("closePicture", undefined, { signal });
    } catch (error) {
      if (!isAbort(error)) onFailure?.(index, messageOf(error));
    }
    // Wasm never gives memory back, so a worker that has held a large file is replaced.
    if (entry.pixels > PIXEL_BUDGET) lane.close();
    atWork.delete(entry);
    end(undefined);
    if (!signal.aborted) report(1);
  }

  async function runLane() {
    /** @type {OpenFile["lane"]} */
    const lane = new Bridge(new URL("./worker/engine.js", import.meta.url));
    try {
      await lane.call("start", { device, ranking: keptRanking() }, { signal });
      while (waiting.length && !signal.aborted) await take(lane, Number(waiting.shift()));
    } finally {
      lane.close();
    }
  }

  const lanes = await Promise.allSettled(Array.from({ length: count }, runLane));
  signal.throwIfAborted();
  // A lane that could not start has left its files to the others, if there were any.
  if (waiting.length) throw lanes.find((lane) => lane.status === "rejected")?.reason;
}
