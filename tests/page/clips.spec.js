// Videos and animations on the page.

import AxeBuilder from "@axe-core/playwright";
import { unzipSync } from "fflate";
import { portraits } from "../api/portraits.js";
import { expect, PHONE, test } from "./app.js";
import {
  clipOf,
  difference,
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
import { file, noise, pngFile } from "./pictures.js";

const GREY = "-f lavfi -i color=gray:s=96x64:r=10:d=1.2";
const pattern = (name = "a.mp4") =>
  file(name, ffmpeg(`${PATTERN} ${TONE} -pix_fmt yuv420p`, "mp4"));

async function goTo(app, frame) {
  await app.field("Time").fill(String(frame));
  await app.settled();
}

async function chooseGreen(app) {
  await app.page.getByLabel("Solid", { exact: true }).check();
  await app.field("Colour").fill("#00ff00");
}

test("a video is blurred, played, verified and saved with its sound or without @gpu", async ({
  app,
  host,
}) => {
  await app.start(noise());
  expect(host.requests.filter(({ file }) => file.includes("video"))).toEqual([]);
  const video = pattern();
  await app.upload(video);
  const first = await app.shown({ width: 200, height: 100 });
  await app.button("Play").click();
  await expect(app.field("Time")).not.toHaveValue("0");
  await app.button("Pause").click();
  await goTo(app, 9);
  await expect(app.page.locator("#clock")).toHaveText("0:00.90 / 0:01.20");
  expect(difference(await app.shown({ width: 200, height: 100 }), first)).toBeGreaterThan(1);
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified on all 6,144");

  const { name, bytes } = await app.download();
  expect(name).toBe("a-blurred.mp4");
  expect(probe(bytes).sound.hashes).toEqual(probe(video.buffer).sound.hashes);
  const [before, after] = [video.buffer, bytes].map((it) => framesOf(it, SIZE));
  expect(after.map((frame, at) => difference(frame, before[at]) > 12)).toEqual(
    Array(12).fill(true),
  );
  await app.field("Keep the sound").uncheck();
  expect(probe((await app.download()).bytes).sound).toBeUndefined();
});

for (const [extension, flags] of Object.entries({ webm: "", gif: "-vf format=gray" })) {
  test(`a region in a ${extension} travels between its positions, from its start to its end`, async ({
    app,
  }) => {
    await app.start(file(`a.${extension}`, ffmpeg(`${GREY} ${flags}`.trim(), extension)));
    await goTo(app, 2);
    await app.draw("Rectangle", SIZE, [8, 20, 28, 44]);
    await chooseGreen(app);
    await app.button("Start here").click();
    await goTo(app, 8);
    await app.button("Move").click();
    await app.drag(SIZE, [18, 32], [78, 32]);
    await app.press(".");
    await app.button("End here").click();
    await app.press(".");
    await expect(app.regions).toHaveCount(0);
    // It is still picked, but out of sight, so these only pan.
    await app.stage.focus();
    await app.press("ArrowDown", "ArrowDown", "ArrowDown");

    const { name, bytes } = await app.download();
    expect(name).toBe(`a-blurred.${extension}`);
    const saved = framesOf(bytes, SIZE);
    expect(saved).toHaveLength(12);
    for (const [at, frame] of saved.entries()) {
      const [left, isOn] = [8 + 10 * (Math.min(at, 8) - 2), at >= 2 && at <= 9];
      const area = greenShare(frame, [0, 0, 96, 64]) * 96 * 64;
      expect(Math.abs(area - (isOn ? 480 : 0)), `frame ${at}`).toBeLessThan(60);
      if (isOn) expect(greenShare(frame, [left + 2, 22, left + 18, 42]), `frame ${at}`).toBe(1);
    }
  });
}

test("Follow covers what moves from one box, and marks where it was lost", async ({
  app,
  page,
}) => {
  const size = { width: 200, height: 100 };
  const frames = Array.from({ length: 12 }, (_, at) =>
    portraits(200, 100, [30 + 12 * at, 50 + 14 * Math.sin(at), 30]),
  );
  await app.start(file("a.mp4", clipOf(frames.with(8, portraits(200, 100)))));
  await goTo(app, 3);
  await app.draw("Rectangle", size, frames[3].faces[0]);
  await chooseGreen(app);
  await app.button("Follow").click();
  await expect(app.status).toContainText("Lost it in 1 place, first at 0:00.32");
  await expect(app.field("Time")).toHaveValue("8");
  await expect(page.locator("#span .doubt")).toHaveCount(1);
  const saved = framesOf((await app.download()).bytes, size);
  expectGreenFaces(saved.toSpliced(8, 1), frames.toSpliced(8, 1));
  expect(greenShare(saved[11], [0, 0, 200, 100])).toBeLessThan(0.08);
});

test("keeping one of two twins who cross leads to the moment from which both are hidden", async ({
  app,
}) => {
  const size = { width: 260, height: 90 };
  const frames = Array.from({ length: 20 }, (_, at) =>
    portraits(260, 90, [35 + 10 * at, 45, 36], [225 - 10 * at, 45, 36]),
  );
  await app.start(file("a.mp4", clipOf(frames)));
  await app.use("Hide faces");
  await expect(app.status).toContainText(/Found \d faces/);
  await chooseGreen(app);
  await app.drag(size, [35, 45]);
  await expect(app.status).toContainText("could be mistaken for somebody else");
  await expect(app.field("Time")).toHaveValue(/^(6|7|8|9)$/);
  const saved = framesOf((await app.download()).bytes, size);
  for (let at = 0; at < 6; at++) expect(greenShare(saved[at], frames[at].faces[0])).toBe(0);
  expectGreenFaces(
    saved,
    frames.map(({ faces }, at) => ({ faces: faces.slice(at < 12 ? 1 : 0) })),
  );
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("faces are followed, and a thumbnail switches one off", async ({ app, page }) => {
    const frames = walk();
    await app.start(file("walk.mp4", clipOf(frames)));
    await app.use("Hide faces");
    await expect(app.status).toContainText(/Found \d faces/);
    await chooseGreen(app);
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    expectGreenFaces(framesOf((await app.download()).bytes, WALK), frames);

    await page.getByRole("button", { name: /^Hide face \d, 0:01.44 to 0:01.96/ }).click();
    const saved = framesOf((await app.download()).bytes, WALK);
    expectGreenFaces(saved.slice(0, WALK.cut), frames.slice(0, WALK.cut));
    expect(greenShare(saved[40], frames[40].faces[0])).toBe(0);
  });
});

test("a batch hides the faces in its clips too, and names one that cannot be decoded", async ({
  app,
}) => {
  const frames = [60, 64, 68, 72].map((x) => portraits(160, 120, [x, 60, 50]));
  const hevc = file("phone.mov", ffmpeg(`${PATTERN} -c:v libx265`, "mov"));
  await app.start(noise());
  await app.upload(hevc);
  await expect(app.alert).toContainText(/phone.mov.*HEVC.*H\.264/);
  await app.upload([
    pngFile(frames[0], "a.png"),
    file("b.mp4", clipOf(frames)),
    file("c.png", clipOf(frames, "-plays 0", "apng")),
    hevc,
  ]);
  await app.use("Hide faces");
  await expect(app.status).toContainText("Found 3 faces in 3 files");
  await chooseGreen(app);
  const saved = unzipSync((await app.download()).bytes);
  expect(Object.keys(saved)).toEqual(["a-blurred.png", "b-blurred.mp4", "c-blurred.png"]);
  for (const name of ["b-blurred.mp4", "c-blurred.png"])
    expectGreenFaces(framesOf(saved[name], frames[0]), frames);
});

test("a long export shows the time left, and can be cancelled", async ({ app }) => {
  await app.start(
    file(
      "long.mp4",
      ffmpeg(
        "-f lavfi -i color=gray:s=640x360:r=30:d=300 -preset ultrafast -pix_fmt yuv420p",
        "mp4",
      ),
    ),
  );
  await app.button("Download").click();
  await expect(app.page.locator("#task")).toContainText(/\d+ (s|min) left/);
  await app.button("Cancel").click();
  await expect(app.status).toContainText("Cancelled.");
  await goTo(app, 8000);
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified");
  expect(app.downloads).toEqual([]);
});

test("a large video is written straight to a file that the visitor picks", async ({
  app,
  page,
}) => {
  await page.addInitScript(() => {
    globalThis.showSaveFilePicker = async ({ suggestedName }) => {
      globalThis.picked = await (await navigator.storage.getDirectory()).getFileHandle(
        suggestedName,
        { create: true },
      );
      return picked;
    };
    // Only the page's own thread takes it for large.
    Object.defineProperty(File.prototype, "size", { get: () => 3e8 });
  });
  await app.start(pattern());
  await app.button("Download").click();
  await expect(app.status).toContainText("Saved a-blurred.mp4");
  const text = await page.evaluate(async () => (await (await picked.getFile()).bytes()).toBase64());
  expect(probe(Buffer.from(text, "base64")).video.times).toHaveLength(12);
  expect(app.downloads).toEqual([]);
});
