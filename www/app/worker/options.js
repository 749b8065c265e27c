// The engine's options for what the page's controls say. They depend on the file and on the
// engine's own rules, so they are worked out here, for the picture shown and for each of a batch.

/** @import { ImageOptions, PictureInfo, Region } from "gpublur" */
/** @import { PageRegion } from "../regions.js" */
/** @import { State } from "../state.js" */

import { limits, regionSize } from "gpublur";
import { FILTERS } from "../filters.js";
import { inForce, sizeOf } from "../regions.js";
import { sized, sizedStencil, startingRadius, stencilOptions } from "../settings.js";

/** @typedef {Pick<State, "settings" | "mode" | "regions">} Controls */

/** Around a subject, the page starts with this share of the engine's size: a soft background. */
const BACKGROUND_SHARE = 0.15;

/**
 * The radius or the block that suits a region.
 * @param {PageRegion} region
 * @param {PictureInfo} info
 */
export function suggestedSize({ outline, effect, filter, invert }, info) {
  const usual = regionSize({ ...outline, invert }, info.shape);
  // However small the subject, the background's blur must show.
  const size = invert ? Math.max(usual * BACKGROUND_SHARE, startingRadius(info) / 2) : usual;
  const scaled = size * (effect === "pixelate" ? 1 : (FILTERS[filter].radiusPerSigma ?? 1));
  return Math.min(Math.round(scaled), limits().radius);
}

/** @param {PageRegion} region @param {PictureInfo} info @returns {Region} */
function toEngineRegion(region, info) {
  const { outline, effect, filter, color, feather, invert, graded } = region;
  const place = { ...outline, feather, invert };
  if (effect === "fill") return { ...place, effect, color };
  const size = sizeOf(region, suggestedSize(region, info));
  if (effect === "pixelate") return { ...place, effect, block: size };
  return { ...place, effect, graded, blur: sizedStencil(filter, [size]) };
}

/** @param {Controls} controls @param {PictureInfo} info @returns {ImageOptions} */
export function filterOptions({ settings, mode, regions }, info) {
  if (info.kind === "array") {
    if (mode !== "all") throw new Error("Regions apply to pictures, and this is an array.");
    return stencilOptions(sized(settings, info), info.shape.length);
  }
  const tone = { grey: settings.grey, light: settings.light };
  if (mode === "all") return { ...stencilOptions(sized(settings, info), 2), ...tone };
  if (!inForce(regions).length) return { radius: 0, ...tone };
  return {
    regions: inForce(regions).map((region) => toEngineRegion(region, info)),
    overlap: "strongest",
    clearInvisible: true,
    ...tone,
  };
}
