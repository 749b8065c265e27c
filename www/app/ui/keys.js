// What the keyboard does to the picture and its regions.

/** @import { Point } from "../geometry.js" */

import { stepFile } from "../batch.js";
import {
  addRegion,
  deleteSelected,
  duplicateSelected,
  editableIndices,
  joinStrokes,
  outlineOf,
  place,
  select,
  selectAll,
  selectedRegions,
  transform,
} from "../edits.js";
import { addFace, hideFaces, switchFaces } from "../faces.js";
import { boundsOf, movedBy, stretched, withBounds } from "../geometry.js";
import { redo, undo } from "../history.js";
import { isPresent } from "../motion.js";
import { erase } from "../person.js";
import { goTo, togglePlaying } from "../playback.js";
import { strokesOf } from "../regions.js";
import { copy } from "../save.js";
import { state, update } from "../state.js";
import { chooseEffect, making } from "../styles.js";
import { clickText, switchText } from "../text.js";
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
  const indices = editableIndices();
  if (!indices.length) return;
  const from = state.selected.length ? indices.indexOf(state.selected[0]) : direction > 0 ? -1 : 0;
  const index = indices[(from + direction + indices.length) % indices.length];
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
  else if (shape === "text") clickText([x, y]);
  else if (shape === "eraser") erase({ points: [[x, y]], width: state.brushWidth });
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
    return place([{ shape: "strokes", strokes: [{ points: longer, width }] }], stroke);
  }
  const gesture = making() ?? "arrows";
  if (!shiftKey)
    return place(
      regions.map((it) => movedBy(outlineOf(it), [dx, dy])),
      gesture,
    );
  transform((outline, shown) => {
    const { width, height } = boundsOf(shown);
    return stretched(outline, [
      [0, 0],
      [Math.max(1 + dx / width, 0), Math.max(1 + dy / height, 0)],
    ]);
  }, gesture);
}

stage.addEventListener("keydown", (event) => {
  const direction = ARROWS[event.key];
  if (event.target !== stage || !state.picture) return;
  if (direction) arrow(event, direction);
  else if (event.key === "Enter") add();
  else if (event.key === " ") {
    switchFaces(state.selected);
    switchText(state.selected);
  } else return;
  event.preventDefault();
});

/** Copies the result, unless there is selected text to copy. @param {Event} event */
function copyResult(event) {
  const isOfText = String(getSelection()) || document.activeElement?.matches("textarea, dialog *");
  if (isOfText) return;
  event.preventDefault();
  copy();
}

// This is for the browser's menu, and for keyboards whose C has another name. Safari sends it only for selected text.
addEventListener("copy", copyResult);

addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]")) return;
  // In a field, the copy event tells whether its text is selected.
  const isCopy = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "c";
  if (isCopy && !event.shiftKey && !event.altKey && !takesText(event.target))
    return copyResult(event);
  if (takesText(event.target) || event.target instanceof HTMLSelectElement || event.altKey) return;
  const withControl = { ...WITH_CONTROL, ...(state.regions.length && WITH_CONTROL_ON_REGIONS) };
  const plain = { ...PLAIN, ...(state.isBatch && IN_BATCH) };
  const action = (event.ctrlKey || event.metaKey ? withControl : plain)[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action(event);
});

addEventListener("keyup", (event) => {
  if (event.key.toLowerCase() === "o") update({ holding: false });
});
