// The sample picture: a quay at dusk, with fine detail to blur, lights for the lens blur, and an
// address to hide. The picture is drawn here because a photograph would be most of the page's download.

import { seededRandom } from "./random.js";

/** @typedef {OffscreenCanvasRenderingContext2D} Pen */

const WIDTH = 1440;
const HEIGHT = 1080;
const QUAY = 700;
const WATER = QUAY + 34;
const WALLS = ["#d9584b", "#f0b24a", "#2f7f9b", "#f2e2c9", "#8a4f9e", "#e8814a", "#3c9a82"];
const LAMPS = ["#fff3c4", "#ff9d8a", "#9ff3e0", "#ffd36b"];
const INK = "#211a38";

export function harbour() {
  const canvas = new OffscreenCanvas(WIDTH, HEIGHT);
  const pen = /** @type {Pen} */ (canvas.getContext("2d", { willReadFrequently: true }));
  const random = seededRandom(2718281);
  sky(pen, random);
  for (let left = -30, index = 0; left < WIDTH; index++) {
    const columns = random() < 0.5 ? 3 : 4;
    const floors = 3 + Math.floor(random() * 3);
    left += house(pen, random, { left, columns, floors, wall: WALLS[index % WALLS.length] });
  }
  quay(pen);
  water(pen, random);
  boat(pen, 860, 930);
  // The library reads the canvas, and says so if the browser scrambles it.
  return canvas;
}

/** @param {Pen} pen @param {string | CanvasGradient} fill @param {string} outline An SVG path. */
function shape(pen, fill, outline) {
  pen.fillStyle = fill;
  pen.fill(new Path2D(outline));
}

/** @type {(pen: Pen, fill: string | CanvasGradient, ...box: number[]) => void} */
function box(pen, fill, x, y, width, height) {
  pen.fillStyle = fill;
  pen.fillRect(x, y, width, height);
}

/** @type {(pen: Pen, fill: string, x: number, y: number, radius: number) => void} */
function dot(pen, fill, x, y, r) {
  shape(pen, fill, `M${x - r} ${y}a${r} ${r} 0 0 0 ${2 * r} 0a${r} ${r} 0 0 0 ${-2 * r} 0`);
}

/** @type {(pen: Pen, fill: string, text: string, x: number, y: number) => void} */
function label(pen, fill, text, x, y) {
  pen.font = "bold 24px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.fillStyle = fill;
  pen.fillText(text, x, y, 230);
}

/** @type {(pen: Pen, top: number, bottom: number, colours: string[]) => CanvasGradient} */
function fade(pen, top, bottom, colours) {
  const gradient = pen.createLinearGradient(0, top, 0, bottom);
  for (const [index, colour] of colours.entries()) {
    gradient.addColorStop(index / (colours.length - 1), colour);
  }
  return gradient;
}

/** @param {Pen} pen @param {() => number} random */
function sky(pen, random) {
  const colours = ["#171a4a", "#3d3585", "#a5539b", "#ff9678", "#ffd9a0"];
  box(pen, fade(pen, 0, 560, colours), 0, 0, WIDTH, QUAY);
  for (let star = 0; star < 160; star++) {
    dot(pen, "#ffffffcc", random() * WIDTH, random() ** 1.6 * 280, 0.6 + random() * 1.5);
  }
  dot(pen, "#fff6dc18", 1130, 130, 74);
  dot(pen, "#fff6dc", 1130, 130, 46);
}

/**
 * Draws a gabled house, and returns its width.
 * @param {Pen} pen
 * @param {() => number} random
 * @param {{ left: number, columns: number, floors: number, wall: string }} plan
 */
