// Formats, saving, stacks and animations, as in release 0.1.0. tests/fixtures has the scripts that
// drew these pictures.

import assert from "node:assert/strict";
import { test } from "node:test";
import { verify } from "../../pkg/gpublur.js";
import {
  assertAnswer,
  assertNear,
  fileOf,
  fixture,
  inputs,
  isLossyWebp,
  jpegStep,
  rectangle,
} from "./released-answers.js";
import { drawnReds, engine, opened } from "./released-engine.js";

/** It gives every pixel of those pictures the greatest level of each channel. */
const GREATEST = { filter: "maximum", radius: 20 };
const greatest = (channels) =>
  Array(19 * 11)
    .fill([164, 150, 200, 255].slice(0, channels))
    .flat();

const saved = async (name, options) =>
  (await engine.filterFile(fixture(`files/${name}`), options)).bytes;

test("every format is read, and has its default for writing", async () => {
  for (const [name, format, loss = 0] of [
    ["rgba.png", "png"],
    ["rgb-lossy.jpg", "jpeg", 8],
    ["rgb-lossy-tagged.heic", "jpeg", 8],
    ["rgba-lossy.heic", "png", 8],
    ["rgba.webp", "webp"],
    ["rgb.bmp", "png"],
    ["rgb-lzw.tif", "tiff"],
    ["rgb.ppm", "pnm"],
  ]) {
    const result = await engine.filterFile(new Blob([fixture(`files/${name}`)]), GREATEST);
    const { data, shape, channels } = await opened(result.bytes);
    assert.deepEqual([result.format, shape], [format, [11, 19]], name);
    assertNear(data, greatest(channels), loss, name);
  }
});

test("every format is written, by filterFile and by save", async () => {
  const grey = Uint8Array.from(fileOf(inputs.grey)).buffer;
  const picture = await engine.open(grey);
  await picture.filter({ sigma: 1 });
  for (const [format, mediaType, extension] of [
    ["png", "image/png", "png"],
    ["jpeg", "image/jpeg", "jpg"],
    ["webp", "image/webp", "webp"],
    ["gif", "image/gif", "gif"],
    ["tiff", "image/tiff", "tif"],
    ["pnm", "image/x-portable-graymap", "pgm"],
    ["npy", "application/octet-stream", "npy"],
  ]) {
    const saving = { format, quality: 100 };
    for (const file of [
      await engine.filterFile(grey, { sigma: 1, ...saving }),
      await picture.save(saving),
    ]) {
      assert.deepEqual(
        [file.format, file.mediaType, file.extension],
        [format, mediaType, extension],
      );
      const { data, channels } = await opened(file.bytes);
      assertAnswer(
        data.filter((_, at) => at % channels === 0),
        "gaussian",
        format === "jpeg" ? 1 : 0,
      );
    }
  }
});

test("quality, lossy and maxSide keep their effects", async () => {
  assert.equal(jpegStep(await saved("rgb.png", { format: "jpeg" })), 3);
  assert.equal(jpegStep(await saved("rgb-lossy.jpg", { quality: 50 })), 16);
  assert.equal(jpegStep(await saved("rgb-lossy.jpg", { quality: "keep" })), 1);
  for (const [name, options, isLossy] of [
    ["rgb.webp", {}, false],
    ["rgb.webp", { lossy: true }, true],
    ["rgba-lossy.webp", { quality: "keep" }, true],
    ["rgba-lossy.webp", { quality: "keep", lossy: false }, false],
  ]) {
    assert.equal(isLossyWebp(await saved(name, options)), isLossy);
  }
  const small = await opened(await saved("rgb.png", { ...GREATEST, maxSide: 7 }));
  assert.deepEqual([small.shape, [...small.data]], [[4, 7], greatest(3).slice(0, 84)]);
});

test("metadata is named and dropped", async () => {
  const { removed, lossy } = await opened(fixture("files/rgb-lossy-tagged.jpg"));
  assert.deepEqual(
    [removed.sort(), lossy],
    [["EXIF data", "GPS location", "XMP data", "comments"], true],
  );
  const bytes = await saved("rgb-lossy-tagged.jpg", GREATEST);
  assert.ok(!Buffer.from(bytes).includes("PrivateWords"));
  assertNear((await opened(bytes)).data, greatest(3), 8);
});

test("frames chooses between a whole stack and its first page", async () => {
  for (const [frames, shape, cells] of [
    ["all", [6, 5, 7], 210],
    ["first", [5, 7], 35],
  ]) {
    const options = { filter: "maximum", radius: 6, frames };
    const { bytes } = await engine.filterFile(fixture("stacks/imagej.tif"), options);
    const result = await opened(bytes, "all");
    assert.deepEqual([result.shape, [...result.data]], [shape, Array(cells).fill(cells - 1)]);
  }
});

test("frames chooses between an animation, in any of its formats, and its first frame", async () => {
  for (const [options, format, count] of [
    [{ frames: "all" }, "gif", 2],
    [{ frames: "all", format: "png" }, "png", 2],
    [{ frames: "all", format: "webp" }, "webp", 2],
    [{ frames: "first", format: "gif" }, "gif", undefined],
  ]) {
    const result = await engine.filterFile(fixture("files/rgb-several.gif"), {
      ...options,
      // The second frame is the first upside down, so the two stay unlike.
      kernel: "0 0 1",
    });
    const { data, channels, ...info } = await opened(result.bytes, "all");
    assert.deepEqual([result.format, info.count, data[0], data[channels]], [format, count, 28, 36]);
  }
});

test("an animation opens as a clip, whose regions may differ by frame", async () => {
  const clip = await engine.open(fixture("files/rgb-several.gif"), { frames: "all" });
  const { times, duration, sound, format, shape } = clip.info;
  assert.deepEqual([times.length, times[0], sound, format, shape], [2, 0, false, "gif", [11, 19]]);
  assert.ok(duration > times[1]);
  const fill = { ...rectangle(0, 0, 2, 2), effect: "fill", color: "#070000" };
  await clip.filter({ regions: (time, index) => (index === 1 && time === times[1] ? [fill] : []) });
  const three = { width: 3, height: 1 };
  assert.deepEqual(await drawnReds(clip, three), [20, 28, 36]);
  await clip.seek(1);
  assert.deepEqual(await drawnReds(clip, three), [7, 7, 148]);
  assert.deepEqual([(await clip.read()).data[0], (await clip.read("original")).data[0]], [7, 164]);
  assert.ok((await verify(await clip.evidence())).passed);
  assert.ok((await clip.measure({ radius: 1, backend: "serial" })).repeats > 0);

  const copy = await engine.open((await clip.save({ format: "png" })).bytes, { frames: "all" });
  await copy.seek(1);
  assert.deepEqual([(await copy.read("original")).data[0], copy.info.times], [7, times]);
  await Promise.all([clip.close(), copy.close()]);
});
