// One table of hiding jobs, for every front end. A case has an input, the `boxes` that are asked for
// (left, top, right, bottom, and perhaps a sigma of a fifth of the default), whether `faces` are, and the warnings' `codes`.
// Its `secrets` are the boxes that must be gone from every frame.

import { portraits } from "../api/portraits.js";
import { picture, pixel, within } from "./pictures.js";

export const SIZE = { width: 160, height: 120 };
const KEY = [20, 84, 68, 108];
const IN_KEY = [28, 90, 60, 102];
const OTHER = [100, 80, 140, 110];

const ground = (x, y) => [120 + (x >> 2), 110 + (y >> 2), 100, 255];
/** Bars as fine as small print. */
const print = (x) => (x % 4 < 2 ? [10, 10, 10, 255] : [245, 245, 245, 255]);
const draw = (colourAt) => picture(SIZE.width, SIZE.height, colourAt);
const printed = (boxes, beneath = ground) =>
  draw((x, y) => (boxes.some((box) => within(box)(x, y)) ? print(x) : beneath(x, y)));
/** An eraser has cleared only the alpha of the print. */
const erased = draw((x, y) => (within(KEY)(x, y) ? print(x).with(3, 0) : ground(x, y)));

const portrait = (x) => portraits(SIZE.width, SIZE.height, [x, 50, 40]);
const [FACE] = portrait(100).faces;
const inset = ([left, top, right, bottom]) => [left + 4, top + 4, right - 4, bottom - 4];
const empty = portraits(SIZE.width, SIZE.height);

/** A head drifts to the right. In the third frame, print takes its place, and no detector could find it. */
const drift = [96, 98, 100, 102, 104].map((x, index) =>
  index === 2 ? printed([FACE], (x, y) => pixel(empty, x, y)) : portrait(x),
);

export const CASES = [
  { name: "a face", frames: [portrait(100)], faces: true, secrets: [inset(FACE)], codes: [] },
  { name: "a region", frames: [printed([KEY])], boxes: [KEY], secrets: [KEY], codes: [] },
  { name: "no face", frames: [erased], faces: true, secrets: [KEY], codes: ["no-face"] },
  {
    name: "no face beside a region",
    frames: [printed([KEY])],
    faces: true,
    boxes: [KEY],
    secrets: [KEY],
    codes: ["no-face"],
  },
  { name: "no region", frames: [erased], boxes: [], secrets: [KEY], codes: ["nothing-hidden"] },
  {
    name: "a weak size",
    frames: [printed([KEY, OTHER])],
    boxes: [KEY, [...OTHER, 2]],
    secrets: [KEY],
    codes: ["weak-effect"],
  },
  {
    name: "a weak region over a strong one",
    frames: [printed([KEY])],
    boxes: [KEY, [...IN_KEY, 1.6]],
    secrets: [KEY],
    codes: [],
  },
  { name: "a picture under alpha 0", frames: [erased], boxes: [OTHER], secrets: [KEY], codes: [] },
  {
    name: "an animation with a missed frame",
    frames: drift,
    faces: true,
    secrets: [inset(FACE)],
    codes: [],
  },
];
