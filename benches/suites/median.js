// Kernel time of the median, on a plane of floats and on a photograph.

import { kernelAndResult, withEngine } from "../contenders/gpublur.js";
import { medianError } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { noisyArray, photoPicture } from "../measure/inputs.js";

/** @type {import("../types.js").Suite} */
export default async function median(
  { side, medianRadii, photoMegapixels, photoMedianRadii },
  record,
) {
  const { data, shape, input } = noisyArray([side, side]);
  const pixels = photoPicture(photoMegapixels);
  const levels = { data: pixels.data, shape: [pixels.height, pixels.width], channels: 4 };
  await withEngine({ backend: "gpu" }, async (engine) => {
    for (const radius of medianRadii) {
      const options = /** @type {const} */ ({ filter: "median", radius });
      await record({ test: "median", input, contender: "gpublur", x: radius }, async () => {
        const { result, ...timed } = await kernelAndResult(engine, { data, shape }, options);
        const { ms } = await timeWall(() => engine.filterArray(data, shape, options));
        return {
          ...timed,
          endToEnd: ms,
          ...medianError({ data, shape }, result, radius, "reflect"),
        };
      });
    }
    for (const radius of photoMedianRadii) {
      const options = /** @type {const} */ ({ filter: "median", radius, edge: "nearest" });
      const photo = { test: "photo median", input: `${pixels.width}×${pixels.height} RGB` };
      await record({ ...photo, contender: "gpublur", x: radius }, async () => {
        const { result, ...timed } = await kernelAndResult(engine, pixels, options);
        const { ms } = await timeWall(() => engine.filterImageData(pixels, options));
        return { ...timed, endToEnd: ms, ...medianError(levels, result, radius, "nearest") };
      });
    }
  });
}
