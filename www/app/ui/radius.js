// The Radius field and its slider. They set the whole picture's blur, or the strength of regions.

import { filterAxes, usualShares } from "../axes.js";
import { editStyle, making, setsFaces, shownIndex, shownStyle } from "../edits.js";
import { sizeOf } from "../regions.js";
import { timeToFrame } from "../render.js";
import { largestSize, SLIDER_RADIUS, sized } from "../settings.js";
import { changeSettings, state, watch } from "../state.js";
import { byId, inputById, setText } from "./dom.js";
import { sliderField } from "./fields.js";

/** An array's slider ends at its shortest side, but no sooner than this. */
const ARRAY_SLIDER_MIN = 20;

const field = inputById("radius");
const slider = inputById("strength");
const auto = byId("size-auto");

const isWhole = () => state.mode === "all";

function rule() {
  const info = state.picture?.info;
  const reach =
    info?.kind === "array"
      ? Math.max(Math.min(...filterAxes(info).map((axis) => info.shape[axis])), ARRAY_SLIDER_MIN)
      : Infinity;
  const most = isWhole() ? largestSize(state.settings, usualShares(info)) : Infinity;
  return {
    name: "The radius",
    whole: true,
    least: !isWhole() && shownStyle().effect === "pixelate" ? 1 : 0,
    most: Math.min(most, state.limits.radius),
    sliderEnd: Math.min(reach, most, SLIDER_RADIUS),
  };
}

/** @param {number} size @param {boolean} interactive */
function setSize(size, interactive) {
  if (isWhole()) changeSettings({ size }, interactive);
  else editStyle({ size }, making() ?? field);
}

const show = sliderField(field, slider, rule, (radius, slid) => {
  if (slid) timeToFrame("gpublur:frame", slid, { radius }, () => setSize(radius, true));
  else setSize(radius, false);
});
auto.onclick = () => {
  editStyle({ size: null }, making());
  slider.focus();
};

/** The size in force. A pen that leaves it to each region has none. */
function shownSize() {
  if (isWhole()) return Math.round(sized(state.settings, state.picture?.info).size);
  // For all faces it is the largest one's, so that a step up weakens none of them.
  const ofFaces = state.suggestedSizes.filter((_, at) => setsFaces() && state.regions[at]?.face);
  const suggested = ofFaces.length ? Math.max(...ofFaces) : state.suggestedSizes[shownIndex()];
  const style = shownStyle();
  return suggested === undefined ? (style.size ?? undefined) : sizeOf(style, suggested);
}

watch(
  ["picture", "settings", "mode", "regions", "pens", "suggestedSizes", "selected", "tool"],
  () => {
    const isCustom = isWhole() && state.settings.filter === "custom";
    byId("size").hidden = !isWhole() && shownStyle().effect === "fill";
    auto.hidden = isWhole() || shownStyle().size === null;
    field.disabled = slider.disabled = isCustom;
    show(shownSize());
    setText(byId("radius-note"), isCustom ? "The custom kernel sets its own size." : "");
  },
);
