// Runs the chosen suites one after another. A suite that fails or hangs costs only its own rows.

import { messageOf, recorder } from "./measure/record.js";
import { FULL, SMALL } from "./sizes.js";
import camera from "./suites/camera.js";
import page from "./suites/page.js";

/** @import { BenchOptions, Results, Row, Sizes, SuiteResult } from "./types.js" */

export const SUITES = {
  ranking: "The adapter, and the shaders chosen for it",
  first: "The first call, before any shader is compiled",
  radius: "Time against radius, beside a copy, a plain shader and TensorFlow.js",
  separable: "Gaussian and box",
  volume: "Steps of a 3D simulation",
  heat: "Many steps: of the heat equation, of a mean in float64, and of a wide window",
  median: "The median of a plane and of a photograph",
  cpuMedian: "The median without a GPU, beside OpenCV.js (a 13 MB download)",
  sweep: "Cost per cell against radius, steps, shape and depth",
  trip: "An array to the GPU and back, beside the same bytes with no filter",
  choice: "The default backend beside gpu and cpu, from 64×64 up",
  photo: "A photograph's kernels, beside a copy and as many samples in planes",
  jpeg: "From JPEG to JPEG, beside a canvas",
  vips: "A photograph's Gaussian without a GPU, beside wasm-vips (a 5 MB download)",
  cpu: "Without a GPU, beside OpenCV.js (a 13 MB download)",
  rgba: "A picture's Gaussian, beside canvas, stackblur-canvas and glur",
  regions: "Frames with one face, twenty faces and a soft background",
  faces: "Finding the faces in a crowd",
  text: "Finding the lines and the secrets in a screenshot",
  video: "Live frames, and a video file beside encoding it again",
  camera: "A camera's track with its faces hidden, or its background blurred",
  cancel: "How soon each kind of filtering stops when it is cancelled",
  memory: "The memory that a phone's largest photograph takes",
  scale: "Time and memory up to 100 megapixels (needs about 4 GB)",
  page: "How quickly the page follows its slider and a dragged region",
};

/** The suites that a worker cannot run. @type {Record<string, typeof page | undefined>} */
const ON_THE_PAGE = { page, camera };

async function describeMachine() {
  // Chromium never answers if it is told to use a GPU that is not there.
  const silence = new Error("The browser's GPU does not answer. Without one, pass --software.");
  const adapter = await Promise.race([
    navigator.gpu?.requestAdapter({ powerPreference: "high-performance" }),
    /** @type {Promise<never>} */ (new Promise((_, reject) => setTimeout(reject, 20_000, silence))),
  ]);
  const { description, vendor, architecture, isFallbackAdapter } = adapter?.info ?? {};
  const gpu = adapter ? description || `${vendor} ${architecture}` : "no WebGPU";
  const browser = navigator.userAgent.match(/(Firefox|Chrome|Version)\/[\d.]+/)?.[0];
  const threads = `${navigator.hardwareConcurrency} CPU threads`;
  return `${gpu}${isFallbackAdapter ? " (software)" : ""}, ${threads}, ${browser}`;
}

/**
 * @param {string} suite
 * @param {Sizes} sizes
 * @param {(row: Row) => void} keep
 * @param {AbortSignal} ended
 * @returns {Promise<void>}
 */
function runInWorker(suite, sizes, keep, ended) {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  ended.addEventListener("abort", () => worker.terminate());
  worker.postMessage({ suite, sizes });
  return new Promise((resolve, reject) => {
    worker.onerror = (event) => reject(new Error(event.message ?? "The worker did not load."));
    worker.onmessage = ({ data }) => {
      if (data.row) keep(data.row);
      else if (data.failure) reject(new Error(data.failure));
      else resolve();
    };
  });
}

/**
 * @param {SuiteResult} result Filled in as the suite runs.
 * @param {Sizes} sizes
 * @param {() => void} onRow
 */
async function runSuite(result, sizes, onRow) {
  const start = performance.now();
  const end = new AbortController();
  /** @param {Row} row */
  const keep = (row) => {
    if (end.signal.aborted) return;
    result.rows.push(row);
    onRow();
  };
  const limit = sizes.suiteLimitSeconds;
  try {
    await Promise.race([
      ON_THE_PAGE[result.suite]?.(sizes, recorder(keep), end.signal) ??
        runInWorker(result.suite, sizes, keep, end.signal),
      new Promise((_, reject) => setTimeout(reject, 1000 * limit, `stopped after ${limit} s`)),
    ]);
  } catch (error) {
    result.failure = messageOf(error);
  }
  end.abort();
  result.seconds = (performance.now() - start) / 1000;
}

/** @type {(suites: string[], sizes: object) => void} */
export function checkNames(suites, sizes) {
  const unknown = [
    ...suites.filter((suite) => !(suite in SUITES)),
    ...Object.keys(sizes).filter((size) => !(size in FULL)),
  ];
  if (unknown.length) throw new Error(`No such suite or size: ${unknown.join(", ")}.`);
}

/**
 * @param {BenchOptions} options
 * @param {(results: Results) => void} onProgress
 * @returns {Promise<Results>}
 */
export async function runBench({ suites = Object.keys(SUITES), small, sizes }, onProgress) {
  checkNames(suites, sizes ?? {});
  /** @type {Results} */
  const results = { machine: await describeMachine(), suites: [] };
  for (const suite of suites) {
    const result = { suite, seconds: 0, rows: [] };
    results.suites.push(result);
    onProgress(results);
    await runSuite(result, { ...(small ? SMALL : FULL), ...sizes }, () => onProgress(results));
    console.log(JSON.stringify({ machine: results.machine, suites: [result] }));
  }
  onProgress(results);
  return results;
}
