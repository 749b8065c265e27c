// Many steps, with no flux through the sides. All steps of a call stay on the GPU.

import { expectBackend, timeKernel, withEngine, withPicture } from "../contenders/gpublur.js";
import { ARRAY_TOLERANCE, DOUBLE_TOLERANCE } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { box, manhattan } from "../measure/stencils.js";

/** @import { Stencil } from "../measure/stencils.js" */

/** The share of a difference that flows to a neighbour in one step of the heat equation. */
const RATE = 0.1;
const [FACE, MIDDLE] = [
  [0, RATE, 0],
  [RATE, 1 - 6 * RATE, RATE],
].map((row, isMiddle) => [[0, isMiddle * RATE, 0], row, [0, isMiddle * RATE, 0]]);
const HEAT = [FACE, MIDDLE, FACE];
/** Each wave's half periods along the axes. The last is gone after a few steps. */
const WAVES = [
  [0, 0, 0],
  [3, 0, 0],
  [9, 1, 2],
  [19, 17, 13],
];

/**
 * A sum of standing waves after this many steps. A symmetric stencil only shrinks each, at a known rate.
 * @param {number[]} shape Three axes.
 * @param {Stencil} stencil
 * @param {number} steps
 */
function waves(shape, { radii, weight }, steps) {
  const values = new Float64Array(shape[0] * shape[1] * shape[2]);
  const [dzs, dys, dxs] = radii.map((r) => Array.from({ length: 2 * r + 1 }, (_, i) => i - r));
  for (const wave of WAVES) {
    const angles = wave.map((count, axis) =>
      shape[axis] > 1 ? (Math.PI * count) / shape[axis] : 0,
    );
    let [lost, total] = [0, 0];
    for (const dz of dzs) {
      for (const dy of dys) {
        for (const dx of dxs) {
          const cosines = [dz, dy, dx].reduce(
            (all, d, axis) => all * Math.cos(d * angles[axis]),
            1,
          );
          lost += weight(dz, dy, dx) * (1 - cosines);
          total += weight(dz, dy, dx);
        }
      }
    }
    const [zs, ys, xs] = angles.map((angle, axis) =>
      Array.from({ length: shape[axis] }, (_, i) => Math.cos(angle * (i + 0.5))),
    );
    // The logarithm keeps a slow wave's last digits. A short wave may change its sign in each step.
    const kept =
      lost < total ? Math.exp(steps * Math.log1p(-lost / total)) : (1 - lost / total) ** steps;
    const height = kept / WAVES.length;
    let cell = 0;
    for (const z of zs)
      for (const y of ys) for (const x of xs) values[cell++] += height * z * y * x;
  }
  return values;
}

/** @type {import("../types.js").Suite} */
export default async function heat({ volume, heatSteps, side, wideRadius, wideSteps }, record) {
  const jobs = [
    {
      test: "heat steps",
      options: { kernel: HEAT, normalize: false },
      /** @type {Stencil} */
      stencil: { radii: [1, 1, 1], weight: (dz, dy, dx) => HEAT[dz + 1][dy + 1][dx + 1] },
    },
    {
      test: "mean steps",
      options: /** @type {const} */ ({ filter: "box", radius: 1 }),
      stencil: box([1, 1, 1]),
      isDouble: true,
    },
    {
      test: "wide steps",
      options: { radius: wideRadius },
      stencil: manhattan(wideRadius),
      shape: [1, side, side],
      counts: wideSteps,
    },
  ];
  await withEngine({ backend: "gpu" }, async (engine) => {
    for (const {
      test,
      stencil,
      isDouble,
      shape = volume,
      counts = [1, ...heatSteps],
      ...job
    } of jobs) {
      const data = isDouble
        ? waves(shape, stencil, 0)
        : Float32Array.from(waves(shape, stencil, 0));
      const sides = shape.filter((length) => length > 1);
      const input = `${sides.join("×")} float${isDouble ? 64 : 32}`;
      for (const steps of counts) {
        const options = /** @type {const} */ ({ ...job.options, edge: "reflect", steps });
        await record({ test, input, contender: "gpublur", x: steps }, async () => {
          const timed = await withPicture(engine, { data, shape: sides }, (it) =>
            timeKernel(engine, it, options),
          );
          const { ms, value } = await timeWall(() => engine.filterArray(data, sides, options));
          expectBackend("gpu", value);
          const error = waves(shape, stencil, steps).reduce(
            (most, right, i) => Math.max(most, Math.abs(value.data[i] - right)),
            0,
          );
          const tolerance = isDouble ? DOUBLE_TOLERANCE : ARRAY_TOLERANCE;
          return { ...timed, endToEnd: ms, error, tolerance };
        });
      }
    }
  });
}