function house(pen, random, { left, columns, floors, wall }) {
  const width = columns * 42 + 20;
  const top = QUAY - floors * 68 - 84;
  const half = width / 2;
  box(pen, INK, left + width * 0.72, top - 70, 16, 70);
  shape(pen, INK, `M${left - 4} ${top}l${half + 4} -92l${half + 4} 92z`);
  shape(pen, wall, `M${left} ${QUAY}V${top + 6}l${half} -84l${half} 84V${QUAY}z`);
  box(pen, fade(pen, top, QUAY, ["#211a3800", "#211a3880"]), left, top, width, QUAY - top);
  box(pen, "#211a3866", left, top, 3, QUAY - top);
  dot(pen, "#fff7ea", left + half, top - 22, 13);
  dot(pen, INK, left + half, top - 22, 10);
  for (let floor = 0; floor < floors; floor++) {
    for (let column = 0; column < columns; column++) {
      const [x, y] = [left + 17 + column * 42, top + 20 + floor * 68];
      const glass = random() < 0.55 ? "#ffd772" : "#2b2a55";
      box(pen, "#fff7ea", x, y, 28, 46);
      for (let pane = 0; pane < 6; pane++) {
        box(pen, glass, x + 3 + (pane % 2) * 12, y + 3 + Math.floor(pane / 2) * 14, 10, 12);
      }
    }
  }
  shape(pen, INK, `M${left + half - 17} ${QUAY}v-40a17 17 0 0 1 34 0v40z`);
  return width;
}

/** @param {Pen} pen */
function quay(pen) {
  box(pen, INK, 0, QUAY, WIDTH, WATER - QUAY);
  for (let stone = 0; stone < 2 * 37; stone++) {
    const row = stone % 2;
    box(pen, "#4a4068", (stone - row) * 20 - row * 20, QUAY + 3 + row * 15, 37, 12);
  }
  for (let x = 0; x <= WIDTH; x += 24) {
    const y = QUAY - 120 + 46 * Math.abs(Math.sin((x * Math.PI) / 360));
    if (x % 360 === 0) box(pen, INK, x - 3, y, 6, QUAY - y);
    dot(pen, "#fff3c433", x, y, 10);
    dot(pen, LAMPS[(x / 24) % LAMPS.length], x, y, 4.5);
  }
  box(pen, "#fff7ea", 230, QUAY - 66, 260, 46);
  box(pen, "#1c4587", 233, QUAY - 63, 254, 40);
  label(pen, "#fff7ea", "14 Lantern Quay", 360, QUAY - 34);
}

/** @param {Pen} pen @param {() => number} random */
function water(pen, random) {
  const depth = HEIGHT - WATER;
  const shore = pen.canvas.transferToImageBitmap();
  box(pen, INK, 0, 0, WIDTH, HEIGHT);
  pen.drawImage(shore, 0, 0);
  for (let y = 0; y < depth; y += 2) {
    const sway = Math.sin(y / 3.5) * (2 + y / 28) + random() * 4;
    pen.drawImage(shore, 0, WATER - 3 - y * 1.7, WIDTH, 3, sway - 20, WATER + y, WIDTH + 40, 2);
  }
  box(pen, fade(pen, WATER, HEIGHT, ["#1b1f5266", "#101338dd"]), 0, WATER, WIDTH, depth);
  for (let glint = 0; glint < 120; glint++) {
    box(pen, "#ffe3a855", random() * WIDTH, WATER + random() ** 2 * depth, 8 + random() * 40, 2);
  }
}

/** @param {Pen} pen @param {number} x @param {number} y */
function boat(pen, x, y) {
  shape(pen, "#0d0f2c99", `M${x + 30} ${y + 60}h330l-20 26h-280z`);
  box(pen, "#f2e2c9", x + 190, y - 70, 130, 72);
  box(pen, "#d9584b", x + 178, y - 82, 154, 14);
  for (const offset of [204, 242, 280]) box(pen, "#ffd772", x + offset, y - 54, 27, 30);
  shape(pen, "#fff7ea", `M${x - 10} ${y - 18}q170 26 400 14l-22 66h-320q-40 -30 -58 -80z`);
  box(pen, "#d9584b", x + 46, y + 52, 324, 11);
  label(pen, INK, "KT 2048", x + 130, y + 36);
}
