// Kernel time on an opaque photograph, beside a copy of its bytes and as many samples in planes.

import { kernelAndResult, withEngine } from "../contenders/gpublur.js";
import { timeCopy } from "../contenders/shaders.js";
import {
  ARRAY_TOLERANCE,
  arrayError,
  GAUSSIAN_LEVEL_TOLERANCE,
  LEVEL_TOLERANCE,
  pictureError,
} from "../measure/check.js";
import { blockPicture, noisyArray } from "../measure/inputs.js";
import { gaussian, manhattan } from "../measure/stencils.js";

/** Below this radius a photograph is measured against the copy alone. */
const PLANES_FROM_RADIUS = 16;

/** @type {import("../types.js").Suite} */
export default async function photo({ photoMegapixels, photoRadii, photoSigmas }, record) {
  const pixels = blockPicture(photoMegapixels, "opaque");
  const input = `${pixels.width}×${pixels.height} RGBA`;
  /** @type {(filter: string, contender: string, x: number) => import("../types.js").Case} */
  const at = (filter, contender, x) => ({ test: `photo kernel, ${filter}`, input, contender, x });

  await withEngine({ backend: "gpu" }, async (engine) => {
    /**
     * @param {import("gpublur").ImageOptions} options
     * @param {import("../measure/stencils.js").Stencil} stencil
     * @param {number} tolerance
     */
    async function timePixels(options, stencil, tolerance) {
      const { result, ...timed } = await kernelAndResult(engine, pixels, options);
      return { ...timed, ...pictureError(pixels, result, stencil, "renormalize"), tolerance };
    }
    for (const radius of photoRadii) {
      await record(at("manhattan", "gpublur", radius), () =>
        timePixels({ radius }, manhattan(radius), LEVEL_TOLERANCE),
      );
    }
    for (const sigma of photoSigmas) {
      await record(at("gaussian", "gpublur", sigma), () =>
        timePixels({ filter: "gaussian", sigma }, gaussian(sigma), GAUSSIAN_LEVEL_TOLERANCE),
      );
    }
    const { data, shape } = noisyArray([3, pixels.height, pixels.width]);
    const planes = { data, shape };
    for (const r of photoRadii.filter((radius) => radius >= PLANES_FROM_RADIUS)) {
      await record(at("manhattan", "gpublur, three planes", r), async () => {
        const { result, ...timed } = await kernelAndResult(engine, planes, { radius: [0, r, r] });
        const error = arrayError(planes, result, manhattan(r), "renormalize");
        return { ...timed, error, tolerance: ARRAY_TOLERANCE };
      });
    }
  });
  await record(at("manhattan", "copy", 0), async () => ({
    ...(await timeCopy(pixels)),
    endToEnd: undefined,
  }));
}
