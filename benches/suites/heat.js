// The heat equation on a volume, with no flux through its sides. All steps of a call stay on the GPU.

import { expectBackend, timeKernel, withEngine, withPicture } from "../contenders/gpublur.js";
import { ARRAY_TOLERANCE } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";

/** The share of a difference that flows to a neighbour in one step. */
const RATE = 0.1;
const [FACE, MIDDLE] = [
  [0, RATE, 0],
  [RATE, 1 - 6 * RATE, RATE],
].map((row, isMiddle) => [[0, isMiddle * RATE, 0], row, [0, isMiddle * RATE, 0]]);
/** Each wave's half periods along the axes. The last is gone after a few steps. */
const WAVES = [
  [0, 0, 0],
  [3, 0, 0],
  [9, 1, 2],
  [19, 17, 13],
];

/**
 * A sum of standing waves after this many steps. Each wave only shrinks, at a known rate.
 * @param {number[]} shape
 * @param {number} steps
 */
function waves(shape, steps) {
  const values = new Float64Array(shape[0] * shape[1] * shape[2]);
  for (const wave of WAVES) {
    const angles = wave.map((count, axis) => (Math.PI * count) / shape[axis]);
    const kept = angles.reduce((kept, angle) => kept - 2 * RATE * (1 - Math.cos(angle)), 1);
    const [zs, ys, xs] = angles.map((angle, axis) =>
      Array.from({ length: shape[axis] }, (_, i) => Math.cos(angle * (i + 0.5))),
    );
    const height = kept ** steps / WAVES.length;
    let cell = 0;
    for (const z of zs)
      for (const y of ys) for (const x of xs) values[cell++] += height * z * y * x;
  }
  return values;
}

/** @type {import("../types.js").Suite} */
export default async function heat({ volume: shape, heatSteps }, record) {
  const data = Float32Array.from(waves(shape, 0));
  const input = `${shape.join("×")} float32`;
  await withEngine({ backend: "gpu" }, async (engine) => {
    for (const steps of [1, ...heatSteps]) {
      const options = /** @type {const} */ ({
        kernel: [FACE, MIDDLE, FACE],
        normalize: false,
        edge: "reflect",
        steps,
      });
      await record({ test: "heat steps", input, contender: "gpublur", x: steps }, async () => {
        const timed = await withPicture(engine, { data, shape }, (it) =>
          timeKernel(engine, it, options),
        );
        const { ms, value } = await timeWall(() => engine.filterArray(data, shape, options));
        expectBackend("gpu", value);
        const error = waves(shape, steps).reduce(
          (most, right, i) => Math.max(most, Math.abs(value.data[i] - right)),
          0,
        );
        return { ...timed, endToEnd: ms, error, tolerance: ARRAY_TOLERANCE };
      });
    }
  });
}
