// For data: the range in which it is shown, and the value under the pointer.

/** @import { Point } from "../geometry.js" */

import { cellAt, fullRanges, furtherAxes, planeAxes } from "../axes.js";
import { engine, pictureOf, recipeOf } from "../engine.js";
import { hasRange } from "../settings.js";
import { shownChannel, state, update, watch } from "../state.js";
import { isPlot, pictureSize, toPicture } from "../viewport.js";
import { indexAt } from "../worker/plot.js";
import { byId, inputById, setText } from "./dom.js";
import { numberField } from "./fields.js";
import { stage, stagePoint } from "./stage.js";

const readout = byId("readout");

/** Whole numbers in full, and others to about float32's precision. @param {number} value */
const shortened = (value) => (Number.isSafeInteger(value) ? value : Number(value.toPrecision(6)));

/** The file's own numbers for each level. A picture of fewer bits has been stretched. */
function unit() {
  const info = state.picture?.info;
  return info?.maxval ? info.maxval / info.range[1] : 1;
}

/** @param {number} value */
const asInFile = (value) => shortened(unit() === 1 ? value : Math.round(value * unit()));

const shownRange = () => state.ranges[shownChannel()] ?? state.ranges[0];

/** @param {import("../state.js").Range} range */
const setRange = (range, channel = shownChannel()) =>
  update({ ranges: state.ranges.with(channel, range) });

const rule = () => ({ name: "An end of the scale", least: -Infinity });
const showLow = numberField(inputById("range-low"), rule, (low) =>
  setRange([low / unit(), shownRange()[1]]),
);
const showHigh = numberField(inputById("range-high"), rule, (high) =>
  setRange([shownRange()[0], high / unit()]),
);

async function fitRange() {
  const [{ picture }, channel] = [state, shownChannel()];
  // What fails here fails for the frame too, which says so.
  const range = await engine
    .call("automaticRange", { ...recipeOf(), channel })
    .catch(() => undefined);
  if (range && picture === state.picture) setRange(range, channel);
}

byId("range-auto").onclick = fitRange;
byId("range-full").onclick = () => setRange(fullRanges(pictureOf().info)[shownChannel()]);

/** @type {import("../state.js").Source | undefined} */
let lastSource;

watch(["picture"], () => {
  const { info, source } = state.picture ?? {};
  byId("values").hidden = !info || !hasRange(info);
  byId("ramp").classList.toggle("plain", isPlot());
  setText(byId("scale-name"), info?.channelRanges ? "Value scale of this channel" : "Value scale");
  // This is another kind of page in the same file.
  if (info && source === lastSource && hasRange(info)) fitRange();
  lastSource = source;
});

watch(["ranges", "place"], () => {
  showLow(asInFile(shownRange()[0]));
  showHigh(asInFile(shownRange()[1]));
});

/** Where the pointer is on the stage. @type {Point | undefined} */
let pointer;
let isProbing = false;
let isStale = false;

/** The cell under the pointer and its coordinates, if that is on data. */
function cellUnderPointer() {
  const info = state.picture?.info;
  if (!pointer || !info || (info.times && !info.pages)) return undefined;
  if (!hasRange(info) && info.channels > 1) return undefined;
  const { width, ratio } = state.stage;
  const [x, y] = toPicture(pointer).map(Math.floor);
  const inPlane = isPlot()
    ? [indexAt(pointer[0] / ratio, width / ratio, pictureSize().width)]
    : [y, x];
  const plane = planeAxes(info);
  const place = info.shape.map((_, axis) => inPlane[plane.indexOf(axis)] ?? state.place[axis]);
  const isInside = place.every((index, axis) => index >= 0 && index < info.shape[axis]);
  const axes = [...plane.toReversed(), ...furtherAxes(info).toReversed()];
  const coordinates = axes.map((axis) => `${info.axes[axis].toLowerCase()} ${place[axis]}`);
  return isInside ? { coordinates, cell: cellAt(info, place) } : undefined;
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
      under && (await engine.call("probe", { ...recipeOf(), cell: under.cell }).catch(() => {}));
    readout.hidden = !values;
    if (!under || !values) continue;
    const numbers = values.map((channels) => Array.from(channels, asInFile).join(" "));
    setText(readout, `${under.coordinates.join(", ")}: ${numbers.join(" → ")}`);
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
watch(["picture", "place", "view", "loading", "drawing"], () => state.drawing || probe());
