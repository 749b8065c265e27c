// An animation in Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ffmpeg } from "../page/clips.js";
import { portraits } from "./portraits.js";
import { Engine, fixture } from "./support.js";

test("an animation stays one unless only its first frame is asked for", async () => {
  const engine = await Engine.create();
  for (const name of ["rgb-several.gif", "rgb-several.png", "rgba-several.webp"]) {
    const first = await engine.open(fixture(name), { frames: "first" });
    assert.match(first.info.warnings.join(), /only its first frame/);
    const { bytes, extension } = await engine.filterFile(fixture(name), { radius: 0 });
    assert.ok(name.endsWith(extension));
    const { info } = await engine.open(bytes);
    assert.deepEqual([info.times.length, info.warnings], [2, []]);
  }
  assert.equal((await engine.open(fixture("rgb.png"), { frames: "all" })).info.times, undefined);
  assert.equal(
    (await engine.filterFile(fixture("rgb.png"), { format: "gif" })).mediaType,
    "image/gif",
  );
});

test("a face that is found in a still picture is found in an animation of it", async () => {
  const engine = await Engine.create();
  const frames = [200, 202].map((x) => portraits(480, 360, [x, 200, 12]).data);
  const raw = "-f rawvideo -pix_fmt rgba -s 480x360 -r 10 -i IN -f apng";
  const file = ffmpeg(raw, "png", Buffer.concat(frames));
  const still = await engine.filterFile(file, { faces: true, frames: "first" });
  const { tracks } = await engine.filterFile(file, { faces: true });
  assert.deepEqual([still.faces.length, tracks.length], [1, 1]);
});

test("a clip's tracks above another score need no new search, and a region is followed", async () => {
  const engine = await Engine.create();
  const frames = Array.from({ length: 6 }, (_, at) => portraits(200, 100, [40 + 20 * at, 50, 40]));
  const raw = "-f rawvideo -pix_fmt rgba -s 200x100 -r 10 -i IN -f apng";
  const clip = await engine.open(ffmpeg(raw, "png", Buffer.concat(frames.map((it) => it.data))));
  const [{ score }] = (await clip.findFaces()).tracks;
  const control = { onProgress: () => assert.fail("It searched again.") };
  assert.deepEqual((await clip.findFaces({ minScore: score, ...control })).tracks, []);
  assert.deepEqual((await clip.filter({ faces: { minScore: score } })).tracks, []);

  const box = { shape: "rectangle", x: 84, y: 30, width: 32, height: 40, effect: "fill" };
  const { first, regions, doubts } = await clip.follow(box, { frame: 3 });
  assert.deepEqual([first, regions.length, doubts], [0, 6, []]);
  for (const [at, { x, width, effect }] of regions.entries()) {
    assert.ok(
      Math.abs(x + width / 2 - 40 - 20 * at) < 2 && width > 32 && width < 46,
      `${at}: ${x}`,
    );
    assert.equal(effect, "fill");
  }
  for (const [region, options, cause] of [
    [box, { frame: 6 }, /frame must be a whole number from 0 to 5/],
    [{ ...box, x: 200 }, {}, /outside the picture/],
    [{ shape: "brush", points: [[9, 9]], width: 9 }, {}, /rectangle or an ellipse/],
    [box, { signal: AbortSignal.abort() }, /abort/],
  ]) {
    await assert.rejects(clip.follow(region, options), cause);
  }
});
