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

/** @type {(megapixels: number, aspect: number) => [width: number, height: number]} */
function sidesOf(megapixels, aspect) {
  const width = Math.round(Math.sqrt(megapixels * 1e6 * aspect));
  return [width, Math.round((megapixels * 1e6) / width)];
}

/**
 * A picture of hard-edged blocks at two scales, with grain.
 * @param {number} megapixels
 * @param {"opaque" | "translucent"} alpha
 * @returns {Pixels & { data: Uint8ClampedArray<ArrayBuffer> }}
 */
export function blockPicture(megapixels, alpha, aspect = 4 / 3) {
  const [width, height] = sidesOf(megapixels, aspect);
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
 * An opaque picture that compresses like a photograph: its colour changes slowly, and its
 * brightness has hard edges, texture and grain.
 * @param {number} megapixels
 */
export function photoPicture(megapixels) {
  const [width, height] = sidesOf(megapixels, 4 / 3);
  const next = randomBits(4);
  const data = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i += 4) {
      const [across, down] = [Math.sin(x / 310 + y / 470), Math.sin(y / 230 - x / 590)];
      const edges = Math.sin(x / 41 + 5 * down) + Math.sin(y / 53 + 5 * across) > 0 ? 45 : -45;
      const texture = 14 * across * Math.sin(x / 2.3 + 30 * down) * Math.sin(y / 3.1);
      const brightness = 120 + edges + texture + (next() % 13);
      data[i] = brightness + 35 * across;
      data[i + 1] = brightness;
      data[i + 2] = brightness + 35 * down;
    }
  }
  return new ImageData(data, width, height);
}

/**
 * A picture's red, green and blue, interleaved.
 * @param {Pixels} picture
 */
export function withoutAlpha({ data, width, height }) {
  const colours = new Uint8Array(3 * width * height);
  for (let i = 0; i < colours.length; i++) colours[i] = data[i + Math.floor(i / 3)];
  return { data: colours, shape: [height, width], channels: 3 };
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
