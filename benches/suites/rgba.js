// A Gaussian from ImageData to ImageData.

import { canvasFilter, SCRIPT_BLURS } from "../contenders/browser-blurs.js";
import {
  expectBackend,
  stagesOf,
  timeKernel,
  withEngine,
  withPicture,
} from "../contenders/gpublur.js";
import { GAUSSIAN_LEVEL_TOLERANCE, pictureError } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { blockPicture } from "../measure/inputs.js";
import { gaussian } from "../measure/stencils.js";

/** @type {(image: ImageData, sigma: number, out?: ImageData) => Promise<import("../types.js").Outcome>} */
function timeGpublur(image, sigma, out) {
  const options = /** @type {const} */ ({ filter: "gaussian", sigma });
  return withEngine({ backend: "gpu" }, async (engine) => {
    const resident = await withPicture(engine, image, async (picture) => ({
      ...(await timeKernel(engine, picture, options)),
      resident: (await timeWall(() => picture.filter(options))).ms,
    }));
    const { ms, value } = await timeWall(() => engine.filterImageData(image, { ...options, out }));
    expectBackend("gpu", value);
    return {
      ...resident,
      endToEnd: ms,
      ...pictureError(image, value.image.data, gaussian(sigma), "renormalize"),
      tolerance: GAUSSIAN_LEVEL_TOLERANCE,
      note: `${resident.note}; ${stagesOf(value.timings)}`,
    };
  });
}

/** @type {import("../types.js").Suite} */
export default async function rgba({ frameMegapixels, photoMegapixels, sigmas }, record) {
  /** @type {Record<string, import("../contenders/browser-blurs.js").Blur>} */
  const onGpu = {
    gpublur: timeGpublur,
    "gpublur with out": (image, x) =>
      timeGpublur(image, x, new ImageData(image.width, image.height)),
    "canvas filter": canvasFilter,
  };
  // Opaque, since not all of the peers weight colour by alpha.
  const contests = [
    { pixels: blockPicture(frameMegapixels, "opaque", 16 / 9), blurs: onGpu },
    { pixels: blockPicture(photoMegapixels, "opaque"), blurs: { ...onGpu, ...SCRIPT_BLURS } },
  ];
  for (const { pixels, blurs } of contests) {
    const image = new ImageData(pixels.data, pixels.width);
    const what = { test: "picture gaussian", input: `${image.width}×${image.height} RGBA` };
    for (const [contender, blur] of Object.entries(blurs)) {
      for (const x of sigmas) await record({ ...what, contender, x }, () => blur(image, x));
    }
  }
}
