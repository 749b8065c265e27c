// Keeps the screen in step with the state. One frame is in flight at a time, and the next is made
// from the state as it is by then, so the newest value wins.

/** @import { Report, View } from "gpublur" */
/** @import { State } from "./state.js" */
/** @import { Recipe } from "./worker/session.js" */

import { engine, recipeOf } from "./engine.js";
import { isAsLinked } from "./link.js";
import { say } from "./messages.js";
import { isOfAbsence, noticesOfResult } from "./notices.js";
import { holds, keysOf, snapshot, state, update, watch } from "./state.js";
import { isAbort, messageOf, showTask } from "./tasks.js";
import { currentView } from "./viewport.js";

/** A frame slower than this gets a progress bar, and gives way to newer settings. */
const PATIENCE_MS = 400;

let viewChanged = false;
let resultChanged = false;
/** Set when the settings were refused or their run cancelled, until they change. */
let givenUp = false;
/** Aborts the frame in flight, once that is slow. @type {(() => void) | undefined} */
let giveWay;
/** @type {Recipe["source"] | undefined} */
let drawnSource;
/** What the timings and the filter's warnings describe. @type {Partial<State> | undefined} */
let reported;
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
  const before = snapshot(keysOf("result"));
  // The frame may start before `handle` returns.
  const input = { name, start: event.timeStamp, detail };
  inputs.push(input);
  handle();
  if (holds(before) && inputs.at(-1) === input) inputs.pop();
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

  watch(keysOf("result"), () => {
    resultChanged = true;
    givenUp = false;
    giveWay?.();
    catchUp();
  });
  watch(keysOf("view"), () => {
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
  watch(["tasks"], () => {
    viewChanged ||= givenUp && !state.tasks.length;
    catchUp();
  });
}

/** @param {(bitmap: ImageBitmap, view: View) => void} present */
async function drawFrame(present) {
  const recipe = recipeOf();
  const subject = snapshot(keysOf("result"));
  const view = currentView();
  // Off the GPU a blur may take seconds, so a new picture is first shown as it is.
  const isNew = recipe.source !== drawnSource && state.engine?.backend !== "gpu";
  const filter = !isNew && !givenUp;
  const shownInputs = isNew ? [] : inputs.splice(0);
  drawnSource = recipe.source;
  viewChanged = false;
  resultChanged = isNew;

  const controller = new AbortController();
  /** @type {ReturnType<typeof showTask> | undefined} */
  let task;
  const timer = setTimeout(() => {
    if (!filter) return;
    giveWay = () => controller.abort();
    task = showTask("Blurring", giveWay);
    forgetReport();
    if (state.loading) resultChanged = true;
    if (resultChanged) giveWay();
  }, PATIENCE_MS);

  try {
    const frame = await engine.call(
      "frame",
      { ...recipe, view, filter, ratio: state.stage.ratio, interactive: state.interactive },
      { signal: controller.signal, onProgress: (done) => task?.onProgress(done) },
    );
    if (recipe.source !== state.picture?.source) return frame.bitmap.close();
    present(frame.bitmap, view);
    requestAnimationFrame(() => {
      for (const { name, ...measure } of shownInputs) performance.measure(name, measure);
    });
    if (JSON.stringify(frame.engine) !== JSON.stringify(state.engine))
      update({ engine: frame.engine });
    if (frame.report && !(reported && holds(reported))) record(frame.report, recipe, subject);
  } catch (error) {
    inputs.unshift(...shownInputs);
    if (resultChanged) return;
    forgetReport();
    if (isAbort(error)) say("outcome", ["Cancelled. The picture does not show these settings."]);
    else if (recipe.source.content === "harbour" && isAsLinked()) {
      const text = `The link's settings do not suit this sample, and are kept for your own file. ${messageOf(error)}`;
      say("filter", [text], keysOf("result"));
    } else say("frame", [messageOf(error)], keysOf("result"));
    givenUp = true;
    viewChanged = filter;
  } finally {
    clearTimeout(timer);
    giveWay = undefined;
    task?.end();
  }
}

/**
 * A report stays until the next frame replaces it, or it would flicker during a drag. It leaves
 * sooner if that frame is slow or fails.
 */
function forgetReport() {
  reported = undefined;
  update({ timings: { decode: state.timings.decode, kernels: {} } });
  say("filter", []);
}

/** @param {Report} report @param {Recipe} recipe @param {Partial<State>} subject */
function record(report, recipe, subject) {
  const { backend, algorithm, timings } = report;
  const { decode, encode } = state.timings;
  const [compile, upload, readback] = [timings.compile, timings.upload, timings.readback].map(
    (ms) => ms || undefined,
  );
  const run = { backend, algorithm, kernel: timings.kernel };
  reported = subject;
  update({ timings: { decode, encode, compile, upload, readback, run, kernels: {} } });
  const notices = noticesOfResult(report, recipe).filter((notice) => !isOfAbsence(notice));
  say("filter", notices, ["picture", "device"]);
  say("frame", []);
}
