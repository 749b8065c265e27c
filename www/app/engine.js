// The page's handle on the engine's worker.

/** @import { methods } from "./worker/engine.js" */
/** @import { Job } from "./worker/session.js" */

import { state } from "./state.js";
import { notify } from "./tasks.js";
import { Bridge } from "./worker/bridge.js";

/** @type {Bridge<typeof methods>} */
export const engine = new Bridge(new URL("./worker/engine.js", import.meta.url), () =>
  notify("The engine stopped and was restarted. Your picture and settings are unchanged."),
);

export function currentPicture() {
  if (!state.picture) throw new Error("Open a picture first.");
  return state.picture;
}

/** Everything that decides the filtered picture, as it stands now. @returns {Job} */
export function currentJob() {
  const { device, settings, regions } = state;
  return { device, source: currentPicture().source, settings, regions };
}
