// A Gaussian from a JPEG's bytes to a JPEG's bytes, by gpublur and through a canvas.

import { canvasFor } from "../contenders/browser-blurs.js";
import { expectBackend, stagesOf, withEngine, withPicture } from "../contenders/gpublur.js";
import { arrayError } from "../measure/check.js";
import { timeOnce, timeWall } from "../measure/clock.js";
import { photoPicture, withoutAlpha } from "../measure/inputs.js";
import { gaussian } from "../measure/stencils.js";

/** @typedef {{ bytes: Uint8Array<ArrayBuffer>, timings: Partial<import("gpublur").Timings> }} Saved */

/** Below 90, gpublur subsamples colour as browsers do. */
const QUALITY = 85;
/** The levels that the encoding may lose. A picture that was left sharp is further off. */
const TOLERANCE = 14;
const [START_OF_FRAME, QUANTISATION_TABLE, START_OF_SCAN] = [0xc0, 0xdb, 0xda];

/** @type {(canvas: OffscreenCanvas) => Promise<Uint8Array<ArrayBuffer>>} */
async function encode(canvas) {
  const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY / 100 });
  return new Uint8Array(await blob.arrayBuffer());
}

/** @param {Uint8Array<ArrayBuffer>} file */
async function pixelsOf(file) {
  const bitmap = await createImageBitmap(new Blob([file]));
  const context = canvasFor(bitmap);
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return withoutAlpha(context.getImageData(0, 0, context.canvas.width, context.canvas.height));
}

/**
 * What a baseline JPEG's header says of its subsampling and its quality, as text.
 * @param {Uint8Array} file
 */
function settingsOf(file) {
  /** @type {Record<number, Uint8Array>} */
  const segments = {};
  for (let at = 2; at < file.length && file[at + 1] !== START_OF_SCAN; ) {
    const end = at + 2 + 256 * file[at + 2] + file[at + 3];
    segments[file[at + 1]] ??= file.subarray(at + 4, end);
    at = end;
  }
  const factors = [7, 10, 13].map((at) => segments[START_OF_FRAME][at]);
  const sampling = factors.map((both) => `${both >> 4}×${both & 15}`).join(" ");
  const steps = segments[QUANTISATION_TABLE].subarray(1, 65).reduce((sum, step) => sum + step);
  return `sampling ${sampling}, luma quantisers summing to ${steps}`;
}

/** @type {import("../types.js").Suite} */
export default async function jpeg({ photoMegapixels, sigmas }, record) {
  const photo = photoPicture(photoMegapixels);
  const { width, height } = photo;
  const context = canvasFor(photo);
  context.putImageData(photo, 0, 0);
  const file = await encode(context.canvas);
  const original = await pixelsOf(file);
  const input = `${width}×${height}, ${Math.round(file.length / 1000)} kB, quality ${QUALITY}`;

  /**
   * @param {string} contender
   * @param {number} sigma
   * @param {import("../measure/check.js").Edge} edge
   * @param {() => Promise<Saved>} run
   */
  const recordBlur = (contender, sigma, edge, run) =>
    record({ test: "JPEG to JPEG", input, contender, x: sigma }, async () => {
      const { ms, value } = await timeWall(run);
      const [settings, wanted] = [settingsOf(value.bytes), settingsOf(file)];
      if (settings !== wanted) throw new Error(`It wrote ${settings}, and a canvas ${wanted}.`);
      const result = (await pixelsOf(value.bytes)).data;
      const error = arrayError(original, result, gaussian(sigma), edge);
      const note = `${stagesOf(value.timings)}; ${Math.round(value.bytes.length / 1000)} kB`;
      return { endToEnd: ms, error, tolerance: TOLERANCE, note };
    });

  await withEngine({ backend: "gpu" }, async (engine) => {
    for (const sigma of sigmas) {
      const options = /** @type {const} */ ({ filter: "gaussian", sigma });
      // A measurement waits for the best shaders.
      await withPicture(engine, file, (picture) => picture.measure(options));
      await recordBlur("gpublur", sigma, "renormalize", async () => {
        const saved = await engine.filterFile(file, { ...options, quality: QUALITY });
        expectBackend("gpu", saved);
        return saved;
      });
    }
  });
  const blob = new Blob([file]);
  for (const sigma of sigmas) {
    context.filter = `blur(${sigma}px)`;
    // The blur fades the sides to transparent, which a JPEG shows as black.
    await recordBlur("canvas", sigma, "constant", async () => {
      const decoded = await timeOnce(() => createImageBitmap(blob));
      context.clearRect(0, 0, width, height);
      context.drawImage(decoded.value, 0, 0);
      // A canvas draws late, so this includes the blur and its transfers.
      const encoded = await timeOnce(() => encode(context.canvas));
      decoded.value.close();
      return { bytes: encoded.value, timings: { decode: decoded.ms, encode: encoded.ms } };
    });
  }
}
