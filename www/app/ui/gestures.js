// What a mouse, a pen and fingers do on the picture.

/** @import { Point, Shape } from "../regions.js" */

import { abandon, addRegion, editSelected, select } from "../edits.js";
import { boundsOf, boxAround, withBounds } from "../regions.js";
import { timeToFrame } from "../render.js";
import { state } from "../state.js";
import { isPlot, panBy, toPicture, zoomBy } from "../viewport.js";
import { regionAt } from "./overlay.js";
import { stage, stagePoint } from "./stage.js";

/** Follows one pointer. It also stands for the gesture in the undo history. @typedef {(point: Point) => void} Drag */

/** CSS pixels that a press may wander and still be a tap: on a region, and where it would draw one. */
const SLOP = { editing: 4, drawing: 8 };
/** Wheel travel, in CSS pixels, that doubles the zoom. */
const WHEEL_PER_DOUBLING = 300;
const LINE_HEIGHT = 30;

/** @type {Map<number, Point>} */
const pointers = new Map();
/** @type {Drag | undefined} */
let drag;

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Point} start @returns {Drag} */
function pan(start) {
  const { left, top } = state.view;
  return ([x, y]) =>
    panBy(left + x - start[0] - state.view.left, top + y - start[1] - state.view.top);
}

/**
 * Edits a region as the pointer moves, once that is more than a tap.
 * @param {Point} start
 * @param {(at: Point) => Shape} shapeAt The region's shape for a point of the picture.
 * @param {boolean} isNew
 */
function shaping(start, shapeAt, isNew) {
  let hasBegun = false;
  /** @type {Drag} */
  const follow = (point) => {
    const slop = isNew ? SLOP.drawing : SLOP.editing;
    if (!hasBegun && distance(point, start) < slop * state.stage.ratio) return;
    const outline = shapeAt(toPicture(point));
    if (isNew && !hasBegun) addRegion(outline, follow);
    else editSelected({ outline }, follow);
    hasBegun = true;
  };
  return follow;
}

/** @param {Point} start @param {"rectangle" | "ellipse"} shape */
function drawBox(start, shape) {
  const anchor = toPicture(start);
  const empty = { shape, x: 0, y: 0, width: 0, height: 0 };
  return shaping(start, (at) => withBounds(empty, boxAround([anchor, at])), true);
}

/** @param {Point} start */
function paint(start) {
  const width = state.brushWidth;
  let points = [toPicture(start)];
  let last = start;
  /** @type {Drag} */
  const follow = (point) => {
    // Points closer than this add work for the engine, and nothing to the stroke's shape.
    if (distance(point, last) < Math.max(2, (width * state.view.scale) / 8)) return;
    last = point;
    points = [...points, toPicture(point)];
    editSelected({ outline: { shape: "brush", points, width } }, follow);
  };
  addRegion({ shape: "brush", points, width }, follow);
  return follow;
}

/** Moves a shape, or with a corner resizes it. @param {Point} start @param {Shape} outline @param {string} [corner] */
function grab(start, outline, corner) {
  const { x, y, width, height } = boundsOf(outline);
  const [fromX, fromY] = toPicture(start);
  /** @param {Point} at */
  function boundsAt(at) {
    const [dx, dy] = [at[0] - fromX, at[1] - fromY];
    if (!corner) return { x: x + dx, y: y + dy, width, height };
    const [isNorth, isWest] = [corner[0] === "n", corner[1] === "w"];
    return boxAround([
      [x + (isWest ? dx : 0), y + (isNorth ? dy : 0)],
      [x + width + (isWest ? 0 : dx), y + height + (isNorth ? 0 : dy)],
    ]);
  }
  return shaping(start, (at) => withBounds(outline, boundsAt(at)), false);
}

/** @param {PointerEvent} event @param {Point} point */
function startDrag(event, point) {
  const index = regionAt(event);
  if (event.button === 1) return pan(point);
  if (index >= 0) {
    select(index);
    const { corner } = /** @type {HTMLElement} */ (event.target).dataset;
    return grab(point, state.regions[index].outline, corner);
  }
  if (state.tool === "move") return pan(point);
  return state.tool === "brush" ? paint(point) : drawBox(point, state.tool);
}

/** One of two fingers has moved. @param {Point} from @param {Point} to @param {Point} other */
function pinch(from, to, other) {
  /** @type {Point} */
  const centre = [(from[0] + other[0]) / 2, (from[1] + other[1]) / 2];
  zoomBy(distance(to, other) / (distance(from, other) || 1) || 1, centre);
  panBy((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
}

function dropDrag() {
  if (drag) abandon(drag);
  drag = undefined;
}

stage.addEventListener("pointerdown", (event) => {
  if (!state.picture || isPlot() || event.button > 1) return;
  const point = stagePoint(event);
  pointers.set(event.pointerId, point);
  stage.setPointerCapture(event.pointerId);
  if (pointers.size === 1) drag = startDrag(event, point);
  else dropDrag();
});

stage.addEventListener("pointermove", (event) => {
  const from = pointers.get(event.pointerId);
  if (!from) return;
  const to = stagePoint(event);
  const other = [...pointers.values()].find((point) => point !== from);
  pointers.set(event.pointerId, to);
  if (other) pinch(from, to, other);
  else timeToFrame("gpublur:drag", event, {}, () => drag?.(to));
});

stage.addEventListener("pointerup", (event) => {
  pointers.delete(event.pointerId);
  drag = undefined;
});

stage.addEventListener("pointercancel", (event) => {
  pointers.delete(event.pointerId);
  dropDrag();
});

stage.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    if (isPlot()) return;
    // A trackpad's pinch arrives as a wheel with Ctrl, in much smaller steps.
    const travel = event.deltaY * (event.deltaMode ? LINE_HEIGHT : 1) * (event.ctrlKey ? 3 : 1);
    zoomBy(2 ** (-travel / WHEEL_PER_DOUBLING), stagePoint(event));
  },
  { passive: false },
);
