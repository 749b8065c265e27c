// The engine's options for what the page's controls say. They depend on the file and on the
// engine's own rules, so they are worked out here, for the picture shown and for each of a batch.

/** @import { ImageOptions, PictureInfo, Region } from "gpublur" */
/** @import { PageRegion } from "../regions.js" */
/** @import { Settings } from "../settings.js" */

import { limits, regionSize } from "gpublur";
import { FILTERS } from "../filters.js";
import { sizedStencil, stencilOptions } from "../settings.js";

/** @typedef {{ settings: Settings, regions: PageRegion[] }} Controls */

/** Around a subject, the page starts with this share of the engine's size: a soft background. */
const BACKGROUND_SHARE = 0.15;

/**
 * What the Radius field shows for a region: a blur's radius, or a pixelation's block.
 * @param {PageRegion} region
 * @param {PictureInfo} info
 */
export function radiusOf({ outline, effect, filter, radius, block, invert }, { shape }) {
  const chosen = effect === "pixelate" ? block : radius;
  if (chosen !== null) return chosen;
  const size = regionSize({ ...outline, invert }, shape) * (invert ? BACKGROUND_SHARE : 1);
  const scaled = size * (effect === "pixelate" ? 1 : (FILTERS[filter].radiusPerSigma ?? 1));
  return Math.min(Math.max(Math.round(scaled), 2), limits().radius);
}

/** @param {PageRegion} region @param {PictureInfo} info @returns {Region} */
function toEngineRegion(region, info) {
  const { outline, effect, filter, color, feather, invert } = region;
  const place = { ...outline, feather, invert };
  if (effect === "fill") return { ...place, effect, color };
  if (effect === "pixelate") return { ...place, effect, block: radiusOf(region, info) };
  return { ...place, effect, blur: sizedStencil(filter, [radiusOf(region, info)]) };
}

/** @param {Controls} controls @param {PictureInfo} info @returns {ImageOptions} */
export function filterOptions({ settings, regions }, info) {
  if (info.kind === "array") {
    if (regions.length) throw new Error("Regions apply to pictures, and this is an array.");
    return stencilOptions(settings, info.shape.length);
  }
  const tone = { grey: settings.grey, light: settings.light };
  if (!regions.length) return { ...stencilOptions(settings, 2), ...tone };
  return {
    regions: regions.map((region) => toEngineRegion(region, info)),
    overlap: "strongest",
    clearInvisible: true,
    ...tone,
  };
}
