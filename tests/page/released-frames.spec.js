// The calls of release 0.1.0 that need a browser, other than those for video files.

import { answers, assertAnswer, assertHidden, fixture, inputs } from "../api/released-answers.js";
import { expect, test } from "./library.js";

const BOX = { filter: "box", radius: 2 };

test.beforeEach(({ page }) =>
  page.evaluate((levels) => {
    const rgba = levels.flatMap((level) => [level, level, level, 255]);
    Object.assign(globalThis, {
      grey: () => new ImageData(Uint8ClampedArray.from(rgba), 6),
      reds: (data) => [...data].filter((_, at) => at % 4 === 0),
      /** The RGBA of a bitmap or a frame. */
      shown(source) {
        const [width, height] = [
          source.displayWidth ?? source.width,
          source.displayHeight ?? source.height,
        ];
        const context = new OffscreenCanvas(width, height).getContext("2d");
        context.drawImage(source, 0, 0);
        return [...context.getImageData(0, 0, width, height).data];
      },
    });
  }, inputs.grey.values),
);

test("blur, filterFrame and open take what a browser draws", async ({ page }) => {
  const results = await page.evaluate(async (BOX) => {
    const { blur } = await import("./gpublur.js");
    const engine = await Engine.create({ backend: "cpu", workers: 0 });
    const canvas = Object.assign(document.createElement("canvas"), { width: 6, height: 5 });
    const offscreen = new OffscreenCanvas(6, 5);
    for (const each of [canvas, offscreen]) each.getContext("2d").putImageData(grey(), 0, 0);
    const blob = await offscreen.convertToBlob();
    const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
    const stamped = new VideoFrame(canvas, { timestamp: 40 });
    const sources = [
      grey(),
      canvas,
      offscreen,
      blob,
      image,
      await createImageBitmap(canvas),
      stamped,
    ];
    const results = [];
    for (const source of sources) {
      const bitmap = await blur(source, 1);
      const { frame, backend } = await engine.filterFrame(source, BOX);
      const picture = await engine.open(source);
      await picture.filter();
      const drawn = await picture.draw({ width: 6, height: 5 });
      results.push({
        kinds: [...[bitmap, frame, drawn].map((it) => it.constructor.name), backend],
        timestamp: frame.timestamp,
        levels: [bitmap, frame, drawn].map((it) => reds(shown(it))),
      });
      frame.close();
    }
    stamped.close();
    return results;
  }, BOX);
  for (const { kinds, levels } of results) {
    expect(kinds).toEqual(["ImageBitmap", "VideoFrame", "ImageBitmap", "cpu"]);
    for (const [at, name] of ["gaussian", "box", "default"].entries())
      assertAnswer(levels[at], name);
  }
  expect(results.at(-1).timestamp).toBe(40);
});

test("blur takes options, and filterImageData gives an ImageData", async ({ page }) => {
  const head = fixture("faces/head.png").toString("base64");
  const result = await page.evaluate(
    async ([head, regions, BOX]) => {
      const { blur } = await import("./gpublur.js");
      const engine = await Engine.create({ workers: 0 });
      const halfClear = new ImageData(Uint8ClampedArray.of(200, 100, 60, 255, 200, 100, 60, 0), 2);
      const faces = { effect: "fill", color: "#400000" };
      const { image } = await engine.filterImageData(grey(), BOX);
      return {
        regions: reds(shown(await blur(grey(), regions))),
        opaque: shown(await blur(halfClear, { ...BOX, opaque: true })),
        faces: Uint8Array.from(
          shown(await blur(new Blob([Uint8Array.fromBase64(head)]), { faces })),
        ).toBase64(),
        box: image instanceof ImageData && reds(image.data),
        hasDevice: engine.device !== undefined,
      };
    },
    [head, answers.ellipse.options[0], BOX],
  );
  assertAnswer(result.regions, "ellipse");
  assertAnswer(result.box, "box");
  assertHidden({ data: Buffer.from(result.faces, "base64") }, 64);
  expect([result.opaque, result.hasDevice]).toEqual([[100, 50, 30, 255, 100, 50, 30, 255], false]);
});

