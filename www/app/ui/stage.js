// The canvas that shows the engine's frames, and the checkerboard under it.

/** @import { View } from "gpublur" */
/** @import { Point } from "../geometry.js" */

import { state, watch } from "../state.js";
import { isPlot, pictureSize, resizeStage, toScreen } from "../viewport.js";
import { byId, placeAt } from "./dom.js";

export const stage = byId("stage");
const canvas = byId("screen", HTMLCanvasElement);
const checkerboard = byId("checkerboard");
const screen = /** @type {ImageBitmapRenderingContext} */ (canvas.getContext("bitmaprenderer"));

/** @type {View | undefined} */
let drawn;

/** @param {ImageBitmap} bitmap @param {View} view */
export function present(bitmap, view) {
  if (canvas.width !== view.width) canvas.width = view.width;
  if (canvas.height !== view.height) canvas.height = view.height;
  screen.transferFromImageBitmap(bitmap);
  drawn = view;
  align();
}

/** Where a pointer is on the stage, in device pixels. @param {MouseEvent} event @returns {Point} */
export function stagePoint({ clientX, clientY }) {
  const { left, top } = stage.getBoundingClientRect();
  return [(clientX - left) * state.stage.ratio, (clientY - top) * state.stage.ratio];
}

/** Stretches the last frame to the present view, so that panning never waits for the engine. */
function align() {
  if (!drawn) return;
  const { x = 0, y = 0, scale = 1, width, height } = drawn;
  const frame = toScreen({ x, y, width: width / scale, height: height / scale });
  const whole = { x: 0, y: 0, width: state.stage.width, height: state.stage.height };
  const { ratio } = state.stage;
  placeAt(
    canvas,
    isPlot() ? { ...whole, width: whole.width / ratio, height: whole.height / ratio } : frame,
  );

  const info = state.picture?.info;
  checkerboard.hidden = info?.kind !== "image" || info.channels % 2 === 1;
  if (checkerboard.hidden) return;
  const box = toScreen({ x: 0, y: 0, ...pictureSize() });
  const [right, bottom] = [
    `calc(100% - ${box.x + box.width}px)`,
    `calc(100% - ${box.y + box.height}px)`,
  ];
  checkerboard.style.clipPath = `inset(${box.y}px ${right} ${bottom} ${box.x}px)`;
}

function measure() {
  const ratio = devicePixelRatio;
  const { width, height } = stage.getBoundingClientRect();
  const [across, down] = [width, height].map((side) => Math.max(1, Math.round(side * ratio)));
  resizeStage({ width: across, height: down, ratio });
}

/** A window that moves to another screen changes its ratio without changing its size. */
function followRatio() {
  measure();
  const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  query.addEventListener("change", followRatio, { once: true });
}

new ResizeObserver(measure).observe(stage);
followRatio();
// The last picture's frame stays where it is until the new one has a frame.
watch(["picture"], () => {
  drawn = undefined;
});
watch(["view", "stage"], align);
watch(["loading", "drawing", "recalls"], () => {
  stage.ariaBusy = String(state.loading || state.drawing || state.recalls > 0);
});

/**
 * After a click on one of a group of radio buttons, sends the next keys to the picture. An arrow would
 * otherwise choose the neighbouring button.
 * @param {HTMLElement} group
 */
export function passFocusOn(group) {
  group.addEventListener("click", ({ detail }) => detail && stage.focus({ preventScroll: true }));
}
