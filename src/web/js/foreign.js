/** AVIF and HEIC, which only a browser may be able to decode. */

/**
 * The picture's upright sRGB pixels, or `undefined` if this browser cannot decode it.
 * @param {Uint8Array} bytes
 * @param {number} mostPixels
 * @returns {Promise<ImageData | undefined>}
 */
export async function decodeInBrowser(bytes, mostPixels) {
  if (typeof createImageBitmap !== "function") return undefined;
  const blob = new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (bytes)]);
  const bitmap = await createImageBitmap(blob, { premultiplyAlpha: "none" }).catch(() => undefined);
  if (!bitmap) return undefined;
  const { width, height } = bitmap;
  try {
    if (width * height > mostPixels) {
      throw new Error(
        `The image is ${width}×${height}; the limit is ${mostPixels / 1e6} megapixels.`,
      );
    }
    // A strip at a time, since some browsers refuse a canvas of more than 16 megapixels.
    const rows = Math.min(height, Math.ceil(4e6 / width));
    const context = new OffscreenCanvas(width, rows).getContext("2d", { willReadFrequently: true });
    if (!context) return undefined;
    const image = new ImageData(width, height);
    for (let top = 0; top < height; top += rows) {
      context.clearRect(0, 0, width, rows);
      context.drawImage(bitmap, 0, -top);
      image.data.set(
        context.getImageData(0, 0, width, Math.min(rows, height - top)).data,
        4 * width * top,
      );
    }
    return image;
  } finally {
    bitmap.close();
  }
}
