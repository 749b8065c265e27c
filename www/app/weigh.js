// Finds the size of the file before it is saved, by encoding it once the visitor has paused. The
// worker keeps that file, so a download or a share then has nothing to wait for.

import { engine, pictureOf, recipeOf } from "./engine.js";
import { pixelCount } from "./measure.js";
import { saveOptions } from "./settings.js";
import { keysOf, state, update, watch } from "./state.js";
import { isAbort } from "./tasks.js";

const REST_MS = 300;
/** Above this many pixels, encoding costs so much time and memory that it waits to be asked for. */
const UNASKED_PIXELS = 26e6;

/** @param {AbortSignal} signal */
async function weigh(signal) {
  const save = saveOptions(state, pictureOf().info);
  const { size, readback } = await engine.call("weigh", { ...recipeOf(), save }, { signal });
  const { timings } = state;
  update({ fileSize: size, timings: readback ? { ...timings, readback } : timings });
}

export const weighNow = () => update({ fileSize: "pending" });

export function startWeighing() {
  let running = new AbortController();
  let timer = 0;
  watch(keysOf("file"), () =>
    update({
      fileSize: pixelCount() > UNASKED_PIXELS || state.picture?.info.times ? "unknown" : "pending",
    }),
  );
  // A frame would have to wait for the encoder, so any change that needs a frame cancels the encoding.
  watch([...keysOf("file", "view"), "loading", "drawing", "fileSize"], () => {
    clearTimeout(timer);
    running.abort();
    if (state.fileSize !== "pending" || state.loading || state.drawing || !state.timings.run)
      return;
    timer = window.setTimeout(() => {
      running = new AbortController();
      // Download meets the same error, and shows it.
      weigh(running.signal).catch((error) => isAbort(error) || update({ fileSize: "unknown" }));
    }, REST_MS);
  });
}
