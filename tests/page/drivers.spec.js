// The package on GPUs that are faulty, small or slow, and in browsers that are older.

import { portraits } from "../api/portraits.js";
import { asHardware, miscompiling, notKnowingLimits, watched, withMemory } from "./drivers.js";
import { expect, test } from "./library.js";

const RIGHT = { backend: "gpu", isRight: true, warnings: [] };
const MIB = 2 ** 20;

/** Runs in the page. */
function defineHelpers() {
  // With its adapter named, an engine gives the GPU even the smallest call.
  globalThis.create = (options) => Engine.create({ adapters: ["high-performance"], ...options });
  const plane = [noise(300 * 400), [300, 400]];
  /** Filters, with ever longer pauses, until the plan is one that `isWanted`. Every answer must be right. */
  globalThis.callUntil = async (engine, options, isWanted) => {
    const warnings = [];
    for (let pause = 500; ; pause += 500) {
      seen.launched = [];
      const outcome = await check(engine, ...plane, options);
      warnings.push(...outcome.warnings);
      const launched = seen.launched.filter((label) => label !== "Repack").join();
      if (!outcome.isRight || outcome.backend !== "gpu" || isWanted({ launched, warnings })) {
        return { ...outcome, warnings, launched };
      }
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  };
}

test.beforeEach(async ({ page }) => {
  for (const play of [asHardware, watched, defineHelpers]) await page.evaluate(play);
});

test("a first call at any radius waits for no unrolled shader @hardware-only", async ({ page }) => {
  const { outcomes, launched } = await page.evaluate(async () => {
    const { createComputePipelineAsync } = GPUDevice.prototype;
    GPUDevice.prototype.createComputePipelineAsync = function (descriptor) {
      const isUnrolled = /^(Direct|Fft|Packed)/.test(descriptor.compute.module.label);
      return isUnrolled ? new Promise(() => {}) : createComputePipelineAsync.call(this, descriptor);
    };
    const engine = await create();
    const outcomes = [];
    for (const options of [{ radius: 1 }, { radius: 5 }, { sigma: 4 }, { radius: 50 }]) {
      outcomes.push(await checkImage(engine, photo(300, 200), options));
    }
    return { outcomes, launched: seen.launched.sort() };
  });
  expect(outcomes).toEqual(Array(4).fill(RIGHT));
  expect(launched).toEqual(["Factored", "General", "LoopedFft", "Mix", "Repack", "Unpack"]);
});

for (const [verb, old, fresh] of [
  ["refuses", "fn main", "fn other"],
  ["miscomputes", "= sum0_1;", "= sum0_1 * 1.05;"],
]) {
  test(`a driver that ${verb} one radius loses only that shader @hardware-only`, async ({
    page,
  }) => {
    await page.evaluate(miscompiling, ["^Direct..0, 2, 2", old, fresh]);
    const { outcomes, devices } = await page.evaluate(async () => {
      // With its speed and these shaders ranked, the planner's choice does not depend on the machine.
      const direct = (radius) => `direct blocks symmetric [0, ${radius}, ${radius}]`;
      const figures = { speed: 1e9, [direct(1)]: 0.1, [direct(2)]: 0.1 };
      const ranking = JSON.stringify({ v: 1, adapters: { "a b (HighPerformance)": figures } });
      const engine = await create({ ranking });
      const isDirect = ({ launched }) => launched.startsWith("Direct");
      const outcomes = [
        await callUntil(engine, { radius: 1 }, isDirect),
        await callUntil(engine, { radius: 2 }, ({ warnings }) => warnings.length),
        await callUntil(engine, { radius: 1 }, () => true),
      ];
      return { outcomes, devices: seen.devices };
    });
    const direct = { ...RIGHT, launched: expect.stringMatching(/^Direct..0, 1, 1/) };
    const warnings = [expect.stringMatching(`driver ${verb} the shader “direct.*0, 2, 2`)];
    expect(outcomes).toEqual([direct, { ...RIGHT, warnings, launched: "General" }, direct]);
    expect(devices).toBe(1);
  });
}

test("by default, only a small one-shot call stays on the CPU @hardware-only", async ({ page }) => {
  const backends = await page.evaluate(async () => {
    const [engine, small] = [await Engine.create(), photo(20, 20)];
    const reports = [
      await engine.filterImageData(small, { radius: 1 }),
      await (await engine.open(small)).filter({ radius: 1 }),
      await engine.filterFrame(small, { radius: 1 }),
      await engine.filterFrame(small, { faces: true }),
      await engine.filterImageData(photo(1500, 1000), { radius: 2 }),
    ];
    return reports.map((report) => report.backend);
  });
  expect(backends).toEqual(["cpu", "gpu", "gpu", "gpu", "gpu"]);
});

test("a faulty standby shader is stood in for @hardware-only", async ({ page }) => {
  await page.evaluate(miscompiling, ["^General$", "total += sums;", "total += sums * 1.001;"]);
  const outcome = await page.evaluate(async () =>
    checkImage(await create(), photo(60, 40), { radius: 2 }),
  );
  expect(outcome).toEqual({ ...RIGHT, warnings: [expect.stringContaining("“general”")] });
});

for (const [shader, old, fresh, options] of [
  ["Factored", "other < params.slices", "other < 1u", { sigma: 4 }],
  ["Packed", "sums[0] = products[RY];", "sums[0] = vec3f();", { radius: 1 }],
]) {
  test(`planes stand in for a faulty ${shader} @hardware-only`, async ({ page }) => {
    await page.evaluate(miscompiling, [`^${shader}`, old, fresh]);
    const { outcome, launched } = await page.evaluate(async (options) => {
      const engine = await create();
      // A measurement waits for the best shaders.
      await (await engine.open(photo(200, 150))).measure(options);
      const tried = seen.launched.splice(0);
      const outcome = await checkImage(engine, photo(200, 150), options);
      return { outcome, launched: [tried.join(), seen.launched.join()] };
    }, options);
    expect(outcome).toMatchObject({ backend: "gpu", isRight: true });
    expect(launched.map((labels) => labels.includes(shader))).toEqual([true, false]);
  });
}

const BOX = { shape: "rectangle", x: 5, y: 5, width: 30, height: 20 };
for (const [shader, old, fresh, options] of [
  ["Mix", "(levels.g << 8u)", "(levels.r << 8u)", { radius: 1 }],
  ["Unpack", "colour * stored.a", "colour", { radius: 1 }],
  ["Fill", "cover > 0.0", "cover > 1.0", { regions: [BOX, { ...BOX, width: 9, effect: "fill" }] }],
  ["Pixelate", "half_team > 0u", "half_team > 1u", { regions: [{ ...BOX, effect: "pixelate" }] }],
]) {
  test(`the CPU takes only the jobs that need a faulty ${shader} @hardware-only`, async ({
    page,
  }) => {
    await page.evaluate(miscompiling, [`^${shader}$`, old, fresh]);
    const outcomes = await page.evaluate(async (options) => {
      const engine = await create();
      return [
        await checkImage(engine, photo(64, 48), options),
        await check(engine, noise(99), [9, 11], { radius: 1 }),
      ];
    }, options);
    const warnings = [`miscomputes the shader “${shader.toLowerCase()}”`, "The CPU did this job"];
    expect(outcomes).toEqual([
      { backend: "cpu", isRight: true, warnings: warnings.map(expect.stringContaining) },
      RIGHT,
    ]);
  });
}

test("with a faulty View the GPU filters and the CPU draws @hardware-only", async ({ page }) => {
  await page.evaluate(miscompiling, ["^View$", "at.x < view.split", "true"]);
  const outcome = await page.evaluate(async () => {
    const picture = await (await create()).open(photo(64, 48));
    await picture.filter({ radius: 3, interactive: true });
    const screen = new OffscreenCanvas(64, 48).getContext("2d");
    screen.drawImage(await picture.draw({ width: 64, height: 48 }), 0, 0);
    const isShown =
      `${screen.getImageData(0, 0, 64, 48).data}` === `${(await picture.read()).data}`;
    const { backend, warnings } = await picture.filter({ radius: 2 });
    return { backend, isRight: isShown, warnings };
  });
  expect(outcome).toEqual({ ...RIGHT, warnings: [expect.stringContaining("“view”")] });
});

const SMALLER = { ...RIGHT, warnings: [expect.stringContaining("smaller tiles")] };

test("a GPU of 75 MiB filters 3 megapixels in smaller tiles @hardware-only", async ({ page }) => {
  await page.evaluate(withMemory, 75 * MIB);
  const outcomes = await page.evaluate(async () => {
    const engine = await create();
    return [
      await checkImage(engine, photo(2000, 1500), { radius: 1 }),
      await checkImage(engine, photo(64, 64), { radius: 1 }),
    ];
  });
  expect(outcomes).toEqual([SMALLER, RIGHT]);
});

test("a picture that does not fit its GPU passes through in tiles @hardware-only", async ({
  page,
}) => {
  await page.evaluate(withMemory, 20 * MIB);
  const outcome = await page.evaluate(async () => {
    const picture = await (await create()).open(photo(1840, 1420));
    // This call does not wait to hear of the fault, so the draw must.
    await picture.filter({ radius: 1, interactive: true });
    const screen = new OffscreenCanvas(1, 1).getContext("2d");
    screen.drawImage(await picture.draw({ width: 1, height: 1 }), 0, 0);
    const evidence = await picture.evidence();
    const isShown =
      `${screen.getImageData(0, 0, 1, 1).data}` === `${evidence.result.data.slice(0, 4)}`;
    const { backend, warnings } = await picture.filter({ radius: 0 });
    return { backend, isRight: isShown && (await verify(evidence)).passed, warnings };
  });
  expect(outcome).toEqual(SMALLER);
});

test("a browser that knows fewer limits gives its GPU @hardware-only", async ({ page }) => {
  await page.evaluate(notKnowingLimits, "InVertexStage|InFragmentStage");
  const outcome = await page.evaluate(async () => check(await create(), noise(99), [9, 11]));
  expect(outcome).toEqual(RIGHT);
});

test("a device that will not open gets one sentence @hardware-only", async ({ page }) => {
  await page.evaluate(notKnowingLimits, "maxBufferSize");
  expect(await page.evaluate(async () => (await Engine.create()).warnings)).toEqual([
    "No GPU is available: a b would not open: TypeError: Limit 'maxBufferSize' not recognized. The CPU is used instead.",
  ]);
});

test("where strips are slow they are ranked last, and that is kept @hardware-only", async ({
  page,
}) => {
  const idle = `let finished = sums[OPEN - 1];
    var spin = finished.x;
    for (var turn = 0u; turn < 1000u + params.groups.zero; turn++) { spin = fract(spin * 1.7); }
    sums[0].x += spin * f32(params.groups.zero);
    _ = finished;`;
  const last = "return finished;";
  await page.evaluate(miscompiling, ["Strips", last, `{ ${idle} } ${last}`]);
  const { first, again, ranking } = await page.evaluate(async () => {
    const call = async (ranking) => {
      const engine = await create({ ranking });
      const isRanked = () => /strips/.test(engine.ranking) && /blocks/.test(engine.ranking);
      const options = { radius: 5, steps: 4 };
      const ranked = await callUntil(engine, options, isRanked);
      // On a busy machine, the call that ends the ranking launches every candidate itself.
      const { launched } = await callUntil(engine, options, () => true);
      return [{ ...ranked, launched }, engine];
    };
    const [first, engine] = await call();
    const [, next] = await call(engine.ranking);
    // A measurement insists on the best plan, and would compile the strips if they were that.
    const picture = await next.open({ data: noise(300 * 400), shape: [300, 400] });
    await picture.measure({ radius: 5 });
    return { first, again: seen.launched.join(), ranking: JSON.parse(engine.ranking) };
  });
  expect(first).toEqual({ ...RIGHT, launched: expect.not.stringContaining("Strips") });
  expect(again).not.toContain("Strips");
  const [figures] = Object.values(ranking.adapters);
  const [strips, blocks] = ["strips", "blocks"].map(
    (it) => figures[`direct ${it} symmetric [0, 5, 5]`],
  );
  expect(strips).toBeGreaterThan(3 * blocks);
});

for (const [driver, backend, warning] of [
  ["sound", "gpu", /^$/],
  ["faulty", "cpu", /miscomputes the shader “face network”/],
]) {
  test(`with a ${driver} driver, the faces are those that the CPU finds @hardware-only`, async ({
    page,
  }) => {
    if (driver === "faulty") await page.evaluate(miscompiling, ["Neural", "tap < 9u", "tap < 8u"]);
    const { data, width } = portraits(170, 100, [40, 50, 40], [120, 50, 30, 90]);
    const [got, expected] = await page.evaluate(
      async ([levels, width]) => {
        const image = new ImageData(Uint8ClampedArray.from(levels), width);
        const find = async (backend) =>
          (await (await Engine.create({ backend })).open(image)).findFaces();
        return [await find("auto"), await find("cpu")];
      },
      [[...data], width],
    );
    expect([got.backend, got.regions.length]).toEqual([backend, 2]);
    expect(got.regions).toEqual(expected.regions);
    expect(got.warnings.join()).toMatch(warning);
  });
}

for (const [driver, backend, warning] of [
  ["sound", "gpu", /^$/],
  ["faulty", "cpu", /miscomputes the shader “network”/],
]) {
  test(`with a ${driver} driver, a line of text is found and read @hardware-only`, async ({
    page,
  }) => {
    if (driver === "faulty") await page.evaluate(miscompiling, ["^Network$", "0.5625", "0.5"]);
    const found = await page.evaluate(async () => {
      const pen = new OffscreenCanvas(128, 24).getContext("2d", { alpha: false });
      Object.assign(pen, { fillStyle: "white", font: "14px sans-serif" });
      pen.fillText("To ana@blur.org", 6, 17);
      return (await (await Engine.create()).open(pen.getImageData(0, 0, 128, 24))).findText();
    });
    expect([found.backend, found.secrets.length]).toEqual([backend, 1]);
    expect(found.lines.map(({ text }) => text)).toEqual(["To ana@blur.org"]);
    expect(found.warnings.join()).toMatch(warning);
  });
}
