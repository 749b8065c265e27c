// The outlines and handles of the regions, over the picture.

/** @import { PageRegion } from "../regions.js" */

import { select } from "../edits.js";
import { boundsOf } from "../regions.js";
import { state, watch } from "../state.js";
import { toScreen } from "../viewport.js";
import { byId, make, placeAt } from "./dom.js";
import { stage } from "./stage.js";

const CORNERS = ["nw", "ne", "sw", "se"];
const EFFECT_NAMES = { blur: "blurred", pixelate: "pixelated", fill: "solid" };

const overlay = byId("overlay");
/** @type {HTMLElement[]} */
const frames = [];

/** The index of the region that an event happened on, or -1. @param {Event} event */
export function regionAt({ target }) {
  return frames.findIndex((frame) => target instanceof Node && frame.contains(target));
}

export function focusSelected() {
  (frames[state.selected] ?? stage).focus({ preventScroll: true });
}

/** @param {number} index */
function makeFrame(index) {
  const handles = CORNERS.map((corner) => {
    const handle = make("span", { className: "handle" });
    handle.dataset.corner = corner;
    return handle;
  });
  const frame = make("div", { className: "region", role: "button", tabIndex: 0 }, ...handles);
  frame.addEventListener("focus", () => select(index));
  return frame;
}

/** @param {HTMLElement} frame @param {PageRegion} region @param {number} index */
function showRegion(frame, { outline, effect, invert }, index) {
  placeAt(frame, toScreen(boundsOf(outline)));
  frame.dataset.shape = outline.shape;
  // Drawing must be able to start inside a large subject, and between the bends of a stroke.
  frame.classList.toggle("hollow", invert || outline.shape === "brush");
  frame.ariaLabel = `Region ${index + 1}: ${outline.shape}, ${invert ? "sharp" : EFFECT_NAMES[effect]}`;
  frame.ariaPressed = String(index === state.selected);
}

watch(["regions", "selected", "view", "stage", "holding"], () => {
  const hadFocus = overlay.contains(document.activeElement);
  for (const frame of frames.splice(state.regions.length)) frame.remove();
  for (const [index, region] of state.regions.entries()) {
    frames[index] ??= overlay.appendChild(makeFrame(index));
    showRegion(frames[index], region, index);
  }
  overlay.classList.toggle("faded", state.holding);
  if (hadFocus) focusSelected();
});
