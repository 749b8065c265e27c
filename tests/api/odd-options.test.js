// Seeded odd options: each call gives a verified answer or a sentence, and none panics or hangs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { assertWorks, Engine, fixture, noise, noisyPixels, seeded, verify } from "./support.js";

const ODD = [
  ...[0, -0, 1, -1, 0.5, 1e-9, 1e9, 2 ** 31, 2 ** 32, 2 ** 32 + 1, 2 ** 53, 1e308, -1e308],
  ...[NaN, Infinity, -Infinity, null, undefined, true, "", "3", "é\ud800", 3n, Symbol("odd")],
  ...[[], [[]], [[[1]]], [1, NaN], [null], {}, { length: 3 }, new Float32Array(2), new Date(0)],
  () => 1,
  JSON.parse(`${"[".repeat(500)}${"]".repeat(500)}`),
];
const EDGES = [undefined, "renormalize", "nearest", "reflect", "mirror", "wrap", "constant"];

/** Makes options that are mostly sound, so that the odd values get past the first check. */
function generator(seed) {
  const random = seeded(seed);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const some = (length, make) => Array.from({ length }, make);
  const spoil = (value) => {
    if (random() < 0.03) return pick(...ODD);
    if (Array.isArray(value)) return value.map(spoil);
    if (typeof value !== "object" || ArrayBuffer.isView(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, spoil(item)]));
  };
  const side = () => pick(1, 2, 3, 5, 11);
  const place = () => pick(0, 0.5, 2, 4.25, -3, 10, 1e9, -1e9);
  const extent = () => pick(1e-300, 0.4, 1, 3, 7.5, 40);

  function stencil(axes) {
    const perAxis = (make) => pick(make(), some(axes, make));
    const width = pick(1, 3, 5);
    const weights = pick(
      { filter: pick("manhattan", "box", "disc"), radius: perAxis(() => pick(0, 1, 2, 4, 12)) },
      { filter: "gaussian", sigma: perAxis(() => pick(0, 1e-200, 0.1, 0.7, 2)) },
      { kernel: some(pick(1, 3), () => some(width, () => pick(0, 0, 1, 1, 0.5, 2, -1))) },
    );
    return { ...weights, edge: pick(...EDGES), steps: pick(1, 1, 2) };
  }

  function region() {
    const points = some(pick(1, 3), () => some(2, place));
    const box = {
      x: place(),
      y: place(),
      width: extent(),
      height: extent(),
      angle: pick(0, 90, 33),
    };
    return {
      feather: pick(0, extent(), 1e9),
      ...pick(
        { shape: pick("rectangle", "ellipse"), ...box },
        { shape: "brush", points, width: extent() },
        { shape: "mask", data: new Uint8Array([0, 255, 9, 255]), width: 2, height: 2, feather: 0 },
      ),
      ...pick(
        { blur: stencil(2), graded: random() < 0.2 },
        { effect: "pixelate", block: pick(undefined, 1, 3, 2 ** 31) },
        { effect: "fill", color: "#80ff01" },
      ),
      invert: random() < 0.2,
    };
  }
  return { pick, some, spoil, side, stencil, region };
}

const engine = await Engine.create({ backend: "cpu" });

/**
 * Runs `attempt` on many generated cases. A panic or a hang leaves its promise pending, which the
 * test runner reports.
 */
async function tryMany(count, generate, attempt) {
  let accepted = 0;
  for (let seed = 0; seed < count; seed++) {
    const input = generate(generator(seed));
    const error = await attempt(input).then(
      () => undefined,
      (error) => error,
    );
    const story = () => `Seed ${seed}: ${inspect(error)}\n${inspect(input, { depth: 5 })}`;
    if (!error) accepted++;
    else if (error.constructor !== Error || !/^[A-Z].{8,}\.$/s.test(error.message))
      assert.fail(story());
  }
  assert.ok(accepted > count / 10 && accepted < count, `${accepted} of ${count} were accepted.`);
  await assertWorks(engine);
}

async function filterAndVerify({ source, options }) {
  const picture = await engine.open(source);
  try {
    await picture.filter(options);
    const { passed, maxError } = await verify(await picture.evidence());
    assert.ok(passed, `The largest error is ${maxError}.`);
  } finally {
    await picture.close();
  }
}

test("arrays", () => {
  const generate = ({ pick, some, spoil, side, stencil }) => {
    const shape = some(pick(1, 2, 2, 3), side);
    const data = pick(Float32Array, Float64Array).from(noise(shape.reduce((a, b) => a * b)));
    data[side() - 1] = pick(0, -1, 1e25, NaN, Infinity, -Infinity);
    return { source: { data, shape: spoil(shape) }, options: spoil(stencil(shape.length)) };
  };
  return tryMany(1000, generate, filterAndVerify);
});

test("images and regions", () => {
  const generate = ({ pick, some, spoil, side, stencil, region }) => {
    const tone = {
      grey: pick(false, true),
      light: pick("stored", "linear"),
      overlap: pick("later", "strongest"),
    };
    const options = { ...pick(stencil(2), { regions: some(pick(1, 2, 3), region) }), ...tone };
    return { source: noisyPixels(side(), side()), options: spoil(options) };
  };
  return tryMany(1000, generate, filterAndVerify);
});

test("altered files and ways to save", () => {
  const files = ["rgba.png", "rgb-lossy.jpg", "rgb.tif", "rgba.webp", "deep.pgm", "cube.npy"];
  const generate = ({ pick, spoil }) => {
    const bytes = fixture(pick(...files));
    if (pick(false, true)) bytes[pick(...bytes.keys())] ^= pick(1, 16, 128);
    const format = pick(undefined, "png", "jpeg", "webp", "tiff", "pnm", "npy");
    return { bytes, options: spoil({ radius: 1, format, quality: pick(1, 50, 100) }) };
  };
  return tryMany(200, generate, async ({ bytes, options }) => {
    const saved = await engine.filterFile(bytes, options);
    await assert.doesNotReject(engine.open(saved.bytes));
  });
});

test("views", async (context) => {
  // Node has no bitmaps, so the pixels for one stand in for it.
  globalThis.createImageBitmap = (pixels) => pixels;
  context.after(() => delete globalThis.createImageBitmap);
  const pictures = [
    await engine.open(noisyPixels(5, 3)),
    await engine.open({ data: noise(24), shape: [2, 3, 4] }),
  ];
  const generate = ({ pick, some, spoil, side }) => {
    const number = () => pick(0, 1, -2.5, 1e-300, 2 ** 32, 1e300, -1e300);
    const window = { x: number(), y: number(), scale: pick(1, 0.3, number()), split: number() };
    const view = { width: side(), height: side(), ...window, range: some(2, number) };
    return { picture: pick(...pictures), view: spoil({ ...view, slice: pick(0, 0, 1) }) };
  };
  await tryMany(500, generate, async ({ picture, view }) => {
    assert.equal((await picture.draw(view)).data.length, 4 * view.width * view.height);
  });
});
