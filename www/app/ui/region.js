// The controls of the selected regions, and of the next one to be drawn.

/** @import { Filter } from "../filters.js" */
/** @import { PageRegion, Style } from "../regions.js" */

import {
  deleteSelected,
  duplicateSelected,
  editableIndices,
  outlineOf,
  selectAll,
  selectedRegions,
  transform,
} from "../edits.js";
import { facesIn } from "../files.js";
import { FILTERS, REGION_FILTERS } from "../filters.js";
import { counted } from "../format.js";
import { angleOf, turnedBy } from "../geometry.js";
import { isOfSearch } from "../jobs.js";
import { isWhole, ownFeather, strokesOf, tally } from "../regions.js";
import { timeToFrame } from "../render.js";
import { state, update, watch } from "../state.js";
import { chooseEffect, editStyle, making, scopeName, shownStyle, targets } from "../styles.js";
import { pictureSize } from "../viewport.js";
import { byId, inputById, setText } from "./dom.js";
import { numberField, sliderField } from "./fields.js";
import { passFocusOn } from "./stage.js";

/** The sliders of the feather and the brush end at this share of the picture's shorter side. */
const SLIDER_SHARE = 1 / 3;

/** In per cent of the size that suits each region. The library warns of what is too weak to hide. */
const STRENGTHS = {
  hide: { min: 20, max: 400, step: 5 },
  everything: { min: 100, max: 400, step: 5 },
  background: { min: 10, max: 1000, step: 10 },
};

const NOTES = {
  blur: "For text and numbers, use Solid: a blur can sometimes be undone.",
  pixelate: "For text and numbers, use Solid: pixelation can sometimes be undone.",
  fill: "Nothing of what lies under it is saved.",
};

const effects = byId("effect").querySelectorAll("input");
const strength = inputById("strength");
const filter = byId("region-filter", HTMLSelectElement);
const color = inputById("color");
const graded = inputById("graded");
const linear = inputById("linear");

filter.append(...REGION_FILTERS.map((name) => new Option(FILTERS[name].label, name)));
for (const radio of effects) {
  radio.onchange = () => chooseEffect(/** @type {Style["effect"]} */ (radio.value));
}
passFocusOn(byId("effect"));
strength.oninput = (event) => {
  const patch = { strength: strength.valueAsNumber / 100 };
  timeToFrame("gpublur:frame", event, patch, () => editStyle(patch, making() ?? strength));
};
filter.onchange = () => editStyle({ filter: /** @type {Filter} */ (filter.value) }, making());
color.oninput = () => editStyle({ color: color.value }, making() ?? color);
graded.onchange = () => editStyle({ graded: graded.checked }, making());
linear.onchange = () => editStyle({ linear: linear.checked }, making());
byId("region-all").onclick = selectAll;
byId("region-duplicate").onclick = duplicateSelected;
byId("region-delete").onclick = deleteSelected;

/** @param {string} name @param {number} least */
const lengthRule = (name, least) => () => {
  const { width, height } = pictureSize();
  const sliderEnd = Math.ceil(Math.min(width, height) * SLIDER_SHARE);
  return { name, whole: true, least, most: Math.max(width, height), sliderEnd };
};

/** @param {number | null} feather */
const setFeather = (feather) => editStyle({ feather }, making() ?? "feather");
const showFeather = sliderField(
  inputById("feather"),
  inputById("feather-slider"),
  lengthRule("The feather", 0),
  setFeather,
  () => setFeather(null),
);

/** The strokes whose width the control sets. While painting, it sets only the next stroke's. */
const pickedStrokes = () => (state.tool === "brush" ? [] : selectedRegions().flatMap(strokesOf));

const showWidth = sliderField(
  inputById("brush-width"),
  inputById("brush-slider"),
  lengthRule("The brush width", 1),
  (width) => {
    if (!pickedStrokes().length) return update({ brushWidth: width });
    transform(
      (it) =>
        it.shape === "strokes"
          ? { ...it, strokes: it.strokes.map((stroke) => ({ ...stroke, width })) }
          : it,
      "width",
    );
  },
);

const showTurn = numberField(
  inputById("turn"),
  () => ({ name: "The turn", least: -360, most: 360 }),
  (angle) => transform((it, shown) => turnedBy(it, angle - angleOf(shown)), making() ?? "turn"),
);

