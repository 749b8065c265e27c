// The controls that only a volume has: its slice, and the direction of the filter.

import { formatCount } from "../format.js";
import { openFirstPage } from "../open.js";
import { axisSizes, sized } from "../settings.js";
import { changeSettings, state, update, watch } from "../state.js";
import { byId, inputById, setText } from "./dom.js";

const slice = inputById("slice");
const directions = byId("directions").querySelectorAll("input");

byId("first-page").onclick = openFirstPage;
slice.oninput = () => update({ slice: slice.valueAsNumber });
for (const radio of directions) {
  radio.onchange = () =>
    changeSettings({
      size: sized(state.settings).size,
      shares: radio.value.split(",").map(Number),
    });
}

watch(["picture"], () => {
  const info = state.picture?.info;
  byId("array").hidden = info?.shape.length !== 3;
  byId("first-page").hidden = info?.format !== "tiff" || state.batch.length > 0;
  if (info) slice.max = String(info.shape[0] - 1);
});

watch(["picture", "slice"], () => {
  slice.value = String(state.slice);
  setText(byId("slice-index"), formatCount(state.slice));
});

watch(["settings"], () => {
  const shares = String(axisSizes({ ...state.settings, size: 1 }, 3));
  for (const radio of directions) radio.checked = radio.value === shares;
});
