// Hide faces, on one picture and on a batch.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { unzipSync } from "fflate";
import { portraits, shareOf } from "../api/portraits.js";
import { expect, PHONE, test } from "./app.js";
import {
  blackened,
  expectPixels,
  file,
  fixture,
  npyFile,
  outside,
  picture,
  pixel,
  pngFile,
  readPng,
} from "./pictures.js";

const pair = portraits(320, 200, [80, 100, 70], [230, 90, 44]);
const single = portraits(200, 240, [110, 130, 80]);

const centreOf = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2];
const items = (page) => page.getByRole("listitem");

/** No region may reach past this box around a face. */
function surroundings([left, top, right, bottom]) {
  const margin = 0.7 * (bottom - top);
  return [left - margin, top - margin, right + margin, bottom + margin];
}

/** These faces are black but for their boxes' corners, and all that is not near them is as it was. */
function expectBlackFaces(saved, image, faces = image.faces) {
  for (const face of faces) {
    expect(shareOf(face, (x, y) => `${pixel(saved, x, y)}` === "0,0,0,255")).toBeGreaterThan(0.95);
  }
  expectPixels(saved, image, { levels: 0, where: outside(...faces.map(surroundings)) });
}

async function hideFaces(app) {
  await app.use("Hide faces");
  await expect(app.status).toContainText(/Found .* can be missed/s);
  await app.settled();
}

async function zipped(app) {
  const entries = Object.entries(unzipSync((await app.download()).bytes));
  return Object.fromEntries(entries.map(([name, bytes]) => [name, readPng(bytes)]));
}

/** Drops files and folders from the disk, as a file manager does. */
async function drop(app, files) {
  const session = await app.page.context().newCDPSession(app.page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }
}

test("hides the faces in ten dropped photos, but for one that is switched off", async ({
  app,
  page,
  host,
  context,
}, info) => {
  const photos = Array.from({ length: 10 }, (_, number) => {
    const head = (at) => [
      70 + 150 * at + 3 * number,
      80 + 25 * at + 4 * number,
      30 + 3 * number,
      number === 6 ? 90 : 0,
    ];
    const heads = Array.from({ length: (number + 1) % 4 }, (_, at) => head(at));
    return portraits(470 + 10 * number, 330 - 7 * number, ...heads);
  });
  await mkdir(info.outputPath(), { recursive: true });
  const paths = photos.map((_, number) => info.outputPath(`${number}.png`));
  await Promise.all(photos.map((photo, at) => writeFile(paths[at], pngFile(photo).buffer)));
  const urls = [];
  context.on("request", (request) => urls.push(request.url()));
  await app.visit();
  await app.expectBackend();
  await drop(app, paths);
  await expect(items(page)).toHaveCount(10);
  expect(host.requests.filter(({ file }) => file.endsWith("faces.bin"))).toEqual([]);

  await hideFaces(app);
  await expect(app.status).toContainText("Found 15 faces in 10 files; 2 had none.");
  await expect(items(page)).toContainText(
    photos.map(({ faces }) => (faces.length ? `${faces.length} face` : "Nothing hidden")),
  );
  await expect(items(page).filter({ hasText: "Not looked at" })).toHaveCount(9);
  await app.button("5.png").click();
  await expect(app.regions).toHaveCount(2);
  await app.drag(photos[5], centreOf(photos[5].faces[0]));
  await expect(items(page).nth(5)).toHaveText("5.png1 left visible1 face");
  await app.field("Solid").check();
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  const saved = await zipped(app);
  expect(Object.keys(saved)).toEqual(photos.map((_, number) => `${number}-blurred.png`));
  for (const [number, photo] of photos.entries()) {
    const hidden = photo.faces.slice(number === 5 ? 1 : 0);
    expectBlackFaces(saved[`${number}-blurred.png`], photo, hidden);
  }
  await expect(app.status).toContainText(
    /Saved 10 of 10.*left 1 face visible, in “5.png”.*hidden in 2 files.*not looked at 8 files/s,
  );
  expect(urls.join()).toContain("faces.bin");
  expect(
    urls.filter((url) => !url.replace("blob:", "").startsWith(new URL(host.url).origin)),
  ).toEqual([]);
});

