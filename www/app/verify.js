// Checks the result against the serial reference, in a worker of its own.

/** @import { Verdict } from "gpublur" */
/** @import { methods } from "./worker/verify.js" */

import { engine, recipeOf } from "./engine.js";
import { say } from "./messages.js";
import { holds, keysOf, snapshot, state, update, watch } from "./state.js";
import { requested, runTask } from "./tasks.js";
import { Bridge } from "./worker/bridge.js";

/** @type {{ controller: AbortController, subject?: Partial<typeof state> } | undefined} */
let running;

watch(keysOf("result"), () => {
  update({ verdict: null });
  if (!running?.subject || holds(running.subject)) return;
  running.controller.abort();
  say("outcome", ["The check was stopped, since the picture changed."]);
});

/** @param {boolean} full Whether to check every pixel, however long that takes. */
export async function verify(full) {
  running?.controller.abort();
  /** @type {typeof running} */
  const run = { controller: new AbortController() };
  running = run;
  // A check is of one frame.
  update({ verdict: null, playing: false });
  await runTask(
    "Checking against the reference",
    async (control) => {
      const asked = await requested("checked", control);
      run.subject = snapshot(keysOf("result"), asked);
      const evidence = await engine.call("evidence", recipeOf(asked), control);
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
    run.controller,
  );
  if (running === run) running = undefined;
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
