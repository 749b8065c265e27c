// A chart of the filter's weights.

/** @import { ArrayData } from "gpublur" */

import { filterAxes } from "../axes.js";
import { engine } from "../engine.js";
import { FILTERS } from "../filters.js";
import { sized, stencilOptions } from "../settings.js";
import { state, watch } from "../state.js";
import { byId, inputById } from "./dom.js";

const SIDE = 258;
const REDRAW_DELAY_MS = 80;
/** Up to this many weights a side, each is written as a number. */
const LABELLED_SIDE = 5;
const COLOURS = { ground: "#12131c", positive: "#a9a6ff", negative: "#ff8a5c" };

const section = byId("filter-section", HTMLDetailsElement);
const canvas = byId("weights", HTMLCanvasElement);
const normalize = inputById("normalize");
let timer = 0;

/** @param {ArrayData<Float64Array>} weights */
function draw({ data, shape: [rows, columns] }) {
  const cell = Math.floor(SIDE / Math.max(rows, columns));
  canvas.width = columns * cell;
  canvas.height = rows * cell;
  canvas.ariaLabel = `The weights, drawn as ${rows} by ${columns} cells`;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = COLOURS.ground;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.font = `${cell * 0.4}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";

  const largest = data.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0) || 1;
  for (const [index, weight] of data.entries()) {
    const [x, y] = [(index % columns) * cell, Math.floor(index / columns) * cell];
    // The square root keeps the long faint tails visible.
    const brightness = Math.sqrt(Math.abs(weight) / largest);
    pen.globalAlpha = brightness;
    pen.fillStyle = weight < 0 ? COLOURS.negative : COLOURS.positive;
    pen.fillRect(x, y, cell, cell);
    if (Math.max(rows, columns) > LABELLED_SIDE) continue;
    pen.globalAlpha = 1;
    pen.fillStyle = brightness > 0.65 ? COLOURS.ground : "#fff";
    pen.fillText(String(Number(weight.toPrecision(2))), x + cell / 2, y + cell / 2, cell * 0.9);
  }
}

function refresh() {
  clearTimeout(timer);
  if (!section.open) return;
  timer = window.setTimeout(async () => {
    // A volume shows the weights within one slice.
    const { settings, picture } = state;
    const applies = settings.shares?.length === filterAxes(picture?.info).length;
    const shares = applies ? (settings.shares?.slice(-2) ?? null) : null;
    const options = stencilOptions({ ...sized(settings, picture?.info), shares });
    // Settings that the engine refuses are reported by the frame that uses them.
    const weights = FILTERS[settings.filter].isRank
      ? undefined
      : await engine.call("weights", options).catch(() => undefined);
    canvas.hidden = !weights;
    if (weights) draw(weights);
    if (state.settings.normalize === null) normalize.checked = weights?.divided !== false;
  }, REDRAW_DELAY_MS);
}

section.addEventListener("toggle", refresh);
watch(["picture", "settings"], refresh);
