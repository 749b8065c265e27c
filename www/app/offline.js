// Has the service worker store the page, and once the page is idle the codecs and the face detector too.

import { state, watch } from "./state.js";

/** The page counts as idle after this long without work. */
const REST_MS = 3000;

export async function storeForOffline() {
  const { serviceWorker } = navigator;
  await serviceWorker?.register("service-worker.js");
  if (!serviceWorker || Reflect.get(navigator, "connection")?.saveData) return;
  let [timer, isDue] = [0, true];
  function schedule() {
    clearTimeout(timer);
    if (!isDue || state.drawing || state.tasks.length) return;
    timer = window.setTimeout(async () => {
      isDue = false;
      (await serviceWorker.ready).active?.postMessage("store the rest");
    }, REST_MS);
  }
  function again() {
    isDue = true;
    schedule();
  }
  watch(["drawing", "tasks"], schedule);
  // A new deploy has files of its own, and a download may have been cut off.
  serviceWorker.addEventListener("controllerchange", again);
  addEventListener("online", again);
}
