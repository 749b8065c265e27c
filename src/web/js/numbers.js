/** Typed arrays on their way to and from wasm. @import * as api from "./gpublur.js" */

import { classOf, toJson } from "./options.js";

const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

/**
 * Twin: `Numbers` in `transfer.rs`.
 * @typedef {object} Numbers
 * @property {number[]} shape
 * @property {number} channels
 * @property {keyof typeof TYPES} sampleType
 * @property {Uint8Array} bytes
 */

/**
 * Describes an array or an image. The bytes are a view of the caller's, not a copy.
 * @param {api.ArrayData | api.ImageSource} source
 * @returns {Numbers}
 */
export function toNumbers(source) {
  const { data } = source;
  const isArray = "shape" in source;
  /** @type {Record<string, keyof typeof TYPES | undefined>} */
  const accepted = isArray
    ? { Float32Array: "float32", Float64Array: "float64" }
    : { Uint8ClampedArray: "uint8", Uint8Array: "uint8", Uint16Array: "uint16" };
  const sampleType = accepted[classOf(data)];
  if (!sampleType) {
    const needed = isArray ? "a Float32Array or a Float64Array" : "a Uint8ClampedArray";
    throw new Error(`The data must be ${needed}, not ${classOf(data)}.`);
  }
  if (isArray && typeof source.shape?.length !== "number") {
    throw new Error(
      `The shape must be a list such as [height, width], not ${toJson(source.shape)}.`,
    );
  }
  const shape = isArray ? Array.from(source.shape) : [source.height, source.width];
  if (!shape.every((side) => Number.isSafeInteger(side) && side >= 0)) {
    throw new Error(`The shape must be whole numbers above 0, not ${toJson(shape)}.`);
  }
  const channels = isArray ? 1 : (source.channels ?? 4);
  return {
    shape,
    channels,
    sampleType,
    bytes: new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
  };
}

/**
 * The bytes of the caller's array for a result, if that is like the input.
 * @param {ArrayBufferView | undefined} out
 * @param {ArrayBufferView} data
 */
export function bytesToFill(out, data) {
  if (out == null) return undefined;
  const [kind, needed] = [out, data].map((array) => classOf(array).replace("Clamped", ""));
  if (kind !== needed || out.byteLength !== data.byteLength) {
    throw new Error(`The option out must hold as many numbers as the data, in a ${classOf(data)}.`);
  }
  return new Uint8Array(out.buffer, out.byteOffset, out.byteLength);
}

/**
 * @param {Numbers & { bytes: Uint8Array<ArrayBuffer> }} numbers
 * @returns {api.ArrayData | api.ImageSamples}
 */
export function fromNumbers({ shape, channels, sampleType, bytes }) {
  if (sampleType === "float32" || sampleType === "float64") {
    return { data: new TYPES[sampleType](bytes.buffer), shape };
  }
  return { data: new TYPES[sampleType](bytes.buffer), height: shape[0], width: shape[1], channels };
}

/**
 * An `ImageData`, or its fields where the class is missing.
 * @param {ArrayBufferLike} buffer
 * @param {number} width
 * @param {number} height
 * @param {PredefinedColorSpace} [colorSpace]
 * @returns {ImageData}
 */
export function toImageData(buffer, width, height, colorSpace = "srgb") {
  const data = new Uint8ClampedArray(/** @type {ArrayBuffer} */ (buffer));
  return typeof ImageData === "function"
    ? new ImageData(data, width, height, { colorSpace })
    : /** @type {ImageData} */ ({ data, width, height, colorSpace });
}
