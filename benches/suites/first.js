// An engine's first call, with no shader in any cache, beside the same call once it is tuned.

import { expectBackend, withEngine, withPicture } from "../contenders/gpublur.js";
import { LEVEL_TOLERANCE, pictureError } from "../measure/check.js";
import { timeOnce, timeWall } from "../measure/clock.js";
import { blockPicture } from "../measure/inputs.js";
import { manhattan } from "../measure/stencils.js";

/** Every shader has this line, from `group_number` in `shaders/shared/dispatch.wgsl`. */
const COMMON_LINE = "return groups.first +";

/** Makes the shaders differ from any that the browser or the driver has seen, until the next call. */
const forgetShaders = (() => {
  let salt = 0;
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function (descriptor) {
    const code = descriptor.code.replace(COMMON_LINE, `$& groups.zero * ${salt}u +`);
    if (code === descriptor.code) throw new Error(`A shader has no “${COMMON_LINE}”.`);
    return createShaderModule.call(this, { ...descriptor, code });
  };
  return () => {
    [salt] = crypto.getRandomValues(new Uint32Array(1));
  };
})();

/** @type {import("../types.js").Suite} */
export default async function first({ photoMegapixels, firstRadii }, record) {
  const pixels = blockPicture(photoMegapixels, "opaque");
  const what = { test: "first call", input: `${photoMegapixels} megapixels`, contender: "gpublur" };
  for (const radius of firstRadii) {
    forgetShaders();
    await record({ ...what, x: radius }, () =>
      withEngine({ backend: "gpu" }, async (engine) => {
        const call = () => engine.filterImageData(pixels, { radius });
        const cold = await timeOnce(call);
        // A measurement waits for the best shaders.
        await withPicture(engine, pixels, (picture) => picture.measure({ radius }));
        const warm = await timeWall(call);
        const errors = [cold, warm].map(({ value }) => {
          expectBackend("gpu", value);
          return pictureError(pixels, value.image.data, manhattan(radius), "renormalize").error;
        });
        return {
          first: cold.ms,
          compile: cold.value.timings.compile,
          endToEnd: warm.ms,
          error: Math.max(...errors),
          tolerance: LEVEL_TOLERANCE,
          note: `${cold.value.algorithm}, then ${warm.value.algorithm}`,
        };
      }),
    );
  }
}
