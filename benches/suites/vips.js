// A photograph's Gaussian on the CPU, from RGB samples in memory to RGB samples in memory.

import { enginesAmong, expectBackend, withEngine, withPicture } from "../contenders/gpublur.js";
import { vipsGaussian } from "../contenders/vips.js";
import { arrayError, GAUSSIAN_LEVEL_TOLERANCE, PEER_LEVEL_TOLERANCE } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { blockPicture, withoutAlpha } from "../measure/inputs.js";
import { gaussian } from "../measure/stencils.js";

/** @type {import("../types.js").Suite} */
export default async function vips({ photoMegapixels, sigmas }, record) {
  const source = withoutAlpha(blockPicture(photoMegapixels, "opaque"));
  const [height, width] = source.shape;
  const image = { data: source.data, width, height, channels: source.channels };
  const what = { test: "photo gaussian in wasm", input: `${width}×${height} RGB` };

  /**
   * @param {string} contender
   * @param {import("../measure/check.js").Edge} edge
   * @param {number} tolerance
   * @param {(sigma: number) => ReturnType<typeof vipsGaussian>} blur
   */
  async function recordBlurs(contender, edge, tolerance, blur) {
    for (const x of sigmas) {
      await record({ ...what, contender, x }, async () => {
        const { ms, value } = await timeWall(() => blur(x));
        const error = arrayError(source, value.data, gaussian(x), edge);
        return { endToEnd: ms, error, tolerance, note: value.note };
      });
    }
  }

  for (const [contender, options] of enginesAmong(["cpu"])) {
    await withEngine(options, (engine) =>
      recordBlurs(contender, "renormalize", GAUSSIAN_LEVEL_TOLERANCE, (sigma) =>
        withPicture(engine, image, async (picture) => {
          const report = await picture.filter({ filter: "gaussian", sigma });
          expectBackend("cpu", report);
          const note = [report.algorithm, ...report.warnings].join("; ");
          return { data: (await picture.read()).data, note };
        }),
      ),
    );
  }
  await recordBlurs("wasm-vips", "nearest", PEER_LEVEL_TOLERANCE, (x) => vipsGaussian(image, x));
}
