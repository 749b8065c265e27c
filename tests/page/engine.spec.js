// The JavaScript API where Node cannot test it: on a GPU, on several, and over a pool of workers.

import { asHardware } from "./drivers.js";
import { expect, test } from "./library.js";

test("calls overlap, and cancelled ones spare the rest @gpu", async ({ page, backend }) => {
  let workers = 0;
  page.on("worker", () => workers++);
  const outcomes = await page.evaluate(async (backend) => {
    const engine = await Engine.create({ backend });
    const call = (options) =>
      check(engine, noise(700 * 900), [700, 900], options).catch((error) => error.name);
    const [running, waiting] = [new AbortController(), new AbortController()];
    const calls = [
      call({ radius: 1 }).finally(() => waiting.abort()),
      call({ radius: 2, steps: 100_000, signal: running.signal }),
      call({ radius: 4, signal: waiting.signal }),
      call({ filter: "disc", radius: 6, edge: "wrap" }),
      call({ filter: "gaussian", sigma: 1, edge: "mirror", steps: 2 }),
    ];
    await calls[2];
    running.abort();
    return Promise.all(calls);
  }, backend);
  const right = { backend, isRight: true, warnings: [] };
  expect(outcomes).toEqual([right, "AbortError", "AbortError", right, right]);
  expect(workers > 0).toBe(backend === "cpu");
});

test("workers get the right tiles of a line, a narrow array and a volume", async ({ page }) => {
  const outcomes = await page.evaluate(async () => {
    let posted = 0;
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...call) {
      posted++;
      postMessage.apply(this, call);
    };
    const engine = await Engine.create({ backend: "cpu", workers: 2 });
    const outcomes = [];
    for (const shape of [[300_001], [70_001, 3], [301, 30, 31]]) {
      posted = 0;
      const data = noise(shape.reduce((a, b) => a * b));
      const outcome = await check(engine, data, shape, { radius: 1, steps: 20, edge: "wrap" });
      outcomes.push({ ...outcome, posted });
    }
    return outcomes;
  });
  const right = { backend: "cpu", isRight: true, warnings: [], posted: 2 };
  expect(outcomes).toEqual([right, right, right]);
});

test("RGBA pixels come back whole, in 8 bits and 16 @gpu-only", async ({ page }) => {
  const outcomes = await page.evaluate(async () => {
    const engine = await Engine.create({ backend: "gpu" });
    const outcomes = [];
    // Several pieces of 1 MiB each, from a view that starts inside its buffer.
    const [width, height] = [1101, 1003];
    for (const Samples of [Uint8Array, Uint16Array]) {
      const top = 256 ** Samples.BYTES_PER_ELEMENT - 1;
      const all = new Samples(4 * width * height + 1).map((_, i) =>
        i % 4 ? (i * 7) % 65_521 : top,
      );
      const data = all.subarray(1);
      const picture = await engine.open({ data, width, height, channels: 4 });
      const { backend } = await picture.filter({ radius: 0 });
      const read = (await picture.read()).data;
      outcomes.push([backend, read.length === data.length, read.every((x, i) => x === data[i])]);
    }
    return outcomes;
  });
  expect(outcomes).toEqual(Array(2).fill(["gpu", true, true]));
});

test("results of several pieces go into out, padded or not @gpu-only", async ({ page }) => {
  const outcomes = await page.evaluate(async () => {
    const [engine, outcomes] = [await Engine.create({ backend: "gpu" }), []];
    for (const width of [600, 601]) {
      const [data, all] = [noise(500 * width), new Float32Array(500 * width + 2)];
      await engine.filterArray(data, [500, width], { radius: 0, out: all.subarray(1, -1) });
      outcomes.push(all.every((value, i) => value === (data[i - 1] ?? 0)));
    }
    const [original, out] = [photo(601, 500), new ImageData(601, 500)];
    const { image, backend } = await engine.filterImageData(original, { radius: 0, out });
    return [...outcomes, image === out, out.data.every((x, i) => x === original.data[i]), backend];
  });
  expect(outcomes).toEqual([true, true, true, true, "gpu"]);
});

