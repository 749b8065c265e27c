// No setting is in force that is not shown, none is shown that is not in force, and no gesture uncovers
// by accident. layout.spec.js has the same for the notices on a phone.

import { unzipSync } from "fflate";
import { portraits } from "../api/portraits.js";
import { expect, PHONE, test } from "./app.js";
import { clipOf, ffmpeg, framesOf } from "./clips.js";
import {
  blackened,
  box,
  changedBox,
  expectPixels,
  file,
  filtered,
  fixture,
  noise,
  npyFile,
  outside,
  picture,
  pixel,
  pngFile,
  readNpy,
  readPng,
  within,
} from "./pictures.js";

const image = noise();
const KEY = [10, 10, 40, 34];
const EXACT = { levels: 0 };

const expectSolid = async (app, ...boxes) =>
  expectPixels(await app.saved(), blackened(image, ...boxes), EXACT);
const savedValues = async (app) =>
  [...readNpy((await app.download()).bytes).data].map((it) => +it.toFixed(3) + 0);
const apngOf = (frames) => file("clip.png", clipOf(frames, "-plays 0", "apng"));

async function drawSolid(app) {
  await app.start(image, "job=hide&effect=fill");
  await app.drag(image, KEY.slice(0, 2), KEY.slice(2));
}

test("Ctrl+C replaces a pasted original at once, and then with the result", async ({
  app,
  page,
  context,
}) => {
  const clipboard = () =>
    page.evaluate(async () => {
      const [item] = await navigator.clipboard.read();
      const png = item?.types.includes("image/png") && (await item.getType("image/png"));
      return png ? [...(await png.bytes())] : null;
    });
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.start(noise(8, 8), "job=hide&effect=fill");
  await page.evaluate(
    (bytes) => {
      const png = new Blob([Uint8Array.from(bytes)], { type: "image/png" });
      return navigator.clipboard.write([new ClipboardItem({ "image/png": png })]);
    },
    [...pngFile(image).buffer],
  );
  await page.getByText("Your pictures never").dblclick();
  await app.press("Control+v");
  await expect(page.locator("#file-facts")).toContainText("96 × 64");
  await app.drag(image, KEY.slice(0, 2), KEY.slice(2));
  const release = await app.stall("save");
  await app.press("Control+c");
  await expect.poll(clipboard).toBe(null);
  await release();
  await expect(app.status).toContainText("Copied");
  expectPixels(readPng(await clipboard()), blackened(image, KEY), EXACT);

  // A field that has the focus, but no selected text, does not take the keys.
  await app.field("Colour").fill("#ffffff");
  await expect(app.status).toContainText("clipboard lacks your later changes");
  await app.field("Feather").press("End");
  await app.press("Control+c");
  await expect(app.status).toContainText("Copied");
  expect(pixel(readPng(await clipboard()), 20, 20)).toEqual([255, 255, 255, 255]);
});

test("Everything leaves nothing of a text that sharpening could bring back @gpu", async ({
  app,
  page,
}) => {
  /** Two texts have as much ink in each cell of 4×4 pixels, and differ only in where it lies. */
  const text = (phase) =>
    picture(240, 120, (x, y) =>
      Array(3).fill(within([20, 20, 220, 100])(x, y) && (x + phase) % 4 < 2 ? 0 : 255),
    );
  await app.start(text(0));
  await expect(page.getByText("This hides nothing")).toBeVisible();
  await app.upload([pngFile(text(0)), pngFile(text(2))]);
  await app.job("Hide");
  await app.button("Everything").dblclick();
  const [first, second] = Object.values(unzipSync((await app.download()).bytes)).map(readPng);
  for (let y = 0; y < 120; y++) {
    // A high-pass along the row, in step with the first text's strokes.
    const sums = [first, second].map((it) => {
      const row = Array.from({ length: 240 }, (_, x) => pixel(it, x, y)[0]);
      return row
        .slice(20, 220)
        .reduce(
          (sum, level, at) =>
            sum + [1, 1, -1, -1][at % 4] * (2 * level - row[at + 18] - row[at + 22]),
          0,
        );
    });
    // Rounding alone gives under a level for each pixel. One of the text's strokes would give 255.
    expect(Math.abs(sums[0] - sums[1]) / 200).toBeLessThan(0.3);
  }
  expect(changedBox(text(0), first)).toEqual([0, 0, 240, 120]);
  await expect(page.locator("#messages .warning")).toHaveCount(0);
});

