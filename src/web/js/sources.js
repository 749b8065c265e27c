/** Pixels from what only a browser has: its pictures, canvases and frames, and its decoders. */

import { checkCanvasReads, penFor } from "./browsers.js";
import { limits } from "./core.js";
import { classOf } from "./options.js";

/**
 * @typedef {ImageBitmapSource} Source
 * @typedef {VideoFrame | ImageBitmap} Snapshot
 */

const DRAWABLE = /^(ImageBitmap|VideoFrame|OffscreenCanvas|(HTML|SVG)(Image|Canvas|Video)Element)$/;

/** @param {unknown} source @returns {source is CanvasImageSource} */
export const isDrawable = (source) => DRAWABLE.test(classOf(source));

/** @param {unknown} source @returns {source is Blob} */
export const isBlob = (source) => ["Blob", "File"].includes(classOf(source));

/**
 * The source as it is now, and upright. The caller is free to close or redraw it at once.
 * @param {Source} source
 * @returns {Promise<Snapshot>}
 */
export async function snapshotOf(source) {
  if (!isDrawable(source) && !isBlob(source) && classOf(source) !== "ImageData") {
    throw new Error(
      `The source must be a picture, a canvas, a video, a frame or a Blob, not ${classOf(source)}.`,
    );
  }
  try {
    const image = /** @type {HTMLImageElement} */ (source);
    if (image.complete === false) await image.decode();
    return frameOf(source) ?? (await createImageBitmap(source, { premultiplyAlpha: "none" }));
  } catch (cause) {
    const reason = /** @type {Error} */ (cause).message;
    throw new Error(`The browser gave no picture for this ${classOf(source)}: ${reason}`, {
      cause,
    });
  }
}

/**
 * Chromium on Linux takes a frame to WebGPU on the GPU, but a bitmap or a canvas through main memory,
 * which is six times slower. A picture's own profile and turn are left to a bitmap.
 * @param {Source} source
 */
function frameOf(source) {
  if (!globalThis.VideoFrame || !isDrawable(source) || classOf(source).endsWith("ImageElement"))
    return undefined;
  const frame = new VideoFrame(source, { timestamp: 0 });
  const { width, height } = frame.visibleRect ?? {};
  const isTurned = Reflect.get(frame, "rotation") || Reflect.get(frame, "flip");
  if (!isTurned && width === frame.displayWidth && height === frame.displayHeight) return frame;
  frame.close();
}

/** @param {Snapshot} snapshot */
export const sizeOf = (snapshot) =>
  "width" in snapshot ? snapshot : { width: snapshot.displayWidth, height: snapshot.displayHeight };

/** Reads a snapshot's pixels in sRGB, and closes it. @param {Snapshot} snapshot @param {boolean} [onBlack] */
export function pixelsOf(snapshot, onBlack) {
  const [{ width, height }, most] = [sizeOf(snapshot), limits().pixels];
  try {
    if (width * height > most) {
      throw new Error(`The image is ${width}×${height}; the limit is ${most / 1e6} megapixels.`);
    }
    // A strip at a time, since some browsers refuse a canvas of more than 16 megapixels.
    const rows = Math.min(height, Math.ceil(9e6 / width));
    const pen = penFor(width, rows, { willReadFrequently: true, alpha: !onBlack });
    checkCanvasReads();
    /** @param {number} top */
    const strip = (top) => {
      // Safari ignores `alpha: false`.
      pen[onBlack ? "fillRect" : "clearRect"](0, 0, width, rows);
      pen.drawImage(snapshot, 0, -top);
      return pen.getImageData(0, 0, width, Math.min(rows, height - top));
    };
    if (rows === height) return strip(0);
    const image = new ImageData(width, height);
    for (let top = 0; top < height; top += rows) image.data.set(strip(top).data, 4 * width * top);
    return image;
  } finally {
    snapshot.close();
  }
}

/** A file's pixels, or `undefined` if there is no browser that can decode it. @param {Uint8Array} bytes */
export async function decodeInBrowser(bytes) {
  const blob = new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (bytes)]);
  const snapshot = await snapshotOf(blob).catch(() => undefined);
  return snapshot && pixelsOf(snapshot);
}
