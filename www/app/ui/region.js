// The controls of the selected region.

/** @import { Filter } from "gpublur" */
/** @import { Effect } from "../regions.js" */

import {
  deleteSelected,
  editEffect,
  editSelected,
  hasUnsavedRegions,
  selectedEffect,
  selectedRegion,
} from "../edits.js";
import { FILTER_NAMES, FILTERS } from "../filters.js";
import { state, update, watch } from "../state.js";
import { pictureSize } from "../viewport.js";
import { byId, inputById, setText } from "./dom.js";
import { focusSelected } from "./overlay.js";

/** The ends of the sliders, as shares of the picture's shorter side. */
const WIDEST_FEATHER = 1 / 8;
const WIDEST_BRUSH = 1 / 3;

const NOTES = {
  blur: "A blur can sometimes be undone. For text and numbers, use Solid.",
  manhattan: "Manhattan keeps a faint sharp copy of the picture. Do not use it to hide anything.",
  pixelate: "Pixelation can sometimes be undone. For text and numbers, use Solid.",
  fill: "Nothing of what lies under the shape is saved.",
};

const effects = byId("effect").querySelectorAll("input");
const filter = byId("region-filter", HTMLSelectElement);
const color = inputById("color");
const feather = inputById("feather");
const invert = inputById("invert");
const brushWidth = inputById("brush-width");

for (const name of FILTER_NAMES.filter((name) => FILTERS[name].radiusPerSigma)) {
  filter.append(new Option(FILTERS[name].label, name));
}
for (const radio of effects) {
  radio.onchange = () => editEffect({ effect: /** @type {Effect["effect"]} */ (radio.value) });
}
filter.onchange = () => editEffect({ filter: /** @type {Filter} */ (filter.value) });
color.oninput = () => editEffect({ color: color.value }, color);
feather.oninput = () => editSelected({ feather: feather.valueAsNumber }, feather);
invert.onchange = () => editSelected({ invert: invert.checked });
brushWidth.oninput = () => {
  const width = brushWidth.valueAsNumber;
  const outline = selectedRegion()?.outline;
  update({ brushWidth: width });
  if (state.tool !== "brush" && outline?.shape === "brush") {
    editSelected({ outline: { ...outline, width } }, brushWidth);
  }
};
byId("region-delete").onclick = () => {
  deleteSelected();
  focusSelected();
};

watch(["picture"], () => {
  const { width, height } = pictureSize();
  feather.max = String(Math.ceil(Math.min(width, height) * WIDEST_FEATHER));
  brushWidth.max = String(Math.ceil(Math.min(width, height) * WIDEST_BRUSH));
});

watch(["picture", "tool", "regions", "selected", "brushWidth"], () => {
  const outline = selectedRegion()?.outline;
  const isPainting = state.tool === "brush";
  byId("brush-row").hidden = !isPainting && outline?.shape !== "brush";
  brushWidth.value = String(isPainting ? state.brushWidth : outline?.width);
});

watch(["regions", "selected"], () => {
  const [region, shown] = [selectedRegion(), selectedEffect()];
  byId("region").hidden = !region;
  if (!region || !shown) return;
  for (const radio of effects) radio.checked = radio.value === shown.effect;
  filter.value = shown.filter;
  color.value = shown.color;
  feather.value = String(region.feather);
  invert.checked = region.invert;
  byId("region-filter-row").hidden = shown.effect !== "blur";
  byId("color-row").hidden = shown.effect !== "fill";
  const isManhattan = shown.effect === "blur" && shown.filter === "manhattan";
  const note = NOTES[isManhattan ? "manhattan" : shown.effect];
  setText(
    byId("effect-note"),
    region.invert ? "The effect covers all but the inverted regions." : note,
  );
});

addEventListener("beforeunload", (event) => {
  if (hasUnsavedRegions()) event.preventDefault();
});
