/** Options on their way to wasm. @import { Control, DetectorOptions, FacesOption, ImageOptions } from "./gpublur.js" */

import { checkOptions, limits, minScoreOf } from "./core.js";
import { nextTask } from "./runtime.js";

/** The event loop gets a turn this often during a long call, so that a cancel can arrive. */
const BREATH_MS = 15;

/**
 * Filter options as they were when a call was made. `request.rs` reads it.
 * @typedef {object} Request
 * @property {string} json
 * @property {Uint8Array[]} attachments The bytes of masks, which as JSON would take far too long.
 * @property {string[]} [models] The names of the models that the options' searches need.
 * @property {boolean} [searches] Whether they search for what is followed through a clip: faces or text.
 */

/**
 * The name of a value's class. Unlike `instanceof`, this holds across frames.
 * @param {unknown} value
 */
export function classOf(value) {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/**
 * JSON has no NaN or infinity, so they go as text, for wasm to refuse by name.
 * @param {unknown} value
 */
function plain(value) {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (ArrayBuffer.isView(value)) return Array.from(/** @type {Float64Array} */ (value));
  if (typeof value === "bigint") return `BigInt ${value}`;
  return ["function", "symbol"].includes(typeof value) ? String(value) : value;
}

/** @param {unknown} options */
export const toJson = (options) => JSON.stringify(options ?? null, (_, value) => plain(value));

/**
 * No text may be longer than a kernel's. A huge one would not fit in wasm. The message is
 * that of `check_length` in `options/kernel/mod.rs`.
 * @param {string} text
 */
export function checkText({ length }, { kernelText } = limits()) {
  if (length <= kernelText) return;
  const [size, most] = [length, kernelText].map((bytes) => Math.ceil(bytes / 1e6));
  throw new Error(`The kernel's text is ${size} MB; the limit is ${most} MB.`);
}

/** @param {object} options @returns {Request} */
export function toRequest(options) {
  /** @type {Uint8Array[]} */
  const attachments = [];
  const bounds = limits();
  const most = bounds.brushPoints;
  const json = JSON.stringify(options, (key, value) => {
    if (value?.shape === "mask" && value.data != null) {
      if (!/^Uint8(Clamped)?Array$/.test(classOf(value.data))) {
        throw new Error(`A mask's data must be a Uint8Array, not ${classOf(value.data)}.`);
      }
      return { ...value, data: { attachment: attachments.push(new Uint8Array(value.data)) - 1 } };
    }
    // No list in any option may be longer than a brush. Writing out a huge one would take minutes.
    if (typeof value === "object" && value?.length > most) {
      throw new Error(`The list of ${key} has ${value.length} items; the limit is ${most}.`);
    }
    if (typeof value === "string") checkText(value, bounds);
    return plain(value);
  });
  return { json, attachments };
}

/** Like `toRequest`, but bad options are refused at once, before any work is done for them. @param {object} options @returns {Request} */
export function toCheckedRequest(options) {
  const request = toRequest(options);
  /** @type {string[]} */
  const models = checkOptions(request);
  return { ...request, models, searches: models.some((name) => name !== "person") };
}

/** The options that make regions from what a detector finds. */
const DETECTORS = /** @type {const} */ (["faces", "text", "secrets", "background"]);

/** @param {DetectorOptions} options */
export const hasDetector = (options) => DETECTORS.some((key) => options[key]);

/**
 * The options with what searches have found, so that they ask for no other.
 * @template {DetectorOptions} T
 * @param {T} options
 * @param {Partial<Record<keyof DetectorOptions, unknown>>} finds
 * @returns {T}
 */
export function withFound(options, finds) {
  const known = DETECTORS.filter((key) => options[key] && finds[key]);
  const entries = known.map((key) => [
    key,
    { ...Object(options[key]), found: Object(options[key]).found ?? finds[key] },
  ]);
  return { ...options, ...Object.fromEntries(entries) };
}

/** Parts the options of `findText`. @param {(Control & { read?: boolean }) | undefined} options @returns {[Control, boolean]} */
export function splitTextOptions(options) {
  const [control, { read, ...unknown }] = splitControl(options);
  refuseKeys(unknown);
  if (typeof (read ?? true) !== "boolean") {
    throw new Error(`The option read must be true or false, not ${toJson(read)}.`);
  }
  return [control, read ?? true];
}

/** The score above which these options hide a face. @param {FacesOption} options */
export const minScoreIn = ({ faces }) => minScoreOf(toJson(Object(faces).minScore));

/** The options that a request was made from. @param {Request} request @returns {ImageOptions & DetectorOptions} */
export function fromRequest({ json, attachments }) {
  return JSON.parse(json, (key, value) =>
    key === "data" ? attachments[value.attachment].slice() : value,
  );
}

/**
 * Parts the keys that steer a call from those that say what to compute.
 * @template {object} T
 * @param {(T & Control) | undefined} options
 * @returns {[Control, Omit<T, keyof Control>]}
 */
export function splitControl(options) {
  if (options != null && (typeof options !== "object" || Array.isArray(options))) {
    throw new Error(`The options must be an object, not ${toJson(options)}.`);
  }
  const { signal, onProgress, ...rest } = options ?? /** @type {T & Control} */ ({});
  if (signal != null && typeof signal.throwIfAborted !== "function") {
    throw new Error("The option signal must be an AbortSignal.");
  }
  if (onProgress != null && typeof onProgress !== "function") {
    throw new Error("The option onProgress must be a function.");
  }
  return [{ signal, onProgress }, rest];
}

/** Refuses what is left of the options once the known keys are taken out. @param {object} rest */
export function refuseKeys(rest) {
  const [key] = Object.keys(rest);
  if (key) throw new Error(`Unknown key ${toJson(key)} in the options.`);
}

/**
 * Runs a wasm call that reports its progress to a function, whose answer is whether to go on.
 * @template T
 * @param {Control} control
 * @param {(watch: (done: number) => Promise<boolean>) => Promise<T>} call
 */
export async function watched({ signal, onProgress }, call) {
  signal?.throwIfAborted();
  let furthest = 0;
  let breathed = performance.now();
  /** @type {unknown[]} */
  const thrown = [];
  /** @param {number} done */
  const report = (done) => {
    try {
      if (done > furthest) onProgress?.(done);
    } catch (error) {
      thrown.push(error);
    }
    furthest = Math.max(furthest, done);
  };
  /** @param {number} done */
  const watch = async (done) => {
    report(done);
    if (performance.now() - breathed > BREATH_MS) {
      await nextTask();
      breathed = performance.now();
    }
    return !signal?.aborted && thrown.length === 0;
  };
  try {
    const result = await call(watch);
    // The result already stands, so an error in this last report cannot undo it.
    report(1);
    return result;
  } catch (error) {
    signal?.throwIfAborted();
    throw thrown[0] ?? error;
  }
}