test("an input that is transferred on its way to the GPU is an error @gpu-only", async ({
  page,
}) => {
  const outcome = await page.evaluate(async () => {
    const [engine, data] = [await Engine.create({ backend: "gpu" }), noise(700 * 900)];
    const { writeBuffer } = GPUQueue.prototype;
    GPUQueue.prototype.writeBuffer = function (...call) {
      writeBuffer.apply(this, call);
      if (call[2].buffer === data.buffer) data.buffer.transfer();
    };
    const message = await engine.filterArray(data, [700, 900]).catch((error) => error.message);
    return [message, (await check(engine, noise(90), [9, 10], {})).isRight];
  });
  expect(outcome).toEqual([expect.stringContaining("transferred"), true]);
});

test("a save reports a read-back only if it made one @gpu-only", async ({ page }) => {
  const [original, first, second, fromCpu] = await page.evaluate(async () => {
    const readback = async (picture) => (await picture.save()).timings.readback;
    const [onGpu, onCpu] = await Promise.all(
      ["gpu", "cpu"].map(async (backend) =>
        (await Engine.create({ backend })).open(new ImageData(256, 256)),
      ),
    );
    const original = await readback(onGpu);
    for (const picture of [onGpu, onCpu]) await picture.filter({ radius: 1 });
    return [original, await readback(onGpu), await readback(onGpu), await readback(onCpu)];
  });
  // A result stays only on the GPU, so each save reads it back.
  expect(Math.min(first, second)).toBeGreaterThan(0);
  expect([original, fromCpu]).toEqual([0, 0]);
});

test("with regions, a frame is one submission and reads nothing back @hardware-only", async ({
  page,
}) => {
  await page.evaluate(asHardware);
  const frames = await page.evaluate(async () => {
    let calls = {};
    for (const [{ prototype }, name] of [
      [GPUQueue, "submit"],
      [GPUBuffer, "mapAsync"],
    ]) {
      const original = prototype[name];
      prototype[name] = function (...rest) {
        calls[name] = (calls[name] ?? 0) + 1;
        return original.apply(this, rest);
      };
    }
    const engine = await Engine.create();
    const [width, height] = [64, 48];
    const picture = await engine.open(
      new ImageData(new Uint8ClampedArray(4 * width * height).fill(255), width),
    );
    const screen = new OffscreenCanvas(width, height).getContext("2d");
    const frames = [];
    for (const x of [0, 10, 20, 30, 40]) {
      const box = { shape: "rectangle", x, y: 0, width: 10, height: 10 };
      const regions = [
        { ...box, shape: "ellipse", y: 5, feather: 4, blur: { sigma: 2 } },
        { ...box, y: 20, effect: "pixelate" },
        { ...box, effect: "fill", color: "#ff0000" },
      ];
      calls = {};
      const { backend } = await picture.filter({ regions, interactive: true });
      screen.drawImage(await picture.draw({ width, height }), 0, 0);
      const greens = [x - 5, x + 5].map((column) => screen.getImageData(column, 1, 1, 1).data[1]);
      frames.push({ backend, calls, greens });
    }
    // The first frames take more memory, and are waited for.
    return frames.slice(3);
  });
  expect(frames).toEqual(Array(2).fill({ backend: "gpu", calls: { submit: 1 }, greens: [255, 0] }));
});

for (const count of [2, 3]) {
  test(`${count} devices share the rows with no seams @gpu-only`, async ({ page }) => {
    const { devices, outcomes } = await page.evaluate(async (count) => {
      const adapters = Array(count).fill("high-performance");
      const engine = await Engine.create({ backend: "gpu", adapters });
      const outcomes = await Promise.all([
        check(engine, noise(61 * 37), [61, 37], { radius: 2, steps: 3 }),
        check(engine, noise(61 * 37), [61, 37], { radius: 2, edge: "wrap" }),
        check(engine, noise(2 * 37), [2, 37], { radius: 2, edge: "mirror" }),
        check(engine, noise(20 * 6 * 7), [20, 6, 7], { filter: "box", radius: 1, edge: "reflect" }),
      ]);
      return { devices: engine.adapters.length, outcomes };
    }, count);
    expect(devices).toBe(count);
    expect(outcomes).toEqual(Array(4).fill({ backend: "gpu", isRight: true, warnings: [] }));
  });
}
