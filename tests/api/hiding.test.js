// What is meant to be hidden is hidden, or the caller is told.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { assertRefused, fixture, onEachBackend, regionSize, seeded, verify } from "./support.js";

const [WIDTH, HEIGHT] = [250, 40];
const LINE = { shape: "rectangle", x: 8, y: 13, width: 230, height: 14 };

/** Grey pixels with a line of made-up letters: black strokes on white, in cells 7 wide. */
function text(seed) {
  const random = seeded(seed);
  const data = new Uint8Array(WIDTH * HEIGHT).fill(255);
  for (let left = 12; left < 230; left += 7) {
    const [stem, bar] = [left + Math.floor(5 * random()), 15 + Math.floor(10 * random())];
    for (let y = 15; y < 25; y++) data[y * WIDTH + stem] = 0;
    data.fill(0, bar * WIDTH + left, bar * WIDTH + left + 5);
  }
  return { data, width: WIDTH, height: HEIGHT, channels: 1 };
}

onEachBackend((engine) => {
  async function edited(source, options) {
    const picture = await engine.open(source);
    const { warnings } = await picture.filter(options);
    assert.ok((await verify(await picture.evidence())).passed);
    const { data } = await picture.read();
    await picture.close();
    return { data, warnings };
  }

  /** The most that two different texts differ by, once edited. Untouched, that is 255. */
  async function legibility(options) {
    const [first, second] = [await edited(text(1), options), await edited(text(2), options)];
    return Math.max(...first.data.map((level, index) => Math.abs(level - second.data[index])));
  }

  test("by default a line of text is unreadable under every shape and effect", async () => {
    const points = [15, 231].map((x) => [x, 20]);
    const strokes = [15, 20, 25].map((y) => ({ points: points.map(([x]) => [x, y]), width: 6 }));
    for (const shape of [
      LINE,
      { shape: "brush", points, width: 14 },
      { shape: "strokes", strokes },
    ]) {
      assert.ok((await legibility({ regions: [shape] })) <= 4);
      assert.ok((await legibility({ regions: [{ ...shape, effect: "pixelate" }] })) <= 24);
    }
    assert.equal(regionSize({ ...LINE, height: 3 }, [HEIGHT, WIDTH]), 8);
  });

  test("a blur with no filter, size or kernel keeps the default Gaussian", async () => {
    const blurred = (blur) => edited(text(1), { regions: [{ ...LINE, blur }] });
    assert.deepEqual(await blurred({}), await blurred(undefined));
    assert.deepEqual(await blurred({}), await blurred({ filter: "gaussian", sigma: 14 }));
    assert.deepEqual(await blurred({ edge: "wrap" }), await blurred({ sigma: 14, edge: "wrap" }));
    const outside = { edge: "constant", cval: 9 };
    assert.deepEqual(await blurred(outside), await blurred({ ...outside, sigma: 14 }));
  });

  test("a weak blur over a pixelation changes nothing, and in layers warns", async () => {
    const strong = { ...LINE, effect: "pixelate", block: 20 };
    const regions = [strong, { ...LINE, y: 16, height: 8, blur: { sigma: 1 } }];
    assert.match(
      (await edited(text(1), { regions, overlap: "later" })).warnings.join(),
      /uncovers.*strongest/,
    );
    assert.deepEqual(
      await edited(text(1), { regions }),
      await edited(text(1), { regions: [strong] }),
    );
  });

  test("a mask is read when the call is made, and comes back in the evidence", async () => {
    const picture = await engine.open({ ...text(1), data: new Uint8Array(WIDTH * HEIGHT).fill(9) });
    const mask = { shape: "mask", data: Buffer.from([255, 0]), width: 1, height: 2 };
    const filtering = picture.filter({ regions: [{ ...mask, effect: "fill" }] });
    mask.data.fill(0);
    await filtering;
    const evidence = structuredClone(await picture.evidence());
    assert.deepEqual([evidence.result.data[0], evidence.result.data.at(-1)], [0, 9]);
    assert.ok((await verify(evidence)).passed);
  });

  test("a picture under alpha 0 is erased, or named", async () => {
    const data = Buffer.from([1, 1, 1, 255, 50, 50, 50, 0, 90, 90, 90, 0]);
    const file = PNG.sync.write({ data, width: 3, height: 1 });
    const regions = [{ ...LINE, x: 0, y: 0, width: 1, height: 1, effect: "fill" }];
    assert.match(
      (await engine.filterFile(file, { regions, clearInvisible: false })).warnings.join(),
      /invisible/,
    );
    const { bytes, warnings } = await engine.filterFile(file, { regions });
    assert.deepEqual([...PNG.sync.read(Buffer.from(bytes)).data.subarray(4)], Array(8).fill(0));
    assert.deepEqual(warnings, []);
  });

  test("a clip says that nothing is hidden only if that holds for every frame", async () => {
    const clip = await engine.open(fixture("rgb-several.png"));
    const box = { shape: "rectangle", x: 0, y: 0, width: 9, height: 9 };
    for (const [regions, codes] of [
      [(_, index) => (index ? [box] : []), []],
      [(_, index) => (index ? [] : [box]), []],
      [() => [], ["nothing-hidden"]],
      [[], ["nothing-hidden"]],
    ]) {
      const report = await clip.filter({ regions });
      assert.deepEqual(report.warningCodes, Array.isArray(regions) ? codes : []);
      assert.deepEqual((await clip.save()).warningCodes, codes);
    }
    assert.deepEqual((await clip.save({ format: "pnm" })).warningCodes, [
      "nothing-hidden",
      "first-frame-only",
    ]);
  });

  test("a save never passes off the original or an old result in silence", async () => {
    const picture = await engine.open(fixture("rgb.png"));
    assert.match((await picture.save()).warnings.join(), /No filter.*original/);
    for (const bad of [{ regions: [{ ...LINE, width: -1 }] }, { signal: 1 }]) {
      await assert.rejects(picture.filter(bad));
      await assertRefused(picture.save(), /no filter has succeeded/);
    }
    await picture.filter({ regions: [] });
    assert.deepEqual((await picture.save()).warningCodes, ["nothing-hidden"]);
    await picture.filter({ radius: 1 });
    assert.deepEqual((await picture.save()).warnings, []);
    await assert.rejects(picture.filter({ radius: -1 }));
    assert.match((await picture.save()).warnings.join(), /last filter did not succeed/);
  });
});