test("the size for the web leaves with its format, and a size of one's own is shown", async ({
  app,
  page,
}) => {
  const wide = noise(2000, 10);
  await app.start(wide, "radius=0");
  await app.button("For the web").click();
  await expect(page.locator("#file-summary")).toHaveText("WebP, at most 1600 px, quality 80");
  await app.unfold("File");
  await app.field("Format").selectOption({ label: "As the original" });
  expectPixels(await app.saved(), wide, EXACT);
  await app.field("Longest side").fill("1000");
  await app.upload(pngFile(noise(2000, 4)));
  await expect(page.locator("#file-summary")).toHaveText("PNG, at most 1000 px");
  expect((await app.saved()).width).toBe(1000);
});

test("a drag from just under a picked box's corner draws, in the effect that is shown", async ({
  app,
}) => {
  await drawSolid(app);
  await app.press("Escape", "l");
  await app.drag(image, [20, 20]);
  await app.drag(image, [9.4, 34.4], [60, 44]);
  await expectSolid(app, KEY, [9, 34, 60, 44]);
});

test("an arrow after a click on Solid moves the box, which stays solid", async ({ app }) => {
  await app.start(image);
  await app.draw("Rectangle", image, KEY);
  await app.drag(image, [20, 20]);
  await app.field("Solid").click();
  await app.press("ArrowRight");
  await expectSolid(app, [12, 10, 42, 34]);
});

test("undo after a nudge takes back only the nudge", async ({ app }) => {
  await drawSolid(app);
  await app.button("Move").click();
  await app.press("ArrowDown", "Control+z");
  await expectSolid(app, KEY);
});

test("Background's feather is of every part, unless one is picked, and tilt-shift stays", async ({
  app,
}) => {
  const parts = [
    [10, 10, 30, 30],
    [60, 10, 80, 30],
  ];
  /** Whether each part shows through the black, two pixels below its foot. */
  const fades = async () => {
    const saved = await app.saved();
    return [20, 70].map((x) => pixel(saved, x, 32)[2] > 0);
  };
  await app.start(image, "job=background&effect=fill");
  for (const part of parts) await app.draw("Rectangle", image, part);
  await app.field("Feather").fill("6");
  expect(await fades()).toEqual([true, true]);
  await app.drag(image, [20, 20]);
  await app.field("Feather").fill("0");
  expect(await fades()).toEqual([false, true]);
  await app.stage.press("Escape");
  await expect(app.field("Feather")).toHaveAttribute("placeholder", "Mixed");
  await app.field("Feather").fill("0");
  expect(await fades()).toEqual([false, false]);

  await app.button("Tilt-shift: keep a band sharp").click();
  const where = (x, y) => !outside(...parts, [0, 27, 96, 37])(x, y);
  expectPixels(await app.saved(), image, { ...EXACT, where });
});

test("a step up in strength, on a far face, weakens no frame of its close-up", async ({ app }) => {
  const frames = [30, 38, 48, 60, 75, 95, 120].map((size) => portraits(200, 220, [100, 120, size]));
  /** The longest run of one colour through the middle of each frame's face. */
  const blocks = async () =>
    framesOf((await app.download()).bytes, frames[0]).map((frame, at) => {
      const [left, , right] = frames[at].faces[0];
      const row = Array.from({ length: right - left }, (_, x) =>
        String(pixel(frame, left + x, 120)),
      );
      return Math.max(...row.map((colour) => row.lastIndexOf(colour) - row.indexOf(colour) + 1));
    });
  await app.start(apngOf(frames), "effect=pixelate");
  await app.button("Hide faces").click();
  const before = await blocks();
  expect(before[6]).toBeGreaterThan(2.5 * before[0]);
  await app.strength.press("ArrowRight");
  const after = await blocks();
  expect(after.map((block, at) => block >= before[at])).toEqual(Array(7).fill(true));
  expect(after[6]).toBeGreaterThan(before[6]);
});

