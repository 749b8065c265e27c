// Long actions, and what the page says about them.

/** @import { Task } from "./state.js" */

import { state, update } from "./state.js";

/** @typedef {{ signal: AbortSignal, onProgress: (done: number) => void }} TaskControl */

/** @param {unknown} error */
export function isAbort(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Shows an error. A cancelled call is not one. @param {unknown} error */
export function showError(error) {
  if (!isAbort(error)) update({ error: messageOf(error) });
}

/** Adds notices, each at most once. @param {...string} sentences */
export function notify(...sentences) {
  const fresh = [...new Set(sentences)].filter((sentence) => !state.notices.includes(sentence));
  if (fresh.length) update({ notices: [...state.notices, ...fresh] });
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
  return {
    /** @param {number} done */
    onProgress(done) {
      const previous = task;
      task = { label, cancel, done };
      update({ tasks: state.tasks.map((each) => (each === previous ? task : each)) });
    },
    end: () => update({ tasks: state.tasks.filter((each) => each !== task) }),
  };
}

/**
 * Runs an action with progress and cancel, and shows its error if it has one.
 * @param {string} label
 * @param {(control: TaskControl) => Promise<void>} action
 */
export async function runTask(label, action, controller = new AbortController()) {
  const { onProgress, end } = showTask(label, () => controller.abort());
  try {
    await action({ signal: controller.signal, onProgress });
  } catch (error) {
    showError(error);
  } finally {
    end();
  }
}

let lastLoad = Promise.resolve();

/**
 * Runs a task that changes what is to be filtered. Such tasks run one after another, and drawing,
 * saving and verifying wait for them.
 * @param {string} label
 * @param {(control: TaskControl) => Promise<void>} action
 */
export function load(label, action) {
  const previous = lastLoad;
  update({ loading: true });
  const turn = runTask(label, (control) => previous.then(() => action(control))).then(() => {
    if (lastLoad === turn) update({ loading: false });
  });
  lastLoad = turn;
  return turn;
}

export async function loaded() {
  while (state.loading) await lastLoad;
}

export function cancelTasks() {
  update({ message: "Cancelled." });
  for (const task of state.tasks) task.cancel();
}