test("blurs faces by default, and the result passes Verify @gpu", async ({ app }) => {
  await app.start(pair);
  await hideFaces(app);
  await expect(app.status).toContainText("Found 2 faces.");
  const saved = await app.saved();
  for (const face of pair.faces) {
    const isSmooth = (x, y) => Math.abs(pixel(saved, x, y)[1] - pixel(saved, x, y + 1)[1]) < 5;
    expect(shareOf(face, isSmooth)).toBeGreaterThan(0.95);
  }
  expectPixels(saved, pair, { levels: 0, where: outside(...pair.faces.map(surroundings)) });
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified");
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("one tap keeps a face, and one covers a missed face at its neighbour's size", async ({
    app,
  }) => {
    await app.start(pair);
    await app.job("Hide");
    await expect(app.button("Hide faces")).toBeInViewport({ ratio: 1 });
    await hideFaces(app);
    for (const tool of ["Faces", "Original"]) {
      await expect(app.button(tool)).toBeInViewport({ ratio: 0.99 });
    }
    await app.drag(pair, centreOf(pair.faces[0]));
    await expect(app.regions.and(app.page.getByLabel(/left visible/))).toHaveCount(1);
    await app.drag(pair, [280, 160]);
    await app.field("Solid").check();
    expectBlackFaces(await app.saved(), pair, [pair.faces[1], [262, 138, 298, 182]]);
  });
});

test("a double click adds one face, and the keys and undo switch faces too", async ({
  app,
  page,
}) => {
  await app.start(pair);
  await hideFaces(app);
  const { x, y } = await app.pointAt(pair, 170, 170);
  await page.mouse.dblclick(x, y);
  const subject = page.locator("#region-subject");
  await expect(subject).toHaveText("3 faces hidden");
  await app.press("n", "Space");
  await expect(subject).toHaveText("2 faces hidden, 1 visible");
  await expect(app.field("Hide this face")).not.toBeChecked();
  // A second search neither doubles the faces nor hides the kept one.
  await hideFaces(app);
  await expect(subject).toHaveText("2 faces hidden, 1 visible");
  await app.press("Control+z");
  await expect(subject).toHaveText("3 faces hidden");
});

test("a kept face is not bitten by its neighbour, whose own face stays covered @gpu", async ({
  app,
}) => {
  const near = portraits(220, 160, [140, 84, 64], [88, 80, 64]);
  await app.start(near);
  await hideFaces(app);
  await app.drag(near, [78, 80]);
  const saved = await app.saved();
  const middle = ([left, top, right, bottom]) => [left + 8, top + 12, right - 9, bottom - 12];
  const isSame = (x, y) => `${pixel(saved, x, y)}` === `${pixel(near, x, y)}`;
  expect(shareOf(middle(near.faces[1]), isSame)).toBeGreaterThan(0.97);
  const isSmooth = (x, y) => Math.abs(pixel(saved, x, y)[1] - pixel(saved, x, y + 1)[1]) < 5;
  expect(shareOf(middle(near.faces[0]), isSmooth)).toBe(1);
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified");
});

test("a slider covers fewer or more with no new search, for these pictures only", async ({
  app,
  page,
}) => {
  const unequal = portraits(320, 200, [80, 100, 70], [230, 90, 11]);
  await app.start(unequal);
  await hideFaces(app);
  const release = await app.stall("findFaces");
  const slider = page.getByLabel("How much counts as a face");
  await expect(slider).toHaveValue("-0.3");
  await slider.fill("-0.8");
  await expect(app.regions).toHaveCount(1);
  await app.button("Undo").click();
  await expect(app.regions).toHaveCount(2);
  await expect(slider).toHaveValue("-0.3");
  await slider.fill("-0.8");
  await app.field("Solid").check();
  expectBlackFaces(await app.saved(), unequal, unequal.faces.slice(0, 1));
  await release();
  await app.upload(pngFile(portraits(322, 200, [80, 100, 70], [230, 90, 11])));
  await hideFaces(app);
  await expect(app.regions).toHaveCount(2);
});

test("says so when there is no face, or every one is switched off", async ({ app }) => {
  await app.start(single);
  await hideFaces(app);
  await app.drag(single, centreOf(single.faces[0]));
  expectPixels(await app.saved(), single, { levels: 0 });
  await expect(app.status).toContainText("Nothing in it is hidden");
  await app.upload(pngFile(portraits(90, 60)));
  await hideFaces(app);
  await expect(app.status).toContainText("Found no faces.");
});