test("a cover that is widened in the last frame is wide throughout, unless that is asked otherwise", async ({
  app,
}) => {
  const gif = file("typing.gif", ffmpeg("-f lavfi -i color=white:s=96x64:r=10:d=0.5", "gif"));
  /** Where the black ends, in a row of each frame. */
  const rights = async () =>
    framesOf((await app.download()).bytes, image).map((frame) =>
      Array.from({ length: 97 }, (_, x) => x > 0 && pixel(frame, x - 1, 20)[0] < 9).lastIndexOf(
        true,
      ),
    );
  async function widen(by) {
    const { x, y } = await app.page.locator("[data-corner=se]").boundingBox();
    const [from, to] = [await app.pointAt(image, 0, 0), await app.pointAt(image, by, 0)];
    await app.trace({ x: x + 6, y: y + 6 }, { x: x + 6 + to.x - from.x, y: y + 6 });
    await app.lift();
  }
  await app.start(gif, "effect=fill");
  await app.drag(image, KEY.slice(0, 2), KEY.slice(2));
  await app.field("Time").fill("4");
  await app.button("Move").click();
  await widen(20);
  expect(await rights()).toEqual([60, 60, 60, 60, 60]);
  await app.field("Resize over time").check();
  await widen(20);
  expect(await rights()).toEqual([60, 65, 70, 75, 80]);
});

test("the picture follows the timeline during a search and an export", async ({ app, page }) => {
  const source =
    "color=black:s=640x360:r=30:d=10[a];color=white:s=640x360:r=30:d=190[b];[a][b]concat";
  await app.start(
    file(
      "long.mp4",
      ffmpeg(`-filter_complex ${source} -g 30 -preset ultrafast -pix_fmt yuv420p`, "mp4"),
    ),
    "job=hide",
  );
  for (const [action, frame, isWhite] of [
    ["Hide faces", 3000, true],
    ["Download", 30, false],
  ]) {
    await app.button(action).click();
    await expect(page.getByRole("progressbar")).toHaveAttribute("value");
    await app.field("Time").fill(String(frame));
    expect(pixel(await app.shown({ width: 2, height: 2 }), 0, 0)[0] > 128).toBe(isWhite);
    await app.button("Cancel").click();
    await expect(app.status).toContainText("Cancelled.");
  }
  expect(app.downloads).toEqual([]);
});

test("the strip and the save name a face that is left visible, and a false one apart", async ({
  app,
  page,
}) => {
  const sure = portraits(200, 160, [60, 80, 60], [150, 80, 44]);
  // A tiny tilted face gets a low score.
  const doubtful = portraits(320, 200, [80, 100, 70], [230, 90, 12, 45]);
  const items = page.getByRole("listitem");
  await app.open([pngFile(sure, "a.png"), pngFile(doubtful, "b.png")], "effect=fill");
  await app.button("Hide faces").click();
  await expect(app.status).toContainText("Found 4 faces");
  await app.drag(sure, [60, 80]);
  await app.button("b.png").click();
  await app.settled();
  await app.drag(doubtful, [230, 90]);
  await expect(items).toContainText(["1 left visible", "1 dismissed"]);
  await expect(app.regions.and(page.getByLabel(/dismissed/))).toHaveAttribute(
    "data-tag",
    "Dismissed",
  );
  const saved = Object.values(unzipSync((await app.download()).bytes)).map(readPng);
  expect([pixel(saved[0], 60, 80), pixel(saved[1], 230, 90)]).toEqual([
    pixel(sure, 60, 80),
    pixel(doubtful, 230, 90),
  ]);
  await expect(app.status).toContainText(
    /left 1 face visible, in “a.png”.*dismissed 1 doubtful face, in “b.png”/,
  );

  await app.button("Not a face").click();
  await expect(items.last()).toHaveText("b.png1 face");
});

test("after an undo, the faces count as found and not hidden", async ({ app, page }) => {
  const single = portraits(200, 240, [110, 130, 80]);
  await app.start(single, "job=hide");
  await app.button("Hide faces").click();
  await expect(app.regions).toHaveCount(1);
  await app.button("Undo").click();
  await expect(page.locator("#region-subject")).toHaveText("1 face found, none hidden");
  expectPixels(await app.saved(), single, EXACT);
  await expect(app.status).toContainText("Nothing in it is hidden");
});

