// All the memory that a phone's largest photograph takes, from its JPEG to a blurred one.

import { expectBackend, verified, withEngine, withPicture } from "../contenders/gpublur.js";
import { watchGpuBuffers } from "../measure/gpu-memory.js";
import { blockPicture } from "../measure/inputs.js";

const MIB = 2 ** 20;
/** Long enough for the engine to notice that it is idle. */
const REST_MS = 1000;

/** A JPEG that the browser makes, so that it takes none of the wasm's memory. @param {number} megapixels */
async function jpegFile(megapixels) {
  const { data, width, height } = blockPicture(megapixels, "opaque");
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d")?.putImageData(new ImageData(data, width), 0, 0);
  return (await canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 })).arrayBuffer();
}

/** @type {import("../types.js").Suite} */
export default async function memory({ phoneMegapixels, phoneRadii }, record) {
  const [file, buffers] = [await jpegFile(phoneMegapixels), watchGpuBuffers()];
  const what = { test: "memory", input: `a JPEG of ${phoneMegapixels} megapixels` };
  await withEngine({ backend: "gpu" }, (engine) =>
    withPicture(engine, file, async (picture) => {
      /** @type {(x: string, run: () => Promise<unknown>) => Promise<unknown>} */
      const step = (x, run) =>
        record({ ...what, contender: "gpublur", x }, async () => {
          buffers.takePeak();
          await run();
          const [peak, { wasm }] = [buffers.takePeak(), await engine.memory()];
          await new Promise((resolve) => setTimeout(resolve, REST_MS));
          return { wasm: wasm / MIB, gpu: peak / MIB, gpuAtRest: buffers.now() / MIB };
        });
      /** @param {number} radius */
      const show = async (radius) => {
        expectBackend("gpu", await picture.filter({ radius }));
        const scale = 1600 / picture.info.shape[1];
        (await picture.draw({ width: 1600, height: 1200, scale })).close();
      };
      for (const radius of phoneRadii) await step(`radius ${radius}`, () => show(radius));
      await step("saved", () => picture.save());
      await step(`radius ${phoneRadii[0]} after that`, () => show(phoneRadii[0]));
      // Verify takes wasm memory of its own, so it comes last.
      await record({ ...what, contender: "gpublur", x: "verified" }, () => verified(picture));
    }),
  );
}
