// The page without its DOM: its state, its edits, and the pixels that it would save.

import init, { Engine } from "gpublur";
import { addRegion, chooseTool } from "../../www/app/edits.js";
import { state, update } from "../../www/app/state.js";
import { filterOptions } from "../../www/app/worker/options.js";

await init();
const engine = await Engine.create({ backend: "cpu" });
const FIRST_STATE = { ...state };

export const rectangle = ([x, y, right, bottom]) => ({
  shape: "rectangle",
  x,
  y,
  width: right - x,
  height: bottom - y,
});

/** Starts afresh with this picture. Returns a function that gives the picture as it would be saved. */
export async function open(image) {
  const picture = await engine.open({ ...image, channels: 4 });
  update({ ...FIRST_STATE, picture: { info: picture.info } });
  return async () => {
    await picture.filter(filterOptions(state, picture.info));
    return picture.read();
  };
}

/** Takes the Rectangle tool, unless it is in hand, and drags out a box. */
export function draw(box) {
  if (state.tool !== "rectangle") chooseTool("rectangle");
  addRegion(rectangle(box), false);
}