test("a Download during the search waits for it, and saves nothing if it fails", async ({
  app,
  page,
  host,
}) => {
  await app.open([pngFile(pair, "a.png"), pngFile(single, "b.png")]);
  const asked = new Promise((resolve) => {
    host.intercept = (file, _, response) => file.endsWith("faces.bin") && !resolve(response);
  });
  await app.use("Hide faces");
  await page.getByRole("button", { name: "Download" }).click();
  (await asked).writeHead(404).end();
  await expect(app.alert).toContainText(/face detector could not be loaded.*scripts\/face-weights/);
  await expect(app.status).toContainText("Nothing was saved, since the search");

  host.intercept = undefined;
  const release = await app.stall("findFaces", 1);
  await app.use("Hide faces");
  await app.field("Solid").check();
  await page.getByRole("button", { name: "Download" }).click();
  await release();
  const [zip] = await app.allDownloads(1);
  expectBlackFaces(readPng(unzipSync(zip)["b-blurred.png"]), single);
});

test("a cancelled search keeps what it found, and a second one does the rest", async ({
  app,
  page,
}) => {
  const array = npyFile(Float32Array.of(0, 3, 0), [3]);
  await app.open([pngFile(pair), file("bad.png", ""), array, pngFile(single)]);
  const release = await app.stall("findFaces", 1);
  await app.use("Hide faces");
  await expect(items(page).first()).toContainText("2 faces");
  await app.button("Cancel").click();
  await release();
  await expect(items(page).last()).toContainText("Not searched");
  await app.download();
  await expect(app.status).toContainText("did not get to 1 file");
  await hideFaces(app);
  await expect(items(page)).toContainText(["2 faces", "Failed", "takes no regions", "1 face"]);
  await expect(app.alert).toHaveText("");
});

test("each file has its own regions and history, until they are copied", async ({ app, page }) => {
  await app.open([pngFile(pair, "a.png"), pngFile(single, "b.png")]);
  await app.press("s");
  await app.draw("Rectangle", pair, [10, 10, 40, 30]);
  await app.press("PageDown");
  await expect(app.regions).toHaveCount(0);
  await expect(app.button("Undo")).toHaveAttribute("aria-disabled", "true");
  await app.draw("Rectangle", single, [150, 200, 190, 230]);
  await app.button("a.png").click();
  await expect(items(page).first()).toHaveAttribute("aria-current");
  await app.button("Add these regions to every file").click();
  await expect(items(page)).toHaveText(["a.png1 region", "b.pngNot looked at2 regions"]);
  await app.press("Control+z");
  await expect(items(page)).toContainText(["1 region", "1 region"]);
  await app.press("Control+Shift+z", "n", "Delete");
  await expect(items(page)).toContainText(["Nothing hidden", "2 regions"]);
  const saved = await zipped(app);
  expectPixels(saved["a-blurred.png"], pair, { levels: 0 });
  const boxes = [
    [10, 10, 40, 30],
    [150, 200, 190, 230],
  ];
  expectPixels(saved["b-blurred.png"], blackened(single, ...boxes), { levels: 0 });
});

test("a file that is added to a batch is searched too, and one can be removed", async ({
  app,
  page,
}) => {
  await app.start(pngFile(pair, "a.png"));
  await hideFaces(app);
  await app.field("Solid").check();
  await app.drag(pair, centreOf(pair.faces[0]));
  const choosing = page.waitForEvent("filechooser");
  await app.button("Add files").click();
  const release = await app.stall("open");
  await (await choosing).setFiles([pngFile(single, "b.png"), pngFile(portraits(90, 60), "c.png")]);
  // This waits for the files to open, and then for their search.
  const zip = zipped(app);
  await expect(page.locator("#task")).toBeVisible();
  await release();
  const saved = await zip;
  expectBlackFaces(saved["a-blurred.png"], pair, pair.faces.slice(1));
  expectBlackFaces(saved["b-blurred.png"], single);

  await app.button("Remove b.png").click();
  await expect(items(page)).toHaveCount(2);
  await app.button("Undo").click();
  await expect(items(page)).toContainText(["a.png", /b.png.*1 face/, "c.png"]);
  await app.button("b.png").click();
  await app.button("Remove b.png").click();
  await expect(items(page)).toContainText(["a.png", "c.png"]);
  expect(Object.keys(await zipped(app))).toEqual(["a-blurred.png", "c-blurred.png"]);
  await app.button("Remove c.png").click();
  expectBlackFaces(await app.saved(), pair, pair.faces.slice(1));
});

