// What only gpublur/video does, judged by ffprobe and ffmpeg. kept.spec.js and played.spec.js have the rest.

import { portraits } from "../api/portraits.js";
import {
  clipOf,
  expectAlike,
  expectGreenFaces,
  ffmpeg,
  framesOf,
  greenShare,
  PATTERN,
  probe,
  SIZE,
  TONE,
} from "./clips.js";
import { expect } from "./library.js";
import { FRONT_ENDS, GREEN, H264, LOSS } from "./videos.js";

const test = FRONT_ENDS.package;

test("the sound is removed on request, and never silently", async ({ filter }) => {
  const file = ffmpeg(`${PATTERN} ${TONE} ${H264} -c:a aac`, "mp4");
  expect(probe((await filter(file, { sound: false })).bytes).sound).toBeUndefined();
  expect((await filter(file, { format: "webm" })).error).toMatch(
    /sound is AAC.*webm.*Remove the sound/,
  );
});

test("a missing codec is named, and other files are refused by their kind", async ({ filter }) => {
  for (const [command, extension, cause] of [
    [
      `${PATTERN} ${TONE} -c:v libx265 -tag:v hvc1`,
      "mov",
      /cannot decode.*HEVC.*convert it to H\.264/,
    ],
    [`${PATTERN} -c:v prores`, "mov", /cannot decode.*ProRes/],
    [`${PATTERN} -c:v mpeg4`, "mp4", /cannot decode.*MPEG-4 Part 2/],
    [TONE, "mp4", /sound, but no picture/],
    [PATTERN, "gif", /not an MP4, MOV, WebM or MKV/],
  ]) {
    expect((await filter(ffmpeg(command, extension))).error).toMatch(cause);
  }
  const open = ffmpeg(
    `${PATTERN} ${H264} -x264-params open-gop=1:keyint=4:scenecut=0:b-adapt=0`,
    "mkv",
  );
  expect((await filter(ffmpeg("-ss 0.6 -i IN -c copy", "mkv", open))).error).toMatch(
    /no frame that.*Export it again/,
  );
});

test("it streams to a file, and a cancel leaves none of it @hardware", async ({ page, filter }) => {
  const file = ffmpeg(`${PATTERN} ${TONE} ${H264}`, "mp4");
  const { outcomes, text, open } = await page.evaluate(async (text) => {
    // Every frame that is made must be closed, or the decoder and the memory run out.
    const frames = [];
    globalThis.VideoFrame = new Proxy(VideoFrame, {
      construct: (Frame, given) => frames[frames.push(new Frame(...given)) - 1],
    });
    const handle = await (await navigator.storage.getDirectory()).getFileHandle("out.mp4", {
      create: true,
    });
    const outcomes = [];
    for (const stopAt of [0, 0.3, 0.8, 2]) {
      const stop = new AbortController();
      const onProgress = (done) => done > stopAt && stop.abort();
      const options = {
        sigma: 2,
        to: await handle.createWritable(),
        signal: stop.signal,
        onProgress,
      };
      const name = await filterVideo(engine, blobOf(text), options).then(
        () => "saved",
        (error) => error.name,
      );
      outcomes.push([name, (await handle.getFile()).size > 0]);
    }
    const open = frames.filter((frame) => frame.codedWidth).length;
    return { outcomes, open, text: (await (await handle.getFile()).bytes()).toBase64() };
  }, file.toString("base64"));
  expect(outcomes).toEqual([...Array(3).fill(["AbortError", false]), ["saved", true]]);
  expect(open).toBe(0);
  expect(probe(Buffer.from(text, "base64")).sound.hashes).toEqual(probe(file).sound.hashes);
  expectAlike(
    framesOf(Buffer.from(text, "base64"), SIZE),
    framesOf((await filter(file, { sigma: 2 })).bytes, SIZE),
    1,
  );
});

test("a short video's frames are searched where they are, in groups @hardware", async ({
  filter,
  page,
  backend,
}) => {
  const frames = Array.from({ length: 10 }, (_, at) => portraits(96, 64, [24 + 5 * at, 34, 30]));
  await page.evaluate(() => {
    const { mapAsync } = GPUBuffer.prototype;
    globalThis.answers = 0;
    GPUBuffer.prototype.mapAsync = function (...part) {
      globalThis.answers += this.label === "Answer";
      return mapAsync.apply(this, part);
    };
  });
  const { bytes, tracks, warningCodes } = await filter(clipOf(frames), { faces: GREEN });
  expectGreenFaces(framesOf(bytes, frames[0]), frames);
  expect([tracks, warningCodes]).toEqual([1, ["metadata-removed"]]);
  // Two shaders are checked, and each of two groups has two rounds.
  expect(await page.evaluate("answers")).toBe(backend === "gpu" ? 6 : 0);
});

test("an open video seeks to any frame, and takes regions for each @hardware", async ({
  page,
  filter,
}) => {
  const file = ffmpeg(`${PATTERN} ${H264} -g 5`, "mp4");
  expect((await filter(file, { radius: -1 })).error).toMatch(/radius/);
  const order = [7, 8, 2, 11, 0];
  const { shown, verdict, refusal, text } = await page.evaluate(
    async ([text, order, green]) => {
      const video = await openVideo(engine, blobOf(text));
      const shown = [];
      for (const index of order) {
        await video.seek(index);
        shown.push([...(await video.read("original")).data]);
      }
      await video.filter({ radius: -1 }).catch(() => {});
      const refusal = await video.save().catch((error) => error.message);
      const box = (index) => ({
        shape: "rectangle",
        x: 8 * index,
        y: 40,
        width: 16,
        height: 16,
        ...green,
      });
      await video.filter({ regions: (time, index) => (time < 0.55 ? [box(index)] : []) });
      await video.seek(3);
      const { passed } = await verify(await video.evidence());
      const { blob } = await video.save();
      await video.close();
      return { shown, verdict: passed, refusal, text: (await blob.bytes()).toBase64() };
    },
    [file.toString("base64"), order, GREEN],
  );
  const [frames, saved] = [file, Buffer.from(text, "base64")].map((it) => framesOf(it, SIZE));
  expectAlike(
    shown.map((data) => ({ ...SIZE, data })),
    order.map((index) => frames[index]),
    LOSS,
  );
  expect([verdict, refusal]).toEqual([true, expect.stringContaining("no filter has succeeded")]);
  for (let at = 0; at < 6; at++)
    expect(greenShare(saved[at], [8 * at + 2, 42, 8 * at + 14, 54])).toBe(1);
  expectAlike(saved.slice(6), frames.slice(6), LOSS);
});