test("gpublur/slim has the same calls, lets the browser decode, and cannot save", async ({
  page,
}) => {
  const result = await page.evaluate(async (BOX) => {
    const [full, slim] = [await import("./gpublur.js"), await import("./slim/gpublur.js")];
    const blurred = reds(shown(await slim.blur(grey(), 1)));
    await slim.default();
    const canvas = new OffscreenCanvas(6, 5);
    canvas.getContext("2d").putImageData(grey(), 0, 0);
    const picture = await (await slim.Engine.create({ workers: 0 })).open(
      await canvas.convertToBlob(),
    );
    await picture.filter(BOX);
    return {
      missing: Object.keys(full).filter((name) => !(name in slim)),
      blurred,
      opened: reds(shown(await picture.draw({ width: 6, height: 5 }))),
      isSaved: await picture.save().then(
        () => true,
        () => false,
      ),
    };
  }, BOX);
  assertAnswer(result.blurred, "gaussian");
  assertAnswer(result.opened, "box");
  expect([result.missing, result.isSaved]).toEqual([[], false]);
});

test("init takes the wasm from where a host has moved it", async ({ page }) => {
  const moved = new URL("moved.wasm", page.url()).href;
  const wasm = await (await page.request.get(new URL("slim/core_bg.wasm", page.url()).href)).body();
  await page.route(moved, (route) =>
    route.fulfill({ contentType: "application/wasm", body: wasm }),
  );
  await page.route("**/slim/core_bg.wasm", (route) => route.abort());
  const results = await page.evaluate(async (moved) => {
    const bytes = await (await fetch(moved)).arrayBuffer();
    const results = [];
    for (const source of [
      moved,
      new URL(moved),
      await fetch(moved),
      bytes,
      await WebAssembly.compile(bytes),
    ]) {
      // Only the first call of init counts, and a frame has modules of its own.
      const frame = document.body.appendChild(document.createElement("iframe")).contentWindow;
      const own =
        source instanceof URL
          ? new frame.URL(moved)
          : source instanceof Response
            ? await frame.fetch(moved)
            : source;
      const slim = await frame.eval(`import("${new URL("slim/gpublur.js", moved)}")`);
      await slim.default(own);
      results.push([...slim.weights(frame.eval("({ radius: [0, 1] })")).data]);
    }
    return results;
  }, moved);
  expect(results).toEqual(Array(5).fill([1, 5, 1]));
});

test("a GPU's engine has a device, and filters textures and frames @gpu-only", async ({ page }) => {
  const result = await page.evaluate(async (BOX) => {
    const { gpus, cpu } = await Engine.devices();
    const engine = await Engine.create({ backend: "gpu", adapters: gpus.map((gpu) => gpu.id) });
    const { device } = engine;
    const { TEXTURE_BINDING, RENDER_ATTACHMENT, COPY_SRC, COPY_DST } = GPUTextureUsage;
    const usage = TEXTURE_BINDING | RENDER_ATTACHMENT | COPY_SRC | COPY_DST;
    const make = (format) => device.createTexture({ size: [6, 5], format, usage });
    const input = make("rgba8unorm");
    device.queue.writeTexture({ texture: input }, grey().data, { bytesPerRow: 24 }, [6, 5]);
    const [backends, levels] = [[engine.backend], []];
    for (const texture of [make("bgra8unorm"), input]) {
      backends.push((await engine.filterTexture(input, texture, BOX)).backend);
      const buffer = device.createBuffer({
        size: 5 * 256,
        usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
      });
      const encoder = device.createCommandEncoder();
      encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 256 }, [6, 5]);
      device.queue.submit([encoder.finish()]);
      await buffer.mapAsync(GPUMapMode.READ);
      levels.push(reds(new Uint8Array(buffer.getMappedRange()).filter((_, at) => at % 256 < 24)));
    }
    const { frame, backend } = await engine.filterFrame(grey(), BOX);
    levels.push(reds(shown(frame)));
    frame.close();
    const wide = await engine.filterArray(Float64Array.of(0, 6), [2], { radius: 1 });
    return {
      backends: [...backends, backend, wide.backend],
      levels,
      wide: [[...wide.data].map(Math.round), wide.warnings.join()],
      adapter: Object.keys(engine.adapters[0]),
      hasDevices: device instanceof GPUDevice && cpu.threads >= 1,
    };
  }, BOX);
  for (const levels of result.levels) assertAnswer(levels, "box");
  expect(result).toMatchObject({
    backends: Array(5).fill("gpu"),
    wide: [[1, 5], ""],
    adapter: expect.arrayContaining(["id", "name", "software", "features", "limits"]),
    hasDevices: true,
  });
});
