// What the engine makes of this GPU: the part of a bug report that says which shaders run.

import { timeArray, withEngine } from "../contenders/gpublur.js";
import { noisyArray } from "../measure/inputs.js";
import { manhattan } from "../measure/stencils.js";

/** @type {import("../types.js").Suite} */
export default function ranking({ rankedSide, rankedRadii }, record) {
  return withEngine({ backend: "gpu" }, async (engine) => {
    const plane = noisyArray([rankedSide, rankedSide]);
    const what = { test: "chosen plans", input: plane.input, contender: "gpublur" };
    for (const radius of rankedRadii) {
      await record({ ...what, x: radius }, () =>
        timeArray(engine, plane, { radius }, manhattan(radius)),
      );
    }
    const facts = { adapter: JSON.stringify(engine.adapters), ranking: engine.ranking };
    for (const [x, note] of Object.entries(facts)) {
      await record({ ...what, test: "engine", x }, async () => ({ note }));
    }
  });
}
