// The engine's options for what the page's controls say. They depend on the file and on the
// engine's own rules, so they are worked out here, for the picture shown and for each of a batch.

/** @import { ClipOptions, DetectorOptions, FaceRegion, ImageOptions, Region } from "gpublur" */
/** @import { PageRegion } from "../regions.js" */
/** @import { Info, State } from "../state.js" */

import { limits, regionSize } from "gpublur";
import { infoAt } from "../axes.js";
import { FILTERS, SIGMAS_PER_RADIUS } from "../filters.js";
import { stillAt } from "../motion.js";
import { inForce, isVisible, isWhole, ownFeather } from "../regions.js";
import { sized, sizedStencil, startingRadius, stencilOptions } from "../settings.js";

/** @typedef {Pick<State, "settings" | "job" | "regions"> & { frame?: number, foundNoFace?: boolean }} Controls */

/** Around a subject, the page starts with this share of the engine's size: a soft background. */
const BACKGROUND_SHARE = 0.15;

/** @param {Info} info */
const wholeOf = ({ shape: [height, width] }) =>
  /** @type {const} */ ({ shape: "rectangle", x: 0, y: 0, width, height });

/** @param {PageRegion} region @param {FaceRegion[]} visible The faces that are left so. @param {Info} info @returns {Region} */
function toEngineRegion(region, visible, info) {
  const { effect, filter, color, strength, invert, graded, face } = region;
  const outline = isWhole(region) ? wholeOf(info) : region.outline;
  const feather = region.feather ?? ownFeather(region);
  const place = { ...outline, feather, invert, ...(face && { spare: visible }) };
  if (effect === "fill") return { ...place, effect, color };
  const usual = regionSize({ ...outline, invert }, info.shape);
  // However small the subject, the background's blur must show.
  const suited = invert ? Math.max(usual * BACKGROUND_SHARE, startingRadius(info) / 2) : usual;
  const size = Math.min(strength * suited, limits().radius / SIGMAS_PER_RADIUS);
  if (effect === "pixelate") return { ...place, effect, block: Math.max(1, Math.round(size)) };
  if (!invert) return { ...place, effect, blur: { sigma: size } };
  const radius = Math.round(size * (FILTERS[filter].radiusPerSigma ?? 1));
  return { ...place, effect, graded, blur: sizedStencil(filter, [radius]) };
}

/** The engine finds the shape, so it takes only the effect. @param {PageRegion} person @param {Info} info */
function toBackground(person, info) {
  const { effect, color, block, blur, graded } = Object(toEngineRegion(person, [], info));
  return { effect, color, block, blur, graded, erase: person.erase };
}

/** @param {Controls} controls @param {Info} ofFile @returns {ImageOptions & DetectorOptions} */
export function filterOptions({ settings, job, regions, frame = 0, foundNoFace }, ofFile) {
  const info = infoAt(ofFile, frame);
  if (info.kind === "array") {
    if (job !== "soften") throw new Error("Regions apply to pictures, and this is an array.");
    return stencilOptions(sized(settings, info), info);
  }
  const inFrame = stillAt(regions, { frame, times: info.times });
  const visible = inFrame.filter(isVisible).map((it) => /** @type {FaceRegion} */ (it.outline));
  const shaped = inForce(inFrame).filter((it) => !it.person);
  const own = shaped.map((region) => toEngineRegion(region, visible, info));
  const person = regions.find((it) => it.person);
  const around = person && { background: toBackground(person, info) };
  if (job === "soften") {
    const blur = stencilOptions(sized({ ...settings, nan: "propagate" }, info));
    const tone = { grey: settings.grey, light: settings.light };
    if (!inForce(regions).length) return { ...blur, ...tone };
    return { regions: [...own, { ...wholeOf(info), blur }], ...around, ...tone };
  }
  const isLinear = regions.some((it) => it.invert && it.linear && it.effect === "blur");
  return {
    regions: own,
    ...around,
    // The faces that were found are among the regions. Told of none, the library warns.
    ...(foundNoFace && { faces: { found: [] } }),
    ...(isLinear && { light: "linear" }),
  };
}

/** The options for every frame of a clip. @param {Controls} controls @param {Info} info @returns {ClipOptions} */
export function clipOptions(controls, info) {
  const options = filterOptions(controls, info);
  /** @type {ClipOptions["regions"]} */
  const regions = (_, frame) => filterOptions({ ...controls, frame }, info).regions ?? [];
  return options.regions ? { ...options, regions } : options;
}
