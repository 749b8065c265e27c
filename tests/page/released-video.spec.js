// gpublur/video as in release 0.1.0. ffmpeg makes the clips and reads the results.

import { assertNear, HEAD, rectangle } from "../api/released-answers.js";
import { clipOf, framesOf, probe } from "./clips.js";
import { expect, test } from "./library.js";
import { picture, pixel } from "./pictures.js";

const SIZE = { width: 32, height: 16 };
/** What two lossy codecs do to a flat area, in levels. */
const LOSS = 8;
const WHITE = { effect: "fill", color: "#ffffff" };
/** Three frames with sound, each dark on the left and light on the right. */
const halves = () =>
  clipOf(
    [0, 30, 60].map((dark) => picture(32, 16, (x) => Array(3).fill(x < 16 ? dark : 200))),
    "-f lavfi -i sine=d=0.12 -c:a libopus -crf 5 -pix_fmt yuv420p -metadata title=Private",
  );
const leftLevels = (text) =>
  framesOf(Buffer.from(text, "base64"), SIZE).map((frame) => pixel(frame, 4, 8)[1]);

test.beforeEach(({ page }) =>
  page.evaluate(async () => {
    Object.assign(globalThis, await import("./video.js"), {
      engine: await Engine.create({ workers: 0 }),
      textOf: async (blob) => (await blob.bytes()).toBase64(),
    });
  }),
);

test("filterVideo keeps its options and its result", async ({ page }) => {
  const original = halves();
  const { results, streamed, share, refusal, live } = await page.evaluate(async (text) => {
    const bytes = Uint8Array.fromBase64(text);
    const mean = { filter: "box", radius: 32 };
    const results = [];
    let share;
    for (const [file, options] of [
      [new Blob([bytes]), { onProgress: (done) => (share = done) }],
      [bytes, { format: "mov", sound: false }],
      [bytes.buffer, { format: "webm" }],
      [bytes, { format: "mkv" }],
    ]) {
      const { blob, ...rest } = await filterVideo(engine, file, { ...mean, ...options });
      results.push({ ...rest, type: blob.type, text: await textOf(blob) });
    }
    const folder = await navigator.storage.getDirectory();
    const handle = await folder.getFileHandle("out.mp4", { create: true });
    const { blob } = await filterVideo(engine, bytes, {
      ...mean,
      to: await handle.createWritable(),
    });
    const signal = AbortSignal.abort();

    const video = Object.assign(document.createElement("video"), {
      src: URL.createObjectURL(new Blob([bytes])),
    });
    await new Promise((shown) => video.requestVideoFrameCallback(shown));
    const { frame } = await engine.filterFrame(video, mean);
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(frame, 0, 0);
    frame.close();
    return {
      results,
      share,
      streamed: blob ?? (await textOf(await handle.getFile())),
      refusal: await filterVideo(engine, bytes, { signal }).catch((error) => error.name),
      live: context.getImageData(0, 0, 1, 1).data[1],
    };
  }, original.toString("base64"));

  const { hashes } = probe(original).sound;
  for (const [at, [format, mediaType]] of [
    ["mp4", "video/mp4"],
    ["mov", "video/quicktime"],
    ["webm", "video/webm"],
    ["mkv", "video/x-matroska"],
  ].entries()) {
    const { text, ...result } = results[at];
    expect(result).toMatchObject({
      format,
      mediaType,
      type: mediaType,
      extension: format,
      frames: 3,
    });
    expect(result).toMatchObject({ backend: "cpu", warnings: expect.any(Array), timings: {} });
    expect(result.removed).toContain("title and comments");
    assertNear(leftLevels(text), [100, 115, 130], LOSS, format);
    expect(probe(Buffer.from(text, "base64")).sound?.hashes).toEqual(
      format === "mov" ? undefined : hashes,
    );
  }
  assertNear([...leftLevels(streamed), live], [100, 115, 130, 100], LOSS);
  expect([share, refusal]).toEqual([1, "AbortError"]);
});

test("a clip is looked at before it is saved, with regions by frame", async ({ page }) => {
  const result = await page.evaluate(
    async ([text, fill]) => {
      const clip = await openVideo(engine, new Blob([Uint8Array.fromBase64(text)]));
      await clip.filter({ regions: (time, index) => (index === 1 && time === 0.04 ? [fill] : []) });
      await clip.seek(1);
      const result = {
        info: clip.info,
        levels: [(await clip.read()).data[1], (await clip.read("original")).data[1]],
        drawn: (await clip.draw({ width: 3, height: 2 })).width,
        measured: (await clip.measure({ radius: 1, backend: "serial" })).backend,
        passed: (await verify(await clip.evidence())).passed,
        text: await textOf((await clip.save({ sound: false })).blob),
      };
      await clip.close();
      return result;
    },
    [halves().toString("base64"), { ...rectangle(0, 0, 16, 16), ...WHITE }],
  );
  expect(result).toMatchObject({
    info: {
      shape: [16, 32],
      format: "mp4",
      times: [0, 0.04, 0.08],
      duration: expect.closeTo(0.12),
      sound: true,
    },
    drawn: 3,
    measured: "serial",
    passed: true,
  });
  assertNear([...result.levels, ...leftLevels(result.text)], [255, 30, 0, 255, 60], LOSS);
});

test("faces are followed through a video, and hidden", async ({ page }) => {
  const { tracks, reported, text } = await page.evaluate(
    async ([text, faces]) => {
      const file = Uint8Array.fromBase64(text);
      const found = await (await openVideo(engine, file)).findFaces();
      const { blob, tracks } = await filterVideo(engine, file, { faces });
      return {
        tracks: found.tracks.map(({ thumbnail, ...track }) => ({
          ...track,
          pixels: thumbnail.data.length,
        })),
        reported: tracks.length,
        text: await textOf(blob),
      };
    },
    [clipOf([HEAD, HEAD]).toString("base64"), WHITE],
  );
  const ellipse = { shape: "ellipse" };
  expect([tracks, reported]).toMatchObject([[{ first: 0, regions: [ellipse, ellipse] }], 1]);
  expect(tracks[0].score > 0.5 && tracks[0].pixels > 0).toBe(true);
  const noses = framesOf(Buffer.from(text, "base64"), HEAD).map(
    (frame) => pixel(frame, 95, 120)[2],
  );
  assertNear(noses, [255, 255], LOSS);
});
