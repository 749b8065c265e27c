// Keeps the screen in step with the state. One frame is in flight at a time, and the next is made
// from the state as it is by then, so the newest value wins.

/** @import { Report, View } from "gpublur" */
/** @import { Job } from "./worker/session.js" */

import { currentJob, engine } from "./engine.js";
import { RESULT_KEYS, state, update, VIEW_KEYS, watch } from "./state.js";
import { isAbort, notify, showError, showTask } from "./tasks.js";
import { currentView } from "./viewport.js";

/** A frame slower than this gets a progress bar, and gives way to newer settings. */
const PATIENCE_MS = 400;

let viewChanged = false;
let resultChanged = false;
/** Set when the settings were refused or their run cancelled, until they change. */
let givenUp = false;
/** Aborts the frame in flight, once that is slow. @type {(() => void) | undefined} */
let giveWay;
/** @type {Job["source"] | undefined} */
let drawnSource;
/** These leave with the next result, since a region that is dragged can get new ones on every frame. @type {string[]} */
let regionWarnings = [];
/** Timed inputs that no frame shows yet. @type {{ name: string, start: number, detail: object }[]} */
const inputs = [];

/**
 * Handles an event. If that changes the result, it records a measure from the event to the first
 * frame that is as new.
 * @param {string} name
 * @param {Event} event
 * @param {object} detail
 * @param {() => void} handle
 */
export function timeToFrame(name, event, detail, handle) {
  const before = RESULT_KEYS.map((key) => state[key]);
  // The frame may start before `handle` returns.
  const input = { name, start: event.timeStamp, detail };
  inputs.push(input);
  handle();
  const isUnchanged = RESULT_KEYS.every((key, index) => state[key] === before[index]);
  if (isUnchanged && inputs.at(-1) === input) inputs.pop();
}

/** @param {(bitmap: ImageBitmap, view: View) => void} present Puts a frame on screen. */
export function startRendering(present) {
  async function catchUp() {
    const isDue = () => (viewChanged || resultChanged) && !state.loading && state.stage.width > 0;
    if (state.drawing || !state.picture || !isDue()) return;
    update({ drawing: true });
    while (isDue()) await drawFrame(present);
    update({ drawing: false });
  }

  watch(RESULT_KEYS, () => {
    resultChanged = true;
    givenUp = false;
    giveWay?.();
    catchUp();
  });
  watch(VIEW_KEYS, () => {
    viewChanged = true;
    catchUp();
  });
  watch(["loading"], () => {
    if (state.loading && giveWay) {
      resultChanged = true;
      giveWay();
    }
    catchUp();
  });
  // Saving or verifying computes the result that a cancelled frame did not.
  watch(["savedRegions", "verdict", "message"], () => {
    viewChanged ||= givenUp;
    catchUp();
  });
}

/** @param {(bitmap: ImageBitmap, view: View) => void} present */
async function drawFrame(present) {
  const job = currentJob();
  const view = currentView();
  // Off the GPU a blur may take seconds, so a new picture is first shown as it is.
  const isNew = job.source !== drawnSource && state.engine?.backend !== "gpu";
  const filter = !isNew && !givenUp;
  const shownInputs = isNew ? [] : inputs.splice(0);
  drawnSource = job.source;
  viewChanged = false;
  resultChanged = isNew;

  const controller = new AbortController();
  /** @type {ReturnType<typeof showTask> | undefined} */
  let task;
  const timer = setTimeout(() => {
    if (!filter) return;
    giveWay = () => controller.abort();
    task = showTask("Blurring", giveWay);
    if (state.loading) resultChanged = true;
    if (resultChanged) giveWay();
  }, PATIENCE_MS);

  try {
    const frame = await engine.call(
      "frame",
      { ...job, view, filter, ratio: state.stage.ratio, interactive: state.interactive },
      { signal: controller.signal, onProgress: (done) => task?.onProgress(done) },
    );
    if (job.source !== state.picture?.source) return frame.bitmap.close();
    present(frame.bitmap, view);
    requestAnimationFrame(() => {
      for (const { name, ...measure } of shownInputs) performance.measure(name, measure);
    });
    if (JSON.stringify(frame.engine) !== JSON.stringify(state.engine))
      update({ engine: frame.engine });
    if (String(frame.regionRadii) !== String(state.regionRadii))
      update({ regionRadii: frame.regionRadii });
    for (const report of frame.reports) record(report, job.regions.length > 0);
  } catch (error) {
    inputs.unshift(...shownInputs);
    if (resultChanged) return;
    showError(error);
    if (isAbort(error)) update({ message: "Cancelled. The picture does not show these settings." });
    givenUp = true;
    viewChanged = filter;
  } finally {
    clearTimeout(timer);
    giveWay = undefined;
    task?.end();
  }
}

/** @param {Report} report @param {boolean} hasRegions */
function record({ backend, algorithm, timings, warnings }, hasRegions) {
  const kept = state.timings;
  update({
    timings: {
      decode: kept.decode,
      encode: kept.encode,
      // A picture goes up once and a shader compiles once, so these outlast the run that paid them.
      compile: timings.compile || kept.compile,
      upload: timings.upload || kept.upload,
      readback: timings.readback || kept.readback,
      run: { backend, algorithm, kernel: timings.kernel },
      kernels: {},
    },
  });
  const stale = regionWarnings.filter((warning) => !warnings.includes(warning));
  if (stale.length) update({ notices: state.notices.filter((notice) => !stale.includes(notice)) });
  regionWarnings = hasRegions ? warnings : [];
  notify(...warnings);
}
