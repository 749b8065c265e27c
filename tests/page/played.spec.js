// A saved video is what a player showed, and no more, through the package and the command. ffprobe and
// ffmpeg are the judges.

import { expectAlike, ffmpeg, framesOf, PATTERN, probe, SIZE, TONE } from "./clips.js";
import {
  adding,
  box,
  element,
  GROWABLE,
  PICTURE,
  withBox,
  withEdits,
  withTrackElements,
  words,
} from "./containers.js";
import { expect } from "./library.js";
import { expectTimes, FRONT_ENDS, H264, LOSS } from "./videos.js";

/** Forty frames in four seconds, each a flat grey that tells its number. Its track counts thousandths. */
const COUNTER = "-f lavfi -i color=s=96x64:r=10:d=4,geq=20+5*N:128:128";
const COUNTED = `${H264} -bf 0 -g 7 -video_track_timescale 1000`;
const numbersIn = (bytes) =>
  framesOf(bytes, SIZE).map(({ data }) => Math.round(((data[0] * 219) / 255 - 4) / 5) + 0);
const range = (first, count, step = 1) =>
  Array.from({ length: count }, (_, at) => first + step * at);

/** Four seconds of sound that is loud but for a whisper from second 1 to 2, and from 3 on. */
const SECRET_SOUND = "-f lavfi -i aevalsrc=sin(2764*t)*(0.8-0.75*mod(floor(t)\\,2)):d=4:s=48000";

/** The seconds of all sound that an MP4 stores, played or not, and how many of those are loud. */
function storedSound(bytes) {
  const samples = ffmpeg("-ignore_editlist 1 -i IN -ar 48000 -f s8", "raw", bytes);
  const loud = new Int8Array(samples).filter((it) => Math.abs(it) > 30).length;
  return { seconds: samples.length / 48_000, loud: loud / 48_000 };
}

const colourAt = ({ data, width }, x, y) =>
  [...data.subarray(4 * (y * width + x)).subarray(0, 3)].map((it) => Number(it > 128)).join("");
const colours = (frame) =>
  new Set(range(0, frame.width * frame.height).map((at) => colourAt(frame, at, 0)));
const losses = ({ warningCodes }) => warningCodes.filter((it) => it !== "metadata-removed");

for (const [via, test] of Object.entries(FRONT_ENDS))
  test.describe(`the ${via}`, () => cases(test, via));

