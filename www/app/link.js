// Keeps the settings in the page's address.

import { engine } from "./engine.js";
import { FILTERS } from "./filters.js";
import { entering } from "./jobs.js";
import { say } from "./messages.js";
import { formatQuery, ignored, isKernelTooLong, parseQuery } from "./query.js";
import { DEFAULT_SETTINGS, largestSize } from "./settings.js";
import { changeSettings, state, update, watch } from "./state.js";

/** Safari refuses more than a hundred changes of address in ten seconds. */
const WRITE_DELAY_MS = 150;
const TOO_LONG = "This kernel is too long for a link, so the page's address does not hold it.";

/** The settings that the link asked for. */
let linked = DEFAULT_SETTINGS;
/** The link's faults, which are shown once the engine has checked the link too. @type {string[]} */
const faults = [];

/** @param {string} name @param {string} reason */
export function refuse(name, reason) {
  faults.push(ignored(name, reason));
}

/** Whether the settings are a link's, and the visitor has changed none. */
export const isAsLinked = () => state.settings === linked;

function read() {
  const { faults: found, job, effect, ...fields } = parseQuery(location.search + location.hash);
  faults.push(...found);
  linked = fields.settings;
  const pen = job === "background" ? job : "hide";
  const pens = effect ? { ...state.pens, [pen]: { ...state.pens[pen], effect } } : state.pens;
  update({ ...fields, ...(job && entering(job)), pens });
}

/** Takes the settings from the address, and from then on writes them back to it. */
export function followLink() {
  read();
  let timer = 0;
  watch(["settings", "output", "device", "job", "pens"], () => {
    clearTimeout(timer);
    timer = window.setTimeout(write, WRITE_DELAY_MS);
  });
  // A link that differs only in its long kernel loads no new page.
  addEventListener("hashchange", () => {
    changeSettings({ kernel: parseQuery(location.hash).settings.kernel });
  });
}

/**
 * Drops the values of the link that only the running engine can tell are bad, unless the visitor
 * has replaced them by now. Then shows all of the link's faults.
 */
export async function checkLink() {
  const { size, steps, kernel, filter } = linked;
  /** @type {(key: "size" | "steps" | "kernel" | "filter") => void} */
  const drop = (key) => {
    if (state.settings[key] === linked[key]) changeSettings({ [key]: DEFAULT_SETTINGS[key] });
  };
  // The receiver's data may have a single axis, and then takes the largest window.
  const most = Math.min(state.limits.radius, largestSize({ ...linked, shares: null }, [1]));
  if (Math.round(size ?? 0) > most) {
    refuse(FILTERS[filter].hasSigma ? "sigma" : "radius", `No radius is over ${most}.`);
    drop("size");
  }
  if (steps > state.limits.steps) {
    refuse("steps", `The most is ${state.limits.steps}.`);
    drop("steps");
  }
  await engine.call("weights", { kernel }).catch((error) => {
    refuse("kernel", error.message);
    drop("kernel");
    if (filter === "custom") drop("filter");
  });
  say("link", faults, ["settings"]);
}

function write() {
  if (isKernelTooLong(state.settings)) say("address", [TOO_LONG], ["settings"]);
  const { job, pens, lent } = state;
  // The cable sample's settings are not the visitor's, and must not outlive a reload.
  const settings = state.settings === lent?.brought ? lent.own : state.settings;
  const effect = job === "soften" ? undefined : pens[job].effect;
  history.replaceState(null, "", location.pathname + formatQuery({ ...state, settings, effect }));
}
