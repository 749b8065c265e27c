/** The steps that the engine's and the pictures' methods are made of. */

/** @import { Packet } from "./codec.js" */
/** @import { Codecs } from "./codecs.js" */
/** @import { Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Numbers } from "./numbers.js" */
/** @import { Request } from "./options.js" */
import { FAILED } from "./codec.js";
import { ForeignFormatError } from "./codecs.js";
import { toNumbers } from "./numbers.js";
import { watched } from "./options.js";
import { decodeInBrowser } from "./sources.js";
import { warning } from "./warnings.js";

/**
 * @typedef {object} Opened
 * @property {number} id The picture, or a file's first frame.
 * @property {Omit<api.PictureInfo, "range"> & Partial<api.ClipInfo>} info Only a clip has `times`.
 * @property {Packet["bodies"]} [frames] The samples of each frame, if there are several.
 */

/** Memory for a result, since fresh memory takes as long as the GPU. @typedef {{ bytes?: Uint8Array }} Spare */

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
 * @param {Uint8Array} [plan] How a file is read, from `planOpen`.
 * @param {Spare} [spare] Is given the memory in which a still was decoded.
 * @returns {Promise<Opened>}
 */
export async function open(core, codecs, source, control, plan, spare) {
  const isFile = !("bytes" in source);
  const started = performance.now();
  /** @type {Opened} */
  const opened = isFile
    ? await decode(core, codecs, source, control, plan, spare)
    : core.openNumbers(source);
  return { ...opened, info: { ...opened.info, decode: isFile ? performance.now() - started : 0 } };
}

/** @param {Core} core @param {Codecs} codecs @param {Uint8Array<ArrayBuffer>} file @param {api.Control} control @param {Uint8Array} [plan] @param {Spare} [spare] */
async function decode(core, codecs, file, control, plan, spare) {
  try {
    const request = {
      message: /** @type {Packet["message"]} */ (plan),
      bodies: [file],
    };
    const { message, bodies } = await codecs.run(request, control);
    if (spare && bodies.length === 1) spare.bytes = bodies[0];
    return {
      ...core.openDecoded(message, bodies[0]),
      frames: bodies.length > 1 ? bodies : undefined,
    };
  } catch (error) {
    const image = error instanceof ForeignFormatError && (await decodeInBrowser(error.file));
    if (!image) throw error;
    control.signal?.throwIfAborted();
    const { id, info } = core.openNumbers(toNumbers(image));
    const sentence =
      "The browser decoded this picture, to one frame of 8-bit sRGB with no metadata.";
    return { id, info: { ...info, ...warning("browser-decoded", sentence) } };
  }
}

/**
 * @param {Core} core
 * @param {number} id
 * @param {Request} options
 * @param {api.Control} control
 * @param {{ interactive?: boolean, isOneShot?: boolean }} [kind]
 * @returns {Promise<api.Report>}
 */
export async function filter(core, id, options, control, { interactive, isOneShot } = {}) {
  const report = await watched(control, (watch) =>
    core.filter(id, options, Boolean(interactive), Boolean(isOneShot), watch),
  );
  return withAllStages(report);
}

/**
 * @param {Core} core
 * @param {Codecs} codecs
 * @param {number} id
 * @param {string} options
 * @param {api.Control} control
 * @param {Spare} [spare]
 * @returns {ReturnType<api.Picture["save"]>}
 */
export async function save(core, codecs, id, options, control, spare) {
  // Only gpublur/slim lacks the method.
  if (!core.planSave) throw new Error(FAILED);
  const { format, isOnGpu } = core.planSave(id, options);
  const started = performance.now();
  const samples = await addToSave(core, id, id, control, spare);
  const readback = isOnGpu ? performance.now() - started : 0;
  const file = await encode(core, codecs, id, [samples], control);
  const total = performance.now() - started;
  return { ...file, format, timings: { ...NO_TIME, readback, encode: total - readback, total } };
}

/**
 * Adds the result of the picture `frame` to a planned save, and gives its samples.
 * @param {Core} core
 * @param {number} id
 * @param {number} frame
 * @param {api.Control} control
 * @param {Spare} [spare]
 */
export const addToSave = (core, id, frame, { signal }, spare) =>
  /** @type {Promise<Uint8Array<ArrayBuffer>>} */ (
    watched({ signal }, (watch) => core.addToSave(id, frame, spare?.bytes, watch))
  );

/**
 * Ends a save.
 * @param {Core} core
 * @param {Codecs} codecs
 * @param {number} id
 * @param {Packet["bodies"]} bodies The samples of each frame that was added.
 * @param {api.Control} control
 * @returns {Promise<Omit<api.SavedFile, "format"> & api.Warnings>}
 */
export async function encode(core, codecs, id, bodies, control) {
  const message = /** @type {Packet["message"]} */ (core.saveRequest(id));
  const answer = await codecs.run({ message, bodies }, control);
  return { ...core.finishSave(id, answer.message), bytes: answer.bodies[0] };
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
