// The Hide faces button, how much it covers, and the switch of a picked face.

import { selectedRegions } from "../edits.js";
import { chooseMinScore, hideFaces, switchFaces } from "../faces.js";
import { state, watch } from "../state.js";
import { byId, inputById } from "./dom.js";

const button = byId("hide-faces");
const isHidden = inputById("face-hidden");

/** Runs from a high score to a low one, so that right covers more. */
const reach = inputById("face-reach");

button.onclick = hideFaces;
reach.oninput = () => chooseMinScore(-reach.valueAsNumber);
isHidden.onchange = () => switchFaces(state.selected);

watch(["picture", "batch", "search", "mode", "wantsFaces"], () => {
  const { picture, batch, search, mode } = state;
  const isOwn = Boolean(picture?.file);
  button.hidden = picture?.info.kind === "array" && !batch.length;
  button.classList.toggle("primary", isOwn && !search && mode !== "keep");
  byId("faces-tool").hidden = !state.wantsFaces;
  byId("faces-note").hidden = byId("face-reach-row").hidden = !search || mode === "all";
});

watch(["search", "minScore"], () => {
  const minScore = state.minScore ?? state.search?.minScore ?? 0;
  Object.assign(reach, { value: -minScore, ariaValueText: `Scores above ${minScore}` });
});

watch(["regions", "selected"], () => {
  const faces = selectedRegions().filter(({ face }) => face);
  byId("face-row").hidden = !faces.length;
  isHidden.checked = !faces.some(({ off }) => off);
});
