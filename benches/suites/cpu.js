import { timeArray, timeArrayCall, withEngine } from "../contenders/gpublur.js";
import { timeOpenCv } from "../contenders/opencv.js";
import { noisyArray } from "../measure/inputs.js";
import { whileAffordable } from "../measure/record.js";
import { manhattan } from "../measure/stencils.js";

const SERIAL_LIMIT_MS = 2000;
const POOLS = { "gpublur cpu": {}, "gpublur cpu, one thread": { workers: 0 } };

/** @type {import("../types.js").Suite} */
export default async function cpu({ cpuSide, cpuRadii }, record) {
  const plane = noisyArray([cpuSide, cpuSide]);
  /** @type {(contender: string, x: number) => import("../types.js").Case} */
  const at = (contender, x) => ({ test: "manhattan on the CPU", input: plane.input, contender, x });

  for (const [contender, pool] of Object.entries(POOLS)) {
    await withEngine({ backend: "cpu", ...pool }, async (engine) => {
      for (const radius of cpuRadii) {
        await record(at(contender, radius), () =>
          timeArray(engine, plane, { radius }, manhattan(radius)),
        );
      }
    });
  }
  await withEngine({ backend: "serial" }, (engine) =>
    whileAffordable(cpuRadii, SERIAL_LIMIT_MS, (radius) =>
      record(at("serial reference", radius), () =>
        timeArrayCall(engine, plane, { radius }, manhattan(radius)),
      ),
    ),
  );
  for (const radius of cpuRadii) {
    const { failure } = await record(at("OpenCV.js", radius), () => timeOpenCv(plane, radius));
    if (failure) break;
  }
}
