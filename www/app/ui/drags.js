// What a press on the picture becomes: a drawing, a move, a resize, a turn, a pan or a click.
// Points are on the stage, in device pixels.

/** @import { Point } from "../geometry.js" */

import {
  addRegion,
  joinStrokes,
  outlineOf,
  place,
  regionsAt,
  select,
  selectedRegions,
  transform,
} from "../edits.js";
import { addFace, switchFaces } from "../faces.js";
import {
  angleOf,
  boundsOf,
  boxAround,
  centreOf,
  distance,
  movedBy,
  stretched,
  turned,
  turnedBy,
  withBounds,
} from "../geometry.js";
import { say } from "../messages.js";
import { erase } from "../person.js";
import { state, update } from "../state.js";
import { making } from "../styles.js";
import { clickText, hideTextIn } from "../text.js";
import { panBy, toPicture } from "../viewport.js";
import { showMarquee } from "./overlay.js";
import { moveSplit, handle as splitHandle } from "./split.js";

/**
 * @typedef {{ move: (to: Point) => void, end?: (at: Point) => void }} Drag
 * @typedef {{ start: Point, slop: number, adds: boolean }} Press `adds` is for Shift.
 */

/** CSS pixels that a press may wander and still be a click. */
const SLOP = { mouse: 6, touch: 8 };

/** The region in front where the last click was. Another click there goes behind it. */
let frontAtClick = -1;

/** The second half of a double click must not switch off the face that the first has added. */
const DOUBLE_CLICK_MS = 400;
let addedAt = -Infinity;

/** The regions under a press, and then those that it nearly hit. @param {Press} press */
function regionsUnder({ start, slop }) {
  const at = toPicture(start);
  return [...new Set([0, slop / state.view.scale].flatMap((margin) => regionsAt(at, margin)))];
}

/** The place among `hits` of the region that clicks have gone through to, or -1. @param {number[]} hits */
function placeOfPicked(hits) {
  const isAgain = state.picked && state.selected.length === 1 && hits[0] === frontAtClick;
  return isAgain ? hits.indexOf(state.selected[0]) : -1;
}

/** @param {Press} press */
function pick(press) {
  const hits = regionsUnder(press);
  const hit = hits[(placeOfPicked(hits) + 1) % hits.length];
  frontAtClick = hits[0];
  if (!press.adds) return select(hits.length ? [hit] : []);
  const others = state.selected.filter((index) => index !== hits[0]);
  const isNew = hits.length && others.length === state.selected.length;
  select(isNew ? [...others, hits[0]] : others);
}

/**
 * A press that is a click until it has gone some way.
 * @param {Press} press
 * @param {(to: Point) => Drag["move"]} begin Gives what follows the pointer from then on.
 * @param {(at: Point) => void} click
 * @returns {Drag}
 */
function clickOrDrag(press, begin, click = () => pick(press)) {
  /** @type {Drag["move"] | undefined} */
  let follow;
  return {
    move(to) {
      if (distance(to, press.start) >= press.slop) follow ??= begin(to);
      follow?.(to);
    },
    end: (at) => follow || click(at),
  };
}

/** @param {Press} press @returns {Drag["move"]} */
function pan({ start }) {
  const { left, top } = state.view;
  return ([x, y]) =>
    panBy(left + x - start[0] - state.view.left, top + y - start[1] - state.view.top);
}

/** @param {Press} press @param {"rectangle" | "ellipse"} shape */
function drawBox(press, shape, click = () => pick(press)) {
  const anchor = toPicture(press.start);
  /** @param {Point} to */
  function outlineTo(to) {
    const box = boxAround([anchor, toPicture(to)]);
    return withBounds({ shape, ...box }, box);
  }
  /** @param {Point} first @returns {Drag["move"]} */
  function begin(first) {
    addRegion(outlineTo(first), false);
    return (to) => place([outlineTo(to)], making());
  }
  return clickOrDrag(press, begin, (at) => {
    if (distance(at, press.start) < press.slop / 2) click();
    else say("outcome", ["That drag was too short to draw. Zoom in to cover something small."]);
  });
}

/** @param {Press} press @param {boolean} erases Whether the stroke comes out of the person, and is no region. @returns {Drag} */
function paint(press, erases) {
  const width = state.brushWidth;
  let points = [toPicture(press.start)];
  const outline = () => ({ shape: /** @type {const} */ ("strokes"), strokes: [{ points, width }] });
  /** @param {Point} to @param {number} spacing */
  function extend(to, spacing) {
    const at = toPicture(to);
    if (distance(at, points[points.length - 1]) <= spacing) return;
    points = [...points, at];
    if (erases) erase({ points, width }, press);
    else place([outline()], making());
  }
  if (erases) erase({ points, width }, press);
  else addRegion(outline(), false);
  return {
    // Closer points would add work for the engine, and nothing to the stroke's shape.
    move: (to) => extend(to, Math.max(2 / state.view.scale, width / 8)),
    end(at) {
      extend(at, 0);
      joinStrokes();
    },
  };
}

