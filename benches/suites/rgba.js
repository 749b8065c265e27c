import { BROWSER_BLURS } from "../contenders/browser-blurs.js";
import { expectBackend, withEngine, withPicture } from "../contenders/gpublur.js";
import { LEVEL_TOLERANCE, pictureError } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { blockPicture } from "../measure/inputs.js";
import { gaussian } from "../measure/stencils.js";
import { wakeGpu } from "../measure/wake.js";

/**
 * @param {import("gpublur").Engine} engine
 * @param {ImageData} image
 * @param {number} sigma
 */
async function timeGpublur(engine, image, sigma) {
  const options = /** @type {const} */ ({ filter: "gaussian", sigma });
  const { ms, value } = await timeWall(() => engine.filterImageData(image, options));
  expectBackend("gpu", value);
  return withPicture(engine, image, async (picture) => ({
    resident: (await timeWall(() => picture.filter(options))).ms,
    kernel: (await wakeGpu().then(() => picture.measure(options))).median,
    endToEnd: ms,
    ...pictureError(image, value.image.data, gaussian(sigma), "renormalize"),
    tolerance: LEVEL_TOLERANCE,
    note: value.algorithm,
  }));
}

/** @type {import("../types.js").Suite} */
export default async function rgba({ photoMegapixels, sigmas }, record) {
  // Opaque, since not all of the peers weight colour by alpha.
  const { data, width, height } = blockPicture(photoMegapixels, "opaque");
  const image = new ImageData(data, width, height);
  const what = { test: "picture gaussian", input: `${width}×${height} RGBA` };

  for (const x of sigmas) {
    await record({ ...what, contender: "gpublur", x }, () =>
      withEngine({ backend: "gpu" }, (engine) => timeGpublur(engine, image, x)),
    );
  }
  for (const [contender, blur] of Object.entries(BROWSER_BLURS)) {
    for (const x of sigmas) await record({ ...what, contender, x }, () => blur(image, x));
  }
}
