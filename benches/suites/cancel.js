import { enginesAmong, withEngine, withPicture } from "../contenders/gpublur.js";
import { blockPicture } from "../measure/inputs.js";

/** @import { ImageOptions, Picture } from "gpublur" */

/** Each job is cancelled after each of these times, so that the cancel meets its different stages. */
const MOMENTS_MS = [1, 30, 100, 250, 600, 1200];

/** @type {(width: number, height: number) => Record<string, ImageOptions>} */
function jobsOn(width, height) {
  const all = /** @type {const} */ ({ shape: "ellipse", x: 0, y: 0, width, height });
  /** @type {[number, number][]} */
  const points = Array.from({ length: 1000 }, (_, i) => [(i * 997) % width, (i * 613) % height]);
  return {
    "radius 8192": { radius: 8192 },
    "disc 8192, wrap": { filter: "disc", radius: 8192, edge: "wrap" },
    "1,000 steps": { radius: 2, steps: 1000 },
    fill: { regions: [{ ...all, effect: "fill", feather: 900 }] },
    pixelation: { regions: [{ ...all, effect: "pixelate" }] },
    brush: { regions: [{ shape: "brush", points, width: 10, feather: 200, effect: "fill" }] },
  };
}

/**
 * Milliseconds from the moment that a cancel is due to the call's end. A thread that is busy delays
 * the timer too, and that is counted. Negative if the job was done before then.
 * @param {Picture} picture
 * @param {ImageOptions} options
 * @param {number} moment
 */
async function delayOf(picture, options, moment) {
  const due = performance.now() + moment;
  await picture.filter({ ...options, signal: AbortSignal.timeout(moment) }).catch((error) => {
    if (error.name !== "TimeoutError") throw error;
  });
  return performance.now() - due;
}

/** @type {import("../types.js").Suite} */
export default async function cancel({ photoMegapixels, editBackends }, record) {
  const pixels = blockPicture(photoMegapixels, "opaque");
  const what = { test: "cancel", input: `${pixels.width}×${pixels.height} RGBA` };
  for (const [contender, options] of enginesAmong(editBackends)) {
    await withEngine(options, (engine) =>
      withPicture(engine, pixels, async (picture) => {
        for (const [x, job] of Object.entries(jobsOn(pixels.width, pixels.height))) {
          await record({ ...what, contender, x }, async () => {
            const delays = [0];
            for (const moment of MOMENTS_MS) delays.push(await delayOf(picture, job, moment));
            return { worst: Math.max(...delays) };
          });
        }
      }),
    );
  }
}
