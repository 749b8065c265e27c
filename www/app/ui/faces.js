// The Hide faces button, how much it covers, and what can be said of a selected face.

import { selectedRegions } from "../edits.js";
import { chooseMinScore, hideFaces, removeAsFalse, switchFaces } from "../faces.js";
import { state, watch } from "../state.js";
import { byId, inputById } from "./dom.js";

const button = byId("hide-faces");
const isHidden = inputById("face-hidden");

/** Runs from a high score to a low one, so that right covers more. */
const reach = inputById("face-reach");

button.onclick = hideFaces;
reach.oninput = () => chooseMinScore(-reach.valueAsNumber);
isHidden.onchange = () => switchFaces(state.selected);
byId("no-face").onclick = removeAsFalse;

watch(["regions", "search", "tool", "wanted", "job"], () => {
  const { regions, search, tool, wanted } = state;
  const hasFaces = regions.some(({ face }) => face);
  button.classList.toggle("primary", !regions.length && state.job === "hide" && tool !== "text");
  byId("faces-tool").hidden = !wanted.includes("faces") && !hasFaces && tool !== "faces";
  byId("face-reach-row").hidden = !search || tool !== "faces";
});

watch(["search", "minScore"], () => {
  const minScore = state.minScore ?? state.search?.minScore ?? 0;
  Object.assign(reach, { value: -minScore, ariaValueText: `Scores above ${minScore}` });
});

watch(["regions", "selected"], () => {
  const selected = selectedRegions();
  byId("face-row").hidden = !selected.length || !selected.every(({ face }) => face);
  isHidden.checked = !selected.some(({ off }) => off);
});
