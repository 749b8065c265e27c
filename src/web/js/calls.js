/** The steps that the engine's and the pictures' methods are made of. */

/** @import { Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Numbers } from "./numbers.js" */
/** @import { Request } from "./options.js" */
import { limits } from "./core.js";
import { decodeInBrowser } from "./foreign.js";
import { toNumbers } from "./numbers.js";
import { watched } from "./options.js";

/** @typedef {{ id: number, info: Omit<api.PictureInfo, "range"> }} Opened */

/** @type {api.Timings} */
const NO_TIME = { decode: 0, compile: 0, upload: 0, kernel: 0, readback: 0, encode: 0, total: 0 };

/**
 * @param {Core} core
 * @param {Uint8Array | Numbers} source
 * @returns {Promise<Opened>}
 */
export async function open(core, source) {
  if ("bytes" in source) return core.openNumbers(source);
  try {
    return core.openFile(source);
  } catch (error) {
    const started = performance.now();
    const isForeign = error instanceof Error && error.name === "ForeignFormatError";
    const image = isForeign && (await decodeInBrowser(source, limits().pixels));
    if (!image) throw error;
    const { id, info } = /** @type {Opened} */ (core.openNumbers(toNumbers(image)));
    const warnings = ["The browser decoded this picture, to 8-bit sRGB and without its metadata."];
    return { id, info: { ...info, warnings, decode: performance.now() - started } };
  }
}

/**
 * @param {Core} core
 * @param {number} id
 * @param {Request} options
 * @param {api.Control} control
 * @returns {Promise<api.Report>}
 */
export async function filter(core, id, options, control, interactive = false) {
  const report = await watched(control, (watch) => core.filter(id, options, interactive, watch));
  return { ...report, timings: { ...NO_TIME, ...report.timings } };
}

/**
 * @param {Core} core
 * @param {number} id
 * @param {Request} options
 * @param {api.Control} control
 * @param {Uint8Array} out
 * @returns {Promise<api.Report>}
 */
export async function filterInto(core, id, options, control, out) {
  const report = await watched(control, (watch) => core.filterInto(id, options, out, watch));
  if (out.length === 0) throw new Error("The array in the option out was transferred meanwhile.");
  return { ...report, timings: { ...NO_TIME, ...report.timings } };
}

/**
 * @param {Core} core
 * @param {number} id
 * @param {string} options
 * @param {api.Control} control
 * @returns {ReturnType<api.Picture["save"]>}
 */
export async function save(core, id, options, control) {
  const saved = await watched(control, (watch) => core.save(id, options, watch));
  const { readback, encode } = saved.timings;
  return { ...saved, timings: { ...NO_TIME, readback, encode, total: readback + encode } };
}

/**
 * @param {Core} core
 * @param {number} id
 * @param {api.Control} [control]
 * @returns {Promise<Numbers & { bytes: Uint8Array<ArrayBuffer> }>}
 */
export function result(core, id, control = {}) {
  return watched(control, (watch) => core.result(id, watch));
}
