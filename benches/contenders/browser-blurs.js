// The Gaussians that web pages use today. Each is judged by the edge rule that it follows.

import { blurRGBA } from "glur";
import { imageDataRGBA } from "stackblur-canvas";
import { PEER_LEVEL_TOLERANCE, pictureError } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { gaussian } from "../measure/stencils.js";

/** @typedef {(image: ImageData, sigma: number) => Promise<import("../types.js").Outcome>} Blur */

/**
 * @param {ImageData} image
 * @param {number} sigma
 * @param {(pixels: Uint8ClampedArray) => void} blur
 */
async function timeInPlace(image, sigma, blur) {
  const { ms, value } = await timeWall(() => {
    const pixels = image.data.slice();
    blur(pixels);
    return pixels;
  });
  const errors = pictureError(image, value, gaussian(sigma), "nearest");
  return { endToEnd: ms, ...errors, tolerance: PEER_LEVEL_TOLERANCE };
}

/** @type {Blur} */
const glur = (image, sigma) =>
  timeInPlace(image, sigma, (pixels) => blurRGBA(pixels, image.width, image.height, sigma));

/** @type {Blur} */
async function stackBlur(image, sigma) {
  // StackBlur's weights are a triangle, whose variance is r(r + 2) / 6.
  const radius = Math.max(Math.round(Math.sqrt(6 * sigma ** 2 + 1) - 1), 1);
  const outcome = await timeInPlace(image, sigma, (data) =>
    imageDataRGBA({ data }, 0, 0, image.width, image.height, radius),
  );
  return { ...outcome, note: `radius ${radius}` };
}

/** @param {{ width: number, height: number }} size */
export function canvasFor({ width, height }) {
  // An explicit `false` keeps Chromium from moving a canvas that is read to the CPU.
  const context = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: false,
  });
  if (!context?.filter) throw new Error("This browser has no canvas filters.");
  return context;
}

/** @type {Blur} */
export async function canvasFilter(image, sigma) {
  const [source, target] = [canvasFor(image), canvasFor(image)];
  target.filter = `blur(${sigma}px)`;
  /** @type {(width: number, height: number) => ImageData} */
  const drawAndRead = (width, height) => {
    target.clearRect(0, 0, image.width, image.height);
    target.drawImage(source.canvas, 0, 0);
    return target.getImageData(0, 0, width, height);
  };
  const { ms, value } = await timeWall(() => {
    source.putImageData(image, 0, 0);
    return drawAndRead(image.width, image.height);
  });
  return {
    // Reading one pixel is the only way to wait for a canvas.
    resident: (await timeWall(() => drawAndRead(1, 1))).ms,
    endToEnd: ms,
    // Outside is transparent, so the colours are renormalised. The fading alpha is not counted.
    ...pictureError(image, value.data, gaussian(sigma), "renormalize"),
    tolerance: PEER_LEVEL_TOLERANCE,
  };
}

export const SCRIPT_BLURS = { "stackblur-canvas": stackBlur, glur };
