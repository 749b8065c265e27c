// Draws the pictures of docs/filters.md with the package in pkg/: node scripts/filter-pictures.js

/** @import * as api from "gpublur" */
import { mkdirSync, writeFileSync } from "node:fs";

/** @type {typeof import("gpublur")} */
const { default: init, Engine } = await import(new URL("../pkg/gpublur.js", import.meta.url).href);

const FOLDER = new URL("../docs/images/filters/", import.meta.url);
const SIDE = 96;

await init();
const engine = await Engine.create({ backend: "serial" });
mkdirSync(FOLDER, { recursive: true });

/** @param {(x: number, y: number) => number[]} colourAt */
function paint(colourAt) {
  const data = new Uint8ClampedArray(4 * SIDE * SIDE).fill(255);
  for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
    data.set(colourAt(pixel % SIDE, Math.floor(pixel / SIDE)), 4 * pixel);
  }
  return { data, width: SIDE, height: SIDE };
}

/**
 * @param {string} name
 * @param {api.Pixels} pixels
 * @param {api.ImageOptions} options
 */
async function save(name, pixels, options = { radius: 0 }) {
  const picture = await engine.open(pixels);
  await picture.filter(options);
  writeFileSync(new URL(`${name}.png`, FOLDER), (await picture.save()).bytes);
}

/** A lamp, a block and some stripes. */
const scene = paint((x, y) => {
  if (Math.hypot(x - 70, y - 24) < 4) return [255, 255, 255];
  if (x >= 14 && x < 44 && y >= 14 && y < 44) return [245, 160, 40];
  if (y >= 60) return x % 24 < 12 ? [225, 50, 60] : [20, 180, 130];
  return [20, 30, 60];
});

/**
 * The weights, which are what a single bright cell becomes, with the largest as white.
 * @param {api.StencilOptions} options
 */
async function weightsOf(options) {
  const [cells, zoom] = [24, SIDE / 24];
  const point = new Float32Array(cells * cells);
  point[(cells * cells + cells) / 2] = 1;
  const { data } = await engine.filterArray(point, [cells, cells], { ...options, edge: "wrap" });
  const most = Math.max(...data);
  return paint((x, y) => {
    const weight = data[Math.floor(y / zoom) * cells + Math.floor(x / zoom)];
    return Array(3).fill(255 * Math.sqrt(weight / most));
  });
}

await save("original", scene);

/** @type {Record<string, api.StencilOptions>} */
const FILTERS = {
  manhattan: { radius: 8 },
  gaussian: { filter: "gaussian", sigma: 2.5 },
  box: { filter: "box", radius: 8 },
  disc: { filter: "disc", radius: 8 },
  motion: { filter: "motion", length: 19, angle: -20 },
  custom: { kernel: Array.from({ length: 17 }, (_, y) => Array(17).fill(0).with(y, 1)) },
};
for (const [name, options] of Object.entries(FILTERS)) {
  await save(name, scene, options);
  await save(`${name}-weights`, await weightsOf(options));
}

await save("unsharp", scene, { filter: "unsharp", sigma: 3 });
for (const filter of /** @type {const} */ (["median", "minimum", "maximum"])) {
  await save(filter, scene, { filter, radius: filter === "median" ? 6 : 3 });
}

// A kernel with one weight, in a corner, moves the picture and so brings the outside into view.
const shift = Array.from({ length: 81 }, () => Array(81).fill(0));
shift[80][0] = 1;
/** @type {api.Edge[]} */
const EDGES = ["renormalize", "nearest", "reflect", "mirror", "wrap", "constant"];
for (const edge of EDGES) {
  await save(`${edge}-blur`, scene, { filter: "gaussian", sigma: 6, edge });
  if (edge !== "renormalize") await save(`${edge}-outside`, scene, { kernel: shift, edge });
}

await save("linear", scene, { filter: "disc", radius: 8, light: "linear" });
await engine.close();
