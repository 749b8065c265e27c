// Long actions: their progress, their order and their cancelling.

/** @import { State, Task } from "./state.js" */

import { say } from "./messages.js";
import { state, update } from "./state.js";

/** @typedef {{ signal: AbortSignal, onProgress: (done: number) => void }} TaskControl */

const ESTIMATE_AFTER_MS = 1000;

/** @param {unknown} error */
export function isAbort(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Shows an error. Cancelling does not count as an error. @param {unknown} error */
export function showError(error) {
  if (!isAbort(error)) say("task", [messageOf(error)]);
}

/**
 * Puts a progress bar with a Cancel button on the page, until `end` is called.
 * @param {string} label
 * @param {() => void} cancel
 */
export function showTask(label, cancel) {
  /** @type {Task} */
  let task = { label, cancel };
  update({ tasks: [...state.tasks, task] });
  /** The first report. The estimate starts there, since the task may have waited before. @type {{ time: number, done: number } | undefined} */
  let first;
  return {
    /** @param {number} done */
    onProgress(done) {
      const previous = task;
      const time = performance.now();
      first ??= { time, done };
      const [ms, gain] = [time - first.time, done - first.done];
      const secondsLeft =
        ms > ESTIMATE_AFTER_MS && gain > 0 ? (ms * (1 - done)) / gain / 1000 : undefined;
      task = { label, cancel, done, secondsLeft };
      update({ tasks: state.tasks.map((each) => (each === previous ? task : each)) });
    },
    end: () => update({ tasks: state.tasks.filter((each) => each !== task) }),
  };
}

/**
 * Runs an action with progress and cancel, and shows any error. Returns whether the action
 * finished.
 * @param {string} label
 * @param {(control: TaskControl) => Promise<unknown>} action
 */
export async function runTask(label, action, controller = new AbortController()) {
  say("task", []);
  say("outcome", []);
  const { onProgress, end } = showTask(label, () => controller.abort());
  try {
    await action({ signal: controller.signal, onProgress });
    return true;
  } catch (error) {
    showError(error);
    return false;
  } finally {
    end();
  }
}

/** Ends a task without an error, as Cancel does. */
export const abortError = () => new DOMException("Cancelled.", "AbortError");

/** The loads that have yet to end, oldest first. @type {Promise<boolean>[]} */
const loads = [];

/**
 * Runs a task that changes what is to be filtered. Such tasks run one after another, and drawing,
 * saving and verifying wait for them.
 * @param {string} label
 * @param {(control: TaskControl) => Promise<unknown>} action
 */
export function load(label, action) {
  const previous = loads.at(-1);
  update({ loading: true });
  const turn = runTask(label, async (control) => {
    await previous;
    await action(control);
  }).finally(() => {
    loads.shift();
    update({ loading: loads.length > 0 });
  });
  loads.push(turn);
  return turn;
}

/**
 * What `requested` waits for, with what to say if it fails. A load may start such work, and a request that
 * waited for the load then waits for that too.
 * @typedef {{ ended: Promise<boolean>, failure: string, stop?: AbortController, isOfLoad?: boolean }} Awaited
 * @type {Set<Awaited>}
 */
const awaited = new Set();

/** @param {Awaited} work */
async function hold(work) {
  awaited.add(work);
  await work.ended;
  awaited.delete(work);
}

/** Makes saving and verifying wait for something that a load has started. @param {Promise<unknown>} work */
export const holdRequests = (work) =>
  hold({ ended: work.then(() => true), failure: "", isOfLoad: true });

/**
 * Runs a task that saving and verifying must wait for, though drawing and opening need not.
 * @param {string} label
 * @param {(control: TaskControl) => Promise<unknown>} action
 * @param {Omit<Awaited, "ended">} about
 */
export function prerequisite(label, action, about) {
  // A task that was cancelled to make way for this one must not fail it.
  for (const task of awaited) if (task.stop?.signal.aborted) awaited.delete(task);
  return hold({ ...about, ended: runTask(label, action, about.stop) });
}

/**
 * The state for an action that is asked for now: the current state or, while something opens or is searched,
 * the state right after. The action is refused if that work fails, or if the action would get another picture.
 * @param {string} deed What the action does, as in "saved".
 * @param {TaskControl} control
 * @param {boolean} isOfAll Whether it is for all files, so that the visitor may step through them meanwhile.
 * @returns {Promise<State>}
 */
export async function requested(deed, { signal }, isOfAll = false) {
  const cancelled = new Promise((resolve) => signal.addEventListener("abort", resolve));
  /** @param {string} reason */
  function refuse(reason) {
    say("outcome", [`Nothing was ${deed}, since ${reason}.`]);
    throw abortError();
  }
  /** @param {Awaited[]} works */
  async function waitFor(works) {
    const outcomes = await Promise.race([Promise.all(works.map(({ ended }) => ended)), cancelled]);
    signal.throwIfAborted();
    const failed = works[outcomes.indexOf(false)];
    if (failed) refuse(failed.failure);
  }
  const [failure, earlier] = ["what you chose before did not open", [...awaited]];
  if (loads.length) await waitFor(loads.map((ended) => ({ ended, failure })));
  const meant = state.file?.id;
  const works = [...earlier, ...[...awaited].filter(({ isOfLoad }) => isOfLoad)];
  if (works.length) await waitFor(works);
  const stays = meant === state.file?.id || (isOfAll && state.files.some(({ id }) => id === meant));
  if (!stays) refuse("you went on to another file");
  return { ...state };
}

export function cancelTasks() {
  say("outcome", ["Cancelled."]);
  for (const task of state.tasks) task.cancel();
}
