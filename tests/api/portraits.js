// Pictures with faces at known places, composed from one public-domain head.

import { readFileSync } from "node:fs";
import { PNG } from "pngjs";

const HEAD = PNG.sync.read(readFileSync(new URL("../fixtures/faces/head.png", import.meta.url)));
/** The face in it, from brow to chin. */
const FACE = { x: 95, y: 120, width: 90, height: 110 };

/**
 * An RGBA picture, and in `faces` the left, top, right and bottom of each face's part that is on it.
 * A head is `[x, y, height, degrees]`: its face's centre and height, and its turn clockwise.
 */
export function portraits(width, height, ...heads) {
  const data = Buffer.alloc(4 * width * height, Buffer.of(190, 180, 172, 255));
  const faces = heads.map(([centreX, centreY, size, degrees = 0]) => {
    const [step, angle] = [FACE.height / size, (degrees * Math.PI) / 180];
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const samples = Math.ceil(step);
    const span = (centre, length) => [
      Math.max(0, Math.floor(centre - 1.5 * size)),
      Math.min(length, centre + 1.5 * size),
    ];
    const [[left, right], [top, bottom]] = [span(centreX, width), span(centreY, height)];
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        const sums = [0, 0, 0];
        const at = 4 * (y * width + x);
        for (let sample = 0; sample < samples ** 2; sample++) {
          const dx = (x + ((sample % samples) + 0.5) / samples - centreX) * step;
          const dy = (y + (Math.floor(sample / samples) + 0.5) / samples - centreY) * step;
          const column = Math.floor(FACE.x + dx * cos + dy * sin);
          const row = Math.floor(FACE.y + dy * cos - dx * sin);
          const isOnHead = column >= 0 && row >= 0 && column < HEAD.width && row < HEAD.height;
          const from = 4 * (row * HEAD.width + column);
          for (let c = 0; c < 3; c++) sums[c] += isOnHead ? HEAD.data[from + c] : data[at + c];
        }
        for (let c = 0; c < 3; c++) data[at + c] = Math.round(sums[c] / samples ** 2);
      }
    }
    const sides = [FACE.width / step / 2, size / 2];
    const [dx, dy] = Math.abs(sin) > Math.abs(cos) ? sides.reverse() : sides;
    const box = [centreX - dx, centreY - dy, centreX + dx, centreY + dy];
    return box.map((side, at) => Math.round(Math.min(Math.max(side, 0), at % 2 ? height : width)));
  });
  return { data, width, height, faces };
}

/** Whether a pixel is in any of these ellipses. */
export const inAny = (ellipses) => (column, row) =>
  ellipses.some(({ x, y, width, height, angle = 0 }) => {
    const [dx, dy] = [column + 0.5 - x - width / 2, row + 0.5 - y - height / 2];
    const [cos, sin] = [Math.cos, Math.sin].map((of) => of((angle * Math.PI) / 180));
    return Math.hypot((dx * cos + dy * sin) / width, (dy * cos - dx * sin) / height) <= 0.5;
  });

/** The share of a box's pixels that pass a test. */
export function shareOf([left, top, right, bottom], test) {
  let count = 0;
  for (let y = top; y < bottom; y++) for (let x = left; x < right; x++) count += test(x, y);
  return count / ((right - left) * (bottom - top));
}
