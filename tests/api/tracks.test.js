// Following faces, on made-up finds, and an animation in Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Tracker } from "../../pkg/tracks.js";
import { inAny } from "./portraits.js";
import { Engine, fixture, seeded } from "./support.js";

/** Two greys side by side. */
const frameOf = (greys) => ({
  data: Uint8Array.from(greys.flatMap((grey) => [grey, grey, grey, 255])),
  width: 2,
  height: 1,
});
const head = (x, y, side = 40) => ({ shape: "ellipse", x, y, width: side, height: 1.2 * side });

/** `at` gives each frame's `regions`, and perhaps its `score` and `greys`. */
function follow(count, at, rate = 30) {
  const tracker = new Tracker(Array.from({ length: count }, (_, index) => index / rate));
  for (let index = 0; index < count; index++) {
    const { regions = [], score = 0.9, greys = [60, 160], nearMisses = [] } = at(index);
    tracker.add(frameOf(greys), { regions, scores: regions.map(() => score), nearMisses });
  }
  return tracker.tracks();
}

const spans = (tracks) => tracks.map(({ first, regions }) => [first, first + regions.length - 1]);

/** Whether the tracks cover a head in a frame, but for the outer `slack` of its radius. */
function covers(tracks, index, { x, y, width, height }, slack) {
  const isCovered = inAny(tracks.flatMap(({ first, regions }) => regions[index - first] ?? []));
  return Array.from({ length: 50 }, (_, step) => (step * Math.PI) / 25).every((angle) => {
    const [across, down] = [Math.cos, Math.sin].map((of) => (1 + (1 - slack) * of(angle)) / 2);
    return isCovered(x + width * across - 0.5, y + height * down - 0.5);
  });
}

test("heads that wander and are often missed are covered in every frame", () => {
  for (let seed = 1; seed <= 40; seed++) {
    const random = seeded(seed);
    const paths = [0, 1, 2].map(() => {
      const [side, speed, phase] = [30 + 60 * random(), 4 * random(), 6 * random()];
      const missed = Math.floor(80 * random());
      return (index) => ({
        region: head(300 * phase + speed * index, 20 * Math.sin(phase + index / 30), side),
        isSeen: index < missed || index >= missed + 10,
      });
    });
    const tracks = follow(90, (index) => ({
      regions: paths.flatMap((path) => (path(index).isSeen ? path(index).region : [])),
    }));
    for (const path of paths) {
      for (let index = 0; index < 90; index++) {
        const { region, isSeen } = path(index);
        assert.ok(
          covers(tracks, index, region, isSeen ? 0.005 : 0.15),
          `seed ${seed}, frame ${index}`,
        );
      }
    }
  }
});

test("a track has margins, bridges two seconds, and reaches a near end of its shot", () => {
  const seenIn =
    (...frames) =>
    (index) => ({ regions: frames.includes(index) ? [head(0, 0)] : [] });
  assert.deepEqual(spans(follow(400, seenIn(100, 155), 32)), [[84, 171]]);
  assert.deepEqual(spans(follow(400, seenIn(100, 200), 32)), [
    [84, 116],
    [184, 216],
  ]);
  assert.deepEqual(spans(follow(200, seenIn(50, 150), 32)), [
    [0, 66],
    [134, 199],
  ]);
  // At one frame a second, frames count and not seconds.
  assert.deepEqual(spans(follow(100, seenIn(40, 51), 1)), [[35, 56]]);
});

test("a flash that passes for a cut uncovers nothing", () => {
  const tracks = follow(60, (index) =>
    index >= 30 && index < 34 ? { greys: [255, 255] } : { regions: [head(0, 0)] },
  );
  for (let index = 0; index < 60; index++)
    assert.ok(covers(tracks, index, head(0, 0), 0.005), `frame ${index}`);
});

test("another scene ends a track, and another light does not", () => {
  const from = (greys) => (index) => (index < 100 ? { regions: [head(0, 0)] } : { greys });
  assert.deepEqual(spans(follow(200, from([160, 60]), 32)), [[0, 99]]);
  assert.deepEqual(spans(follow(200, from([20, 70]), 32)), [[0, 115]]);
});

test("a lone weak find is hidden briefly, and near misses alone not at all", () => {
  const weak = { regions: [head(0, 0)], score: 0.4 };
  const near = { nearMisses: [head(2, 0)] };
  assert.deepEqual(spans(follow(20, (index) => (index === 9 ? weak : {}))), [[7, 11]]);
  assert.deepEqual(spans(follow(20, (index) => (index === 9 ? weak : near))), [[0, 19]]);
  assert.deepEqual(
    follow(20, () => near),
    [],
  );
});

test("an animation stays one only when all frames are asked for", async () => {
  const engine = await Engine.create();
  for (const name of ["rgb-several.gif", "rgb-several.png", "rgba-several.webp"]) {
    const first = await engine.open(fixture(name));
    assert.match(first.info.warnings.join(), /only its first frame/);
    const { bytes, extension } = await engine.filterFile(fixture(name), {
      frames: "all",
      radius: 0,
    });
    assert.ok(name.endsWith(extension));
    const { info } = await engine.open(bytes, { frames: "all" });
    assert.deepEqual([info.times.length, info.warnings], [2, []]);
  }
  assert.equal((await engine.open(fixture("rgb.png"), { frames: "all" })).info.times, undefined);
  assert.equal(
    (await engine.filterFile(fixture("rgb.png"), { format: "gif" })).mediaType,
    "image/gif",
  );
});
