// Clips for the tests. ffmpeg makes them and judges the results.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { portraits, shareOf } from "../api/portraits.js";

const folder = mkdtempSync(join(tmpdir(), "gpublur-clips-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
let files = 0;

const run = (program, words, input) =>
  execFileSync(program, ["-v", "error", ...words], { input, maxBuffer: 2 ** 30, stdio: "pipe" });

function onDisk(bytes) {
  const path = join(folder, `${files++}`);
  writeFileSync(path, bytes);
  return path;
}

/** The file that ffmpeg makes with these arguments. `IN` stands for `input`. */
export function ffmpeg(command, extension, input) {
  const path = join(folder, `${files++}.${extension}`);
  const words = command.split(/\s+/).map((word) => (word === "IN" ? onDisk(input) : word));
  run("ffmpeg", [...words, path]);
  return readFileSync(path);
}

export const SIZE = { width: 96, height: 64 };
export const PATTERN = "-f lavfi -i testsrc2=s=96x64:r=10:d=1.2";
export const TONE = "-f lavfi -i sine=d=1.2";

/** The first track of pictures and of sound, each with its packets' `times` and `hashes`. */
export function probe(bytes) {
  const words = ["-show_streams", "-show_format", "-show_packets", "-show_data_hash", "md5"];
  const { streams, format, packets } = JSON.parse(
    run("ffprobe", [...words, "-of", "json", onDisk(bytes)]),
  );
  const [video, sound] = ["video", "audio"].map((kind) => {
    const stream = streams.find(({ codec_type }) => codec_type === kind);
    const own = packets.filter(({ stream_index }) => stream_index === stream?.index);
    const times = own.map(({ pts_time }) => Number(pts_time)).sort((a, b) => a - b);
    return stream && { ...stream, times, hashes: own.map(({ data_hash }) => data_hash) };
  });
  return { video, sound, streams, format };
}

/** Every frame as a player shows it, in RGBA. */
export function framesOf(bytes, { width, height }) {
  const words = [
    "-fps_mode",
    "passthrough",
    "-sws_flags",
    "accurate_rnd+full_chroma_int",
    "-f",
    "rawvideo",
  ];
  const all = run("ffmpeg", ["-i", onDisk(bytes), ...words, "-pix_fmt", "rgba", "-"]);
  const size = 4 * width * height;
  expect(all.length % size).toBe(0);
  return Array.from({ length: all.length / size }, (_, at) => ({
    width,
    height,
    data: all.subarray(at * size, (at + 1) * size),
  }));
}

/** A file of these RGBA frames, at 25 a second. */
export function clipOf(frames, command = "-crf 12 -pix_fmt yuv420p", extension = "mp4") {
  const input = `-f rawvideo -pix_fmt rgba -s ${frames[0].width}x${frames[0].height} -r 25 -i IN`;
  return ffmpeg(`${input} ${command}`, extension, Buffer.concat(frames.map(({ data }) => data)));
}

/** The mean difference of two frames' colours, in levels. */
export function difference(a, b) {
  const sum = a.data.reduce((sum, level, at) => sum + Math.abs(level - b.data[at]), 0);
  return sum / (3 * a.width * a.height);
}

export function expectAlike(frames, expected, levels) {
  expect(frames.length).toBe(expected.length);
  const differences = frames.map((frame, at) => difference(frame, expected[at]));
  expect(Math.max(...differences)).toBeLessThan(levels);
}

/** The share of a box that is pure green, but for a codec's loss. */
export const greenShare = ({ data, width }, box) =>
  shareOf(box, (x, y) => {
    const [red, green, blue] = data.subarray(4 * (y * width + x));
    return green > 180 && red < 90 && blue < 90;
  });

function paint({ data, width, height }, [left, top, right, bottom], change) {
  for (let y = Math.max(top, 0); y < Math.min(bottom, height); y++) {
    for (
      let at = 4 * (y * width + Math.max(left, 0));
      at < 4 * (y * width + Math.min(right, width));
      at++
    ) {
      if (at % 4 < 3) data[at] = change(data[at]);
    }
  }
}

export const WALK = { width: 320, height: 180, cut: 36, covered: [14, 24] };

/**
 * A face comes in from the left, goes behind a board for ten frames and turns back there. After a cut
 * to a darker room it is at the other side. Each frame has the face's box in `faces`.
 */
export function walk() {
  return Array.from({ length: 50 }, (_, at) => {
    const x = at < 20 ? 8 * at - 10 : 150 - 3 * (at - 20);
    const head =
      at < WALK.cut ? [x, 80 + 8 * Math.sin(at / 4), 50] : [265, 60 + 2 * (at - WALK.cut), 56];
    const frame = portraits(WALK.width, WALK.height, head);
    if (at >= WALK.cut) paint(frame, [0, 0, WALK.width, WALK.height], (level) => 0.6 * level);
    else if (at >= WALK.covered[0] && at < WALK.covered[1])
      paint(frame, [60, 30, 190, 130], () => 160);
    return frame;
  });
}

/** In every frame, these faces are green but for their boxes' corners. */
export function expectGreenFaces(saved, frames) {
  expect(saved.length).toBe(frames.length);
  const showing = frames.flatMap(({ faces }, at) =>
    faces.some((face) => greenShare(saved[at], face) < 0.95) ? at : [],
  );
  expect(showing).toEqual([]);
}
