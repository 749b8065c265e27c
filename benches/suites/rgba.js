// A Gaussian from ImageData to ImageData.

import { canvasFilter, canvasFor, SCRIPT_BLURS } from "../contenders/browser-blurs.js";
import { timeFloor } from "../contenders/floor.js";
import {
  expectBackend,
  loadLibrary,
  stagesOf,
  timeKernel,
  withEngine,
  withPicture,
} from "../contenders/gpublur.js";
import { GAUSSIAN_LEVEL_TOLERANCE, PEER_LEVEL_TOLERANCE, pictureError } from "../measure/check.js";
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

/**
 * From a bitmap on the GPU to a canvas that shows it blurred.
 * @type {(image: ImageData, sigma: number, usesGpublur: boolean) => Promise<import("../types.js").Outcome>}
 */
async function timeBitmap(image, sigma, usesGpublur) {
  const [source, target, { blur }] = [canvasFor(image), canvasFor(image), await loadLibrary()];
  source.putImageData(image, 0, 0);
  const bitmap = source.canvas.transferToImageBitmap();
  if (!usesGpublur) target.filter = `blur(${sigma}px)`;
  const draw = async () => {
    const shown = usesGpublur ? await blur(bitmap, sigma) : bitmap;
    target.clearRect(0, 0, image.width, image.height);
    target.drawImage(shown, 0, 0);
    // Reading one pixel is the only way to wait for a canvas.
    target.getImageData(0, 0, 1, 1);
    if (usesGpublur) shown.close();
  };
  // An idle engine compiles its best shaders.
  await draw();
  await new Promise((resolve) => setTimeout(resolve, 1500));
  const { ms } = await timeWall(draw);
  const { data } = target.getImageData(0, 0, image.width, image.height);
  const tolerance = usesGpublur ? GAUSSIAN_LEVEL_TOLERANCE : PEER_LEVEL_TOLERANCE;
  return { endToEnd: ms, ...pictureError(image, data, gaussian(sigma), "renormalize"), tolerance };
}

/** @type {import("../types.js").Suite} */
export default async function rgba({ frameMegapixels, photoMegapixels, sigmas }, record) {
  /** @type {Record<string, import("../contenders/browser-blurs.js").Blur>} */
  const onGpu = {
    gpublur: timeGpublur,
    "gpublur with out": (image, x) =>
      timeGpublur(image, x, new ImageData(image.width, image.height)),
    "canvas filter": canvasFilter,
    floor: (image) => timeFloor(image.data),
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
  const frame = new ImageData(contests[0].pixels.data, contests[0].pixels.width);
  const what = { test: "bitmap, drawn", input: `${frame.width}×${frame.height}` };
  for (const contender of ["gpublur", "canvas filter"]) {
    for (const x of sigmas)
      await record({ ...what, contender, x }, () => timeBitmap(frame, x, contender === "gpublur"));
  }
}
