// Checks the result against the serial reference, in a worker of its own.

/** @import { Verdict } from "gpublur" */
/** @import { methods } from "./worker/verify.js" */

import { currentJob, engine } from "./engine.js";
import { RESULT_KEYS, state, update, watch } from "./state.js";
import { loaded, runTask } from "./tasks.js";
import { Bridge } from "./worker/bridge.js";

let running = new AbortController();

watch(RESULT_KEYS, () => {
  running.abort();
  update({ verdict: null });
});

/** @param {boolean} full Whether to check every pixel, however long that takes. */
export async function verify(full) {
  await loaded();
  running.abort();
  running = new AbortController();
  update({ verdict: null, message: "" });
  await runTask(
    "Checking against the reference",
    async (control) => {
      const evidence = await engine.call("evidence", currentJob(), control);
      const transfer = [evidence.original.data.buffer, evidence.result.data.buffer];
      /** @type {Bridge<typeof methods>} */
      const checker = new Bridge(new URL("./worker/verify.js", import.meta.url));
      try {
        const verdict = await checker.call("verify", { evidence, full }, { ...control, transfer });
        update({ verdict, timings: withSerialTime(verdict) });
      } finally {
        checker.close();
      }
    },
    running,
  );
}

/** A whole serial run is a better figure than any estimate. @param {Verdict} verdict */
function withSerialTime({ serial: ms, checked, total }) {
  const { timings } = state;
  const isWhole = checked === total;
  if (timings.kernels.serial && (!isWhole || timings.kernels.serial.clock !== "estimate")) {
    return timings;
  }
  /** @type {import("gpublur").Measurement} */
  const serial = {
    backend: "serial",
    algorithm: "reference",
    median: ms,
    min: ms,
    max: ms,
    repeats: 1,
    clock: isWhole ? "wall" : "estimate",
  };
  return { ...timings, kernels: { ...timings.kernels, serial } };
}
