// The controls that only an array has: its axes, a slider for each that is not drawn, and the
// direction of the filter.

import { filterAxes, furtherAxes, labelOf, usualShares } from "../axes.js";
import { reopen } from "../batch.js";
import { FILTERS } from "../filters.js";
import { formatCount } from "../format.js";
import { axisSizes, sized } from "../settings.js";
import { changeSettings, state, update, watch } from "../state.js";
import { byId, inputById, make, setText } from "./dom.js";

const names = inputById("axis-names");
const directions = byId("directions").querySelectorAll("input");

byId("as-pages").onclick = () => reopen({ frames: "pages" });
byId("as-stack").onclick = () => reopen({ frames: "stack" });
names.onchange = () =>
  reopen({ frames: state.picture?.source.frames, axes: names.value.trim() || undefined });
for (const radio of directions) {
  radio.onchange = () =>
    changeSettings({
      size: sized(state.settings).size,
      shares: radio.value.split(",").map(Number),
    });
}

/** @param {import("../state.js").Info} info @param {number} axis */
function sliderFor({ axes, shape }, axis) {
  const [id, index] = [`axis-${axis}`, make("span", { className: "index" }, "0")];
  const slider = make("input", {
    type: "range",
    id,
    min: "0",
    max: String(shape[axis] - 1),
    value: "0",
  });
  slider.oninput = () => {
    update({ place: state.place.with(axis, slider.valueAsNumber) });
    setText(index, formatCount(slider.valueAsNumber));
  };
  return make(
    "div",
    { className: "row" },
    make("label", { htmlFor: id }, labelOf(axes[axis])),
    slider,
    index,
  );
}

watch(["picture"], () => {
  const info = state.picture?.info;
  const axes = info ? furtherAxes(info).filter((axis) => info.shape[axis] > 1) : [];
  byId("sliders").replaceChildren(...axes.flatMap((axis) => (info ? [sliderFor(info, axis)] : [])));
});

// Names that were refused give way to those in force.
watch(["picture", "loading", "isBatch", "job"], () => {
  const { info, source } = state.picture ?? {};
  const [isArray, isAlone] = [info?.kind === "array", !state.isBatch];
  const isTiff = info?.format === "tiff" && isAlone;
  const areAlike = new Set(info?.pages?.map((page) => JSON.stringify(page))).size === 1;
  if (!state.loading) names.value = info?.axes ?? "";
  byId("axis-names-row").hidden = !isArray || !isAlone || (info?.shape.length ?? 0) < 3;
  const hasCopy = info?.warningCodes.includes("smaller-copy");
  byId("as-pages").hidden = !isTiff || !(isArray || hasCopy) || source?.frames === "pages";
  byId("as-stack").hidden = !isTiff || !areAlike || (info?.axes.length ?? 0) > 2;
  byId("reading").hidden =
    byId("as-pages").hidden && (byId("as-stack").hidden || state.job !== "soften");
});

watch(["picture", "settings"], () => {
  const [{ settings }, info] = [state, state.picture?.info];
  const [usual, [across]] = [usualShares(info), filterAxes(info)];
  // A kernel has its own directions.
  byId("directions").hidden = usual.length < 3 || settings.filter === "custom";
  setText(byId("across"), info?.axes[across] === "T" ? "Through time" : "Across");
  const shares = String(axisSizes({ ...settings, size: 1 }, usual));
  for (const radio of directions) {
    radio.checked = radio.value === shares;
    radio.disabled = Boolean(FILTERS[settings.filter].isFlat) && radio.value.startsWith("1");
  }
});
