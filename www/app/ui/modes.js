// The choice of job, and the hint that says how to begin it.

/** @import { Mode } from "../regions.js" */

import { addTiltShift, chooseMode } from "../edits.js";
import { state, watch } from "../state.js";
import { byId, setText } from "./dom.js";

const HINTS = { all: "", hide: "what you want to hide", keep: "what should stay sharp" };
const FACES_HINT = "Click a missed face to hide it, or a hidden one to keep it";

let hasClickedFace = false;

const radios = byId("modes").querySelectorAll("input");
const hint = byId("hint");

function showMode() {
  for (const radio of radios) radio.checked = radio.value === state.mode;
}

for (const radio of radios) {
  radio.onchange = () => {
    chooseMode(/** @type {Mode} */ (radio.value));
    // The visitor may have been asked, and have said no.
    showMode();
  };
}
byId("tilt-shift").onclick = addTiltShift;

watch(["mode"], showMode);
watch(["picture", "mode", "regions", "tool"], () => {
  const { picture, mode, regions, tool } = state;
  hasClickedFace ||= regions.some(({ face, off }) => off || (face && face.place === undefined));
  const hasBegun = regions.some(({ invert }) => invert === (mode === "keep"));
  byId("modes").hidden = picture?.info.kind === "array";
  byId("tilt-shift").hidden = !picture || mode !== "keep" || hasBegun;
  const isOfFaces = tool === "faces";
  const isKnown = isOfFaces ? hasClickedFace : hasBegun;
  hint.hidden = mode === "all" || isKnown || tool === "move";
  hint.classList.toggle("brief", isOfFaces);
  const drawing = `${tool === "brush" ? "Paint" : "Drag"} over ${HINTS[mode]}`;
  setText(hint, isOfFaces ? FACES_HINT : drawing);
});
