import { expectBackend, withEngine, withPicture } from "../contenders/gpublur.js";
import { LEVEL_TOLERANCE, pictureError } from "../measure/check.js";
import { timeOnce } from "../measure/clock.js";
import { watchGpuBuffers } from "../measure/gpu-memory.js";
import { blockPicture, pamFile } from "../measure/inputs.js";
import { manhattan } from "../measure/stencils.js";
import { wakeGpu } from "../measure/wake.js";

/** @import { Engine, Picture, Pixels } from "gpublur" */
/** @import { Recorder, Sizes } from "../types.js" */
/** @typedef {ReturnType<typeof watchGpuBuffers>} Buffers */

const MIB = 2 ** 20;

/** @type {(picture: Picture, pixels: Pixels, radius: number) => Promise<object>} */
async function check(picture, pixels, radius) {
  const { data } = await picture.read();
  const { error } = pictureError(pixels, data, manhattan(radius), "renormalize");
  return { error, tolerance: LEVEL_TOLERANCE };
}

/**
 * Loads and blurs again and again. Size and radius keep changing, so that a cache without a bound
 * shows as well as a leak.
 * @type {(engine: Engine, buffers: Buffers, sizes: Sizes, record: Recorder) => Promise<void>}
 */
async function reload(engine, buffers, { loads, loadMegapixels, scaleRadius }, record) {
  const { backend } = engine;
  const pictures = [1, 0.6, 0.9, 0.5, 0.8].map((share) => {
    const pixels = blockPicture(share * loadMegapixels, "translucent");
    return { pixels, file: pamFile(pixels) };
  });
  const what = { test: "reloading", input: `up to ${loadMegapixels} megapixels of RGBA` };
  let done = 0;
  for (const x of [0.1, 0.25, 0.5, 0.75, 1].map((share) => Math.ceil(share * loads))) {
    await record({ ...what, contender: "gpublur", x }, async () => {
      let checked;
      for (; done < x; done++) {
        const { pixels, file } = pictures[done % pictures.length];
        const radius = 1 + ((done * 37) % scaleRadius);
        checked = await withPicture(engine, file, async (picture) => {
          expectBackend(backend, await picture.filter({ radius }));
          return done === x - 1 ? check(picture, pixels, radius) : undefined;
        });
      }
      return { ...checked, wasm: (await engine.memory()).wasm / MIB, gpu: buffers.now() / MIB };
    });
  }
}

/**
 * Takes a file to a blurred PNG.
 * @param {Engine} engine
 * @param {Buffers} buffers
 * @param {number} megapixels
 * @param {number} radius
 */
async function timeFile(engine, buffers, megapixels, radius) {
  const { backend } = engine;
  const pixels = blockPicture(megapixels, "translucent");
  const file = pamFile(pixels);
  const start = performance.now();
  return withPicture(engine, file, async (picture) => {
    const load = performance.now() - start;
    buffers.takePeak();
    const report = await picture.filter({ radius });
    expectBackend(backend, report);
    const peak = buffers.takePeak();
    const { gpu, gpuWorking } = await engine.memory();
    const save = (await timeOnce(() => picture.save({ format: "png" }))).ms;
    const endToEnd = performance.now() - start;
    const { wasm } = await engine.memory();
    if (backend === "gpu") await wakeGpu();
    return {
      endToEnd,
      load,
      save,
      wasm: wasm / MIB,
      gpu: peak / MIB,
      gpuWorking: Math.max(peak - (gpu - gpuWorking), gpuWorking) / MIB,
      kernel: (await picture.measure({ radius })).median,
      ...(await check(picture, pixels, radius)),
      note: report.algorithm,
    };
  });
}

/** @type {import("../types.js").Suite} */
export default async function scale(sizes, record) {
  await withEngine({ backend: sizes.scaleBackend }, async (engine) => {
    const buffers = watchGpuBuffers();
    // Wasm memory never shrinks, so the work goes from small to large.
    await reload(engine, buffers, sizes, record);
    const what = { test: "size", input: `RGBA at radius ${sizes.scaleRadius}` };
    for (const x of sizes.megapixels) {
      await record({ ...what, contender: "gpublur", x }, () =>
        timeFile(engine, buffers, x, sizes.scaleRadius),
      );
    }
  });
}
