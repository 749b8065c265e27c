// gpublur/video, judged by ffprobe and ffmpeg.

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
  WALK,
  walk,
} from "./clips.js";
import { asHardware } from "./drivers.js";
import { test as base, expect } from "./library.js";

const H264 = "-pix_fmt yuv420p -crf 10";
const GREEN = { effect: "fill", color: "#00ff00" };
/** What two lossy codecs do to a pattern this small and sharp, in levels. A wrong frame differs by more. */
const LOSS = 7;

const test = base.extend({
  /** Gives filterVideo's result with the file as `bytes`, or its `error`. */
  filter: async ({ page, backend }, use) => {
    if (backend === "gpu") await page.evaluate(asHardware);
    await page.evaluate(async (backend) => {
      Object.assign(globalThis, await import("./video.js"));
      globalThis.engine = await Engine.create({ backend });
      globalThis.blobOf = (text) => new Blob([Uint8Array.fromBase64(text)]);
    }, backend);
    await use(async (file, options = { radius: 0 }) => {
      const { text, ...result } = await page.evaluate(
        ([text, options]) =>
          filterVideo(engine, blobOf(text), options).then(
            async ({ blob, tracks, ...rest }) => ({
              ...rest,
              tracks: tracks?.length,
              text: (await blob.bytes()).toBase64(),
            }),
            (error) => ({ error: error.message }),
          ),
        [file.toString("base64"), options],
      );
      return { ...result, bytes: text && Buffer.from(text, "base64") };
    });
  },
});

function expectTimes(actual, expected) {
  expect(actual.length).toBe(expected.length);
  for (const [at, time] of expected.entries())
    expect(Math.abs(actual[at] - time)).toBeLessThan(0.0011);
}

for (const [extension, codecs] of Object.entries({
  mp4: `${H264} -c:a aac`,
  mov: `${H264} -c:a aac`,
  webm: "-c:v libvpx-vp9 -crf 8 -b:v 0 -c:a libopus",
  mkv: `${H264} -c:a flac`,
})) {
  test(`${extension} keeps every frame, its time and the very sound${extension === "mp4" ? " @hardware" : ""}`, async ({
    filter,
    backend,
  }) => {
    const file = ffmpeg(`${PATTERN} ${TONE} ${codecs}`, extension);
    const result = await filter(file, { sigma: 3 });
    expect(result).toMatchObject({ backend, extension, frames: 12 });
    expect(result.warnings.filter((text) => !text.startsWith("Removed"))).toEqual([]);
    const [before, after] = [file, result.bytes].map(probe);
    expect(after.format.format_name).toBe(before.format.format_name);
    expect(after.video.codec_name).toBe(before.video.codec_name);
    expectTimes(after.video.times, before.video.times);
    expect(after.sound.hashes).toEqual(before.sound.hashes);
    expectTimes(after.sound.times, before.sound.times);
    const blurred = ffmpeg(
      "-i IN -vf format=gbrp,gblur=sigma=3:steps=6 -c:v ffv1 -an",
      "mkv",
      file,
    );
    expectAlike(framesOf(result.bytes, SIZE), framesOf(blurred, SIZE), 4);
  });
}

test("the sound is removed on request, and never silently", async ({ filter }) => {
  const file = ffmpeg(`${PATTERN} ${TONE} ${H264} -c:a aac`, "mp4");
  expect(probe((await filter(file, { sound: false })).bytes).sound).toBeUndefined();
  expect((await filter(file, { format: "webm" })).error).toMatch(
    /sound is AAC.*webm.*Remove the sound/,
  );
});

test("a turned video is upright, and regions are placed on what is seen @hardware", async ({
  filter,
}) => {
  const plain = ffmpeg(`${PATTERN} ${H264}`, "mp4");
  for (const degrees of [90, 180, 270]) {
    const file = ffmpeg(`-i IN -c copy -metadata:s:v rotate=${degrees}`, "mp4", plain);
    expect(probe(file).video.side_data_list[0].rotation).not.toBe(0);
    const size = degrees === 180 ? SIZE : { width: 64, height: 96 };
    const { bytes } = await filter(file);
    expect(probe(bytes).video).toMatchObject(size);
    expectAlike(framesOf(bytes, size), framesOf(file, size), LOSS);
    const regions = [{ shape: "rectangle", x: 0, y: 0, width: 32, height: 16, ...GREEN }];
    const [frame] = framesOf((await filter(file, { regions })).bytes, size);
    expect(greenShare(frame, [0, 0, 30, 14])).toBe(1);
  }
});

