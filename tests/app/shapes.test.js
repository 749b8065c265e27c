// The geometry of regions, and their motion through a clip.

import assert from "node:assert/strict";
import { test } from "node:test";
import { boundsOf, contains, movedBy, strokesTouch, withBounds } from "../../www/app/geometry.js";
import { outlineAt, placedAt, stillAt } from "../../www/app/motion.js";

const BOX = { shape: "rectangle", x: 10, y: 20, width: 40, height: 20 };
const stroke = (width, ...points) => ({ points, width });

test("a box lands on whole pixels, and keeps at least one", () => {
  const box = withBounds(BOX, { x: 1.4, y: 1.6, width: 2.2, height: 0 });
  assert.deepEqual(box, { shape: "rectangle", x: 1, y: 2, width: 3, height: 1 });
});

test("a stroke keeps its width when it is moved or stretched", () => {
  const line = { shape: "strokes", strokes: [stroke(4, [10, 10], [20, 30])] };
  assert.deepEqual(boundsOf(line), { x: 8, y: 8, width: 14, height: 24 });
  assert.deepEqual(movedBy(line, [1, -2]).strokes, [stroke(4, [11, 8], [21, 28])]);
  const stretched = withBounds(line, { x: 8, y: 8, width: 24, height: 24 });
  assert.deepEqual(stretched.strokes, [stroke(4, [10, 10], [30, 30])]);
});

test("an ellipse lacks its box's corners, and a margin widens a shape", () => {
  assert.ok(contains(BOX, [11, 21], 0));
  assert.ok(!contains({ ...BOX, shape: "ellipse" }, [11, 21], 0));
  assert.deepEqual(
    [1, 3].map((margin) => contains(BOX, [8, 30], margin)),
    [false, true],
  );
});

test("strokes touch where they cross, or where their widths meet", () => {
  const level = stroke(2, [0, 0], [100, 0]);
  assert.ok(strokesTouch(level, stroke(2, [50, -50], [50, 50])));
  assert.ok(strokesTouch(level, stroke(4, [50, 3])));
  assert.ok(!strokesTouch(level, stroke(4, [50, 3.1])));
});

test("a region moves evenly in time between its keys, and stays beyond them", () => {
  const times = [0, 1, 2, 5, 6];
  const first = placedAt(BOX, { frame: 1, times });
  const region = placedAt({ ...BOX, x: 50 }, { frame: 3, times }, first.motion);
  const lefts = times.map((_, frame) => outlineAt(region, { frame, times }).x);
  assert.deepEqual(lefts, [10, 10, 20, 50, 50]);
});

test("a region is off outside its span, unless it is inverted", () => {
  const times = [0, 1, 2];
  const motion = { first: 1, last: 1, keys: [{ frame: 1, outline: BOX }] };
  const offs = (invert) =>
    times.map((_, frame) => stillAt([{ outline: BOX, motion, invert }], { frame, times })[0].off);
  assert.deepEqual(offs(false), [true, false, true]);
  assert.deepEqual(offs(true), [false, false, false]);
});