watch(["picture", "tool", "regions", "selected", "brushWidth", "frame"], () => {
  const widths = new Set(pickedStrokes().map(({ width }) => width));
  byId("brush-row").hidden = !["brush", "eraser"].includes(state.tool) && !widths.size;
  showWidth(widths.size > 1 ? undefined : ([...widths][0] ?? state.brushWidth), "Mixed");
  const [outline, other] = selectedRegions().map(outlineOf);
  byId("turn-row").hidden =
    !outline || Boolean(other) || outline.shape === "strokes" || state.tool === "faces";
  showTurn(outline ? Number((angleOf(outline) % 360).toFixed(1)) : 0);
});

function facesSubject() {
  const { faces, visible, dismissed } = tally(state.regions.filter(({ face }) => face));
  const found = state.search && facesIn(state.search).length;
  if (faces + visible + dismissed) {
    const rest = [visible && `${visible} visible`, dismissed && `${dismissed} dismissed`];
    return [
      faces ? `${counted(faces, "face")} hidden` : "None hidden",
      ...rest.filter(Boolean),
    ].join(", ");
  }
  if (found === undefined) return "Not searched for faces";
  return found ? `${counted(found, "face")} found, none hidden` : "No faces found";
}

/** Says what the controls act on. */
function subject() {
  const [{ selected }, indices] = [state, editableIndices()];
  const selection = (/** @type {string} */ noun) =>
    selected.length > 1
      ? `${selected.length} selected`
      : `${noun} ${indices.indexOf(selected[0]) + 1} of ${indices.length}`;
  return {
    background: () =>
      state.picked && selected.length ? selection("Sharp part") : "Around the sharp parts",
    faces: facesSubject,
    text: () => "Hidden text",
    selection: () => selection("Region"),
    everything: () => "Everything",
    pen: () => "The next region",
  }[scopeName()]();
}

/** What the Feather field shows for a region. @param {PageRegion} region */
const featherOf = (region) => region.feather ?? (ownFeather(region) ? "Auto" : 0);

/** @param {Style} style */
function effectNote({ effect, invert }) {
  const isShared = state.isBatch && ["faces", "text", "everything"].includes(scopeName());
  const isGrey = effect === "fill" && (state.picture?.info.channels ?? 3) < 3;
  const parts = [
    isShared && "This sets every file.",
    !invert && NOTES[effect],
    isGrey && "A grey picture gets the colour's grey.",
  ];
  return parts.filter(Boolean).join(" ");
}

watch(["picture", "job", "contents", "selected", "picked", "pens", "tool", "search"], () => {
  const [style, regions, isSelected] = [shownStyle(), targets(), state.selected.length > 0];
  const inUse = new Set((regions.length ? regions : [style]).map(({ effect }) => effect));
  // With none checked for a mix, any of them can be chosen for all.
  for (const radio of effects) radio.checked = inUse.size === 1 && radio.value === style.effect;
  const percent = `${Math.round(100 * style.strength)}%`;
  Object.assign(
    strength,
    STRENGTHS[style.invert ? "background" : scopeName() === "everything" ? "everything" : "hide"],
  );
  Object.assign(strength, { value: Math.round(100 * style.strength), ariaValueText: percent });
  const isEven = regions.every((it) => it.strength === style.strength);
  setText(byId("strength-value"), isEven ? percent : `≤ ${percent}`);
  filter.value = style.filter;
  color.value = style.color;
  graded.checked = style.graded;
  linear.checked = style.linear;
  const [feather = style.feather ?? 0, ...others] = new Set(targets("feather").map(featherOf));
  showFeather(
    others.length || feather === "Auto" ? undefined : feather,
    others.length ? "Mixed" : "Auto",
  );

  byId("strength-row").hidden = inUse.size === 1 && inUse.has("fill");
  byId("color-row").hidden = !inUse.has("fill");
  byId("feather-row").hidden = regions.length
    ? regions.every(isWhole)
    : scopeName() === "everything";
  byId("background-blur").hidden = !style.invert || style.effect !== "blur";
  byId("region-all").ariaDisabled = String(!editableIndices().length);
  byId("region-duplicate").ariaDisabled = byId("region-delete").ariaDisabled = String(!isSelected);
  // With these tools the heading is of all that was found, and these would seem to be too.
  for (const name of ["all", "duplicate", "delete"])
    byId(`region-${name}`).hidden = isOfSearch(state.tool);
  setText(byId("region-subject"), subject());
  setText(byId("effect-note"), effectNote(style));
});
