// gpublur itself, loaded from an untouched copy of the npm package beside the benchmark.

import { ARRAY_TOLERANCE, arrayError } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { wakeGpu } from "../measure/wake.js";

/** @import { ArrayData, Backend, Engine, EngineOptions, StencilOptions } from "gpublur" */
/** @import { Edge } from "../measure/check.js" */
/** @import { Stencil } from "../measure/stencils.js" */
/** @import { Outcome } from "../types.js" */

/** A kernel this long brings the GPU to its full clock by itself. */
const KEEPS_GPU_AWAKE_MS = 100;

const ENGINES = /** @type {const} */ ([
  ["gpublur gpu", { backend: "gpu" }],
  ["gpublur cpu", { backend: "cpu" }],
  ["gpublur cpu, one thread", { backend: "cpu", workers: 0 }],
  ["serial reference", { backend: "serial" }],
]);

/** The name and the options of each way to run these backends. @param {string[]} backends */
export const enginesAmong = (backends) => ENGINES.filter(([, it]) => backends.includes(it.backend));

/** The package, ready for use. */
export async function loadLibrary() {
  const url = new URL("gpublur/gpublur.js", location.href).href;
  /** @type {typeof import("gpublur")} */
  const library = await import(/* @vite-ignore */ url);
  await library.default();
  return library;
}

/**
 * The error of a picture's result by the serial reference, and what is allowed.
 * @param {import("gpublur").Picture} picture
 */
export async function verified(picture) {
  const { maxError, tolerance } = await (await loadLibrary()).verify(await picture.evidence());
  return { error: maxError, tolerance };
}

/**
 * Lends an engine to `use`, and closes it afterwards.
 * @template T
 * @param {EngineOptions & { backend: Backend }} options
 * @param {(engine: Engine) => Promise<T>} use
 */
export async function withEngine(options, use) {
  const engine = await (await loadLibrary()).Engine.create(options);
  try {
    return await use(engine);
  } finally {
    await engine.close();
  }
}

/**
 * Lends a picture to `use`, and closes it afterwards.
 * @template T
 * @param {Engine} engine
 * @param {Parameters<Engine["open"]>[0]} source
 * @param {(picture: import("gpublur").Picture) => Promise<T>} use
 */
export async function withPicture(engine, source, use) {
  const picture = await engine.open(source);
  try {
    return await use(picture);
  } finally {
    await picture.close();
  }
}

/**
 * An engine that recovers from a fault on another backend must not pass for the one asked for.
 * @param {Backend} backend
 * @param {{ backend: Backend, warnings?: string[] }} report
 */
export function expectBackend(backend, report) {
  if (report.backend === backend) return;
  throw new Error(`ran on ${report.backend}, not ${backend}. ${report.warnings?.join(" ") ?? ""}`);
}

/**
 * Times `filterArray` from array to array, and checks its answer. The kernel time is that of the
 * last call, which suits the serial reference; `timeArray` measures it with more care.
 * @param {Engine} engine
 * @param {ArrayData} source
 * @param {StencilOptions & { edge?: Edge }} options
 * @param {Stencil} stencil The same stencil, for the check.
 */
export async function timeArrayCall(engine, source, options, stencil) {
  const { backend } = engine;
  const { ms, value } = await timeWall(() =>
    engine.filterArray(source.data, source.shape, options),
  );
  expectBackend(backend, value);
  return {
    kernel: value.timings.kernel,
    endToEnd: ms,
    error: arrayError(source, value.data, stencil, options.edge ?? "renormalize"),
    tolerance: ARRAY_TOLERANCE,
  };
}

/**
 * The time of the filter alone. Calls made after it run the same shaders that it timed.
 * @param {Engine} engine
 * @param {import("gpublur").Picture} picture
 * @param {import("gpublur").ImageOptions} options
 */
export async function timeKernel({ backend }, picture, options) {
  let measured = await picture.measure(options);
  // The first measurement waits for compiles, and meanwhile the GPU's clock may drop.
  if (backend === "gpu" && measured.median < KEEPS_GPU_AWAKE_MS) {
    await wakeGpu();
    measured = await picture.measure(options);
  }
  expectBackend(backend, measured);
  const clock = measured.clock === "timestamp" ? "" : "; kernel time by the wall clock";
  return { kernel: measured.median, note: measured.algorithm + clock };
}

/** @type {(...job: Parameters<typeof timeArrayCall>) => Promise<Outcome>} */
export async function timeArray(engine, { data, shape }, options, stencil) {
  const source = { data, shape };
  const kernel = await withPicture(engine, source, (array) => timeKernel(engine, array, options));
  return { ...(await timeArrayCall(engine, source, options, stencil)), ...kernel };
}

/**
 * The kernel time on a source, and the samples that the filter gives.
 * @param {Engine} engine
 * @param {Parameters<Engine["open"]>[0]} source
 * @param {import("gpublur").ImageOptions} options
 */
export function kernelAndResult(engine, source, options) {
  const { backend } = engine;
  return withPicture(engine, source, async (picture) => {
    const timed = await timeKernel(engine, picture, options);
    expectBackend(backend, await picture.filter(options));
    return { ...timed, result: (await picture.read()).data };
  });
}

/** Where one call's time went, for a note. @param {Partial<import("gpublur").Timings>} timings */
export const stagesOf = (timings) =>
  Object.entries(timings)
    .filter(([stage, ms]) => ms > 0 && stage !== "total")
    .map(([stage, ms]) => `${stage} ${ms.toFixed(1)}`)
    .join(", ");
