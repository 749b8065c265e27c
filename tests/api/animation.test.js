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
