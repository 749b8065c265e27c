// A work file goes from the command to the page and back.

import { createHash } from "node:crypto";
import { portraits } from "../api/portraits.js";
import { test as base, expect } from "./app.js";
import { clipOf, expectGreenFaces, ffmpeg, framesOf, greenShare } from "./clips.js";
import { withEdits } from "./containers.js";
import { expectPixels, file, noise } from "./pictures.js";
import { GREEN, shell } from "./videos.js";

const test = base.extend({ shell });

test("the command finds faces, a person keeps one on the page, and the command applies that", async ({
  app,
  shell,
}) => {
  const size = { width: 256, height: 128 };
  const all = Array.from({ length: 16 }, (_, at) =>
    portraits(256, 128, [40 + 3 * at, 60, 44], [200, 50 + 2 * at, 40]),
  );
  // The page and the command must count the frames of a trimmed clip alike.
  const clip = withEdits(
    clipOf(all, "-crf 12 -pix_fmt yuv420p -bf 0 -video_track_timescale 1000"),
    0,
    1000,
    [[0.5, 0.14]],
  );
  const frames = all.slice(3);
  shell.write("a.mp4", clip);
  const [search] = shell.run("a.mp4", `--faces=${JSON.stringify(GREEN)}`, "--find=work.json");
  expect([search.faces.length, search.output]).toEqual([2, null]);

  await app.open([file("work.json", shell.read("work.json")), file("a.mp4", clip)]);
  await expect(app.regions).toHaveCount(2);
  await app.button("Move").click();
  await app.page.locator("#faces-tool").click();
  await app.drag(size, [200, 56]);
  await expect(app.status).toContainText(/1 face.*visible/);
  await app.unfold("Work");
  shell.write(
    "work.json",
    (await app.download(() => app.button("Save a work file").click())).bytes,
  );

  expect(JSON.parse(shell.read("work.json")).files[0].frameCount).toBe(13);
  const [report] = shell.run("a.mp4", "-ob.mp4", "--regions=work.json");
  expect(report).toMatchObject({ error: null, frames: 13, visibleFaces: 1, warnings: [] });
  const [saved, ofPage] = [shell.read("b.mp4"), (await app.download()).bytes].map((it) =>
    framesOf(it, size),
  );
  expectGreenFaces(
    saved,
    frames.map(({ faces }) => ({ faces: faces.slice(0, 1) })),
  );
  expect(saved.map((frame, at) => greenShare(frame, frames[at].faces[1]))).toEqual(
    Array(13).fill(0),
  );
  const areas = (it) => it.map((frame) => expect.closeTo(greenShare(frame, [0, 0, 256, 128]), 2));
  expect(saved.map((frame) => greenShare(frame, [0, 0, 256, 128]))).toEqual(areas(ofPage));
});

const figure = (shape, x, y, width, height, more) => ({ shape, x, y, width, height, ...more });
const strokes = (x, reach) => ({
  shape: "strokes",
  strokes: [
    {
      points: [
        [x, 50],
        [x + reach, 56],
      ],
      width: 7,
    },
  ],
});
const moving = (first, last, ...outlines) => ({
  first,
  last,
  keys: outlines.map((outline, at) => ({ frame: 3 * at, outline })),
});

for (const [name, regions] of Object.entries({
  "regions that hide": [
    {
      track: moving(
        1,
        null,
        figure("rectangle", -3, 2, 20, 11, { angle: 350 }),
        figure("rectangle", 30, 9, 33, 14, { angle: 20 }),
      ),
      strength: 0.4,
    },
    {
      track: moving(0, 2, strokes(5, 10), strokes(40, 31)),
      effect: "fill",
      color: "#20c040",
      feather: 3,
    },
    { outline: figure("ellipse", 60, 20, 24, 30, { feather: 4 }), face: {}, strength: 2 },
    { outline: figure("ellipse", 76, 22, 20, 28), face: { score: 0.9 }, kept: true },
    { outline: figure("ellipse", 48, 30, 20, 28), face: { score: 0.4 }, kept: true },
    { outline: figure("rectangle", 2, 25, 40, 18), effect: "pixelate", strength: 0.55 },
  ],
  "a background": [
    {
      track: moving(2, 2, figure("ellipse", 5, 5, 30, 30), figure("ellipse", 20, 5, 30, 30)),
      invert: true,
      filter: "disc",
      linear: true,
      strength: 1.3,
    },
    { outline: figure("rectangle", 70, 40, 20, 20), invert: true, effect: "fill", feather: 5 },
  ],
  "a graded background": [
    {
      outline: figure("rectangle", 0, 25, 96, 10),
      invert: true,
      graded: true,
      feather: 12,
      strength: 1.7,
    },
  ],
  everything: [{ everything: true, effect: "pixelate" }],
})) {
  test(`the page and the command give the same pixels for ${name}`, async ({ app, shell }) => {
    const frames = [1, 2, 3, 4, 5].map((seed) => noise(96, 64, seed));
    const uneven = "-vf settb=1/100,setpts=N*N*3+N*4 -fps_mode passthrough -enc_time_base 1/100";
    const animation = ffmpeg(
      `-i IN ${uneven} -pix_fmt rgb24`,
      "apng",
      clipOf(frames, "-c:v png", "mov"),
    );
    const sha256 = createHash("sha256").update(animation).digest("hex");
    const work = Buffer.from(
      JSON.stringify({ format: "gpublur.work", v: 1, files: [{ name: "a.png", sha256, regions }] }),
    );
    shell.write("a.png", animation);
    shell.write("work.json", work);
    expect(shell.run("a.png", "-ob.png", "--regions=work.json")[0].error).toBeNull();
    await app.open([file("work.json", work), file("a.png", animation)]);
    const [ofCommand, ofPage] = [shell.read("b.png"), (await app.download()).bytes].map((it) =>
      framesOf(it, frames[0]),
    );
    expect([ofCommand.length, ofCommand[0].data.equals(Buffer.from(frames[0].data))]).toEqual([
      5,
      false,
    ]);
    for (const [at, frame] of ofPage.entries()) expectPixels(ofCommand[at], frame, { levels: 0 });
  });
}
