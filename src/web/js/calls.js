/** The steps that the engine's and the pictures' methods are made of. */

/** @import { Codecs } from "./codecs.js" */
/** @import { Core } from "./core.js" */
/** @import { Faces } from "./faces.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Numbers } from "./numbers.js" */
/** @import { Request } from "./options.js" */
import { ForeignFormatError } from "./codecs.js";
import { limits } from "./core.js";
import { withFaces } from "./faces.js";
import { decodeInBrowser } from "./foreign.js";
import { toNumbers } from "./numbers.js";
import { watched } from "./options.js";

/** @typedef {{ id: number, info: Omit<api.PictureInfo, "range"> }} Opened */

/** The search's share of the progress of a filter that hides faces. */
const SEARCH_SHARE = 0.9;

/** @type {api.Timings} */
const NO_TIME = { decode: 0, compile: 0, upload: 0, kernel: 0, readback: 0, encode: 0, total: 0 };

/**
 * Reports a step's progress as its part of a call's, from `start` to `end`.
 * @param {api.Control} control
 * @param {number} start
 * @param {number} end
 * @returns {api.Control}
 */
export function within({ signal, onProgress }, start, end) {
  return {
    signal,
    onProgress: onProgress && ((done) => onProgress(done < 1 ? start + done * (end - start) : end)),
  };
}

/**
 * @param {Core} core
 * @param {Codecs} codecs
 * @param {Uint8Array<ArrayBuffer> | Numbers} source A file is given away.
 * @param {api.Control} control
 * @returns {Promise<Opened>}
 */
export async function open(core, codecs, source, control) {
  const isFile = !("bytes" in source);
  const started = performance.now();
  const { id, info } = isFile
    ? await decode(core, codecs, source, control)
    : core.openNumbers(source);
  return { id, info: { ...info, decode: isFile ? performance.now() - started : 0 } };
}

/** @param {Core} core @param {Codecs} codecs @param {Uint8Array<ArrayBuffer>} file @param {api.Control} control */
async function decode(core, codecs, file, control) {
  try {
    return core.openDecoded(...(await codecs.run([new Uint8Array(), file], control)));
  } catch (error) {
    const image =
      error instanceof ForeignFormatError && (await decodeInBrowser(error.file, limits().pixels));
    if (!image) throw error;
    control.signal?.throwIfAborted();
    const { id, info } = core.openNumbers(toNumbers(image));
    const warnings = ["The browser decoded this picture, to 8-bit sRGB and without its metadata."];
    return { id, info: { ...info, warnings } };
  }
}

/**
 * Calls `run`, but first finds the faces if the request asks for them, and makes them its regions.
 * @template {api.Report} T
 * @param {Core} core
 * @param {Faces} faces
 * @param {number} id
 * @param {Request} request
 * @param {api.Control} control
 * @param {(request: Request, control: api.Control) => Promise<T>} run
 * @returns {Promise<T>}
 */
export async function hidingFaces(core, faces, id, request, control, run) {
  if (!request.faces) return run(request, control);
  const found = await faces.find(core, id, within(control, 0, SEARCH_SHARE));
  const { edit, warnings } = withFaces(request, found.regions);
  const report = await run(edit, within(control, SEARCH_SHARE, 1));
  warnings.push(...found.warnings, ...report.warnings);
  return { ...report, faces: found.regions, warnings };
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
 * @param {Codecs} codecs
 * @param {number} id
 * @param {string} options
 * @param {api.Control} control
 * @returns {ReturnType<api.Picture["save"]>}
 */
export async function save(core, codecs, id, options, control) {
  const { bytes: job, format, isOnGpu } = core.planSave(id, options);
  const started = performance.now();
  const samples = await result(core, id, { signal: control.signal });
  const readback = isOnGpu ? performance.now() - started : 0;
  const [header, bytes] = await codecs.run([job, samples.bytes], control);
  const total = performance.now() - started;
  const timings = { ...NO_TIME, readback, encode: total - readback, total };
  return { ...core.finishSave(id, header), bytes, format, timings };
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
