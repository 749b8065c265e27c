// Follows a mouse, a pen and fingers on the picture.

/** @import { Point } from "../geometry.js" */
/** @import { State } from "../state.js" */
/** @import { Drag } from "./drags.js" */

import { distance } from "../geometry.js";
import { checkpoint } from "../history.js";
import { timeToFrame } from "../render.js";
import { holds, snapshot, state, update } from "../state.js";
import { isPlot, panBy, zoomBy } from "../viewport.js";
import { startDrag } from "./drags.js";
import { stage, stagePoint } from "./stage.js";

/** Wheel travel, in CSS pixels, that doubles the zoom. */
const WHEEL_PER_DOUBLING = 300;
const LINE_HEIGHT = 30;

/** @type {Map<number, Point>} */
const pointers = new Map();
/** The drag, a way back to before it, and the state as it last left it. @type {{ drag: Drag, takeBack: () => void, after: Partial<State> } | undefined} */
let held;

const subject = () => snapshot(["picture", "regions", "selected"]);

/** A drag is over once something else, such as a key or a new picture, changes what it holds. */
const heldDrag = () => (held && holds(held.after) ? held : undefined);

/** @param {(drag: Drag) => void} step */
function advance(step) {
  held = heldDrag();
  if (!held) return;
  step(held.drag);
  held.after = subject();
}

/** Takes back the drag under way, and returns whether there was one. */
export function cancelDrag() {
  const drag = heldDrag();
  held = undefined;
  drag?.takeBack();
  return Boolean(drag);
}

/** Zooms and pans as one of two fingers moves. @param {Point} from @param {Point} to @param {Point} other */
function pinch(from, to, other) {
  /** @type {Point} */
  const centre = [(from[0] + other[0]) / 2, (from[1] + other[1]) / 2];
  zoomBy(distance(to, other) / (distance(from, other) || 1) || 1, centre);
  panBy((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
}

// A pinch's other finger may land on whatever lies over or beside the picture, so every pointer is followed.
addEventListener("pointerdown", (event) => {
  if (!state.picture || isPlot() || event.button > 1) return;
  // A release that a dialog swallowed must not make this press a second finger.
  if (event.isPrimary) pointers.clear();
  const isOnStage = event.composedPath().includes(stage);
  if (!isOnStage && event.pointerType !== "touch") return;
  const point = stagePoint(event);
  pointers.set(event.pointerId, point);
  if (isOnStage) {
    // Text that is still selected would be what Ctrl+C copies.
    getSelection()?.removeAllRanges();
    stage.setPointerCapture(event.pointerId);
    update({ pressing: true });
  }
  if (pointers.size > 1) cancelDrag();
  else if (isOnStage) {
    const takeBack = checkpoint(state.file ? [state.file] : []);
    held = { takeBack, drag: startDrag(event, point), after: subject() };
  }
});

addEventListener("pointermove", (event) => {
  const from = pointers.get(event.pointerId);
  if (!from || !state.pressing) return;
  const to = stagePoint(event);
  const other = [...pointers.values()].find((point) => point !== from);
  pointers.set(event.pointerId, to);
  if (other) pinch(from, to, other);
  else timeToFrame("gpublur:drag", event, {}, () => advance((drag) => drag.move(to)));
});

addEventListener("pointerup", (event) => {
  const [from, at] = [pointers.get(event.pointerId), stagePoint(event)];
  if (!from) return;
  pointers.delete(event.pointerId);
  // A quick flick may end well past its last move.
  if (distance(from, at) > 0) advance((drag) => drag.move(at));
  advance((drag) => drag.end?.(at));
  held = undefined;
});

addEventListener("pointercancel", (event) => {
  if (pointers.delete(event.pointerId)) cancelDrag();
});

// This event follows every release and cancel, whatever the cause.
stage.addEventListener("lostpointercapture", () => update({ pressing: false }));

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
