// What a saved video keeps, through the package and the command. ffprobe and ffmpeg are the judges.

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
import { expect } from "./library.js";
import { expectTimes, FRONT_ENDS, GREEN, H264, LOSS } from "./videos.js";

for (const [via, test] of Object.entries(FRONT_ENDS))
  test.describe(`the ${via}`, () => cases(test, via));

function cases(test, via) {
  const HARDWARE = via === "package" ? " @hardware" : "";

  for (const [extension, codecs] of Object.entries({
    mp4: `${H264} -c:a aac`,
    mov: `${H264} -c:a aac`,
    webm: "-c:v libvpx-vp9 -crf 8 -b:v 0 -c:a libopus",
    mkv: `${H264} -c:a flac`,
  })) {
    test(`${extension} keeps every frame, its time and the very sound${extension === "mp4" ? HARDWARE : ""}`, async ({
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

  test(`a turned video is upright, and regions are placed on what is seen${HARDWARE}`, async ({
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

  test(`odd sizes are kept, and pixels that are not square are made so${HARDWARE}`, async ({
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
    const uneven =
      "-vf settb=1/1000,setpts=N*N*11+N*20 -fps_mode passthrough -enc_time_base 1/1000";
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

  test(`colours stay, whatever the file says of them${HARDWARE}`, async ({ filter }) => {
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
      if (via === "package") expect(warnings.join()).toContain("GPS location");
      expect(JSON.stringify(probe(bytes)) + bytes.toString("latin1")).not.toMatch(
        /48\.85|\blocation|loci|Birthday|2020-01/i,
      );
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
      expect(warnings.join()).toMatch(/cut short: it holds [12]\.\d seconds/);
      const frames = framesOf(bytes, SIZE);
      expect(frames.length).toBeGreaterThan(12);
      expectAlike(frames.slice(0, 12), framesOf(file, SIZE).slice(0, 12), LOSS);
    }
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
}
