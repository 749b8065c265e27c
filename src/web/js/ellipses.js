/** Upright ellipses, each as its centre and its half width and height. */

/** @import { FaceRegion } from "./gpublur.js" */

/** @typedef {number[]} Ellipse */

const OUTLINE = Array.from({ length: 32 }, (_, at) =>
  [Math.cos, Math.sin].map((of) => of((at * Math.PI) / 16)),
);

/** @param {FaceRegion} region @returns {Ellipse} */
export const fromRegion = ({ x, y, width, height }) => [
  x + width / 2,
  y + height / 2,
  width / 2,
  height / 2,
];

/** On whole pixels. Rounding shifts its centre, so it gets a pixel to spare. @param {Ellipse} ellipse @returns {FaceRegion} */
export function toRegion([centreX, centreY, across, down]) {
  const [x, y] = [Math.floor(centreX - across) - 1, Math.floor(centreY - down) - 1];
  const [width, height] = [Math.ceil(centreX + across) + 1 - x, Math.ceil(centreY + down) + 1 - y];
  return { shape: "ellipse", x, y, width, height };
}

/** `start`, grown about its centre until it holds all of these. @param {Ellipse} start @param {Ellipse[]} ellipses */
export function holding([centreX, centreY, across, down], ellipses) {
  let growth = 1;
  for (const [x, y, a, b] of ellipses) {
    for (const [cos, sin] of OUTLINE) {
      growth = Math.max(
        growth,
        Math.hypot((x + a * cos - centreX) / across, (y + b * sin - centreY) / down),
      );
    }
  }
  return [centreX, centreY, growth * across, growth * down];
}

/** An ellipse that holds all of these. @param {Ellipse[]} ellipses */
export function around(ellipses) {
  const [[x, across], [y, down]] = [0, 1].map((axis) => {
    const start = Math.min(...ellipses.map((it) => it[axis] - it[axis + 2]));
    const end = Math.max(...ellipses.map((it) => it[axis] + it[axis + 2]));
    return [(start + end) / 2, (end - start) / 2];
  });
  return holding([x, y, across, down], ellipses);
}

/** @param {Ellipse[]} ellipses */
export const mean = (ellipses) =>
  ellipses[0].map((_, part) => ellipses.reduce((sum, it) => sum + it[part], 0) / ellipses.length);
