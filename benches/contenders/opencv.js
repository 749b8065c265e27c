// OpenCV.js `filter2D`, which moves to a DFT of its own for large kernels, and `medianBlur`.

import { arrayError, medianError, PEER_TOLERANCE } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { kernelOf, manhattan } from "../measure/stencils.js";

/** OpenCV's 13 MB script is not bundled, and leaves a promise of the library in a global. */
async function load() {
  await import(/* @vite-ignore */ new URL("opencv.js", location.href).href);
  return Reflect.get(globalThis, "cv");
}

/**
 * @param {import("gpublur").ArrayData} plane
 * @param {number} radius
 */
export async function timeOpenCv(plane, radius) {
  const cv = await load();
  const side = 2 * radius + 1;
  const weights = cv.matFromArray(side, side, cv.CV_32F, kernelOf(manhattan(radius)));
  const source = new cv.Mat(...plane.shape, cv.CV_32F);
  const result = new cv.Mat(...plane.shape, cv.CV_32F);
  const filter = () =>
    cv.filter2D(source, result, -1, weights, new cv.Point(-1, -1), 0, cv.BORDER_CONSTANT);
  try {
    const { ms, value } = await timeWall(() => {
      source.data32F.set(plane.data);
      filter();
      return result.data32F.slice();
    });
    return {
      kernel: (await timeWall(filter)).ms,
      endToEnd: ms,
      error: arrayError(plane, value, manhattan(radius), "constant"),
      tolerance: PEER_TOLERANCE,
      note: cv.getBuildInformation().match(/OpenCV \S+/)?.[0],
    };
  } finally {
    for (const matrix of [weights, source, result]) matrix.delete();
  }
}

/**
 * @param {{ data: Float32Array | Uint8Array, shape: readonly number[], channels?: number }} given
 *   One channel of floats, or three of levels.
 * @param {number} radius
 */
export async function timeOpenCvMedian(given, radius) {
  const cv = await load();
  const [type, view] = given.channels ? [cv.CV_8UC3, "data"] : [cv.CV_32F, "data32F"];
  const [source, result] = [0, 1].map(() => new cv.Mat(...given.shape, type));
  try {
    const { ms, value } = await timeWall(() => {
      source[view].set(given.data);
      cv.medianBlur(source, result, 2 * radius + 1);
      return result[view].slice();
    });
    return { endToEnd: ms, ...medianError(given, value, radius, "nearest") };
  } finally {
    for (const matrix of [source, result]) matrix.delete();
  }
}
