/** Pixels from what only a browser has: its pictures, canvases and frames, and its decoders. */

import { limits } from "./core.js";
import { classOf } from "./options.js";

/** @typedef {ImageBitmapSource} Source */

const DRAWABLE = /^(ImageBitmap|VideoFrame|OffscreenCanvas|(HTML|SVG)(Image|Canvas|Video)Element)$/;

/** @param {unknown} source @returns {source is Source} */
export const isDrawable = (source) => DRAWABLE.test(classOf(source));

/** @param {unknown} source @returns {source is Blob} */
export const isBlob = (source) => ["Blob", "File"].includes(classOf(source));

/**
 * The source as it is now, upright and in sRGB. The caller is free to close or redraw it at once.
 * @param {Source} source
 */
export async function bitmapOf(source) {
  if (!isDrawable(source) && !isBlob(source) && classOf(source) !== "ImageData") {
    throw new Error(
      `The source must be a picture, a canvas, a video, a frame or a Blob, not ${classOf(source)}.`,
    );
  }
  try {
    const image = /** @type {HTMLImageElement} */ (source);
    if (image.complete === false) await image.decode();
    return await createImageBitmap(source, { premultiplyAlpha: "none" });
  } catch (cause) {
    const reason = /** @type {Error} */ (cause).message;
    throw new Error(`The browser gave no picture for this ${classOf(source)}: ${reason}`, {
      cause,
    });
  }
}

/** Reads a bitmap's pixels, and closes it. @param {ImageBitmap} bitmap @param {boolean} [onBlack] */
export function pixelsOf(bitmap, onBlack) {
  const [{ width, height }, most] = [bitmap, limits().pixels];
  try {
    if (width * height > most) {
      throw new Error(`The image is ${width}×${height}; the limit is ${most / 1e6} megapixels.`);
    }
    // A strip at a time, since some browsers refuse a canvas of more than 16 megapixels.
    const rows = Math.min(height, Math.ceil(9e6 / width));
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(width, rows).getContext("2d", {
        willReadFrequently: true,
        alpha: !onBlack,
      })
    );
    /** @param {number} top */
    const strip = (top) => {
      pen.clearRect(0, 0, width, rows);
      pen.drawImage(bitmap, 0, -top);
      return pen.getImageData(0, 0, width, Math.min(rows, height - top));
    };
    if (rows === height) return strip(0);
    const image = new ImageData(width, height);
    for (let top = 0; top < height; top += rows) image.data.set(strip(top).data, 4 * width * top);
    return image;
  } finally {
    bitmap.close();
  }
}

/** A file's pixels, or `undefined` if there is no browser that can decode it. @param {Uint8Array} bytes */
export async function decodeInBrowser(bytes) {
  const blob = new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (bytes)]);
  const bitmap = await bitmapOf(blob).catch(() => undefined);
  return bitmap && pixelsOf(bitmap);
}
