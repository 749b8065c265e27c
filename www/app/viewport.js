// Zoom and pan: where the picture lies on the stage. Lengths are device pixels unless stated.

/** @import { View } from "gpublur" */
/** @import { Box, Point } from "./geometry.js" */
/** @import { State } from "./state.js" */

import { planeSize, sliceAt } from "./axes.js";
import { hasRange } from "./settings.js";
import { shownChannel, state, update } from "./state.js";

const LARGEST_SCALE = 64;
/** CSS pixels left free around a fitted picture, as a share of the stage's shorter side. */
const FIT_MARGIN = 0.02;
/** A new region's side, as a share of the shorter side of what is in view. */
const NEW_REGION_SHARE = 1 / 4;

/** The size of an image, or of one slice of an array. */
export function pictureSize(picture = state.picture) {
  return picture ? planeSize(picture.info) : { width: 1, height: 1 };
}

/** An array with one axis is plotted across the whole stage, and has no zoom. */
export const isPlot = () => state.picture?.info.shape.length === 1;

/** @returns {State["view"]} */
export function fittedView(stage = state.stage, picture = state.picture) {
  const { width, height } = pictureSize(picture);
  const margins = 2 * FIT_MARGIN * Math.min(stage.width, stage.height);
  const fitting = Math.min((stage.width - margins) / width, (stage.height - margins) / height);
  const scale = Math.min(fitting, LARGEST_SCALE) || 1;
  const [left, top] = [(stage.width - width * scale) / 2, (stage.height - height * scale) / 2];
  return { scale, left: Math.round(left), top: Math.round(top), fitted: true };
}

export const fit = () => update({ view: fittedView() });

/** @param {State["stage"]} stage */
export function resizeStage(stage) {
  update({ stage, view: state.view.fitted ? fittedView(stage) : state.view });
}

/**
 * Moves the picture, but never off the stage's centre. Its corner lands on a whole device pixel,
 * so that at 100% each pixel of the screen is one of the picture.
 * @param {number} scale
 * @param {number} left
 * @param {number} top
 */
function place(scale, left, top) {
  const { width, height } = pictureSize();
  /** @type {(start: number, side: number, stageSide: number) => number} */
  const keep = (start, side, stageSide) =>
    Math.round(Math.min(Math.max(start, stageSide / 2 - side), stageSide / 2));
  update({
    view: {
      scale,
      left: keep(left, width * scale, state.stage.width),
      top: keep(top, height * scale, state.stage.height),
      fitted: false,
    },
  });
}

/** @param {number} dx @param {number} dy */
export function panBy(dx, dy) {
  const { scale, left, top } = state.view;
  place(scale, left + dx, top + dy);
}

/** The side of a region that has nothing else to go by, in pixels of the picture. */
export function newRegionSide() {
  const { width, height } = pictureSize();
  const inView = Math.min(state.stage.width, state.stage.height) / state.view.scale;
  return Math.min(width, height, inView) * NEW_REGION_SHARE;
}

/** @returns {Point} */
export const stageCentre = () => [state.stage.width / 2, state.stage.height / 2];

/** @param {number} wanted @param {Point} [fixed] The point of the stage that stays put. */
export function zoomTo(wanted, [x, y] = stageCentre()) {
  const { scale, left, top } = state.view;
  const next = Math.min(Math.max(wanted, Math.min(fittedView().scale / 2, 1)), LARGEST_SCALE);
  place(next, x - ((x - left) * next) / scale, y - ((y - top) * next) / scale);
}

/** @param {number} factor @param {Point} [fixed] */
export const zoomBy = (factor, fixed) => zoomTo(state.view.scale * factor, fixed);

/** @param {Point} point A point of the stage. @returns {Point} */
export function toPicture([x, y]) {
  const { scale, left, top } = state.view;
  return [(x - left) / scale, (y - top) / scale];
}

/** Where a part of the picture lies on the stage, in CSS pixels. @param {Box} box @returns {Box} */
export function toScreen({ x, y, width, height }) {
  const { scale, left, top } = state.view;
  const { ratio } = state.stage;
  return {
    x: (left + x * scale) / ratio,
    y: (top + y * scale) / ratio,
    width: (width * scale) / ratio,
    height: (height * scale) / ratio,
  };
}

/** What the engine is to draw. @returns {View} */
export function currentView() {
  const { stage, view, picture, holding, comparing, split, place, ranges } = state;
  const range = ranges[shownChannel()] ?? ranges[0];
  const [x, y] = toPicture([0, 0]);
  const share = holding ? 1 : comparing && !isPlot() ? split : 0;
  return {
    width: stage.width,
    height: stage.height,
    x,
    y,
    scale: view.scale,
    split: Math.round(share * stage.width),
    ...(picture && hasRange(picture.info) && { range, levels: range }),
    slice: picture ? sliceAt(picture.info, place) : 0,
  };
}
