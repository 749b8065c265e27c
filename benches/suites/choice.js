// One-shot calls of every size, on the default backend beside each of the two that it chooses from.

import { loadLibrary } from "../contenders/gpublur.js";
import {
  ARRAY_TOLERANCE,
  arrayError,
  GAUSSIAN_LEVEL_TOLERANCE,
  pictureError,
} from "../measure/check.js";
import { timeWall } from "../measure/clock.js";
import { blockPicture, noisyArray } from "../measure/inputs.js";
import { gaussian } from "../measure/stencils.js";

/** @import { Engine } from "gpublur" */
/** @import { Outcome } from "../types.js" */

const SIGMA = 4;
/** A small call is repeated until it is this many cells, so that the clock can tell. */
const LEAST_CELLS = 1e6;

/**
 * @template {import("gpublur").Report} T
 * @param {number} side
 * @param {() => Promise<T>} call
 */
async function timeCalls(side, call) {
  const repeats = Math.min(Math.ceil(LEAST_CELLS / side ** 2), 40);
  const { ms, value } = await timeWall(async () => {
    for (let done = 1; done < repeats; done++) await call();
    return call();
  });
  return { value, endToEnd: ms / repeats, note: value.backend };
}

/** @type {Record<string, (engine: Engine, side: number) => Promise<Outcome>>} */
const CALLS = {
  async float32(engine, side) {
    const source = noisyArray([side, side]);
    const { value, ...timed } = await timeCalls(side, () =>
      engine.filterArray(source.data, source.shape, { sigma: SIGMA }),
    );
    const error = arrayError(source, value.data, gaussian(SIGMA), "renormalize");
    return { ...timed, error, tolerance: ARRAY_TOLERANCE };
  },
  async RGBA(engine, side) {
    const image = blockPicture(side ** 2 / 1e6, "opaque", 1);
    const { value, ...timed } = await timeCalls(side, () =>
      engine.filterImageData(image, { sigma: SIGMA }),
    );
    const errors = pictureError(image, value.image.data, gaussian(SIGMA), "renormalize");
    return { ...timed, ...errors, tolerance: GAUSSIAN_LEVEL_TOLERANCE };
  },
};

/** @type {import("../types.js").Suite} */
export default async function choice({ choiceSides }, record) {
  for (const backend of /** @type {const} */ (["gpu", "cpu", "auto"])) {
    const engine = await (await loadLibrary()).Engine.create({ backend });
    for (const [input, call] of Object.entries(CALLS)) {
      for (const x of choiceSides) {
        await record({ test: "choice", input, contender: `gpublur ${backend}`, x }, () =>
          call(engine, x),
        );
      }
    }
    await engine.close();
  }
}
