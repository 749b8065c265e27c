// The page's handle on the engine's worker.

/** @import { methods } from "./worker/engine.js" */
/** @import { Recipe } from "./worker/session.js" */

import { foundNoFace } from "./files.js";
import { say } from "./messages.js";
import { stillAt } from "./motion.js";
import { momentOf, state } from "./state.js";
import { Bridge } from "./worker/bridge.js";

/** @type {Bridge<typeof methods>} */
export const engine = new Bridge(new URL("./worker/engine.js", import.meta.url), () =>
  say("engine", ["The engine stopped and was restarted. Your picture and settings are unchanged."]),
);

export function pictureOf({ picture } = state) {
  if (!picture) throw new Error("Open a picture first.");
  return picture;
}

/** Everything that decides the filtered picture, or the frame on screen. @returns {Recipe} */
export function recipeOf(from = state) {
  const { device, settings, job, frame, file } = from;
  return {
    device,
    source: pictureOf(from).source,
    settings,
    job,
    regions: stillAt(from.regions, momentOf(from)),
    frame,
    foundNoFace: job === "hide" && file && foundNoFace(file),
  };
}
