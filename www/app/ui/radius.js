// The Radius field and its slider. They set the whole picture's blur or, once there are regions,
// the strength of the selected one.

import { editEffect, effectIndex, selectedEffect } from "../edits.js";
import { timeToFrame } from "../render.js";
import { changeSettings, state, watch } from "../state.js";
import { byId, inputById, numberField, setText } from "./dom.js";

const SLIDER_MAX = 500;
/** An array's slider ends at its shortest side, but no sooner than this. */
const ARRAY_SLIDER_MIN = 20;

const field = inputById("radius");
const slider = inputById("strength");

const least = () => (selectedEffect()?.effect === "pixelate" ? 1 : 0);

/** @param {number} size @param {boolean} interactive */
function setSize(size, interactive) {
  const region = selectedEffect();
  if (!region) changeSettings({ size }, interactive);
  else editEffect(region.effect === "pixelate" ? { block: size } : { radius: size }, field);
}

const showField = numberField(
  field,
  () => ({ name: "The radius", whole: true, least: least(), most: state.limits.radius }),
  (size) => setSize(size, false),
);

slider.addEventListener("input", (event) => {
  const radius = slider.valueAsNumber;
  timeToFrame("gpublur:frame", event, { radius }, () => setSize(radius, true));
});

function note() {
  const region = selectedEffect();
  if (!region) {
    if (state.settings.filter === "custom") return "The custom kernel sets its own size.";
    if (state.picture?.info.kind === "array") return "";
    return "Blurs the whole picture. To hide only a part, draw over it with a tool.";
  }
  const which = `region ${state.selected + 1} of ${state.regions.length}`;
  if (region.effect === "fill") return `Not used, since ${which} is solid.`;
  return `Sets the ${region.effect === "blur" ? "blur" : "block size"} of ${which}.`;
}

watch(["picture", "settings", "regions", "regionRadii", "selected"], () => {
  const region = selectedEffect();
  const chosen = region?.effect === "pixelate" ? region.block : region?.radius;
  const size = region
    ? (chosen ?? state.regionRadii[effectIndex()] ?? 0)
    : Math.round(state.settings.size);
  const info = state.picture?.info;
  const reach =
    info?.kind === "array" ? Math.max(Math.min(...info.shape), ARRAY_SLIDER_MIN) : Infinity;
  field.disabled = slider.disabled = region
    ? region.effect === "fill"
    : state.settings.filter === "custom";
  field.min = slider.min = String(least());
  slider.max = String(Math.min(reach, SLIDER_MAX));
  slider.value = String(size);
  showField(size);
  setText(byId("radius-note"), note());
});
