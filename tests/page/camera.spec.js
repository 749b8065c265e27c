// filterTrack, on a track whose frames the test gives one by one.

import { portraits, shareOf } from "../api/portraits.js";
import { asHardware } from "./drivers.js";
import { test as base, expect } from "./library.js";

const FACES = { effect: "fill", color: "#00ff00" };
/** A face that moves, and is wiped out in the third frame. */
const FRAMES = [30, 36, 42, 48].map((x) => portraits(96, 64, [x, 34, 32]));
const GIVEN = FRAMES.with(2, portraits(96, 64)).map(({ data }) => data.toString("base64"));

/** Runs in the page. `show` gives the camera a frame, and `next` waits for a frame of a track. */
async function tools([backend, given]) {
  const { MediaStreamTrackGenerator: Generator, MediaStreamTrackProcessor: Processor } = globalThis;
  const [engine, camera] = [await Engine.create({ backend }), new Generator({ kind: "video" })];
  const [writer, readers] = [camera.writable.getWriter(), new Map()];
  let count = 0;
  Object.assign(globalThis, {
    engine,
    camera,
    show(index) {
      const size = { format: "RGBX", codedWidth: 96, codedHeight: 64, timestamp: 33_000 * count++ };
      return writer.write(new VideoFrame(Uint8Array.fromBase64(given[index]), size));
    },
    async next(track) {
      if (!readers.has(track)) readers.set(track, new Processor({ track }).readable.getReader());
      const { value } = await readers.get(track).read();
      if (!value) return undefined;
      const pen = new OffscreenCanvas(96, 64).getContext("2d");
      pen.drawImage(value, 0, 0);
      value.close();
      return [...pen.getImageData(0, 0, 96, 64).data];
    },
  });
}

const test = base.extend({
  page: async ({ page, backend }, use) => {
    if (backend === "gpu") await page.evaluate(asHardware);
    await page.evaluate(tools, [backend, GIVEN]);
    await use(page);
  },
});

const isGreen = (data) => (x, y) => data[4 * (96 * y + x)] < 60 && data[4 * (96 * y + x) + 1] > 200;

function expectHidden(data, index) {
  expect(shareOf(FRAMES[index].faces[0], isGreen(data)), `frame ${index}`).toBeGreaterThan(0.95);
  expect(shareOf([86, 0, 96, 64], isGreen(data))).toBe(0);
}

test("a face is hidden from the first frame on, and where it is missed @hardware", async ({
  page,
  backend,
}) => {
  const { results, reads } = await page.evaluate(async (faces) => {
    const [track, results] = [await engine.filterTrack(camera, { faces }), []];
    let reads = 0;
    const { getImageData } = OffscreenCanvasRenderingContext2D.prototype;
    OffscreenCanvasRenderingContext2D.prototype.getImageData = function (...box) {
      if (box[2] === 96) reads++;
      return getImageData.apply(this, box);
    };
    for (const index of [0, 1, 2, 3])
      results.push((await Promise.all([next(track), show(index)]))[0]);
    return { results, reads: reads - results.length };
  }, FACES);
  results.forEach(expectHidden);
  expect(reads).toBe(backend === "gpu" ? 0 : 4);
});

test("the background is replaced in every frame, and the person is not @hardware", async ({
  page,
}) => {
  const results = await page.evaluate(async (background) => {
    const [track, results] = [await engine.filterTrack(camera, { background }), []];
    for (const index of [1, 3]) results.push((await Promise.all([next(track), show(index)]))[0]);
    return results;
  }, FACES);
  for (const [at, data] of results.entries()) {
    expect(shareOf(FRAMES[2 * at + 1].faces[0], isGreen(data))).toBeLessThan(0.1);
    expect(shareOf([86, 0, 96, 64], isGreen(data))).toBe(1);
  }
});

test("under load frames are dropped, and after an error the track ends", async ({ page }) => {
  const { results, errors, states } = await page.evaluate(async (faces) => {
    const [results, errors] = [[], []];
    const onError = ({ message }) => errors.push(message);
    const track = await engine.filterTrack(camera, { faces, onError });
    const first = next(track);
    const flood = setInterval(() => show(0), 1);
    for (let result = await first; result; result = await next(track)) {
      if (results.push(result) === 5) await engine.close();
    }
    clearInterval(flood);
    return { results, errors, states: [track.readyState, camera.readyState] };
  }, FACES);
  expect(results.length).toBeLessThan(8);
  for (const result of results) expectHidden(result, 0);
  expect([errors, states]).toEqual([["The engine is closed."], ["ended", "live"]]);
});

test("a browser with no track generator gets a canvas's track, which an abort ends", async ({
  page,
}) => {
  const { result, state } = await page.evaluate(async (faces) => {
    delete globalThis.MediaStreamTrackGenerator;
    const stop = new AbortController();
    const track = await engine.filterTrack(camera, { faces, signal: stop.signal });
    const playing = setInterval(() => show(1), 30);
    let result = await next(track);
    // The canvas is blank until the first result.
    while (!result[0]) result = await next(track);
    clearInterval(playing);
    stop.abort();
    return { result, state: track.readyState };
  }, FACES);
  expectHidden(result, 1);
  expect(state).toBe("ended");
});

test("what cannot work is refused before there is a track", async ({ page }) => {
  const messages = await page.evaluate(async () => {
    const broken = await Engine.create({ faceWeights: new Uint8Array(9) });
    const calls = [
      engine.filterTrack(new MediaStream([camera]), { faces: true }),
      engine.filterTrack(camera, { faces: { minScore: 2 } }),
      broken.filterTrack(camera, { faces: true }),
    ];
    return (await Promise.allSettled(calls)).map(({ reason }) => reason.message).join("\n");
  });
  expect(messages).toMatch(/video track.*\n.*minScore must be from 0 to 1.*\n.*file of weights/);
});
