// Keeps the engine's ranking of this GPU's shaders from one visit to the next.

import { recall, store } from "./storage.js";

const STORAGE_KEY = "gpublur.ranking";
const VERSION = 1;
/** Another version of the browser may compile the shaders differently. */
const browser = navigator.userAgent;

const stored = recall(STORAGE_KEY);
let kept = stored.v === VERSION && stored.browser === browser ? String(stored.ranking) : "";

export const keptRanking = () => kept;

/** @param {string} ranking */
export function keepRanking(ranking) {
  if (ranking !== kept) store(STORAGE_KEY, { v: VERSION, browser, ranking });
  kept = ranking;
}