test("odd sizes are kept, and pixels that are not square are made so @hardware", async ({
  filter,
}) => {
  const size = { width: 95, height: 63 };
  for (const [extension, codec] of Object.entries({
    mp4: "-pix_fmt yuv444p -crf 10",
    webm: "-crf 8 -b:v 0",
  })) {
    const file = ffmpeg(`${PATTERN} -vf scale=95:63,setsar=1,gblur=sigma=2 ${codec}`, extension);
    const { bytes, warnings } = await filter(file);
    expect(probe(bytes).video).toMatchObject(size);
    expectAlike(framesOf(bytes, size), framesOf(file, size), LOSS);
    expect(/cannot write H.264 at 95×63/.test(warnings)).toBe(extension === "mp4");
  }
  const wide = await filter(ffmpeg(`${PATTERN} -vf setsar=3/2 ${H264}`, "mp4"));
  expect(probe(wide.bytes).video).toMatchObject({ width: 144, height: 64 });
});

test("a variable frame rate is kept, and a trimmed start stays trimmed", async ({ filter }) => {
  const uneven = "-vf settb=1/1000,setpts=N*N*11+N*20 -fps_mode passthrough -enc_time_base 1/1000";
  for (const file of [
    ffmpeg(`${PATTERN} ${uneven} ${H264}`, "mp4"),
    ffmpeg(`${PATTERN} ${uneven}`, "webm"),
  ]) {
    const { times } = probe(file).video;
    expect(times.slice(0, 4)).toEqual([0, 0.031, 0.084, 0.159]);
    expectTimes(probe((await filter(file)).bytes).video.times, times);
  }
  const trimmed = ffmpeg(
    "-ss 0.5 -i IN -c copy",
    "mp4",
    ffmpeg(`${PATTERN} ${TONE} ${H264}`, "mp4"),
  );
  const { bytes } = await filter(trimmed);
  expect(probe(bytes).video.times).toHaveLength(7);
  expectAlike(framesOf(bytes, SIZE), framesOf(trimmed, SIZE), LOSS);
});

test("what a trim hides at either end is not in the result, nor is its sound", async ({
  filter,
}) => {
  const whole = ffmpeg(
    "-f lavfi -i testsrc2=s=96x64:r=10:d=4 -f lavfi -i sine=d=4 -pix_fmt yuv420p",
    "mp4",
  );
  const file = ffmpeg("-ss 2 -i IN -c copy", "mp4", whole);
  // Each edit list gets a length of one second.
  for (let at = file.indexOf("elst"); at >= 0; at = file.indexOf("elst", at + 4))
    file.writeUInt32BE(1000, at + 12);
  const { video, sound } = probe((await filter(file)).bytes);
  expect(video.times).toHaveLength(10);
  expect(sound.hashes.length * (1024 / 44_100)).toBeLessThan(1.35);
  expect(probe(whole).sound.hashes.join()).toContain(sound.hashes.join());

  const open = ffmpeg(
    `${PATTERN} ${H264} -x264-params open-gop=1:keyint=4:scenecut=0:b-adapt=0`,
    "mkv",
  );
  expect((await filter(ffmpeg("-ss 0.6 -i IN -c copy", "mkv", open))).error).toMatch(
    /no frame that.*Export it again/,
  );
});

