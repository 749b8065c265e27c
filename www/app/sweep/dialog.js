// Runs the sweep of radii, and shows its plot, its figures and the two plain programs. This loads on first use.

/** @import { Line, Point, Setup } from "./points.js" */
/** @import { methods } from "./worker.js" */

import { formatTime } from "../format.js";
import { offer } from "../offer.js";
import { keptRanking } from "../ranking.js";
import { state } from "../state.js";
import { isAbort, messageOf, showTask } from "../tasks.js";
import { adapterName } from "../ui/devices.js";
import { byId, make, setText } from "../ui/dom.js";
import { Bridge } from "../worker/bridge.js";
import { plot } from "./plot.js";
import { LINES, lesson, RADII, toCsv } from "./points.js";

/** The files of examples/manhattan that the sweep runs. */
const SOURCES = { "serial.rs": "The serial loop", "plain.wgsl": "The plain shader" };

/** The tuned path follows the plain shader, which leaves the GPU at its full clock. @type {Line[]} */
const ORDER = ["loop", "cpu", "shader", "gpu"];

const dialog = byId("sweep", HTMLDialogElement);
const csv = byId("sweep-csv", HTMLButtonElement);
const words = byId("sweep-lesson");

/** @type {Point[]} */
let points = [];
let stop = new AbortController();

dialog.onclose = () => stop.abort();
byId("sweep-close").onclick = () => dialog.close();

function showPlot() {
  const frame = byId("sweep-plot");
  if (dialog.open) frame.replaceChildren(plot(points, frame.getBoundingClientRect()));
}
new ResizeObserver(showPlot).observe(byId("sweep-plot"));

/** The table's first column is the plot's legend. */
function showFigures() {
  /** @param {Point | undefined} point */
  const cell = (point) =>
    point
      ? make(
          "td",
          {},
          `${point.isEstimate ? "≈ " : ""}${formatTime(point.ms)}`,
          make("small", {}, point.algorithm),
        )
      : make("td");
  const rows = Object.entries(LINES).flatMap(([line, name]) => {
    const own = points.filter((it) => it.line === line);
    const cells = RADII.map((radius) => cell(own.find((it) => it.radius === radius)));
    return own.length
      ? make("tr", {}, make("th", { scope: "row", className: line }, name), ...cells)
      : [];
  });
  const head = make(
    "tr",
    {},
    ...["Radius", ...RADII].map((it) => make("th", { scope: "col" }, String(it))),
  );
  byId("sweep-figures").replaceChildren(make("table", {}, head, ...rows));
  showPlot();
}

async function showSources() {
  const sections = Object.entries(SOURCES).map(async ([name, title]) => {
    const text = await (await fetch(new URL(`./sweep/${name}`, import.meta.url))).text();
    const summary = make("summary", {}, title, make("span", {}, `examples/manhattan/${name}`));
    return make("details", { open: true }, summary, make("pre", { tabIndex: 0 }, text));
  });
  byId("sweep-sources").replaceChildren(...(await Promise.all(sections)));
}

/** @param {Setup} setup */
function describe({ side, threads, adapter }) {
  const gpu = adapter
    ? `The GPU is ${adapterName(adapter)}.`
    : "This browser offers no GPU, so two lines are missing.";
  return `The Manhattan blur of a ${side}×${side} plane of float32 noise. The CPU backend has SIMD and up to ${threads} threads. ${gpu}`;
}

export async function runSweep() {
  stop.abort();
  stop = new AbortController();
  const { signal } = stop;
  points = [];
  csv.disabled = true;
  dialog.showModal();
  showFigures();
  setText(words, "Starting…");
  // As a task, the sweep keeps the page's own timings from running beside it.
  const task = showTask("Sweeping", () => dialog.close());
  /** @type {Bridge<typeof methods>} */
  const worker = new Bridge(new URL("./worker/sweep.js", import.meta.url));
  try {
    await showSources();
    const setup = await worker.call(
      "prepare",
      { device: state.device, ranking: keptRanking() },
      { signal },
    );
    setText(byId("sweep-subject"), describe(setup));
    for (const radius of RADII) {
      setText(words, `Timing radius ${radius}…`);
      for (const line of ORDER) {
        const point = await worker.call("measure", { line, radius }, { signal });
        if (point) points.push(point);
        showFigures();
      }
    }
    setText(words, lesson(points));
    csv.disabled = false;
    csv.onclick = () =>
      offer(new Blob([toCsv(setup, points)], { type: "text/csv" }), "gpublur-sweep.csv");
  } catch (error) {
    if (!isAbort(error)) setText(words, messageOf(error));
  } finally {
    worker.close();
    task.end();
  }
}
