// What a sequence of edits hides, judged by the saved pixels.

import assert from "node:assert/strict";
import { test } from "node:test";
import { selectAll } from "../../www/app/edits.js";
import { redo, undo } from "../../www/app/history.js";
import { chooseJob } from "../../www/app/jobs.js";
import { state, update } from "../../www/app/state.js";
import { chooseEffect, editStyle, making, shownStyle } from "../../www/app/styles.js";
import {
  blackened,
  expectPixels,
  filtered,
  gaussian,
  noise,
  outside,
  within,
} from "../page/pictures.js";
import { draw, open } from "./support.js";

const image = noise();
const FACE = [10, 10, 40, 34];
const PLATE = [54, 30, 90, 54];
const EXACT = { levels: 0 };

const setStrength = (strength) => editStyle({ strength }, making());

test("an effect chosen just after drawing belongs to that step, and carries over", async () => {
  const saved = await open(image);
  draw(FACE);
  chooseEffect("fill");
  draw(PLATE);
  expectPixels(await saved(), blackened(image, FACE, PLATE), EXACT);
  undo();
  expectPixels(await saved(), blackened(image, FACE), EXACT);
  undo();
  expectPixels(await saved(), image, EXACT);
});

test("choosing a blur for the next region leaves the last one solid", async () => {
  const saved = await open(image);
  chooseEffect("fill");
  draw(FACE);
  // A step to another frame ends the gesture.
  update({ gesture: undefined });
  chooseEffect("blur");
  draw(PLATE);
  const [result, covered] = [await saved(), blackened(image, FACE)];
  expectPixels(result, covered, { levels: 0, where: within(FACE) });
  expectPixels(result, filtered(covered, gaussian(9), 36), { where: within(PLATE) });
});

test("a low strength set on one region does not weaken the next", async () => {
  const saved = await open(image);
  draw(FACE);
  setStrength(0.25);
  draw(PLATE);
  expectPixels(await saved(), filtered(image, gaussian(9), 36), { where: within(PLATE) });
});

test("regions of unequal strengths show the greatest, so a step up weakens neither", async () => {
  await open(image);
  draw(FACE);
  draw(PLATE);
  setStrength(3);
  selectAll();
  assert.equal(shownStyle().strength, 3);
});

test("a weak box on an inverted background does not bring it back", async () => {
  const saved = await open(image);
  chooseJob("background");
  draw(FACE);
  setStrength(4);
  chooseJob("hide");
  draw(PLATE);
  setStrength(0.25);
  expectPixels(await saved(), filtered(image, gaussian(10), 40), { where: within(PLATE) });
});

test("keeps a part sharp, and blurs the rest", async () => {
  const saved = await open(image);
  chooseJob("background");
  draw(FACE);
  setStrength(0.8);
  draw(PLATE);
  const [result, isBackground] = [await saved(), outside(FACE, PLATE)];
  expectPixels(result, filtered(image, gaussian(2), 8), { where: isBackground });
  expectPixels(result, image, { levels: 0, where: (x, y) => !isBackground(x, y) });
});

test("the history holds 200 steps, and a new edit drops what could be redone", async () => {
  await open(image);
  for (let step = 0; step < 203; step++) draw(FACE);
  for (let step = 0; step < 203; step++) undo();
  assert.equal(state.regions.length, 3);
  redo();
  draw(PLATE);
  redo();
  assert.equal(state.regions.length, 5);
});
