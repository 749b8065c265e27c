// For data: the range in which it is shown, and the value under the pointer.

/** @import { Point } from "../geometry.js" */

import { engine, jobOf } from "../engine.js";
import { hasRange } from "../settings.js";
import { state, update, watch } from "../state.js";
import { isPlot, pictureSize, toPicture } from "../viewport.js";
import { indexAt } from "../worker/plot.js";
import { byId, inputById, setText } from "./dom.js";
import { numberField } from "./fields.js";
import { stage, stagePoint } from "./stage.js";

const readout = byId("readout");

/** Whole numbers in full, and others to about float32's precision. @param {number} value */
const shortened = (value) => (Number.isSafeInteger(value) ? value : Number(value.toPrecision(6)));

const rule = () => ({ name: "An end of the scale", least: -Infinity });
const showLow = numberField(inputById("range-low"), rule, (low) =>
  update({ range: [low, state.range[1]] }),
);
const showHigh = numberField(inputById("range-high"), rule, (high) =>
  update({ range: [state.range[0], high] }),
);

byId("range-full").onclick = () => update({ range: state.picture?.info.range ?? state.range });
byId("range-auto").onclick = async () => {
  const { picture } = state;
  // What fails here fails for the frame too, which says so.
  const range = await engine.call("automaticRange", jobOf()).catch(() => undefined);
  if (range && picture === state.picture) update({ range });
};

watch(["picture"], () => {
  byId("values").hidden = !state.picture || !hasRange(state.picture.info);
  byId("ramp").classList.toggle("plain", isPlot());
  byId("range-note").hidden = state.picture?.info.kind !== "image";
});

watch(["range"], () => {
  showLow(shortened(state.range[0]));
  showHigh(shortened(state.range[1]));
});

/** Where the pointer is on the stage. @type {Point | undefined} */
let pointer;
let isProbing = false;
let isStale = false;

/** The index along each axis of the cell under the pointer, if that is on data. */
function cellUnderPointer() {
  const info = state.picture?.info;
  if (!pointer || !info || info.times || !(hasRange(info) || info.channels === 1)) return undefined;
  const { width, ratio } = state.stage;
  const [x, y] = toPicture(pointer).map(Math.floor);
  const inPlot = indexAt(pointer[0] / ratio, width / ratio, pictureSize().width);
  const place = isPlot() ? [inPlot] : [state.slice, y, x].slice(-info.shape.length);
  const isInside = place.every((index, axis) => index >= 0 && index < info.shape[axis]);
  const cell = place.reduce((cell, index, axis) => cell * info.shape[axis] + index, 0);
  return isInside ? { place, cell } : undefined;
}

/** Probes run one at a time, and each is for the pointer's latest position. */
async function probe() {
  isStale = true;
  if (isProbing) return;
  isProbing = true;
  while (isStale) {
    isStale = false;
    const under = state.loading ? undefined : cellUnderPointer();
    const values =
      under && (await engine.call("probe", { ...jobOf(), cell: under.cell }).catch(() => {}));
    readout.hidden = !values;
    if (!under || !values) continue;
    const place = under.place.toReversed().map((index, axis) => `${"xyz"[axis]} ${index}`);
    const numbers = values.map((channels) => Array.from(channels, shortened).join(" "));
    setText(readout, `${place.join(", ")}: ${numbers.join(" → ")}`);
  }
  isProbing = false;
}

for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerleave"])) {
  stage.addEventListener(type, (event) => {
    // A finger leaves as it lifts, and what it touched should stay readable.
    if (type === "pointerleave" && event.pointerType === "touch") return;
    pointer = type === "pointerleave" ? undefined : stagePoint(event);
    probe();
  });
}
watch(["picture", "slice", "view", "loading", "drawing"], () => state.drawing || probe());
