// A thumbnail for each face that was followed through a clip. A click switches that face off or on.

/** @import { Track } from "gpublur" */

import { switchFaces } from "../faces.js";
import { formatFrame } from "../format.js";
import { isPresent } from "../motion.js";
import { goTo } from "../playback.js";
import { state, watch } from "../state.js";
import { byId, make } from "./dom.js";

const list = byId("tracks");

/** The index of a track's region, or -1 once that is deleted. @param {number} place */
const regionOf = (place) => state.regions.findIndex(({ face }) => face?.place === place);

/** @param {Track} track @param {number} place */
function buttonFor({ first, regions, thumbnail: { data, width, height } }, place) {
  const canvas = make("canvas", { width, height });
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(data), width), 0, 0);
  const info = state.picture?.info;
  const span = `${formatFrame(info, first)} to ${formatFrame(info, first + regions.length - 1)}`;
  const onclick = () => {
    if (!isPresent(state.regions[regionOf(place)], state.frame))
      goTo(first + (regions.length >> 1));
    switchFaces([regionOf(place)]);
  };
  return make("button", { type: "button", value: span, onclick }, canvas);
}

watch(["search"], () => list.replaceChildren(...(state.search?.tracks ?? []).map(buttonFor)));

watch(["search", "regions"], () => {
  const regions = new Map(state.regions.map((region) => [region.face?.place, region]));
  let number = 0;
  for (const [place, button] of [...list.querySelectorAll("button")].entries()) {
    button.hidden = !regions.has(place);
    if (!button.hidden) button.title = button.ariaLabel = `Hide face ${++number}, ${button.value}`;
    button.ariaPressed = String(!regions.get(place)?.off);
  }
  list.hidden = !list.querySelector("button:not([hidden])");
});