function cases(test, via) {
  test("no date is written", async ({ filter }) => {
    const file = ffmpeg(`${PATTERN} ${H264} -metadata creation_time=2020-01-02T03:04:05`, "mp4");
    for (const format of ["mp4", "mov", "webm", "mkv"]) {
      const { bytes, removed } = await filter(file, { radius: 0, format });
      expect(removed).toContain("date");
      expect(JSON.stringify(probe(bytes)), format).not.toMatch(/creation_time|date/i);
    }
  });

  test("what is cropped away is not saved", async ({ filter }) => {
    // Red is secret. The part that shows is blue at its left, and else green.
    const source =
      "-f lavfi -i color=red:s=96x64:r=10:d=0.3,drawbox=8:20:48:32:lime:t=fill,drawbox=8:20:16:32:blue:t=fill";
    const aperture = (file) =>
      withBox(file, PICTURE, adding(box("clap", words(96, 2, 32, 1, -16, 1, 4, 1))));
    const [plain, matroska] = [
      ffmpeg(`${source} ${H264}`, "mov"),
      ffmpeg(`${source} ${H264} ${GROWABLE}`, "mkv"),
    ];
    const turned = withBox(plain, "moov/trak/tkhd", (it) =>
      it.fill(words(0, 65_536, 0, -65_536, 0), 40, 60),
    );
    const crops = Object.entries({ "54cc": 8, "54bb": 20, "54dd": 40, "54aa": 12 }).map(
      ([id, it]) => element(id, [it]),
    );
    const wide = [element("54b0", [96]), element("54ba", [32])];
    for (const [file, size, blue] of [
      [aperture(plain), { width: 48, height: 32 }, [4, 28]],
      [aperture(turned), { width: 32, height: 48 }, [28, 4]],
      [withTrackElements(matroska, 0, ["e0"], ...crops), { width: 48, height: 32 }, [4, 28]],
      [
        withTrackElements(matroska, 0, ["e0"], ...crops, ...wide),
        { width: 96, height: 32 },
        [24, 28],
      ],
    ]) {
      const { bytes } = await filter(file);
      expect(probe(bytes).video).toMatchObject(size);
      const [frame] = framesOf(bytes, size);
      expect([...colours(frame)].filter((it) => it[0] === "1")).toEqual([]);
      expect([colourAt(frame, ...blue), colourAt(frame, size.width - 3, size.height - 3)]).toEqual([
        "001",
        "010",
      ]);
    }
  });

  test("an edit list chooses the frames and their times", async ({ filter }) => {
    const whole = ffmpeg(`${COUNTER} ${COUNTED}`, "mov");
    for (const [edits, numbers, times, duration] of [
      [[[1, 2]], range(20, 10), range(0, 10, 0.1), 1],
      [[[0.5, 1, 2]], range(10, 10), range(0, 10, 0.05), 0.5],
      [
        [
          [0.3, 0],
          [0.2, 3],
        ],
        [0, 1, 2, 30, 31],
        range(0, 5, 0.1),
        0.5,
      ],
      [
        [
          [0.2, 3],
          [2, 1, 0],
          [0.1, 0],
        ],
        [30, 31, 10, 0],
        [0, 0.1, 0.2, 2.2],
        2.3,
      ],
      [
        [
          [10, null],
          [0.2, 0],
        ],
        [0, 1],
        [10, 10.1],
        0.2,
      ],
      // The frame that is on screen when the trim starts.
      [[[0.2, 1.025]], [10, 11, 12], [0, 0.075, 0.175], 0.2],
    ]) {
      const result = await filter(withEdits(whole, 0, 1000, edits));
      const { video } = probe(result.bytes);
      expect([numbersIn(result.bytes), losses(result)], `${edits}`).toEqual([numbers, []]);
      expectTimes(video.times, times);
      expect(Number(video.duration), `${edits}`).toBeCloseTo(duration, 2);
    }
  });

  test("the sound that an edit list hides is not saved", async ({ filter }) => {
    for (const [codec, mostLoud] of [
      ["aac", 0.025],
      ["pcm_s16le", 0],
    ]) {
      const whole = ffmpeg(`${COUNTER} ${SECRET_SOUND} ${COUNTED} -c:a ${codec}`, "mov");
      const primed = (edits) =>
        edits.map(([length, from]) => [length, from + (codec === "aac" ? 1024 / 48_000 : 0)]);
      for (const edits of [
        [[1, 1]],
        [
          [1, 1],
          [1, 3],
        ],
        [
          [0.5, 3],
          [0.5, 1.5],
        ],
      ]) {
        const file = withEdits(withEdits(whole, 0, 1000, edits), 1, 48_000, primed(edits));
        const { bytes } = await filter(file);
        const [{ seconds, loud }, length] = [
          storedSound(bytes),
          edits.reduce((sum, [it]) => sum + it, 0),
        ];
        expect(loud, `${codec} ${edits}`).toBeLessThanOrEqual(mostLoud);
        expect(Math.abs(seconds - length), `${codec} ${edits}`).toBeLessThan(0.05);
        const { sound } = probe(bytes);
        expect(Number(sound.duration), `${codec} ${edits}`).toBeCloseTo(length, 2);
        if (codec === "aac" && edits.length === 1)
          expect(probe(whole).sound.hashes.join()).toContain(sound.hashes.join());
      }
    }
  });

  test("a trim holds in another container too, and at any sample rate", async ({ filter }) => {
    const whole = ffmpeg(`${COUNTER} ${SECRET_SOUND} ${COUNTED}`, "mp4");
    const delayed = withEdits(
      withEdits(whole, 0, 1000, [
        [0.1, 0],
        [3, 0.1, 0],
      ]),
      1,
      48_000,
      [
        [1, null],
        [0.8, 1.1],
      ],
    );
    const { sound, format } = probe((await filter(delayed, { radius: 0, format: "mkv" })).bytes);
    expect([sound.times[0], sound.times.at(-1), Number(format.duration)]).toEqual(
      [1, 1.8, 3.1].map((it) => expect.closeTo(it, 1)),
    );

    // Its first 2,400 samples are more than an encoder's silence.
    const narrow = ffmpeg(`${COUNTER} ${SECRET_SOUND} ${COUNTED} -ar 8000`, "mp4");
    const { bytes } = await filter(withEdits(narrow, 1, 8000, [[1, 0.3]]));
    expect(probe(bytes).sound.hashes[0]).toBe(probe(narrow).sound.hashes[2]);
  });

  test("sound that is muted or switched off is not saved, and a translation is", async ({
    filter,
  }) => {
    const both = `${PATTERN} ${TONE} ${TONE} -map 0 -map 1 -map 2 ${H264} -c:a aac`;
    const one = ffmpeg(`${PATTERN} ${TONE} ${H264}`, "mp4");
    const languages = "-metadata:s:a:0 language=eng -metadata:s:a:1 language=spa";
    for (const [file, kept] of [
      [withBox(one, "moov/trak1/tkhd", (it) => it.fill(0, 36, 38)), 0],
      [withBox(one, "moov/trak1/tkhd", (it) => it.fill(2, 3, 4)), 0],
      [withBox(one, "moov/mvhd", (it) => it.fill(0, 24, 26)), 0],
      [withEdits(one, 1, 44_100, [[1, null]]), 0],
      // ffmpeg marks every track but the default as disabled.
      [ffmpeg(both, "mp4"), 1],
      [withTrackElements(ffmpeg(`${both} ${GROWABLE}`, "mkv"), 1, [], element("b9", [0])), 1],
      [ffmpeg(`${both} ${languages}`, "mp4"), 2],
      [ffmpeg(both, "mkv"), 2],
    ]) {
      const result = await filter(file);
      const count = (it) => probe(it).streams.length - 1;
      expect([count(result.bytes), losses(result)]).toEqual([
        kept,
        kept < count(file) ? ["sound-lost"] : [],
      ]);
    }
  });

  test("edits go with their own track, whatever comes before it", async ({ filter }) => {
    const text = Buffer.from("1\n00:00:00,000 --> 00:00:01,000\nHello\n");
    const whole = ffmpeg(
      `${COUNTER} ${SECRET_SOUND} -f srt -i IN -map 2 -map 1 -map 0 ${COUNTED} -c:s mov_text -c:a pcm_s16le`,
      "mov",
      text,
    );
    const { bytes } = await filter(
      withEdits(withEdits(whole, 2, 1000, [[0.5, 2]]), 1, 48_000, [[1, 1]]),
    );
    expect([numbersIn(bytes), storedSound(bytes)]).toEqual([range(20, 5), { seconds: 1, loud: 0 }]);
  });

  test("tags among the sound's own headers are dropped", async ({ filter }) => {
    const tagged = (codec, extension) =>
      ffmpeg(`${TONE} -c:a ${codec} -metadata artist=Jane_Secret`, extension);
    const flac = tagged("flac", "flac");
    const withBlocks = (it) => {
      // The comments follow the signature and the first block, which is then not the last.
      const blocks = Buffer.from(flac.subarray(0, 46 + (flac.readUInt32BE(42) & 0xffffff)));
      const hidden = Buffer.from(it);
      hidden.write("7d7b", it.indexOf("fLaC") - 3, "hex");
      return withTrackElements(hidden, 1, [], element("63a2", blocks.fill(0x84, 42, 43)));
    };
    const vorbis = ffmpeg(`${PATTERN} ${TONE} -c:a libvorbis -write_crc32 0`, "webm");
    vorbis.write("artist=Jane_Secret", vorbis.indexOf("encoder="));
    for (const file of [
      vorbis,
      withBlocks(ffmpeg(`${PATTERN} ${TONE} ${H264} -c:a flac ${GROWABLE}`, "mkv")),
    ]) {
      const { bytes } = await filter(file);
      expect([file, bytes].map((it) => it.includes("Jane_Secret"))).toEqual([true, false]);
      expect(probe(bytes).sound.hashes).toEqual(probe(file).sound.hashes);
      const [before, after] = [file, bytes].map((it) =>
        ffmpeg("-i IN -f s16le", "raw", it).subarray(0, 2 * 44_100),
      );
      expect([after.length, after.equals(before)]).toEqual([2 * 44_100, true]);
    }
  });

  test("a frame of another shape gets bars, and alpha lies on black", async ({ filter }) => {
    const part = (size, start) =>
      ffmpeg(
        `-f lavfi -i color=lime:s=${size}:r=10:d=0.2 -c:v libvpx-vp9 -output_ts_offset ${start}`,
        "ivf",
      );
    const turned = ffmpeg(
      "-i IN -c copy",
      "webm",
      Buffer.concat([part("96x64", 0), part("64x96", 0.2).subarray(32)]),
    );
    const frames = framesOf((await filter(turned)).bytes, SIZE);
    const row = (frame) => [22, 30, 65, 73].map((x) => colourAt(frame, x, 1)[1]).join("");
    expect(frames.map(row)).toEqual(["1111", "1111", "0110", "0110"]);

    const clear = "-f lavfi -i color=red:s=96x64:r=10:d=0.2,format=rgba,geq=r=255:a=255*lt(X\\,48)";
    for (const codec of ["libvpx -auto-alt-ref 0", "libvpx-vp9"]) {
      const result = await filter(ffmpeg(`${clear} -c:v ${codec} -pix_fmt yuva420p`, "webm"));
      const [frame] = framesOf(result.bytes, SIZE);
      expect([colourAt(frame, 9, 9), colourAt(frame, 80, 9), losses(result)]).toEqual([
        "100",
        "000",
        ["transparency-lost"],
      ]);
    }
  });

  test("360° and 3D stay so, in any container", async ({ filter }) => {
    const plain = ffmpeg(`${PATTERN} ${H264}`, "mp4");
    const tags = {
      Spherical: true,
      Stitched: true,
      StitchingSoftware: "Jane",
      ProjectionType: "equirectangular",
      StereoMode: "top-bottom",
    };
    const xml = Object.entries(tags).map(
      ([key, it]) => `<GSpherical:${key}>${it}</GSpherical:${key}>`,
    );
    const first = box("uuid", Buffer.from("ffcc8263f8554a938814587a02521fdd", "hex"), xml.join(""));
    const sphere = (shape) =>
      box(
        "sv3d",
        box("svhd", words(0), "Jane\0"),
        box("proj", box("prhd", words(0, -90 << 16, 0, 0)), shape),
      );
    const second = withBox(
      plain,
      PICTURE,
      adding(box("st3d", words(0), [2]), sphere(box("equi", words(0, 0, 0, 1 << 30, 1 << 30)))),
    );
    const layout = (it) =>
      probe(it)
        .video.side_data_list.map(
          ({ projection, type, yaw, bound_left }) =>
            `${[projection ?? type, yaw, Math.round(bound_left / 4)]}`,
        )
        .sort();
    for (const file of [
      withBox(plain, "moov/trak", adding(first)),
      second,
      withBox(plain, PICTURE, adding(sphere(box("cbmp", words(0, 0, 0))))),
      ffmpeg("-i IN -c copy", "mkv", second),
    ]) {
      for (const format of ["mov", "webm"]) {
        const { bytes } = await filter(file, { radius: 0, format });
        expect([layout(bytes), bytes.includes("Jane")]).toEqual([layout(file), false]);
        expect(probe(bytes).video.sample_aspect_ratio ?? "1:1").toBe("1:1");
        expectAlike(framesOf(bytes, SIZE), framesOf(file, SIZE), LOSS);
      }
    }
  });

  test("flawed headers play as they do elsewhere", async ({ filter }) => {
    const tagged = ffmpeg(
      `${PATTERN} ${H264} -colorspace bt709 -color_primaries bt709 -color_trc bt709`,
      "mp4",
    );
    const short = withBox(tagged, `${PICTURE}/colr`, (it) => it.subarray(0, 10));
    expectAlike(framesOf((await filter(short)).bytes, SIZE), framesOf(tagged, SIZE), LOSS);

    const fragments = ffmpeg(
      `${PATTERN} ${TONE} ${H264} -movflags empty_moov+frag_keyframe`,
      "mp4",
    );
    while (fragments.includes("tfdt")) fragments.write("free", fragments.indexOf("tfdt"));
    // Its index then gives a time of decoding, as old versions of ffmpeg wrote it.
    fragments.fill(0, fragments.indexOf("tfra") + 20, fragments.indexOf("tfra") + 28);
    const [before, after] = [fragments, (await filter(fragments)).bytes].map(probe);
    expect(before.video.times[0]).toBeGreaterThan(0.1);
    for (const kind of ["video", "sound"]) expectTimes(after[kind].times, before[kind].times);
  });

  test("a camera's ADPCM is kept by the command, and named in a browser", async ({ filter }) => {
    const file = ffmpeg(`${PATTERN} ${TONE} ${H264} -c:a adpcm_ima_wav`, "mov");
    const { bytes, warnings } = await filter(file);
    if (via === "package") return expect(warnings.join()).toMatch(/sound track is ADPCM/);
    const [before, after] = [file, bytes].map((it) =>
      ffmpeg("-i IN -f s16le", "raw", it).subarray(0, 2 * 44_100),
    );
    expect([after.length, after.equals(before), warnings]).toEqual([2 * 44_100, true, []]);
  });

  test("a loss is reported if there is one, and only then", async ({ filter }) => {
    const log = `-passlogfile ${test.info().outputPath("pass")}`;
    const vp8 = `-f lavfi -i testsrc2=s=96x64:d=2 -c:v libvpx -b:v 50k -auto-alt-ref 1 -lag-in-frames 16 ${log}`;
    const [, hidden] = [1, 2].map((pass) => ffmpeg(`${vp8} -pass ${pass}`, "webm"));
    expect(probe(hidden).video.times.length).toBeGreaterThan(50);
    const result = await filter(hidden);
    expect([result.frames, losses(result)]).toEqual([50, []]);

    const fragments = ffmpeg(
      `${COUNTER} ${COUNTED} -movflags empty_moov+frag_keyframe+skip_trailer`,
      "mp4",
    );
    const cut = await filter(fragments.subarray(0, fragments.lastIndexOf("mdat") + 6));
    expect([numbersIn(cut.bytes), losses(cut)[0]]).toEqual([range(0, 35), "frames-lost"]);
  });

  test("the file grows by about half, and its level allows its rate", async ({ filter }) => {
    for (const [source, level] of [
      ["s=160x96:r=10:d=4", 0],
      ["s=320x180:r=60:d=3", 21],
    ]) {
      const file = ffmpeg(`-f lavfi -i testsrc2=${source} -pix_fmt yuv420p -crf 27`, "mp4");
      const { bytes } = await filter(file);
      expect(bytes.length / file.length, source).toBeLessThan(1.8);
      expect(probe(bytes).video.level).toBeGreaterThanOrEqual(level);
    }
  });

  test("subtitles are named, and languages kept", async ({ filter }) => {
    const text = Buffer.from("1\n00:00:00,000 --> 00:00:01,000\nJane Secret\n");
    const languages = "-metadata:s:v language=spa -metadata:s:a language=eng";
    for (const [extension, codec] of Object.entries({
      mp4: "mov_text",
      mov: "mov_text",
      mkv: "srt",
    })) {
      const file = ffmpeg(
        `${PATTERN} ${TONE} -f srt -i IN ${H264} -c:s ${codec} ${languages}`,
        extension,
        text,
      );
      const { bytes, removed } = await filter(file);
      expect([removed.includes("subtitles"), bytes.includes("Secret")], extension).toEqual([
        true,
        false,
      ]);
      expect(
        probe(bytes).streams.map(({ tags }) => tags.language),
        extension,
      ).toEqual(["spa", "eng"]);
    }
  });
}
