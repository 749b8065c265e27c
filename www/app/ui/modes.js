// The choice of job, and the hint that says how to begin it.

/** @import { Mode } from "../regions.js" */

import { addTiltShift, chooseMode } from "../edits.js";
import { state, watch } from "../state.js";
import { byId, setText } from "./dom.js";

const HINTS = { all: "", hide: "what you want to hide", keep: "what should stay sharp" };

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
  const hasBegun = regions.some(({ invert }) => invert === (mode === "keep"));
  byId("modes").hidden = picture?.info.kind === "array";
  byId("tilt-shift").hidden = !picture || mode !== "keep" || hasBegun;
  hint.hidden = mode === "all" || hasBegun || tool === "move";
  setText(hint, `${tool === "brush" ? "Paint" : "Drag"} over ${HINTS[mode]}`);
});
