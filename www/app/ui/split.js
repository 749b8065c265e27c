// The divider between the original and the result. Dragging it is one of the stage's gestures.

import { state, update, watch } from "../state.js";
import { isPlot, pictureSize, toScreen } from "../viewport.js";
import { byId } from "./dom.js";

/** @type {Record<string, number | undefined>} */
const KEY_STEPS = { ArrowLeft: -0.02, ArrowRight: 0.02, Home: -1, End: 1 };

const divider = byId("split");
export const handle = byId("split-handle");

/** @param {number} share */
export const moveSplit = (share) => update({ split: Math.min(Math.max(share, 0), 1) });

handle.onkeydown = (event) => {
  const step = KEY_STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  moveSplit(state.split + step);
};

watch(["picture", "comparing", "holding", "split", "view"], () => {
  divider.hidden = !state.picture || !state.comparing || state.holding || isPlot();
  const { y, height } = toScreen({ x: 0, y: 0, ...pictureSize() });
  divider.style.left = `${state.split * 100}%`;
  divider.style.top = `${Math.max(y, 0)}px`;
  divider.style.bottom = `max(100% - ${y + height}px, 0px)`;
  handle.ariaValueNow = String(Math.round(state.split * 100));
});
