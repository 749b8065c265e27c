import { timeArray, timeArrayCall, withEngine } from "../contenders/gpublur.js";
import { noisyArray } from "../measure/inputs.js";
import { box } from "../measure/stencils.js";

/** The radii: along every axis, within each lattice, and along the stack. */
const RADII = [
  [1, 1, 1],
  [0, 1, 1],
  [1, 0, 0],
];
/** Every step costs the serial reference the same, so a few stand for all. */
const SERIAL_STEPS = 4;

/** @type {import("../types.js").Suite} */
export default async function volume({ volume: shape, steps }, record) {
  const array = noisyArray(shape);
  /** @type {(test: string, contender: string, x: string | number) => import("../types.js").Case} */
  const at = (test, contender, x) => ({ test, input: array.input, contender, x });
  /** @type {(radius: number[], steps: number) => [Parameters<typeof timeArray>[2], ReturnType<typeof box>]} */
  const mean = (radius, steps) => [
    { filter: "box", edge: "reflect", radius, steps },
    box(radius, steps),
  ];

  await withEngine({ backend: "gpu" }, async (engine) => {
    for (const radius of RADII) {
      const window = radius.map((r) => 2 * r + 1).join("×");
      await record(at("one step", "gpublur", window), () =>
        timeArray(engine, array, ...mean(radius, 1)),
      );
    }
    await record(at("many steps", "gpublur", steps), () =>
      timeArray(engine, array, ...mean(RADII[0], steps)),
    );
  });
  await record(at("many steps", "gpublur cpu", steps), () =>
    withEngine({ backend: "cpu" }, (engine) =>
      timeArrayCall(engine, array, ...mean(RADII[0], steps)),
    ),
  );
  await record(at("many steps", "serial reference", steps), () =>
    withEngine({ backend: "serial" }, async (engine) => {
      const few = await timeArrayCall(engine, array, ...mean(RADII[0], SERIAL_STEPS));
      const kernel = (few.kernel * steps) / SERIAL_STEPS;
      const endToEnd = few.endToEnd - few.kernel + kernel;
      return { ...few, kernel, endToEnd, note: `estimated from ${SERIAL_STEPS} steps` };
    }),
  );
}
