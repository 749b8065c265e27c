// The outlines and handles of the regions, over the picture. Neither takes focus, so tabbing to the
// panel leaves the selection as it is.

/** @import { PageRegion } from "../regions.js" */

import { isEditable, outlineOf } from "../edits.js";
import { angleOf, boundsOf } from "../geometry.js";
import { isPresent } from "../motion.js";
import { isDismissed, isWhole, offLabel } from "../regions.js";
import { state, watch } from "../state.js";
import { toScreen } from "../viewport.js";
import { byId, make, placeAt } from "./dom.js";
import { stage } from "./stage.js";

/** The corners, and the knob that turns a shape. */
const HANDLES = ["nw", "ne", "sw", "se", "turn"];
const EFFECT_NAMES = { blur: "blurred", pixelate: "pixelated", fill: "solid" };

const overlay = byId("overlay");
/** @type {HTMLElement[]} */
const frames = [];
const handles = make("div", { id: "handles" });
for (const corner of HANDLES) {
  handles.appendChild(make("span", { className: "handle" })).dataset.corner = corner;
}
/** The box of a drag with the Text tool. */
const marquee = make("div", { className: "region", hidden: true });
overlay.append(handles, marquee);

/** @param {import("../geometry.js").Box} [box] */
export function showMarquee(box) {
  marquee.hidden = !box;
  if (box) placeAt(marquee, toScreen(box));
}
watch(["pressing"], () => showMarquee());

/** @param {HTMLElement} element @param {import("../geometry.js").Shape} outline */
function fit(element, outline) {
  placeAt(element, toScreen(boundsOf(outline)));
  element.dataset.shape = outline.shape;
  element.style.rotate = angleOf(outline) ? `${angleOf(outline)}deg` : "";
}

/** @param {HTMLElement} frame @param {PageRegion} region @param {number} index */
function showRegion(frame, region, index) {
  frame.hidden = isWhole(region) || !isPresent(region, state.frame);
  if (frame.hidden) return;
  const [outline, { effect, invert, face, text, off }] = [outlineOf(region), region];
  fit(frame, outline);
  frame.classList.toggle("off", Boolean(off));
  frame.classList.toggle("text", Boolean(text));
  frame.classList.toggle("carried", !isEditable(region));
  frame.dataset.tag = off ? offLabel(region) : "";
  const result = off
    ? isDismissed(region)
      ? "dismissed"
      : "left visible"
    : invert
      ? "sharp"
      : EFFECT_NAMES[effect];
  frame.ariaLabel = `Region ${index + 1}: ${face ? "face" : text ? "text" : outline.shape}, ${result}`;
  frame.ariaPressed = String(state.selected.includes(index));
}

watch(["regions", "selected", "picked", "view", "stage", "holding", "frame", "tool", "job"], () => {
  const { regions, selected, picked } = state;
  for (const frame of frames.splice(regions.length)) frame.remove();
  for (const [index, region] of regions.entries()) {
    frames[index] ??= overlay.appendChild(
      make("div", { id: `region-${index}`, className: "region", role: "button" }),
    );
    showRegion(frames[index], region, index);
  }
  // With a drawing tool every drag draws, so no handle may take it.
  const draws = state.tool !== "move" && state.tool !== "faces";
  handles.hidden = draws || !picked || selected.length !== 1 || frames[selected[0]].hidden;
  if (!handles.hidden) fit(handles, outlineOf(regions[selected[0]]));
  overlay.classList.toggle("picked", picked);
  overlay.classList.toggle("faded", state.holding);
  if (selected.length) stage.setAttribute("aria-activedescendant", frames[selected[0]].id);
  else stage.removeAttribute("aria-activedescendant");
});
