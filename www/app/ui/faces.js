// The Hide faces button, and the switch of a picked face.

import { selectedRegions } from "../edits.js";
import { hideFaces, switchFaces } from "../faces.js";
import { state, watch } from "../state.js";
import { byId, inputById } from "./dom.js";

const button = byId("hide-faces");
const isHidden = inputById("face-hidden");

button.onclick = hideFaces;
isHidden.onchange = () => switchFaces(state.selected);

watch(["picture", "batch", "search", "mode", "wantsFaces"], () => {
  const { picture, batch, search, mode } = state;
  const isOwn = Boolean(picture?.file);
  button.hidden = picture?.info.kind === "array" && !batch.length;
  button.classList.toggle("primary", isOwn && !search && mode !== "keep");
  byId("faces-tool").hidden = !state.wantsFaces;
  byId("faces-note").hidden = !search || mode === "all";
});

watch(["regions", "selected"], () => {
  const faces = selectedRegions().filter(({ face }) => face);
  byId("face-row").hidden = !faces.length;
  isHidden.checked = !faces.some(({ off }) => off);
});
