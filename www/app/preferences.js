// What the page remembers of the visitor's choices: the theme, the last job, and each job's effect.

import { entering } from "./jobs.js";
import { EFFECTS, JOBS } from "./regions.js";
import { state, update, watch } from "./state.js";
import { recall, store } from "./storage.js";

const STORAGE_KEY = "gpublur.preferences";
const VERSION = 1;

export const preferences = () => recall(STORAGE_KEY);

/** @param {Record<string, unknown>} patch */
export const prefer = (patch) =>
  store(STORAGE_KEY, { theme: null, ...preferences(), ...patch, v: VERSION });

const choices = ({ job, pens } = state) => ({
  job,
  hideEffect: pens.hide.effect,
  backgroundEffect: pens.background.effect,
});

/** Takes up the last job and effects, and from then on stores each change of them. */
export function followPreferences() {
  const stored = preferences();
  const penFor = (/** @type {"hide" | "background"} */ job) => ({
    ...state.pens[job],
    effect: EFFECTS.find((it) => it === stored[`${job}Effect`]) ?? state.pens[job].effect,
  });
  const job = JOBS.find((it) => it === stored.job) ?? state.job;
  update({ ...entering(job), pens: { hide: penFor("hide"), background: penFor("background") } });
  let last = JSON.stringify(choices());
  watch(["job", "pens"], () => {
    if (JSON.stringify(choices()) !== last) prefer(choices());
    last = JSON.stringify(choices());
  });
}
