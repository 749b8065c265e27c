import {
  enginesAmong,
  expectBackend,
  verified,
  withEngine,
  withPicture,
} from "../contenders/gpublur.js";
import { timeWall } from "../measure/clock.js";
import { blockPicture } from "../measure/inputs.js";
import { wakeGpu } from "../measure/wake.js";

/** @import { Engine, ImageOptions, Picture, Region } from "gpublur" */

/** The width of the bitmap that a frame is drawn to. */
const SCREEN_WIDTH = 1200;
/** A GPU's frame does not wait for its own work, but for the last frame's. This many are timed together. */
const GPU_FRAMES = 20;

/**
 * Each edit for one step of a drag. Sizes are the defaults, so a face has a sigma of 70 to 110 at
 * 12 megapixels.
 * @param {number} width
 * @param {number} height
 * @returns {Record<string, (step: number) => ImageOptions>}
 */
function editsOn(width, height) {
  /** @type {(number: number, step: number) => Region} */
  const face = (number, step) => {
    const side = width * (0.055 + 0.0018 * ((7 * number) % 20));
    const x = Math.round(width * (0.04 + 0.19 * (number % 5)) + 3 * (step % 16));
    const y = Math.round(height * (0.04 + 0.24 * Math.floor(number / 5)));
    return { shape: "ellipse", x, y, width: Math.round(side), height: Math.round(1.25 * side) };
  };
  const twenty = (/** @type {(number: number) => number} */ stepOf) => ({
    regions: Array.from({ length: 20 }, (_, number) => face(number, stepOf(number))),
  });
  const blur = { sigma: width / 250 };
  const subject = { y: 0.15 * height, width: 0.4 * width, height: 0.7 * height };
  return {
    "whole picture": () => blur,
    "one face": (step) => ({ regions: [face(7, step)] }),
    "one of 20 faces": (step) => twenty((number) => (number === 7 ? step : 0)),
    "all 20 faces": (step) => twenty(() => step),
    background: (step) => {
      const x = 0.3 * width + 3 * (step % 16);
      return {
        regions: [{ shape: "ellipse", x, ...subject, feather: width / 20, invert: true, blur }],
      };
    },
  };
}

/** @type {(engine: Engine, picture: Picture, editAt: (step: number) => ImageOptions) => Promise<object>} */
async function timeEdit({ backend }, picture, editAt) {
  const [height, width] = picture.info.shape;
  const scale = Math.min(SCREEN_WIDTH / width, 1);
  const view = { width: Math.round(width * scale), height: Math.round(height * scale), scale };
  const frames = backend === "gpu" ? GPU_FRAMES : 1;
  let step = 0;
  const report = await picture.filter(editAt(step));
  expectBackend(backend, report);
  if (backend === "gpu") await wakeGpu();
  const drawing = await timeWall(async () => {
    for (let frame = 0; frame < frames; frame++) {
      await picture.filter({ ...editAt(++step), interactive: true });
      (await picture.draw(view)).close();
    }
  });
  const resident = (await timeWall(() => picture.filter(editAt(++step)))).ms;
  return {
    frame: drawing.ms / frames,
    resident,
    ...(await verified(picture)),
    note: report.algorithm,
  };
}

/** @type {import("../types.js").Suite} */
export default async function regions({ photoMegapixels, editBackends }, record) {
  const pixels = blockPicture(photoMegapixels, "opaque");
  const what = { test: "regions", input: `${pixels.width}×${pixels.height} RGBA` };
  for (const [contender, options] of enginesAmong(editBackends.filter((it) => it !== "serial"))) {
    await withEngine(options, async (engine) => {
      await engine.prepare();
      for (const [x, editAt] of Object.entries(editsOn(pixels.width, pixels.height))) {
        await record({ ...what, contender, x }, () =>
          withPicture(engine, pixels, (picture) => timeEdit(engine, picture, editAt)),
        );
      }
    });
  }
}