test("takes the pictures in a dropped folder and below it, in order", async ({
  app,
  page,
}, info) => {
  const folder = info.outputPath("photos");
  await mkdir(join(folder, "day 2"), { recursive: true });
  await mkdir(info.outputPath("empty"));
  // A browser lists a hundred entries at a time.
  const names = Array.from({ length: 105 }, (_, number) => `${number}.PNG`);
  const { buffer } = pngFile(portraits(8, 8));
  for (const name of [...names, "day 2/last.png", ".hidden.png", "notes.txt"]) {
    await writeFile(join(folder, name), buffer);
  }
  await app.start(single);
  await drop(app, [folder]);
  await expect(items(page)).toHaveText([...names, "last.png"]);
  await expect(app.status).toContainText("Left out 1 file");
  await expect(items(page).last().locator("canvas")).toHaveAttribute("width", "8");
  await drop(app, [info.outputPath("empty")]);
  await expect(app.alert).toContainText("no picture in that folder");
});

test("one undo brings back every file's faces, once Soften has removed them", async ({
  app,
  page,
}) => {
  await app.open([pngFile(pair), pngFile(single)]);
  await hideFaces(app);
  await app.job("Soften");
  await app.button("Remove").click();
  await expect(items(page).filter({ hasText: /\d face/ })).toHaveCount(0);
  await app.button("Undo").click();
  await expect(items(page)).toContainText(["2 faces", "1 face"]);
});

test("a file that failed to open is not saved unchecked, and a search tries it again", async ({
  app,
  page,
  host,
}) => {
  host.intercept = (file, _, response) => file.includes("heavy") && response.writeHead(503).end();
  await app.open([pngFile(single), fixture("rgb-lossy-tagged.heic")]);
  await hideFaces(app);
  await expect(items(page).last()).toContainText("Failed");
  host.intercept = undefined;
  expect(Object.keys(await zipped(app))).toEqual(["noise-blurred.png"]);
  await hideFaces(app);
  await expect(app.status).toContainText("in 2 files");
});

test("Hide faces is for the picture chosen last, though another's search still runs", async ({
  app,
  page,
}) => {
  await app.start(pair);
  const [searching, opening] = [await app.stall("findFaces"), await app.stall("open")];
  await app.use("Hide faces");
  await page.locator("input[type=file]").setInputFiles(pngFile(single));
  await app.use("Hide faces");
  await opening();
  await searching();
  await expect(app.status).toContainText("Found 1 face.");
});

test("a search waits for a drag, and restores deleted faces", async ({ app }) => {
  await app.start(pair);
  const release = await app.stall("findFaces");
  await app.use("Hide faces");
  await app.use("Rectangle");
  await app.hold(pair, [280, 150], [290, 160]);
  await release();
  await app.page.waitForTimeout(1500);
  const { x, y } = await app.pointAt(pair, 310, 190);
  await app.page.mouse.move(x, y);
  await app.lift();
  await expect(app.regions).toHaveCount(3);
  await app.press("s", "n", "Delete");
  await expect(app.regions).toHaveCount(2);
  await app.download();
  await expect(app.status).toContainText("You have left 1 face visible");
  await hideFaces(app);
  await expect(app.regions).toHaveCount(3);
  await app.field("Solid").check();
  expectBlackFaces(await app.saved(), pair, [...pair.faces, [280, 150, 310, 190]]);
});

test("a thumbnail shows its picture, and marks a stroke only where it is", async ({
  app,
  page,
}) => {
  const red = picture(100, 100, () => [255, 0, 0]);
  await app.open([pngFile(red), pngFile(red)]);
  await app.use("Brush");
  await app.drag(red, [10, 10], [10, 90], [90, 90]);
  const redsOf = (canvas) =>
    [10, 60].map((x) => canvas.getContext("2d").getImageData(x, 50, 1, 1).data[0] === 255);
  const canvas = items(page).first().locator("canvas");
  await expect.poll(() => canvas.evaluate(redsOf)).toEqual([false, true]);
});
