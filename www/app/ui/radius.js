// Soften's Radius field and its slider.

import { filterAxes, usualShares } from "../axes.js";
import { timeToFrame } from "../render.js";
import { largestSize, SLIDER_RADIUS, sized } from "../settings.js";
import { changeSettings, state, watch } from "../state.js";
import { byId, inputById, setText } from "./dom.js";
import { sliderField } from "./fields.js";

/** An array's slider ends at its shortest side, but no sooner than this. */
const ARRAY_SLIDER_MIN = 20;

const field = inputById("radius");
const slider = inputById("radius-slider");

function rule() {
  const info = state.picture?.info;
  const reach =
    info?.kind === "array"
      ? Math.max(Math.min(...filterAxes(info).map((axis) => info.shape[axis])), ARRAY_SLIDER_MIN)
      : Infinity;
  const most = Math.min(largestSize(state.settings, usualShares(info)), state.limits.radius);
  return { name: "The radius", whole: true, most, sliderEnd: Math.min(reach, most, SLIDER_RADIUS) };
}

const show = sliderField(field, slider, rule, (size, slid) => {
  if (!slid) return changeSettings({ size });
  timeToFrame("gpublur:frame", slid, { radius: size }, () => changeSettings({ size }, true));
});

watch(["picture", "settings"], () => {
  const isCustom = state.settings.filter === "custom";
  field.disabled = slider.disabled = isCustom;
  show(isCustom ? undefined : Math.round(sized(state.settings, state.picture?.info).size), "");
  setText(byId("radius-note"), isCustom ? "The custom kernel sets its own size." : "");
});
