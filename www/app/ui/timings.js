// The bar chart of where the time goes, and the speed-up over the serial reference.

/** @import { Backend } from "gpublur" */

import { formatRate, formatTime, formatValue } from "../format.js";
import { measureNow, measuresUnasked, pixelCount, unmeasured } from "../measure.js";
import { state, update, watch } from "../state.js";
import { showError } from "../tasks.js";
import { adapterName } from "./devices.js";
import { byId, make, setText } from "./dom.js";

/** The bars run from this time up, on a logarithmic scale, since they differ a millionfold. */
const SHORTEST_BAR_MS = 0.01;
/** A coarse clock can read zero, and a ratio with zero would say nothing. */
const SHORTEST_TIME_MS = 0.001;

const CLOCKS = {
  timestamp: "GPU timestamps",
  wall: "the wall clock",
  estimate: "a part of the picture",
};
const NAMES = {
  decode: "Decode",
  compile: "Compile",
  upload: "Upload",
  gpu: "GPU kernel",
  readback: "Read-back",
  encode: "Encode",
  cpu: "CPU",
  serial: "Serial",
};
/** @typedef {keyof typeof NAMES} Stage */
/** @type {Stage[]} */
const GPU_STAGES = ["compile", "upload", "gpu", "readback"];

const section = byId("timings", HTMLDetailsElement);
const body = byId("chart", HTMLTableElement).tBodies[0];

const rows = /** @type {Stage[]} */ (Object.keys(NAMES)).map((stage) => {
  const bar = make("span", { className: `bar ${stage}` });
  const [time, rate] = [make("td"), make("td", { className: "rate" })];
  const name = make("th", { scope: "row" }, NAMES[stage]);
  const row = body.appendChild(make("tr", {}, name, make("td", {}, bar), time, rate));
  return { stage, row, bar, time, rate };
});

/** @param {Stage} stage @returns {stage is Backend} */
const isKernel = (stage) => stage === "gpu" || stage === "cpu" || stage === "serial";

/** The median where there is one, and until then the single run. @param {Stage} stage */
function timeOf(stage) {
  const { timings } = state;
  if (!isKernel(stage)) return timings[stage];
  const { kernels, run } = timings;
  // A run that the GPU was left to finish by itself has no time.
  const isTimed = run?.backend === stage && (stage !== "gpu" || run.kernel > 0);
  const ms = kernels[stage]?.median ?? (isTimed ? run.kernel : undefined);
  return ms === undefined ? ms : Math.max(ms, SHORTEST_TIME_MS);
}

/** @param {number} ratio */
const times = (ratio) => `${formatValue(ratio)}×`;

/** The reference sums every tap, so a speed-up over it is not the processor's alone. @param {Backend} backend */
function cause(backend) {
  const { algorithm = "" } = state.timings.kernels[backend] ?? state.timings.run ?? {};
  if (algorithm.includes("fft"))
    return " That counts the gain of an FFT, which does less arithmetic.";
  return state.regions.length ? "" : ` Its algorithm is ${algorithm}.`;
}

function speedUp() {
  const { run, kernels, upload, readback } = state.timings;
  const [gpu, cpu, serial] = [timeOf("gpu"), timeOf("cpu"), timeOf("serial")];
  if (!serial || run?.backend === "serial") return "";
  const about = kernels.serial?.clock === "estimate" ? "about " : "";
  if (!gpu)
    return cpu
      ? `The CPU runs at ${about}${times(serial / cpu)} the serial speed.${cause("cpu")}`
      : "";
  const kernel = `The GPU kernel runs at ${about}${times(serial / gpu)} the serial speed`;
  if (upload === undefined || readback === undefined) return `${kernel}.${cause("gpu")}`;
  const whole = upload + gpu + readback;
  const best = Math.min(cpu ?? Infinity, serial);
  const winner =
    best < gpu ? " The CPU won." : best < whole ? " Counting transfers, the CPU won." : "";
  return `${kernel}, and ${times(serial / whole)} with transfers.${cause("gpu")}${winner}`;
}

/** What ran, where, and how it was timed. */
function provenance() {
  const { run, kernels } = state.timings;
  if (!state.engine || !run) return "";
  const { adapters, warnings } = state.engine;
  const where = run.backend === "gpu" ? adapters.map(adapterName).join(" and ") : "the CPU";
  const measured = kernels[run.backend];
  const how =
    measured && measured.repeats > 1
      ? `Median of ${measured.repeats} runs by ${CLOCKS[measured.clock]}, from ${formatTime(measured.min)} to ${formatTime(measured.max)}.`
      : timeOf(run.backend)
        ? "Timed once."
        : "Not timed yet.";
  const estimate = kernels.serial?.clock === "estimate" ? ["Serial is an estimate."] : [];
  return [
    state.regions.length ? `On ${where}.` : `On ${where}: ${(measured ?? run).algorithm}.`,
    how,
    ...estimate,
    ...warnings,
  ].join(" ");
}

function showChart() {
  const { run, kernels } = state.timings;
  const longest = Math.max(1, ...rows.map(({ stage }) => timeOf(stage) ?? 0));
  const length = (/** @type {number} */ ms) => Math.log1p(ms / SHORTEST_BAR_MS);
  for (const { stage, row, bar, time, rate } of rows) {
    const ms = timeOf(stage);
    const isEstimate = isKernel(stage) && kernels[stage]?.clock === "estimate";
    row.hidden = run?.backend !== "gpu" && GPU_STAGES.includes(stage);
    bar.style.width = `${(100 * length(ms ?? 0)) / length(longest)}%`;
    setText(time, ms === undefined ? "–" : `${isEstimate ? "≈ " : ""}${formatTime(ms)}`);
    // A rate counts every pixel of one picture. Regions cover only some, and a clip's file has many more.
    const isOfClip = state.picture?.info.times && (stage === "decode" || stage === "encode");
    const hasRate =
      ms && stage !== "compile" && !isOfClip && !(isKernel(stage) && state.regions.length);
    setText(rate, hasRate ? formatRate(pixelCount(), ms) : "");
  }
  setText(byId("speed-up"), speedUp());
  setText(byId("adapter"), provenance());
  byId("measure").hidden = measuresUnasked() || !unmeasured().length;
}

function showTimings() {
  const { run } = state.timings;
  const ms = run && timeOf(run.backend);
  const summary = run && `${NAMES[run.backend].split(" ")[0]} ${ms ? formatTime(ms) : ""}`;
  setText(byId("timings-summary"), summary ?? "");
  if (section.open) showChart();
}

byId("measure").onclick = measureNow;
byId("sweep-run").onclick = () =>
  import("../sweep/dialog.js").then(({ runSweep }) => runSweep(), showError);
section.addEventListener("toggle", () => update({ showsTimings: section.open }));
watch(["job"], () => {
  section.open = state.job === "soften";
  update({ showsTimings: section.open });
});
watch(["timings", "engine", "showsTimings"], showTimings);
