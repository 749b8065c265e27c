// The engine's options for what the page's controls say. They depend on the file and on the
// engine's own rules, so they are worked out here, for the picture shown and for each of a batch.

/** @import { ClipOptions, FaceRegion, FacesOption, ImageOptions, Region } from "gpublur" */
/** @import { PageRegion } from "../regions.js" */
/** @import { Info, State } from "../state.js" */

import { limits, regionSize } from "gpublur";
import { infoAt } from "../axes.js";
import { FILTERS } from "../filters.js";
import { stillAt } from "../motion.js";
import { inForce, sizeOf } from "../regions.js";
import { sized, sizedStencil, startingRadius, stencilOptions } from "../settings.js";

/** @typedef {Pick<State, "settings" | "mode" | "regions"> & { frame?: number, foundNoFace?: boolean }} Controls */

/** Around a subject, the page starts with this share of the engine's size: a soft background. */
const BACKGROUND_SHARE = 0.15;

/** @param {State["settings"]} settings */
const toneOf = ({ grey, light }) => ({ grey, light });

/**
 * The radius or the block that suits a region.
 * @param {PageRegion} region
 * @param {Info} info
 */
export function suggestedSize({ outline, effect, filter, invert }, info) {
  const usual = regionSize({ ...outline, invert }, info.shape);
  // However small the subject, the background's blur must show.
  const size = invert ? Math.max(usual * BACKGROUND_SHARE, startingRadius(info) / 2) : usual;
  const scaled = size * (effect === "pixelate" ? 1 : (FILTERS[filter].radiusPerSigma ?? 1));
  return Math.min(Math.round(scaled), limits().radius);
}

/** @param {PageRegion} region @param {FaceRegion[]} kept The faces that are left visible. @param {Info} info @returns {Region} */
function toEngineRegion(region, kept, info) {
  const { outline, effect, filter, color, feather, invert, graded, face } = region;
  const own = effect === "blur" && "feather" in outline ? (outline.feather ?? 0) : 0;
  const place = { ...outline, feather: own + feather, invert, ...(face && { spare: kept }) };
  if (effect === "fill") return { ...place, effect, color };
  const size = sizeOf(region, suggestedSize(region, info));
  if (effect === "pixelate") return { ...place, effect, block: size };
  return { ...place, effect, graded, blur: sizedStencil(filter, [size]) };
}

/** @param {Controls} controls @param {Info} ofFile @returns {ImageOptions & FacesOption} */
export function filterOptions({ settings, mode, regions, frame = 0, foundNoFace }, ofFile) {
  const info = infoAt(ofFile, frame);
  if (info.kind === "array") {
    if (mode !== "all") throw new Error("Regions apply to pictures, and this is an array.");
    return stencilOptions(sized(settings, info), info);
  }
  if (mode === "all") {
    const whole = sized({ ...settings, nan: "propagate" }, info);
    return { ...stencilOptions(whole), ...toneOf(settings) };
  }
  const inFrame = stillAt(regions, { frame, times: info.times });
  const kept = inFrame.flatMap(({ off, face, outline }) =>
    off && face ? [/** @type {FaceRegion} */ (outline)] : [],
  );
  return {
    regions: inForce(inFrame).map((region) => toEngineRegion(region, kept, info)),
    // The faces that were found are among the regions. Told of none, the library warns.
    ...(foundNoFace && { faces: { found: [] } }),
    ...toneOf(settings),
  };
}

/** The options for every frame of a clip. @param {Controls} controls @param {Info} info @returns {ClipOptions} */
export function clipOptions(controls, info) {
  if (controls.mode === "all") return filterOptions(controls, info);
  /** @type {ClipOptions["regions"]} */
  const regions = (_, frame) => filterOptions({ ...controls, frame }, info).regions ?? [];
  return { ...filterOptions(controls, info), regions };
}
