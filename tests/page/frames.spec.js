// What a browser has, through open, filterFrame, filterTexture and blur.

import { asHardware, withMemory } from "./drivers.js";
import { test as base, expect } from "./library.js";

/** Runs in the page. */
async function tools(backend) {
  const engine = await Engine.create({ backend });
  const serial = await Engine.create({ backend: "serial" });
  const pixelsOf = (source, { width, height }) => {
    const pen = new OffscreenCanvas(width, height).getContext("2d");
    pen.drawImage(source, 0, 0);
    source.close();
    return pen.getImageData(0, 0, width, height);
  };
  Object.assign(globalThis, {
    engine,
    pixelsOf,
    frameOf: ({ data, width, height }, timestamp = 0) =>
      new VideoFrame(data, {
        format: "RGBX",
        codedWidth: width,
        codedHeight: height,
        timestamp,
        duration: 40,
      }),
    /** The largest difference from the reference, in levels. */
    async errorOf({ data }, original, options) {
      const { image } = await serial.filterImageData(original, options);
      return image.data.reduce((most, level, at) => Math.max(most, Math.abs(level - data[at])), 0);
    },
  });
}

const test = base.extend({
  page: async ({ page, backend }, use) => {
    if (backend === "gpu") await page.evaluate(asHardware);
    await page.evaluate(tools, backend);
    await use(page);
  },
});

test("every kind of source gives the same blur @hardware", async ({ page, backend }) => {
  const { errors, backends, refusals } = await page.evaluate(async () => {
    const { blur } = await import("./gpublur.js");
    const original = photo(67, 45);
    const canvas = Object.assign(document.createElement("canvas"), { width: 67, height: 45 });
    canvas.getContext("2d").putImageData(original, 0, 0);
    const blob = await new Promise((resolve) => canvas.toBlob(resolve));
    const sources = [
      () => original,
      () => canvas,
      () => blob,
      () => createImageBitmap(blob),
      () => Object.assign(new Image(), { src: URL.createObjectURL(blob) }),
      () => frameOf(original),
    ];
    const [errors, backends] = [[], new Set()];
    for (const source of sources) {
      const picture = await engine.open(await source());
      await picture.filter({ sigma: 2 });
      const { frame, backend, warnings } = await engine.filterFrame(await source(), { sigma: 2 });
      backends.add(`${backend}${warnings}`);
      const results = [
        await picture.read(),
        pixelsOf(frame, original),
        pixelsOf(await blur(await source(), 2), original),
      ];
      for (const result of results) errors.push(await errorOf(result, original, { sigma: 2 }));
    }
    const closed = frameOf(original);
    closed.close();
    const calls = [
      blur("a.png", 2),
      blur(canvas, -1),
      blur(new Blob(["a"]), 2),
      engine.filterFrame(closed),
    ];
    const refusals = await Promise.all(calls.map((call) => call.catch((error) => error.message)));
    return { errors, backends: [...backends], refusals };
  });
  expect(errors).toHaveLength(18);
  expect(Math.max(...errors)).toBeLessThanOrEqual(1);
  expect(backends).toEqual([backend]);
  expect(refusals).toEqual(
    [/not String/, /sigma/, /no picture for this Blob/, /no picture for this VideoFrame/].map(
      expect.stringMatching,
    ),
  );
});

test("frames in flight keep their order, times and edits, and are never read back @hardware", async ({
  page,
  backend,
}) => {
  const { times, errors, reads, growth } = await page.evaluate(async () => {
    const box = (x) => ({ shape: "ellipse", x, y: 5, width: 30, height: 24 });
    const edits = [
      { sigma: 16 },
      { radius: 2, grey: true },
      { regions: [box(3), { ...box(30), effect: "pixelate" }] },
      { regions: [{ ...box(9), effect: "fill" }] },
    ];
    const jobs = Array.from({ length: 8 }, (_, at) => [photo(70 + (at >> 2), 41), edits[at % 4]]);
    const round = (jobs) =>
      Promise.all(
        jobs.map(([original, edit], at) => {
          const source = frameOf(original, 1000 * at);
          // The caller may reuse the frame and the options at once.
          const given = structuredClone(edit);
          const result = engine.filterFrame(source, given);
          given.regions?.pop();
          source.close();
          return result.then(({ frame }) => frame);
        }),
      );
    // The first round compiles shaders and checks them, which reads small pictures back.
    for (const frame of await round(jobs)) frame.close();
    const before = await engine.memory();
    let reads = 0;
    const { getImageData } = OffscreenCanvasRenderingContext2D.prototype;
    OffscreenCanvasRenderingContext2D.prototype.getImageData = function (...box) {
      reads++;
      return getImageData.apply(this, box);
    };
    const frames = await round(jobs);
    const outcome = {
      reads,
      times: frames.map(({ timestamp, duration }) => [timestamp, duration]),
    };
    const growth = (await engine.memory()).gpu - before.gpu;
    const errors = jobs.map((job, at) => errorOf(pixelsOf(frames[at], job[0]), ...job));
    return { ...outcome, growth, errors: await Promise.all(errors) };
  });
  expect(times).toEqual(Array.from({ length: 8 }, (_, at) => [1000 * at, 40]));
  expect(Math.max(...errors)).toBeLessThanOrEqual(1);
  expect(reads).toBe(backend === "gpu" ? 0 : 8);
  expect(growth).toBeLessThan(20_000);
});