/** How far a drag has gone, in pixels of the picture. @param {Press} press @returns {(to: Point) => Point} */
function offsetFrom({ start }) {
  const from = toPicture(start);
  return (to) => [toPicture(to)[0] - from[0], toPicture(to)[1] - from[1]];
}

/** Moves the selection. @param {Press} press @returns {Drag["move"]} */
function carry(press) {
  const [outlines, offsetTo] = [selectedRegions().map(outlineOf), offsetFrom(press)];
  return (to) =>
    place(
      outlines.map((outline) => movedBy(outline, offsetTo(to))),
      press,
    );
}

/** @param {Press} press @param {string} corner Such as "nw". @returns {Drag["move"]} */
function resize(press, corner) {
  const [originals, offsetTo] = [selectedRegions(), offsetFrom(press)];
  const shown = outlineOf(originals[0]);
  const { width, height } = boundsOf(shown);
  const [north, west] = [Number(corner[0] === "n"), Number(corner[1] === "w")];
  return (to) => {
    const [dx, dy] = turned(offsetTo(to), -angleOf(shown));
    const [across, down] = [dx / width, dy / height];
    /** @type {[Point, Point]} */
    const corners = [
      [west * across, north * down],
      [1 + (1 - west) * across, 1 + (1 - north) * down],
    ];
    transform((outline) => stretched(outline, corners), press, originals);
  };
}

/** Turns the selected shape, in whole degrees. @param {Press} press @returns {Drag["move"]} */
function turn(press) {
  const originals = selectedRegions();
  const [x, y] = centreOf(boundsOf(outlineOf(originals[0])));
  /** @param {Point} point */
  const bearing = (point) => Math.atan2(toPicture(point)[1] - y, toPicture(point)[0] - x);
  const from = bearing(press.start);
  return (to) => {
    const degrees = Math.round(((bearing(to) - from) * 180) / Math.PI);
    transform((outline) => turnedBy(outline, degrees), press, originals);
  };
}

/** With the Move tool: takes hold of what is under the press, or else of the picture. @param {Press} press */
function takeHold(press) {
  const hits = regionsUnder(press);
  if (!hits.length) return pan(press);
  if (placeOfPicked(hits) < 0 && !state.selected.includes(hits[0])) select([hits[0]]);
  return carry(press);
}

/** With the Faces tool. A near hit adds a face, since a slip must not uncover one. @param {Press} press */
function clickFace(press) {
  const at = toPicture(press.start);
  const hits = regionsAt(at, 0).filter((index) => state.regions[index].face);
  if (!hits.length) {
    addFace(at);
    addedAt = performance.now();
  } else if (performance.now() - addedAt > DOUBLE_CLICK_MS || !state.selected.includes(hits[0])) {
    switchFaces([hits[0]]);
    // The face stays selected for the panel, but gets no handles, which would cover its neighbours.
    update({ selected: [hits[0]], picked: false });
  }
}

/** With the Text tool. Where there are no lines to choose from, as in a clip, a drag draws a rectangle. @param {Press} press @returns {Drag} */
function pickText(press) {
  const at = toPicture(press.start);
  const boxTo = (/** @type {Point} */ to) => boxAround([at, toPicture(to)]);
  const click = () => clickText(at);
  if (!state.file?.text?.lines) return drawBox(press, "rectangle", click);
  let isDrag = false;
  return {
    move(to) {
      isDrag ||= distance(to, press.start) >= press.slop;
      if (isDrag) showMarquee(boxTo(to));
    },
    end: (to) => (isDrag ? hideTextIn(boxTo(to)) : click()),
  };
}

/** @param {PointerEvent} event @param {Point} start @returns {Drag} */
export function startDrag({ target, button, pointerType, shiftKey }, start) {
  const slop = SLOP[pointerType === "touch" ? "touch" : "mouse"] * state.stage.ratio;
  const press = { start, slop, adds: shiftKey };
  const element = /** @type {HTMLElement} */ (target);
  const { corner } = element.dataset;
  if (button === 1) return { move: pan(press) };
  if (splitHandle.contains(element)) return { move: ([x]) => moveSplit(x / state.stage.width) };
  if (corner)
    return clickOrDrag(
      { ...press, slop: slop / 2 },
      () => (corner === "turn" ? turn(press) : resize(press, corner)),
      () => {},
    );
  if (state.tool === "move") return clickOrDrag(press, () => takeHold(press));
  if (state.tool === "faces")
    return clickOrDrag(
      press,
      () => pan(press),
      () => clickFace(press),
    );
  if (state.tool === "text") return pickText(press);
  if (state.tool === "brush" || state.tool === "eraser")
    return paint(press, state.tool === "eraser");
  return drawBox(press, state.tool);
}
