// What the keyboard does to the picture and its regions.

/** @import { Point } from "../geometry.js" */

import {
  addRegion,
  chooseEffect,
  deleteSelected,
  duplicateSelected,
  joinStrokes,
  making,
  outlineOf,
  reshape,
  select,
  selectAll,
  selectedRegions,
} from "../edits.js";
import { addFace, hideFaces, switchFaces } from "../faces.js";
import { boundsOf, movedBy, withBounds } from "../geometry.js";
import { redo, undo } from "../history.js";
import { isPresent } from "../motion.js";
import { stepFile } from "../open.js";
import { goTo, togglePlaying } from "../playback.js";
import { strokesOf } from "../regions.js";
import { state, update } from "../state.js";
import { fit, newRegionSide, panBy, stageCentre, toPicture, zoomBy, zoomTo } from "../viewport.js";
import { takesText } from "./dom.js";
import { cancelDrag } from "./gestures.js";
import { stage } from "./stage.js";
import { takeTool, toggleCompare, ZOOM_STEP } from "./toolbar.js";

/** CSS pixels for one press of an arrow key. Panning, and Ctrl, take the long step. */
const STEP = { short: 10, long: 60 };

/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @typedef {Record<string, ((event: KeyboardEvent) => void) | undefined>} Shortcuts */

/** @type {Shortcuts} */
const PLAIN = {
  v: () => takeTool("move"),
  r: () => takeTool("rectangle"),
  e: () => takeTool("ellipse"),
  b: () => takeTool("brush"),
  f: hideFaces,
  l: () => chooseEffect("blur"),
  p: () => chooseEffect("pixelate"),
  s: () => chooseEffect("fill"),
  n: ({ shiftKey }) => selectNext(shiftKey ? -1 : 1),
  k: togglePlaying,
  ",": () => goTo(state.frame - 1),
  ".": () => goTo(state.frame + 1),
  c: toggleCompare,
  o: () => update({ holding: true }),
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  0: fit,
  1: () => zoomTo(1),
  escape: () => cancelDrag() || select([]),
  delete: deleteSelected,
  backspace: deleteSelected,
};

/** Keys that keep the browser's meaning until there is a batch. @type {Shortcuts} */
const IN_BATCH = { pagedown: () => stepFile(1), pageup: () => stepFile(-1) };

/** @type {Shortcuts} */
const WITH_CONTROL = {
  z: ({ shiftKey }) => cancelDrag() || (shiftKey ? redo() : undo()),
  y: redo,
};

/** Keys that keep the browser's meaning until there is a region. @type {Shortcuts} */
const WITH_CONTROL_ON_REGIONS = { a: selectAll, d: duplicateSelected };

/** The gesture of the stroke that arrow keys are painting. @type {unknown} */
let stroke;
const isBrushDown = () => stroke !== undefined && stroke === making();

/** @param {1 | -1} direction */
function selectNext(direction) {
  const count = state.regions.length;
  if (!count) return;
  const from = state.selected[0] ?? (direction > 0 ? -1 : 0);
  const index = (from + direction + count) % count;
  const region = state.regions[index];
  if (!isPresent(region, state.frame)) goTo(region.motion?.first ?? 0);
  select([index]);
  stage.focus();
}

/** Adds a region at the centre of the view. With a box picked, adds a copy right below. */
function add() {
  const shape = state.tool;
  const [x, y] = toPicture(stageCentre());
  if (shape === "move") return;
  if (shape === "faces") addFace([x, y]);
  else if (isBrushDown()) {
    stroke = undefined;
    joinStrokes();
  } else if (shape === "brush") {
    addRegion({ shape: "strokes", strokes: [{ points: [[x, y]], width: state.brushWidth }] }, true);
    stroke = making();
  } else if (state.picked && state.selected.length) duplicateSelected();
  else {
    const side = newRegionSide();
    const box = { x: x - side / 2, y: y - side / 2, width: side, height: side };
    addRegion(withBounds({ shape, ...box }, box), true);
  }
}

/** @param {KeyboardEvent} event @param {Point} direction */
function arrow({ altKey, ctrlKey, metaKey, shiftKey }, [right, down]) {
  const { ratio } = state.stage;
  // A region that was only drawn last stays put, or panning on would uncover it.
  const regions = state.picked ? selectedRegions() : [];
  const isInSight = regions.length && regions.every((region) => isPresent(region, state.frame));
  if (!isInSight) return panBy(-right * STEP.long * ratio, -down * STEP.long * ratio);

  const length = ctrlKey || metaKey ? STEP.long : STEP.short;
  const step = altKey ? 1 : Math.ceil((length * ratio) / state.view.scale);
  const [dx, dy] = [right * step, down * step];
  if (isBrushDown()) {
    const [{ points, width }] = strokesOf(regions[0]);
    const [x, y] = points[points.length - 1];
    /** @type {Point[]} */
    const longer = [...points, [x + dx, y + dy]];
    return reshape([{ shape: "strokes", strokes: [{ points: longer, width }] }], stroke);
  }
  const outlines = regions.map(outlineOf).map((outline) => {
    if (!shiftKey) return movedBy(outline, [dx, dy]);
    const box = boundsOf(outline);
    return withBounds(outline, { ...box, width: box.width + dx, height: box.height + dy });
  });
  reshape(outlines, making() ?? "arrows");
}

stage.addEventListener("keydown", (event) => {
  const direction = ARROWS[event.key];
  if (event.target !== stage || !state.picture) return;
  if (direction) arrow(event, direction);
  else if (event.key === "Enter") add();
  else if (event.key === " ") switchFaces(state.selected);
  else return;
  event.preventDefault();
});

addEventListener("keydown", (event) => {
  if (takesText(event.target) || event.target instanceof HTMLSelectElement || event.altKey) return;
  const withControl = { ...WITH_CONTROL, ...(state.regions.length && WITH_CONTROL_ON_REGIONS) };
  const plain = { ...PLAIN, ...(state.batch.length && IN_BATCH) };
  const action = (event.ctrlKey || event.metaKey ? withControl : plain)[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action(event);
});

addEventListener("keyup", (event) => {
  if (event.key.toLowerCase() === "o") update({ holding: false });
});
