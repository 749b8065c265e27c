// What the keyboard does to the picture and its regions.

/** @import { Point, ShapeName } from "../regions.js" */

import { addRegion, deleteSelected, editSelected, redo, selectedRegion, undo } from "../edits.js";
import { boundsOf, withBounds } from "../regions.js";
import { state, update, watch } from "../state.js";
import { fit, panBy, pictureSize, stageCentre, toPicture, zoomBy, zoomTo } from "../viewport.js";
import { focusSelected, regionAt } from "./overlay.js";
import { stage } from "./stage.js";
import { chooseTool, toggleCompare, ZOOM_STEP } from "./toolbar.js";

/** CSS pixels for one press of an arrow key. */
const REGION_STEP = 10;
const PAN_STEP = 60;
/** A new region's side, as a share of the shorter side of what is in view. */
const NEW_REGION_SHARE = 1 / 4;

/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {Record<string, (() => void) | undefined>} */
const SHORTCUTS = {
  v: () => chooseTool("move"),
  r: () => chooseTool("rectangle"),
  e: () => chooseTool("ellipse"),
  b: () => chooseTool("brush"),
  c: toggleCompare,
  o: () => update({ holding: true }),
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  0: fit,
  1: () => zoomTo(1),
  escape: () => chooseTool("move"),
  delete: deleteSelected,
  backspace: deleteSelected,
};

/** The stroke being drawn by arrow keys, as a gesture of the undo history. @type {object | undefined} */
let stroke;
watch(["tool", "selected"], () => {
  stroke = undefined;
});

/** @param {ShapeName} shape */
function addAtCentre(shape) {
  const [x, y] = toPicture(stageCentre());
  if (shape === "brush") {
    const gesture = {};
    addRegion({ shape, points: [[x, y]], width: state.brushWidth }, gesture);
    stroke = gesture;
  } else {
    const { width, height } = pictureSize();
    const inView = Math.min(state.stage.width, state.stage.height) / state.view.scale;
    const side = Math.min(width, height, inView) * NEW_REGION_SHARE;
    const box = { x: x - side / 2, y: y - side / 2, width: side, height: side };
    addRegion(withBounds({ shape, ...box }, box));
  }
  focusSelected();
}

/** @param {KeyboardEvent} event @param {Point} direction */
function arrow(event, [right, down]) {
  const { ratio } = state.stage;
  const outline = selectedRegion()?.outline;
  if (!outline || regionAt(event) < 0)
    return panBy(-right * PAN_STEP * ratio, -down * PAN_STEP * ratio);

  const step = event.altKey ? 1 : Math.ceil((REGION_STEP * ratio) / state.view.scale);
  const [dx, dy] = [right * step, down * step];
  if (stroke && outline.shape === "brush") {
    const [x, y] = outline.points[outline.points.length - 1];
    return editSelected(
      { outline: { ...outline, points: [...outline.points, [x + dx, y + dy]] } },
      stroke,
    );
  }
  const { x, y, width, height } = boundsOf(outline);
  const box = event.shiftKey
    ? { x, y, width: width + dx, height: height + dy }
    : { x: x + dx, y: y + dy, width, height };
  editSelected({ outline: withBounds(outline, box) }, event.shiftKey ? "resize" : "move");
}

stage.addEventListener("keydown", (event) => {
  const direction = ARROWS[event.key];
  if (direction) arrow(event, direction);
  else if (event.key !== "Enter") return;
  else if (stroke) stroke = undefined;
  else if (state.tool !== "move") addAtCentre(state.tool);
  event.preventDefault();
});

addEventListener("keydown", (event) => {
  const { target } = event;
  if (target instanceof Element && target.matches("textarea, select, [type=number]")) return;
  const key = event.key.toLowerCase();
  const history = key === "y" || (key === "z" && event.shiftKey) ? redo : key === "z" && undo;
  const action = event.ctrlKey || event.metaKey ? history : !event.altKey && SHORTCUTS[key];
  if (!action) return;
  event.preventDefault();
  action();
});

addEventListener("keyup", (event) => {
  if (event.key.toLowerCase() === "o") update({ holding: false });
});
