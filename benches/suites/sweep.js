// Looks for cliffs: series of jobs in which one thing changes, timed per cell and step.
// report/goals.js names the neighbours that are far apart.

import { kernelAndResult, withEngine } from "../contenders/gpublur.js";
import { ARRAY_TOLERANCE, arrayError, LEVEL_TOLERANCE } from "../measure/check.js";
import { noisyArray } from "../measure/inputs.js";
import { manhattan } from "../measure/stencils.js";
import { wavesAfter } from "../measure/waves.js";

/**
 * @typedef {object} Job
 * @property {import("gpublur").ArrayData | import("gpublur").ImageSource} source
 * @property {import("gpublur").StencilOptions} options
 * @property {(result: ArrayLike<number>) => number} errorOf
 * @property {number} tolerance
 */

const VOLUME_RADIUS = 1;
const IMAGE_TYPES = {
  uint8: { Samples: Uint8Array, top: 255, tolerance: LEVEL_TOLERANCE },
  uint16: { Samples: Uint16Array, top: 65_535, tolerance: 1 },
};

/** @type {(shape: number[], radius: number) => Job} */
function arrayJob(shape, radius) {
  const source = { data: noisyArray(shape).data, shape };
  const stencil = manhattan(radius, shape.length === 3 ? radius : 0);
  return {
    source,
    options: { radius },
    errorOf: (result) => arrayError(source, result, stencil, "renormalize"),
    tolerance: ARRAY_TOLERANCE,
  };
}

/** @type {(side: number, radius: number, type: (typeof IMAGE_TYPES)[keyof typeof IMAGE_TYPES]) => Job} */
function greyJob(side, radius, { Samples, top, tolerance }) {
  const { data: noise, shape } = noisyArray([side, side]);
  const data = new Samples(noise.map((value) => value * top));
  return {
    source: { data, width: side, height: side, channels: 1 },
    options: { radius },
    errorOf: (result) => arrayError({ data, shape }, result, manhattan(radius), "renormalize"),
    tolerance,
  };
}

/** @type {(side: number, radius: number, steps: number) => Job} */
function stepsJob(side, radius, steps) {
  const [before, after] = [0, steps].map((count) => wavesAfter(side, manhattan(radius), count));
  return {
    source: { data: new Float32Array(before), shape: [side, side] },
    options: { radius, steps, edge: "reflect" },
    errorOf: (result) => after.reduce((most, it, i) => Math.max(most, Math.abs(it - result[i])), 0),
    tolerance: ARRAY_TOLERANCE,
  };
}

/** @type {import("../types.js").Suite} */
export default function sweep(sizes, record) {
  const side = sizes.sweepSide;
  const [square, cells] = [`${side}×${side}`, side * side];
  return withEngine({ backend: "gpu" }, async (engine) => {
    /** @type {(varied: string, input: string, x: number | string, makeJob: () => Job) => Promise<unknown>} */
    const time = (varied, input, x, makeJob) =>
      record({ test: `sweep of ${varied}`, input, contender: "gpublur", x }, async () => {
        const { source, options, errorOf, tolerance } = makeJob();
        const { result, ...timed } = await kernelAndResult(engine, source, options);
        const perCell = (1e9 * timed.kernel) / (result.length * (options.steps ?? 1));
        return { ...timed, perCell, error: errorOf(result), tolerance };
      });

    for (const radius of sizes.sweepRadii) {
      await time("radius", square, radius, () => arrayJob([side, side], radius));
    }
    for (const radius of sizes.sweepAtRadii) {
      const input = `radius ${radius}`;
      for (const steps of sizes.sweepSteps) {
        await time("steps", `${square}, ${input}`, steps, () => stepsJob(side, radius, steps));
      }
      for (const height of sizes.sweepHeights) {
        const shape = [height, Math.round(cells / height)];
        await time("shape", input, shape.join("×"), () => arrayJob(shape, radius));
      }
      for (const [name, type] of Object.entries(IMAGE_TYPES)) {
        await time("sample type", `${square}, ${input}`, name, () => greyJob(side, radius, type));
      }
      await time("sample type", `${square}, ${input}`, "float32", () =>
        arrayJob([side, side], radius),
      );
    }
    for (const depth of sizes.sweepDepths) {
      const across = Math.round(Math.sqrt(cells / depth));
      const shape = [depth, across, across];
      await time("depth", `radius ${VOLUME_RADIUS}`, shape.join("×"), () =>
        arrayJob(shape, VOLUME_RADIUS),
      );
    }
  });
}
