// The engine's options for what the page's controls say. They depend on the file, so the page
// works them out for the one that it shows, and the worker for each of a batch.

/** @import { ImageOptions, PictureInfo, SaveOptions } from "gpublur" */
/** @import { PageRegion } from "./regions.js" */
/** @import { Output, Settings } from "./settings.js" */

import { toEngineRegions } from "./regions.js";
import { stencilOptions } from "./settings.js";

/**
 * @param {{ settings: Settings, regions: PageRegion[] }} controls
 * @param {PictureInfo} info
 * @returns {ImageOptions}
 */
export function filterOptions({ settings, regions }, { kind, shape }) {
  if (kind === "array") {
    if (regions.length) throw new Error("Regions apply to pictures, and this is an array.");
    return stencilOptions(settings, shape.length);
  }
  return {
    ...(regions.length ? { regions: toEngineRegions(regions) } : stencilOptions(settings, 2)),
    grey: settings.grey,
    light: settings.light,
  };
}

/** @param {Output} output @param {PictureInfo} info @returns {SaveOptions} */
export function saveOptions({ format, quality }, { kind }) {
  return kind === "array" ? {} : { quality, ...(format !== "auto" && { format }) };
}
