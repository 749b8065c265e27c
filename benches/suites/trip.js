// An array's round trip to the GPU, into a new array and into the caller's.

import { timeFloor } from "../contenders/floor.js";
import { expectBackend, stagesOf, withEngine, withPicture } from "../contenders/gpublur.js";
import { ARRAY_TOLERANCE, arrayError } from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { noisyArray } from "../measure/inputs.js";
import { manhattan } from "../measure/stencils.js";

/** Must equal `TRIP_RADIUS` in `cuda_peers.py` and in `native/src/main.rs`. */
const RADIUS = 5;

/** @type {import("../types.js").Suite} */
export default function trip({ side }, record) {
  const { data, shape, input } = noisyArray([side, side]);
  /** @type {Record<string, { radius: number, out?: Float32Array }>} */
  const calls = {
    gpublur: { radius: RADIUS },
    "gpublur with out": { radius: RADIUS, out: new Float32Array(data.length) },
  };
  return withEngine({ backend: "gpu" }, async (engine) => {
    // A measurement waits for the best shaders.
    await withPicture(engine, { data, shape }, (array) => array.measure({ radius: RADIUS }));
    for (const [contender, options] of Object.entries(calls)) {
      await record({ test: "round trip", input, contender, x: RADIUS }, async () => {
        const { ms, value } = await timeWall(() => engine.filterArray(data, shape, options));
        expectBackend("gpu", value);
        const result = options.out ?? value.data;
        return {
          endToEnd: ms,
          error: arrayError({ data, shape }, result, manhattan(RADIUS), "renormalize"),
          tolerance: ARRAY_TOLERANCE,
          note: stagesOf(value.timings),
        };
      });
    }
    await record({ test: "round trip", input, contender: "floor", x: RADIUS }, () =>
      timeFloor(data),
    );
  });
}
