// The median without a GPU. OpenCV.js takes floats only up to radius 2.

import { expectBackend, withEngine } from "../contenders/gpublur.js";
import { timeOpenCvMedian } from "../contenders/opencv.js";
import { medianError } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { noisyArray, photoPicture, withoutAlpha } from "../measure/inputs.js";

const POOLS = { "gpublur cpu": {}, "gpublur cpu, one thread": { workers: 0 } };
const LARGEST_FLOAT_RADIUS = 2;

/** @type {import("../types.js").Suite} */
export default async function cpuMedian(
  { cpuSide, medianRadii, photoMegapixels, photoMedianRadii },
  record,
) {
  const plane = noisyArray([cpuSide, cpuSide]);
  const pixels = photoPicture(photoMegapixels);
  const levels = { data: pixels.data, shape: [pixels.height, pixels.width], channels: 4 };
  const ofPlane = { test: "median on the CPU", input: plane.input };
  const ofPhoto = {
    test: "photo median on the CPU",
    input: `${pixels.width}×${pixels.height} RGB`,
  };

  for (const [contender, pool] of Object.entries(POOLS)) {
    await withEngine({ backend: "cpu", ...pool }, async (engine) => {
      for (const radius of medianRadii) {
        await record({ ...ofPlane, contender, x: radius }, async () => {
          const options = /** @type {const} */ ({ filter: "median", radius, edge: "nearest" });
          const { ms, value } = await timeWall(() =>
            engine.filterArray(plane.data, plane.shape, options),
          );
          expectBackend("cpu", value);
          return {
            endToEnd: ms,
            note: value.algorithm,
            ...medianError(plane, value.data, radius, "nearest"),
          };
        });
      }
      for (const radius of photoMedianRadii) {
        await record({ ...ofPhoto, contender, x: radius }, async () => {
          const options = /** @type {const} */ ({ filter: "median", radius, edge: "nearest" });
          const { ms, value } = await timeWall(() => engine.filterImageData(pixels, options));
          expectBackend("cpu", value);
          return {
            endToEnd: ms,
            note: value.algorithm,
            ...medianError(levels, value.image.data, radius, "nearest"),
          };
        });
      }
    });
  }
  const contender = "OpenCV.js";
  for (const radius of medianRadii.filter((radius) => radius <= LARGEST_FLOAT_RADIUS)) {
    await record({ ...ofPlane, contender, x: radius }, () => timeOpenCvMedian(plane, radius));
  }
  const colours = withoutAlpha(pixels);
  for (const radius of photoMedianRadii) {
    await record({ ...ofPhoto, contender, x: radius }, () => timeOpenCvMedian(colours, radius));
  }
}
