// Makes the thumbnails of a batch while the page has nothing else to do.

import { eachFile } from "./lanes.js";
import { state, update, watch } from "./state.js";
import { isAbort } from "./tasks.js";

export function startThumbnails() {
  let running = new AbortController();
  let members = "";
  watch(["contents", "tasks", "drawing"], () => {
    const ids = String(state.files.map(({ id }) => id));
    // Picking a file and drawing it are short, so they only hold back the start of a pass.
    const isBusy = state.tasks.length > 0 && !state.loading;
    if (isBusy || members !== ids) running.abort();
    const isRunning = state.previewing && !running.signal.aborted;
    if (isRunning || state.tasks.length || state.drawing || !state.isBatch) return;
    const missing = state.files.filter(({ thumbnail, fault }) => !thumbnail && !fault);
    if (!missing.length) return;
    const pass = new AbortController();
    [running, members] = [pass, ids];
    update({ previewing: true });
    const control = { signal: pass.signal, onProgress() {} };
    eachFile(
      { ...state, device: { backend: "cpu", adapters: [] } },
      missing,
      control,
      async () => {},
    )
      // Whatever is then asked of the files meets the same error, and shows it.
      .catch((error) => isAbort(error) || console.warn(error))
      .then(() => running === pass && update({ previewing: false }));
  });
}
