// The controls of the selected regions, and of the next one to be drawn.

/** @import { Filter } from "gpublur" */
/** @import { Style } from "../regions.js" */

import {
  chooseEffect,
  deleteSelected,
  duplicateSelected,
  editStyle,
  invertSelected,
  making,
  outlineOf,
  reshape,
  selectAll,
  selectedRegions,
  setsFaces,
  shownStyle,
} from "../edits.js";
import { FILTER_NAMES, FILTERS } from "../filters.js";
import { counted } from "../format.js";
import { strokesOf } from "../regions.js";
import { state, update, watch } from "../state.js";
import { pictureSize } from "../viewport.js";
import { byId, inputById, setText } from "./dom.js";
import { sliderField } from "./fields.js";

/** The sliders of the feather and the brush end at this share of the picture's shorter side. */
const SLIDER_SHARE = 1 / 3;

const NOTES = {
  blur: "A blur can sometimes be undone. For text and numbers, use Solid.",
  manhattan: "Manhattan keeps a faint sharp copy of the picture. Do not use it to hide anything.",
  pixelate: "Pixelation can sometimes be undone. For text and numbers, use Solid.",
  fill: "Nothing of what lies under the shape is saved.",
};

const effects = byId("effect").querySelectorAll("input");
const filter = byId("region-filter", HTMLSelectElement);
const color = inputById("color");
const invert = inputById("invert");
const graded = inputById("graded");

for (const name of FILTER_NAMES.filter((name) => FILTERS[name].radiusPerSigma)) {
  filter.append(new Option(FILTERS[name].label, name));
}
for (const radio of effects) {
  radio.onchange = () => chooseEffect(/** @type {Style["effect"]} */ (radio.value));
}
filter.onchange = () => editStyle({ filter: /** @type {Filter} */ (filter.value) }, making());
color.oninput = () => editStyle({ color: color.value }, making() ?? color);
graded.onchange = () => editStyle({ graded: graded.checked }, making());
invert.onchange = () => invertSelected(invert.checked);
byId("region-all").onclick = selectAll;
byId("region-duplicate").onclick = duplicateSelected;
byId("region-delete").onclick = deleteSelected;

/** @param {string} name @param {number} least */
const lengthRule = (name, least) => () => {
  const { width, height } = pictureSize();
  const sliderEnd = Math.ceil(Math.min(width, height) * SLIDER_SHARE);
  return { name, whole: true, least, most: Math.max(width, height), sliderEnd };
};

const showFeather = sliderField(
  inputById("feather"),
  inputById("feather-slider"),
  lengthRule("The feather", 0),
  (feather) => editStyle({ feather }, making() ?? "feather"),
);

/** The strokes whose width the control sets. While painting, it sets only the next stroke's. */
const pickedStrokes = () => (state.tool === "brush" ? [] : selectedRegions().flatMap(strokesOf));

const showWidth = sliderField(
  inputById("brush-width"),
  inputById("brush-slider"),
  lengthRule("The brush width", 1),
  (width) => {
    if (!pickedStrokes().length) return update({ brushWidth: width });
    const outlines = selectedRegions()
      .map(outlineOf)
      .map((outline) =>
        outline.shape === "strokes"
          ? { ...outline, strokes: outline.strokes.map((stroke) => ({ ...stroke, width })) }
          : outline,
      );
    reshape(outlines, "width");
  },
);

watch(["picture", "tool", "regions", "selected", "brushWidth"], () => {
  const [stroke] = pickedStrokes();
  byId("brush-row").hidden = state.tool !== "brush" && !stroke;
  showWidth(stroke?.width ?? state.brushWidth);
});

/** Says what the controls act on. @param {Style} style */
function subject(style) {
  const { selected, regions } = state;
  if (setsFaces()) {
    const faces = regions.filter(({ face }) => face);
    const kept = faces.filter(({ off }) => off).length;
    if (!state.search) return "Not searched for faces";
    if (!faces.length) return "No faces found";
    return `${counted(faces.length - kept, "face")} hidden${kept ? `, ${kept} kept` : ""}`;
  }
  if (selected.length > 1) return `${selected.length} regions`;
  if (style.invert) return "Around the sharp parts";
  return selected.length ? `Region ${selected[0] + 1} of ${regions.length}` : "The next region";
}

watch(["picture", "mode", "regions", "selected", "pens", "tool", "search"], () => {
  const style = shownStyle();
  const isBlur = style.effect === "blur";
  const isSelected = state.selected.length > 0;
  for (const part of document.querySelectorAll("[data-for-regions]")) {
    part.toggleAttribute("hidden", state.mode === "all");
  }
  // With none checked for a mix, any of them can be chosen for all.
  const targets = setsFaces() ? state.regions.filter(({ face }) => face) : selectedRegions();
  const isMixed = targets.some(({ effect }) => effect !== style.effect);
  for (const radio of effects) radio.checked = !isMixed && radio.value === style.effect;
  filter.value = style.filter;
  color.value = style.color;
  invert.checked = style.invert;
  graded.checked = style.graded;
  showFeather(style.feather);
  byId("region-filter-row").hidden = !isBlur;
  byId("color-row").hidden = style.effect !== "fill";
  byId("invert-row").hidden = !isSelected || setsFaces();
  byId("graded-row").hidden = !isBlur || !style.invert;
  byId("region-all").ariaDisabled = String(!state.regions.length);
  byId("region-duplicate").ariaDisabled = byId("region-delete").ariaDisabled = String(!isSelected);
  setText(byId("region-subject"), subject(style));
  const note = NOTES[isBlur && style.filter === "manhattan" ? "manhattan" : style.effect];
  const scope = setsFaces() && state.batch.length ? "This sets the faces in every file. " : "";
  setText(byId("effect-note"), style.invert ? "" : scope + note);
});
