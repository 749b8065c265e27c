// The page without its DOM: its state, its edits, and the pixels that it would save.

import init, { Engine } from "gpublur";
import { addRegion } from "../../www/app/edits.js";
import { newFile } from "../../www/app/files.js";
import { chooseTool } from "../../www/app/jobs.js";
import { fresh, state, update } from "../../www/app/state.js";
import { filterOptions } from "../../www/app/worker/options.js";

await init();
const engine = await Engine.create({ backend: "cpu" });

export const rectangle = ([x, y, right, bottom]) => ({
  shape: "rectangle",
  x,
  y,
  width: right - x,
  height: bottom - y,
});

/** Starts afresh with this picture. Returns a function that gives the picture as it would be saved. */
export async function open(image) {
  const [picture, file] = [await engine.open({ ...image, channels: 4 }), newFile("harbour")];
  update({
    ...fresh("visit", "files", "picture"),
    files: [file],
    picture: { fileId: file.id, info: picture.info },
  });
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