test("buffers are freed five seconds after the last frame ends, however long it took @hardware-only", async ({
  page,
}) => {
  await page.clock.install();
  await page.evaluate(async () => {
    globalThis.freed = 0;
    const { destroy } = GPUTexture.prototype;
    GPUTexture.prototype.destroy = function () {
      freed++;
      destroy.call(this);
    };
    // A picture that is still loading holds its frame up.
    const slow = await createImageBitmap(photo(40, 30));
    const decode = () => new Promise((resolve) => Object.assign(globalThis, { resolve }));
    const quick = engine.filterFrame(photo(40, 30));
    globalThis.late = engine.filterFrame(Object.assign(slow, { complete: false, decode }));
    (await quick).frame.close();
  });
  const freedSoFar = () => page.evaluate(() => engine.memory().then(() => freed));
  await page.clock.fastForward(6000);
  await page.evaluate(async () => {
    resolve();
    (await late).frame.close();
  });
  expect(await freedSoFar()).toBe(0);
  await page.clock.fastForward(6000);
  expect(await freedSoFar()).toBe(1);
});

test("transparency is kept, or laid on black @hardware", async ({ page }) => {
  const pixels = await page.evaluate(async () => {
    const half = new ImageData(
      Uint8ClampedArray.from({ length: 256 }, (_, at) => [200, 100, 0, 128][at % 4]),
      8,
    );
    const first = async (opaque) =>
      pixelsOf((await engine.filterFrame(half, { radius: 1, opaque })).frame, half).data;
    return [...(await first(false)).subarray(0, 4), ...(await first(true)).subarray(0, 4)];
  });
  for (const [at, level] of [200, 100, 0, 128, 100, 50, 0, 255].entries()) {
    expect(Math.abs(pixels[at] - level)).toBeLessThanOrEqual(2);
  }
});

test("one transparent pixel is found, whatever the last frame was @hardware-only", async ({
  page,
}) => {
  const errors = await page.evaluate(async () => {
    const errors = [];
    for (const alpha of [255, 0, 0, 255, 255, 0]) {
      const original = new ImageData(new Uint8ClampedArray(4 * 40 * 30).fill(255), 40);
      original.data[original.data.length - 1] = alpha;
      const { frame } = await engine.filterFrame(original, { filter: "box", radius: 1 });
      errors.push(Math.abs(pixelsOf(frame, original).data.at(-1) - (3 * 255 + alpha) / 4));
    }
    return errors;
  });
  expect(Math.max(...errors)).toBeLessThan(1);
});

test("a frame is right after a lost device, and on one with no room @hardware-only", async ({
  page,
}) => {
  const check = () =>
    page.evaluate(async () => {
      const [original, edit] = [
        photo(300, 200),
        { regions: [{ shape: "rectangle", x: 9, y: 9, width: 99, height: 99 }] },
      ];
      const { frame, warnings } = await engine.filterFrame(original, edit);
      return {
        isRight: (await errorOf(pixelsOf(frame, original), original, edit)) <= 1,
        warnings: warnings.join(" "),
      };
    });
  await page.evaluate(async () => {
    globalThis.engine = await Engine.create();
  });
  expect(await check()).toEqual({ isRight: true, warnings: "" });
  await page.evaluate(() => engine.device.destroy());
  expect(await check()).toEqual({ isRight: true, warnings: expect.stringContaining("lost") });
  expect(await check()).toEqual({ isRight: true, warnings: "" });
  await page.evaluate(withMemory, 300_000);
  await page.evaluate(async () => {
    globalThis.engine = await Engine.create();
  });
  expect(await check()).toEqual({
    isRight: true,
    warnings: expect.stringContaining("went through main memory"),
  });
});

