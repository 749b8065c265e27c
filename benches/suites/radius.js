import { timeArray, withEngine } from "../contenders/gpublur.js";
import { timeCopy, timeTwoLoops } from "../contenders/shaders.js";
import { timeTensorFlow } from "../contenders/tfjs.js";
import { noisyArray } from "../measure/inputs.js";
import { whileAffordable } from "../measure/record.js";
import { manhattan } from "../measure/stencils.js";

/** @type {import("../types.js").Suite} */
export default async function radius({ side, radii, peerLimitMs }, record) {
  const plane = noisyArray([side, side]);
  /** @type {(contender: string, x: number) => import("../types.js").Case} */
  const at = (contender, x) => ({ test: "manhattan", input: plane.input, contender, x });

  await withEngine({ backend: "gpu" }, async (engine) => {
    for (const radius of radii) {
      await record(at("gpublur", radius), () =>
        timeArray(engine, plane, { radius }, manhattan(radius)),
      );
    }
  });
  await record(at("copy", 0), () => timeCopy(plane));
  await whileAffordable(radii, peerLimitMs, (radius) =>
    record(at("two loops", radius), () => timeTwoLoops(plane, radius)),
  );
  await whileAffordable(radii, peerLimitMs, (radius) =>
    record(at("TensorFlow.js", radius), () => timeTensorFlow(plane, radius, peerLimitMs)),
  );
}
