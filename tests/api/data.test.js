// What scientists bring: integers, stacks, raw kernels and missing values.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  assertClose,
  assertRefused,
  fixture,
  onEachBackend,
  parseKernel,
  verify,
  weights,
} from "./support.js";

const GROUPS = JSON.parse(readFileSync(new URL("../fixtures/scipy/options.json", import.meta.url)));
const floats = (numbers) => Float64Array.from(numbers, (number) => number ?? Number.NaN);

onEachBackend((engine) => {
  test("each option gives the answer of SciPy or astropy", async () => {
    for (const [shape, values, cases] of GROUPS) {
      for (const [options, expected, tolerance] of cases) {
        const { data } = await engine.filterArray(floats(values), shape, options);
        assertClose(data, floats(expected), 99 * tolerance);
      }
    }
  });

  test("integers give floats that hold them exactly", async () => {
    for (const [Type, Result, large] of [
      [Int8Array, Float32Array, -128],
      [Uint8ClampedArray, Float32Array, 255],
      [Uint16Array, Float32Array, 65535],
      [Int32Array, Float64Array, -(2 ** 31) + 1],
      [BigUint64Array, Float64Array, 2n ** 52n + 1n],
    ]) {
      const data = Type.of(large, large, large - large);
      const median = await engine.filterArray(data, [3], { filter: "median", radius: 1 });
      assert.deepEqual(median.data, Result.of(Number(large), Number(large), 0));
      const out = new Result(3);
      await engine.filterArray(data, [3], { kernel: [0.5], normalize: false, out });
      assert.deepEqual([out[0], data[0]], [Number(large) / 2, large]);
      const picture = await engine.open({ data, shape: [3] });
      await picture.filter({ filter: "minimum", radius: 1 });
      const { passed, tolerance } = await verify(await picture.evidence());
      assert.deepEqual([passed, tolerance], [true, 0]);
      await picture.close();
    }
  });

  test("a stack opens whole unless only its first page is asked for, and saves as one", async () => {
    const file = fixture("../stacks/imagej.tif");
    const options = { filter: "maximum", radius: [1, 0, 0] };
    const { bytes, extension } = await engine.filterFile(file, options);
    assert.ok(extension === "tif" && Buffer.from(bytes).includes("spacing=1.5"));
    const stack = await engine.open(bytes);
    assert.deepEqual(
      [stack.info.kind, stack.info.shape, stack.info.range],
      ["array", [6, 5, 7], [35, 209]],
    );
    const first = await engine.open(file, { frames: "first" });
    assert.deepEqual([first.info.kind, first.info.shape], ["image", [5, 7]]);
    assert.match(first.info.warnings[0], /several pages/);
    await Promise.all([stack.close(), first.close()]);
  });

  test("a kept array's axes and cells without data reach Verify", async () => {
    const stack = await engine.open(fixture("../stacks/imagej-channels.tif"));
    assert.deepEqual(
      [stack.info.axes, stack.info.channelRanges],
      [
        "ZCYX",
        [
          [0, 174],
          [35, 209],
        ],
      ],
    );
    const holed = await engine.open({
      data: Float32Array.of(2, NaN, 4, 8),
      shape: [4],
      masked: true,
    });
    for (const picture of [stack, holed]) {
      await picture.filter({ filter: "box", radius: 1 });
      assert.ok((await verify(await picture.evidence())).passed);
    }
    assertClose((await holed.read()).data, [2, NaN, 6, 6]);
    assertClose(await stack.sample([35 + 8]), [35 + 8 + 35], 1e-3);
    assert.equal((await stack.measure()).clock, "estimate");
    await Promise.all([stack.close(), holed.close()]);
  });

  test("pages that differ are a clip, and a slope of them is saved as floats", async () => {
    const pages = await engine.open(fixture("../stacks/unequal.tif"));
    assert.deepEqual(
      pages.info.pages.map(({ shape }) => shape),
      [
        [5, 7],
        [3, 7],
      ],
    );
    await pages.filter({ kernel: "1 0 -1" });
    const saved = await engine.open((await pages.save()).bytes);
    await saved.seek(1);
    assertClose((await saved.read()).data.subarray(0, 2), [-1, -2]);
    await Promise.all([pages.close(), saved.close()]);
  });

  test("a kept file with a smaller copy is saved with a region only if its pages were asked for", async () => {
    const regions = [{ shape: "rectangle", x: 20, y: 20, width: 8, height: 8, effect: "fill" }];
    const file = () => fixture("../stacks/unmarked-copy.tif");
    const [usual, pages] = [
      await engine.open(file()),
      await engine.open(file(), { frames: "pages" }),
    ];
    await usual.filter({ radius: 1 });
    assert.deepEqual((await usual.save()).format, "tiff");
    await Promise.all([usual.filter({ regions }), pages.filter({ regions })]);
    await assertRefused(usual.save(), /Page 2 looks like a smaller copy of page 1.*frames/);
    assert.deepEqual((await pages.save()).format, "tiff");
    await Promise.all([usual.close(), pages.close()]);
  });

  test("sample gives single cells of the result or the original", async () => {
    const picture = await engine.open({
      data: Uint16Array.of(1, 2, 900, 4),
      width: 2,
      height: 1,
      channels: 2,
    });
    await picture.filter({ filter: "maximum", radius: 1 });
    assert.deepEqual([...(await picture.sample([1, 0], "original"))], [900, 4, 1, 2]);
    assert.deepEqual([...(await picture.sample([0]))], [900, 4]);
    for (const cell of [2, -1, 0.5]) await assertRefused(picture.sample([cell]), /index.*below 2/);
    await picture.close();
  });

  test("options that do not go together are refused by name", async () => {
    for (const [options, cause] of [
      [{ filter: "median", edge: "renormalize" }, /renormalize.*rank/],
      [{ filter: "median", radius: 128 }, /limit.*127/],
      [{ filter: "unsharp" }, /unsharp needs the option sigma/],
      [{ filter: "motion" }, /motion needs the option length/],
      [{ filter: "motion", length: 3, radius: 1 }, /no radius/],
      [{ sigma: 1, amount: 2 }, /amount needs the filter unsharp/],
      [{ sigma: 1, normalize: false }, /normalize needs the filter custom/],
      [{ cval: 1 }, /cval needs the edge rule constant/],
      [{ nan: "skip" }, /nan.*propagate, ignore/],
      [{ kernel: [[[1]], [[1]]] }, /3 axes.*has 2/],
      [{ kernel: [[[1]], [[1], [1]]] }, /Slice 2/],
      [{ kernel: [[[[1]]]] }, /finite number/],
    ]) {
      await assertRefused(engine.filterArray(new Float32Array(4), [2, 2], options), cause);
    }
  });
});

test("the helpers know the new kernels", () => {
  assert.deepEqual(parseKernel("1 -1"), [[1, -1]]);
  assert.throws(() => parseKernel("[[[1]], [[2]]]"), /three axes/);
  assertClose(weights({ filter: "motion", length: 4 }).data, [0.5, 1, 1, 1, 0.5]);
  const sharpening = weights({ filter: "unsharp", sigma: 1 }).data;
  assertClose([sharpening.reduce((sum, weight) => sum + weight)], [1]);
  assert.ok(sharpening[0] < 0);
});
