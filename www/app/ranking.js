// Keeps the engine's ranking of this GPU's shaders from one visit to the next.

import { engine } from "./engine.js";
import { state, watch } from "./state.js";
import { recall, store } from "./storage.js";

const STORAGE_KEY = "gpublur.ranking";
const VERSION = 1;
/** The engine tunes itself in the first seconds of a pause. */
const PAUSE_MS = 4000;
/** Another version of the browser may compile the shaders differently. */
const browser = navigator.userAgent;

const stored = recall(STORAGE_KEY);
let kept = stored.v === VERSION && stored.browser === browser ? String(stored.ranking) : "";

export const keptRanking = () => kept;

async function keep() {
  const ranking = (await engine.call("ranking", undefined)) ?? kept;
  if (ranking !== kept) store(STORAGE_KEY, { v: VERSION, browser, ranking });
  kept = ranking;
}

let timer = 0;
watch(["drawing"], () => {
  clearTimeout(timer);
  if (state.engine?.backend !== "gpu") return;
  // A failure is harmless: the next visit times the shaders again.
  timer = window.setTimeout(() => keep().catch(console.warn), PAUSE_MS);
});
