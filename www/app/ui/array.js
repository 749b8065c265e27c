// The controls that only an array has: its slice, the direction of the filter, and the value scale.

import { formatCount } from "../format.js";
import { axisSizes, sized } from "../settings.js";
import { changeSettings, state, update, watch } from "../state.js";
import { isPlot } from "../viewport.js";
import { byId, inputById, setText } from "./dom.js";
import { numberField } from "./fields.js";

const slice = inputById("slice");
const directions = byId("directions").querySelectorAll("input");

slice.oninput = () => update({ slice: slice.valueAsNumber });
for (const radio of directions) {
  radio.onchange = () =>
    changeSettings({
      size: sized(state.settings).size,
      shares: radio.value.split(",").map(Number),
    });
}

const rule = () => ({ name: "An end of the scale", least: -Infinity });
const showLow = numberField(inputById("range-low"), rule, (low) =>
  update({ range: [low, state.range[1]] }),
);
const showHigh = numberField(inputById("range-high"), rule, (high) =>
  update({ range: [state.range[0], high] }),
);

watch(["picture"], () => {
  const info = state.picture?.info;
  byId("array").hidden = info?.kind !== "array";
  byId("slice-row").hidden = byId("directions").hidden = info?.shape.length !== 3;
  byId("ramp").classList.toggle("plain", isPlot());
  if (info) slice.max = String(info.shape[0] - 1);
});

watch(["range"], () => {
  showLow(Number(state.range[0].toPrecision(4)));
  showHigh(Number(state.range[1].toPrecision(4)));
});

watch(["picture", "slice"], () => {
  slice.value = String(state.slice);
  setText(byId("slice-index"), formatCount(state.slice));
});

watch(["settings"], () => {
  const shares = String(axisSizes({ ...state.settings, size: 1 }, 3));
  for (const radio of directions) radio.checked = radio.value === shares;
});
