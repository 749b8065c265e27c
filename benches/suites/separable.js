import { timeArray, withEngine } from "../contenders/gpublur.js";
import { noisyArray } from "../measure/inputs.js";
import { box, gaussian, gaussianRadius, manhattan } from "../measure/stencils.js";

/** @type {import("../types.js").Suite} */
export default async function separable({ side, sigmas, boxRadii }, record) {
  const plane = noisyArray([side, side]);
  await withEngine({ backend: "gpu" }, async (engine) => {
    /**
     * @param {"gaussian" | "box"} filter
     * @param {number} x
     * @param {{ radius: number, sigma?: number }} size
     * @param {import("../measure/stencils.js").Stencil} stencil
     */
    async function besideManhattan(filter, x, size, stencil) {
      const what = { test: filter, input: plane.input, x };
      await record({ ...what, contender: "gpublur" }, () =>
        timeArray(engine, plane, { filter, ...size }, stencil),
      );
      await record({ ...what, contender: "gpublur, manhattan as wide" }, () =>
        timeArray(engine, plane, { radius: size.radius }, manhattan(size.radius)),
      );
    }
    for (const sigma of sigmas) {
      const size = { sigma, radius: gaussianRadius(sigma) };
      await besideManhattan("gaussian", sigma, size, gaussian(sigma));
    }
    for (const radius of boxRadii) {
      await besideManhattan("box", radius, { radius }, box([0, radius, radius]));
    }
  });
}
