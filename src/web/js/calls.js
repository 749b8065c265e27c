/** The steps that the engine's and the pictures' methods are made of. */

/** @import { Parts } from "./codec.js" */
/** @import { Codecs } from "./codecs.js" */
/** @import { Core } from "./core.js" */
/** @import { Faces } from "./faces.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Numbers } from "./numbers.js" */
/** @import { Request } from "./options.js" */
import { FAILED } from "./codec.js";
import { ForeignFormatError } from "./codecs.js";
import { within } from "./convert.js";
import { faceWarnings, withFaces } from "./faces.js";
import { toNumbers } from "./numbers.js";
import { fromRequest, toRequest, watched } from "./options.js";
import { decodeInBrowser } from "./sources.js";

/**
 * @typedef {object} Opened For an animation, this is its first frame.
 * @property {number} id
 * @property {Omit<api.PictureInfo, "range">} info
 * @property {{ timing: Float64Array<ArrayBuffer>, frames: Parts }} [animation] See `codec.rs`.
 */

/** The search's share of the progress of a filter that hides faces. */
const SEARCH_SHARE = 0.9;

/** @type {api.Timings} */
export const NO_TIME = {
  decode: 0,
  compile: 0,
  upload: 0,
  kernel: 0,
  readback: 0,
  encode: 0,
  total: 0,
};

/** Wasm reports only the stages that it runs. @param {api.Report} report @returns {api.Report} */
export const withAllStages = (report) => ({
  ...report,
  timings: { ...NO_TIME, ...report.timings },
});

/**
 * @param {Core} core
 * @param {Codecs} codecs
 * @param {Uint8Array<ArrayBuffer> | Numbers} source A file is given away.
 * @param {api.Control} control
 * @returns {Promise<Opened>}
 */
export async function open(core, codecs, source, control, allFrames = false) {
  const isFile = !("bytes" in source);
  const started = performance.now();
  /** @type {Opened} */
  const opened = isFile
    ? await decode(
        core,
        codecs,
        [new Uint8Array(), source, ...(allFrames ? [Uint8Array.of(1)] : [])],
        control,
      )
    : core.openNumbers(source);
  return { ...opened, info: { ...opened.info, decode: isFile ? performance.now() - started : 0 } };
}

/** @param {Core} core @param {Codecs} codecs @param {Parts} job @param {api.Control} control */
async function decode(core, codecs, job, control) {
  try {
    const [header, first, timing, ...later] = await codecs.run(job, control);
    const animation = timing && {
      timing: new Float64Array(timing.buffer),
      frames: [first, ...later],
    };
    return { ...core.openDecoded(header, first), animation };
  } catch (error) {
    const image = error instanceof ForeignFormatError && (await decodeInBrowser(error.file));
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
  const options = fromRequest(request);
  const edit = toRequest(withFaces(options, request.faces, found.regions));
  const report = await run(edit, within(control, SEARCH_SHARE, 1));
  const warnings = [
    ...faceWarnings(options, found.regions.length),
    ...found.warnings,
    ...report.warnings,
  ];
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
  return withAllStages(report);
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
  return withAllStages(report);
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
  // Only gpublur/slim lacks the method.
  if (!core.planSave) throw new Error(FAILED);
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
 * What to warn of in a save. It throws if filters were asked for and none succeeded: whoever overlooks
 * that would otherwise publish what they were meant to hide.
 * @param {number} asked The calls of `filter` so far.
 * @param {number} [succeeded] The last of them that did.
 */
export function checkFiltered(asked, succeeded = 0) {
  if (!asked) return ["No filter has been applied, so the file holds the original picture."];
  if (!succeeded) {
    throw new Error(
      "Nothing was saved: no filter has succeeded, so the file would hold the original.",
    );
  }
  const isStale = succeeded < asked;
  return isStale
    ? ["The last filter did not succeed, so the file holds the result before it."]
    : [];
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
