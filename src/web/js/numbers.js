/** Typed arrays on their way to and from wasm. @import * as api from "./gpublur.js" */

import { classOf, toJson } from "./options.js";

const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** For each class of an array's data, the floats that it is held in. Up to 32 bits, that is exact. */
const HELD_AS = new Map([
  ...["Float32", "Float16", "Int8", "Uint8", "Uint8Clamped", "Int16", "Uint16"].map(
    heldAs("float32"),
  ),
  ...["Float64", "Int32", "Uint32", "BigInt64", "BigUint64"].map(heldAs("float64")),
]);

/** @param {"float32" | "float64"} type */
function heldAs(type) {
  return (/** @type {string} */ name) =>
    /** @type {[string, typeof type]} */ ([`${name}Array`, type]);
}

/**
 * An array's data as floats. Floats are given back as they are, and other types are converted.
 * @param {api.NumberArray} data
 * @returns {api.FloatArray}
 */
export function toFloats(data) {
  const name = classOf(data);
  const type = HELD_AS.get(name);
  if (!type)
    throw new Error(`The data must be a typed array, such as a Float32Array, not ${name}.`);
  if (name === TYPES[type].name) return /** @type {api.FloatArray} */ (data);
  const numbers = /** @type {ArrayLike<number>} */ (data);
  return name.startsWith("Big") ? Float64Array.from(numbers, Number) : new TYPES[type](numbers);
}

/**
 * An array or an image as `transfer.rs` reads it.
 * @typedef {object} Numbers
 * @property {number[]} shape
 * @property {number} channels
 * @property {keyof typeof TYPES} sampleType
 * @property {Uint8Array} bytes
 * @property {string} [axes]
 * @property {boolean} [masked]
 * @property {number} [maxval]
 */

/**
 * Describes an array or an image. The bytes are a view of the caller's, unless they had to be converted.
 * @param {api.ArraySource | api.ImageSource} source
 * @returns {Numbers}
 */
export function toNumbers(source) {
  const isArray = "shape" in source;
  const data = isArray ? toFloats(source.data) : source.data;
  /** @type {Record<string, keyof typeof TYPES | undefined>} */
  const levels = { Uint8ClampedArray: "uint8", Uint8Array: "uint8", Uint16Array: "uint16" };
  const sampleType = isArray ? HELD_AS.get(classOf(data)) : levels[classOf(data)];
  if (!sampleType) throw new Error(`The data must be a Uint8ClampedArray, not ${classOf(data)}.`);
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
    ...(isArray ? { axes: source.axes, masked: source.masked } : { maxval: source.maxval }),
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
export function fromNumbers({ shape, channels, sampleType, bytes, ...meaning }) {
  if (sampleType === "float32" || sampleType === "float64") {
    return { data: new TYPES[sampleType](bytes.buffer), shape, ...meaning };
  }
  return {
    data: new TYPES[sampleType](bytes.buffer),
    height: shape[0],
    width: shape[1],
    channels,
    ...meaning,
  };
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
