// A thumbnail for each face that was followed through a clip. A click switches that face off or on.

/** @import { Detection } from "../files.js" */

import { switchFaces } from "../faces.js";
import { formatFrame } from "../format.js";
import { isPresent } from "../motion.js";
import { goTo } from "../playback.js";
import { offLabel } from "../regions.js";
import { state, watch } from "../state.js";
import { byId, make } from "./dom.js";

const list = byId("tracks");

/** The index of a face's region, or -1 once that is deleted. @param {string} id */
const regionOf = (id) => state.regions.findIndex(({ face }) => face?.id === id);

/** @param {Detection} detection */
function buttonFor({ id, motion, thumbnail }) {
  if (!motion || !thumbnail) return [];
  const [{ data, width, height }, { first, last }] = [thumbnail, motion];
  const canvas = make("canvas", { width, height });
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(data), width), 0, 0);
  const span = [first, last].map((frame) => formatFrame(state.picture?.info, frame)).join(" to ");
  const onclick = () => {
    if (!isPresent(state.regions[regionOf(id)], state.frame)) goTo((first + last + 1) >> 1);
    switchFaces([regionOf(id)]);
  };
  return make("button", { type: "button", name: id, value: span, onclick }, canvas);
}

watch(["search"], () =>
  list.replaceChildren(...(state.search?.detections ?? []).flatMap(buttonFor)),
);

watch(["search", "regions"], () => {
  const regions = new Map(state.regions.map((region) => [region.face?.id, region]));
  let number = 0;
  for (const button of list.querySelectorAll("button")) {
    const region = regions.get(button.name);
    button.hidden = !region;
    if (!region) continue;
    button.title = button.ariaLabel = `Hide face ${++number}, ${button.value}`;
    button.ariaPressed = String(!region.off);
    button.dataset.tag = region.off ? offLabel(region) : "Hidden";
  }
  list.hidden = !number;
});