test("colours stay, whatever the file says of them @hardware", async ({ filter }) => {
  const colours =
    "-f lavfi -i color=0xd02030:s=96x64:d=0.1,format=rgb24,drawbox=x=48:c=0x20b040:t=fill";
  for (const [coding, tags, extension] of [
    ["bt601", "", "mp4"],
    ["bt601", "-c:v libvpx", "webm"],
    ["bt709", "-colorspace bt709 -color_primaries bt709 -color_trc bt709", "mp4"],
    ["bt709", "-colorspace bt709", "webm"],
    ["bt601:out_range=pc", "-colorspace bt470bg -color_range pc", "mov"],
  ]) {
    const file = ffmpeg(
      `${colours} -vf scale=out_color_matrix=${coding},format=yuv420p ${tags}`.trim(),
      extension,
    );
    const [{ data }] = framesOf((await filter(file)).bytes, SIZE);
    const seen = [10, 80].flatMap((x) => [...data.subarray(4 * x, 4 * x + 3)]);
    const errors = [0xd0, 0x20, 0x30, 0x20, 0xb0, 0x40].map((level, at) =>
      Math.abs(level - seen[at]),
    );
    expect(Math.max(...errors), `${coding} ${tags}`).toBeLessThanOrEqual(5);
  }
  const hdr =
    "-pix_fmt yuv420p10le -colorspace bt2020nc -color_primaries bt2020 -color_trc arib-std-b67";
  const { warnings, bytes } = await filter(ffmpeg(`${PATTERN} ${hdr}`, "webm"));
  expect(warnings.join()).toContain("HDR");
  expect(probe(bytes).video.color_primaries).toBe("bt709");
});

test("a location and other tags are dropped and named", async ({ filter }) => {
  const tags =
    "-metadata location=+48.8577+002.2950/ -metadata title=Birthday -metadata creation_time=2020-01-02T03:04:05";
  for (const [extension, more] of [
    ["mp4", ""],
    ["mov", ""],
    ["mov", "-movflags use_metadata_tags"],
    ["mkv", ""],
  ]) {
    const file = ffmpeg(`${PATTERN} ${H264} ${tags} ${more}`.trim(), extension);
    expect(JSON.stringify(probe(file).format)).toContain("48.85");
    const { bytes, removed, warnings } = await filter(file);
    expect(removed, `${extension} ${more}`).toEqual(
      expect.arrayContaining(["GPS location", "title and comments"]),
    );
    expect(warnings.join()).toContain("GPS location");
    expect(JSON.stringify(probe(bytes)) + bytes.toString("latin1")).not.toMatch(
      /48\.85|\blocation|loci|Birthday|2020-01/i,
    );
  }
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
});

test("a file that is cut short gives its whole frames and says so, or is refused", async ({
  filter,
}) => {
  const long = "-f lavfi -i testsrc2=s=96x64:r=10:d=4 -f lavfi -i sine=d=4 -g 10";
  const cut = (file) => file.subarray(0, Math.floor(0.6 * file.length));
  expect((await filter(cut(ffmpeg(`${long} ${H264}`, "mp4")))).error).toMatch(/cut short/);
  for (const file of [
    ffmpeg(`${long} ${H264} -movflags faststart`, "mp4"),
    ffmpeg(`${long} -cluster_time_limit 500`, "webm"),
  ]) {
    const { bytes, warnings, error } = await filter(cut(file));
    expect(error).toBeUndefined();
    expect(warnings.join()).toMatch(/cut short: it holds [12]\.\d of 4\.0 seconds/);
    const frames = framesOf(bytes, SIZE);
    expect(frames.length).toBeGreaterThan(12);
    expectAlike(frames.slice(0, 12), framesOf(file, SIZE).slice(0, 12), LOSS);
  }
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

test("a face that moves, is covered for ten frames and crosses a cut never shows", async ({
  filter,
}) => {
  const frames = walk();
  const { bytes, tracks } = await filter(clipOf(frames), { faces: GREEN });
  const saved = framesOf(bytes, WALK);
  expectGreenFaces(saved, frames);
  // Neither shot's face is covered in the other.
  expect(greenShare(saved[WALK.cut], frames[WALK.cut - 1].faces[0])).toBe(0);
  expect(greenShare(saved[WALK.cut - 1], frames[WALK.cut].faces[0])).toBe(0);
  expect(tracks).toBeLessThanOrEqual(4);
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