test("a volume's direction is not shown for a filter that has its own", async ({ app }) => {
  const values = new Float32Array(27).with(13, 9);
  const plane = (middle) => [...Array(9).fill(0), ...middle, ...Array(9).fill(0)];
  await app.start(npyFile(values, [3, 3, 3]), "filter=box&radius=1&edge=nearest");
  await app.field("Across").check();
  await app.unfold("Filter");
  await app.field("Filter").selectOption("motion");
  await expect(app.field("In slices")).toBeChecked();
  expect(await savedValues(app)).toEqual(plane([0, 0, 0, 3, 3, 3, 0, 0, 0]));
  await app.button("Mean").click();
  await expect(app.field("Filter")).toHaveValue("custom");
  await expect(app.field("Across")).toBeHidden();
  expect(await savedValues(app)).toEqual(plane(Array(9).fill(1)));
});

test("the cable's settings reach neither the next stack nor a reload", async ({ app, page }) => {
  const stack = npyFile(Float32Array.of(0, 0, 3, 0, 0), [5, 1, 1]);
  await app.start(image, "filter=box&radius=1");
  for (const reloads of [false, true]) {
    await app.unfold("Samples");
    await app.button("Cable, 800×50×50").click();
    await expect(page.locator("#filter-summary")).toContainText("10 steps");
    await app.unfold("Samples");
    await app.settled();
    if (reloads) await page.reload();
    await app.upload(stack);
    expect(await savedValues(app)).toEqual([0, 1, 1, 1, 0]);
  }
});

test("a link holds a median of radius 150 for one axis, and a 13×13 kernel", async ({
  app,
  page,
}) => {
  const line = npyFile(
    Float32Array.from({ length: 700 }, (_, at) => +(at >= 200 && at < 500)),
    [700],
  );
  // This bump of 140 cells outlasts a median of radius 127, and not one of 150.
  const bump = npyFile(
    Float32Array.from({ length: 700 }, (_, at) => +(at >= 200 && at < 340)),
    [700],
  );
  await app.start(line, "filter=median");
  await app.radius.fill("150");
  await expect(page).toHaveURL(/radius=150/);
  await page.reload();
  await expect(app.status).toContainText("are kept for your own file");
  await app.upload(bump);
  expect(await savedValues(app)).toEqual(Array(700).fill(0));

  await app.unfold("Filter");
  await app.field("Filter").selectOption("custom");
  await app.field("Kernel").fill(Array(13).fill("5.917159763313609572e-03 ".repeat(13)).join("\n"));
  await expect(page).toHaveURL(/filter=custom#kernel=/);
  await page.reload();
  await app.upload(pngFile(image));
  expectPixels(await app.saved(), filtered(image, box, 6));
  await expect(page.locator("#notices")).toBeEmpty();
});

test("the first drag on a new picture draws, whatever tool the last one was left with", async ({
  app,
}) => {
  await app.start(noise(96, 64, 2), "effect=fill");
  await app.drag(image, [50, 10], [60, 20]);
  await app.button("Move").click();
  await app.drag(image, [55, 15], [70, 30]);
  await app.upload(pngFile(image));
  await app.drag(image, KEY.slice(0, 2), KEY.slice(2));
  await expectSolid(app, KEY);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("a pinch with one finger on the zoom bar zooms, and draws nothing", async ({
    app,
    page,
  }) => {
    await drawSolid(app);
    const level = page.locator("#zoom-level");
    const fitted = await level.textContent();
    const { x, y } = await level.boundingBox();
    const onBar = { x: x + 10, y: y + 8, id: 0 };
    const onPicture = (left) => ({ x: x - left, y: y - 40, id: 1 });
    for (const first of [onBar, onPicture(30)]) {
      await app.touch("touchStart", first);
      await app.touch("touchStart", onBar, onPicture(30));
      for (const left of [60, 90]) await app.touch("touchMove", onBar, onPicture(left));
      await app.lift();
      await expect(level).not.toHaveText(fitted);
      await app.button("Fit").tap();
    }
    await expectSolid(app, KEY);
  });
});

test("a colour looks as it was picked on a Display P3 picture @gpu", async ({ app }) => {
  await app.start(fixture("rgb-p3.png"), "effect=fill");
  await app.button("Everything").click();
  await app.field("Colour").fill("#ff0000");
  // In CSS, sRGB's red is color(display-p3 0.9175 0.2003 0.1386).
  expect(pixel(await app.saved(), 1, 1)).toEqual([234, 51, 35, 255]);
  expectPixels(
    await app.shown({ width: 2, height: 2 }),
    picture(2, 2, () => [255, 0, 0]),
    { levels: 3 },
  );
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified");
});
