// gpublur itself, loaded from an untouched copy of the npm package beside the benchmark.

import { ARRAY_TOLERANCE, arrayError } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { wakeGpu } from "../measure/wake.js";

/** @import { ArrayData, Backend, Engine, EngineOptions, StencilOptions } from "gpublur" */
/** @import { Edge } from "../measure/check.js" */
/** @import { Stencil } from "../measure/stencils.js" */
/** @import { Outcome } from "../types.js" */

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

/** @type {(...job: Parameters<typeof timeArrayCall>) => Promise<Outcome>} */
export async function timeArray(engine, { data, shape }, options, stencil) {
  const { backend } = engine;
  const call = await timeArrayCall(engine, { data, shape }, options, stencil);
  const measured = await withPicture(engine, { data, shape }, async (array) => {
    if (backend === "gpu") await wakeGpu();
    return array.measure(options);
  });
  expectBackend(backend, measured);
  return { ...call, kernel: measured.median, note: measured.algorithm };
}
