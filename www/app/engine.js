// The page's handle on the engine's worker.

/** @import { ImageOptions, SaveOptions } from "gpublur" */
/** @import { methods } from "./worker/engine.js" */
/** @import { Job } from "./worker/session.js" */

import { toEngineRegion } from "./regions.js";
import { stencilOptions } from "./settings.js";
import { state } from "./state.js";
import { notify } from "./tasks.js";
import { Bridge } from "./worker/bridge.js";

/** @type {Bridge<typeof methods>} */
export const engine = new Bridge(new URL("./worker/engine.js", import.meta.url), () =>
  notify("The engine stopped and was restarted. Your picture and settings are unchanged."),
);

/** Everything that decides the filtered picture, as it stands now. @returns {Job} */
export function currentJob() {
  const { picture, device, settings, regions } = state;
  if (!picture) throw new Error("Open a picture first.");
  const { kind, shape } = picture.info;
  /** @type {ImageOptions} */
  const options = {
    ...(regions.length
      ? { regions: regions.map(toEngineRegion) }
      : stencilOptions(settings, shape.length)),
    ...(kind === "image" && { grey: settings.grey, light: settings.light }),
  };
  return { device, source: picture.source, options };
}

/** @returns {SaveOptions} */
export function saveOptions() {
  const { picture, output } = state;
  if (picture?.info.kind !== "image") return {};
  return { quality: output.quality, ...(output.format !== "auto" && { format: output.format }) };
}
