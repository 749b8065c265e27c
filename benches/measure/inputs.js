// Seeded inputs, the same in every run.

/** @import { Pixels } from "gpublur" */

/**
 * A xorshift generator of unsigned 32-bit integers.
 * @param {number} seed
 */
export function randomBits(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 0;
  };
}

/**
 * Values from 0 to 1: noise on wide stripes, so that even a wide blur of it is not flat.
 * @param {readonly number[]} shape
 */
export function noisyArray(shape) {
  const next = randomBits(1);
  const data = new Float32Array(shape.reduce((count, side) => count * side));
  const stripe = data.length / 5;
  for (let i = 0; i < data.length; i++) {
    data[i] = next() / 2 ** 33 + (Math.floor(i / stripe) % 2) / 2;
  }
  return { data, shape, input: `${shape.join("×")} float32` };
}

/**
 * A 4:3 picture of hard-edged blocks at two scales, with grain.
 * @param {number} megapixels
 * @param {"opaque" | "translucent"} alpha
 * @returns {Pixels & { data: Uint8ClampedArray<ArrayBuffer> }}
 */
export function blockPicture(megapixels, alpha) {
  const width = Math.round(Math.sqrt((megapixels * 1e6 * 4) / 3));
  const height = Math.round((megapixels * 1e6) / width);
  const next = randomBits(2);
  const words = new Uint32Array(width * height);
  const leastAlpha = alpha === "opaque" ? 0xff000000 : 0x80000000;
  /** @type {(x: number, y: number) => number} */
  const colour = (x, y) => Math.imul(x * 7919 + y * 104729 + 1, 0x85ebca6b) ^ (x * y * 0x6c0789);
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const blocks = (colour(x >> 8, y >> 8) & 0xc0c0c0c0) | (colour(x >> 4, y >> 4) & 0x3c3c3c3c);
      words[i++] = leastAlpha | blocks | (next() & 0x030303);
    }
  }
  return { data: new Uint8ClampedArray(words.buffer), width, height };
}

/**
 * The picture as a PAM file, the one RGBA format that needs no encoder.
 * @param {Pixels} picture
 */
export function pamFile({ data, width, height }) {
  const header = new TextEncoder().encode(
    `P7\nWIDTH ${width}\nHEIGHT ${height}\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n`,
  );
  const file = new Uint8Array(header.length + data.length);
  file.set(header);
  file.set(data, header.length);
  return file;
}
