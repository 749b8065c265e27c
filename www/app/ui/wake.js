// Keeps the screen on during a long task, since a phone that locks itself ends the task.

import { state, watch } from "../state.js";

const LONG_MS = 1000;

/** @type {Promise<WakeLockSentinel | undefined> | undefined} */
let lock;
let timer = 0;

function release() {
  clearTimeout(timer);
  lock?.then((held) => held?.release());
  [timer, lock] = [0, undefined];
}

function follow() {
  if (!state.tasks.length || document.hidden) return release();
  // A browser may refuse, as it does on a low battery, and the task goes on all the same.
  timer ||= window.setTimeout(() => {
    lock = navigator.wakeLock?.request("screen").catch(() => undefined);
  }, LONG_MS);
}

watch(["tasks"], follow);
// The browser ends a lock when the tab is hidden.
document.addEventListener("visibilitychange", follow);
