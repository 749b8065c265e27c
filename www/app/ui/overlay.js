// The outlines and handles of the regions, over the picture. Neither takes focus, so tabbing to the
// panel leaves the selection as it is.

/** @import { PageRegion } from "../regions.js" */

import { outlineOf } from "../edits.js";
import { boundsOf } from "../geometry.js";
import { isPresent } from "../motion.js";
import { state, watch } from "../state.js";
import { toScreen } from "../viewport.js";
import { byId, make, placeAt } from "./dom.js";
import { stage } from "./stage.js";

const CORNERS = ["nw", "ne", "sw", "se"];
const EFFECT_NAMES = { blur: "blurred", pixelate: "pixelated", fill: "solid" };

const overlay = byId("overlay");
/** @type {HTMLElement[]} */
const frames = [];
const handles = make("div", { id: "handles" });
for (const corner of CORNERS) {
  handles.appendChild(make("span", { className: "handle" })).dataset.corner = corner;
}
overlay.append(handles);

/** @param {HTMLElement} frame @param {PageRegion} region @param {number} index */
function showRegion(frame, region, index) {
  frame.hidden = !isPresent(region, state.frame);
  if (frame.hidden) return;
  const [outline, { effect, invert, face, off }] = [outlineOf(region), region];
  placeAt(frame, toScreen(boundsOf(outline)));
  frame.dataset.shape = outline.shape;
  frame.style.rotate = "angle" in outline ? `${outline.angle}deg` : "";
  frame.classList.toggle("off", Boolean(off));
  const result = off ? "left visible" : invert ? "sharp" : EFFECT_NAMES[effect];
  frame.ariaLabel = `Region ${index + 1}: ${face ? "face" : outline.shape}, ${result}`;
  frame.ariaPressed = String(state.selected.includes(index));
}

watch(["regions", "selected", "picked", "view", "stage", "holding", "frame"], () => {
  const { regions, selected, picked } = state;
  for (const frame of frames.splice(regions.length)) frame.remove();
  for (const [index, region] of regions.entries()) {
    frames[index] ??= overlay.appendChild(
      make("div", { id: `region-${index}`, className: "region", role: "button" }),
    );
    showRegion(frames[index], region, index);
  }
  handles.hidden = !picked || selected.length !== 1 || frames[selected[0]].hidden;
  if (!handles.hidden) placeAt(handles, toScreen(boundsOf(outlineOf(regions[selected[0]]))));
  overlay.classList.toggle("picked", picked);
  overlay.classList.toggle("faded", state.holding);
  if (selected.length) stage.setAttribute("aria-activedescendant", frames[selected[0]].id);
  else stage.removeAttribute("aria-activedescendant");
});
