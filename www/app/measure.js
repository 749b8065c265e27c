// Times the filter on each backend, once the visitor has paused. Any change or task stops that at
// once. Only the GPU's repeats, which are short, run in the engine's own worker.

/** @import { Backend } from "gpublur" */
/** @import { methods } from "./worker/measure.js" */

import { engine, recipeOf } from "./engine.js";
import { keysOf, state, update, watch } from "./state.js";
import { isAbort, runTask } from "./tasks.js";
import { Bridge } from "./worker/bridge.js";

const REST_MS = 600;
/** Above this many pixels, the repeats cost so much time and memory that they wait to be asked for. */
const UNASKED_PIXELS = { hardware: 26e6, software: 1e5 };

export const pixelCount = () => state.picture?.info.shape.reduce((a, b) => a * b) ?? 0;

/** The backends whose time is still to be measured. */
export function unmeasured() {
  const { run, kernels } = state.timings;
  /** @type {Backend[]} */
  const backends = run?.backend === "gpu" ? ["gpu", "cpu", "serial"] : ["cpu", "serial"];
  return run ? backends.filter((backend) => !kernels[backend]) : [];
}

export function measuresUnasked() {
  const isSoftware = state.engine?.adapters.some((adapter) => adapter.software);
  // A clip would have to be opened a second time.
  return (
    !state.picture?.info.times &&
    pixelCount() <= UNASKED_PIXELS[isSoftware ? "software" : "hardware"]
  );
}

/** @param {AbortSignal} signal */
async function measure(signal) {
  const recipe = recipeOf();
  /** @type {Bridge<typeof methods>} */
  const aside = new Bridge(new URL("./worker/measure.js", import.meta.url));
  try {
    for (const backend of unmeasured()) {
      const measurement = await (backend === "gpu"
        ? engine.call("measureGpu", recipe, { signal })
        : aside.call("measure", { ...recipe, backend }, { signal }));
      const { timings } = state;
      update({ timings: { ...timings, kernels: { ...timings.kernels, [backend]: measurement } } });
    }
  } finally {
    aside.close();
  }
  if (state.timings.run?.backend === "gpu" && !state.timings.readback) {
    const readback = await engine.call("timeReadback", recipe, { signal });
    update({ timings: { ...state.timings, readback } });
  }
}

let asked = new AbortController();

export function measureNow() {
  asked.abort();
  asked = new AbortController();
  return runTask("Measuring", ({ signal }) => measure(signal), asked);
}

export function startMeasuring() {
  let unasked = new AbortController();
  let timer = 0;
  watch([...keysOf("result", "view"), "loading"], () => asked.abort());
  // Any task beside the measurement's own cancels it.
  watch(["tasks"], () => state.tasks.length > 1 && asked.abort());
  watch(
    [
      ...keysOf("result", "view"),
      "loading",
      "drawing",
      "tasks",
      "fileSize",
      "previewing",
      "showsTimings",
    ],
    () => {
      clearTimeout(timer);
      unasked.abort();
      const isBusy = state.loading || state.drawing || state.previewing || state.tasks.length > 0;
      // An encoder at work would spoil the figures.
      if (isBusy || state.fileSize === "pending") return;
      if (!state.showsTimings || !state.timings.run || !measuresUnasked()) return;
      timer = window.setTimeout(() => {
        unasked = new AbortController();
        measure(unasked.signal).catch((error) => {
          // Nobody asked for these figures, so their absence is no cause for an alert.
          if (!isAbort(error)) console.warn(error);
        });
      }, REST_MS);
    },
  );
}