test("textures are filtered on the engine's device, which outlives its user's mistakes @hardware-only", async ({
  page,
}) => {
  const { errors, refusals, isSame } = await page.evaluate(async () => {
    const [{ device }, original] = [engine, photo(67, 45)];
    const { COPY_SRC, COPY_DST, TEXTURE_BINDING, RENDER_ATTACHMENT, MAP_READ } = {
      ...GPUTextureUsage,
      MAP_READ: GPUBufferUsage.MAP_READ,
    };
    const all = COPY_SRC | COPY_DST | TEXTURE_BINDING | RENDER_ATTACHMENT;
    const texture = (more) =>
      device.createTexture({ size: [67, 45], format: "rgba8unorm", usage: all, ...more });
    async function read(texture) {
      const buffer = device.createBuffer({
        size: 512 * 45,
        usage: MAP_READ | GPUBufferUsage.COPY_DST,
      });
      const encoder = device.createCommandEncoder();
      encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 512 }, [67, 45]);
      device.queue.submit([encoder.finish()]);
      await buffer.mapAsync(GPUMapMode.READ);
      const bytes = new Uint8Array(buffer.getMappedRange());
      const order = texture.format === "bgra8unorm" ? [2, 1, 0, 3] : [0, 1, 2, 3];
      return {
        data: original.data.map(
          (_, at) => bytes[512 * Math.floor(at / 268) + (at % 268) - (at % 4) + order[at % 4]],
        ),
      };
    }
    device.createBuffer({ size: 4, usage: 0 });
    const [input, dead] = [texture(), texture()];
    dead.destroy();
    const bad = [
      texture({ format: "rgba16float" }),
      texture({ usage: COPY_DST }),
      texture({ size: [3, 3] }),
      dead,
      null,
    ];
    const refusals = [];
    for (const output of bad)
      refusals.push(await engine.filterTexture(input, output).catch((error) => error.message));
    const errors = [];
    for (const output of [texture(), texture({ format: "bgra8unorm" }), input]) {
      device.queue.writeTexture({ texture: input }, original.data, { bytesPerRow: 268 }, [67, 45]);
      await engine.filterTexture(input, output, { sigma: 3 });
      errors.push(await errorOf(await read(output), original, { sigma: 3 }));
      for (let at = 3; at < original.data.length; at += 8) original.data[at] = 90;
    }
    await engine.filterImageData(original);
    const cpu = await Engine.create({ backend: "cpu" });
    refusals.push(
      await cpu.filterTexture(input, input).catch((error) => `${cpu.device} ${error.message}`),
    );
    return { errors, refusals, isSame: engine.device === device };
  });
  expect(Math.max(...errors)).toBeLessThanOrEqual(1);
  expect(isSame).toBe(true);
  const causes = [
    /not rgba16float/,
    /RENDER_ATTACHMENT/,
    /67×45 and the output 3×3/,
    /GPU failed/,
    /GPUTexture, not Null/,
    /^undefined .*on the CPU/,
  ];
  expect(refusals).toEqual(causes.map(expect.stringMatching));
});

test("gpublur/slim filters pixels and what the browser decodes, but writes no file", async ({
  page,
}) => {
  const { errors, refusal } = await page.evaluate(async () => {
    const slim = await import("./slim/gpublur.js");
    const [original, canvas] = [photo(40, 30), new OffscreenCanvas(40, 30)];
    canvas.getContext("2d").putImageData(original, 0, 0);
    const blurred = pixelsOf(await slim.blur(canvas, 2), original);
    const picture = await (await slim.Engine.create()).open(await canvas.convertToBlob());
    await picture.filter({ sigma: 2 });
    const errors = [blurred, await picture.read()].map((result) =>
      errorOf(result, original, { sigma: 2 }),
    );
    return {
      errors: await Promise.all(errors),
      refusal: await picture.save().catch((error) => error.message),
    };
  });
  expect(Math.max(...errors)).toBeLessThanOrEqual(1);
  expect(refusal).toMatch(/slim has no codecs/);
});
