// What the page keeps from one visit to the next, and the work file.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { portraits } from "../api/portraits.js";
import { App, expect, test } from "./app.js";
import {
  blackened,
  box,
  expectPixels,
  file,
  filtered,
  noise,
  pngFile,
  readPng,
} from "./pictures.js";

const [image, other] = [noise(), noise(96, 64, 2)];
const KEY = [10, 10, 40, 34];
const EXACT = { levels: 0 };
const DAY_MS = 24 * 3600 * 1000;

const hashOf = ({ buffer }) => createHash("sha256").update(buffer).digest("hex");
const drawKey = (app) => app.drag(image, KEY.slice(0, 2), KEY.slice(2));

/** Every stored entry, by its key, once these have been put there. */
const storedEntries = (page, added = {}) =>
  page.evaluate(async (added) => {
    const result = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const opening = indexedDB.open("gpublur");
    opening.onupgradeneeded = () => opening.result.createObjectStore("regions");
    const store = (await result(opening))
      .transaction("regions", "readwrite")
      .objectStore("regions");
    for (const [key, entry] of Object.entries(added)) store.put(entry, key);
    const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
    return Object.fromEntries(keys.map((key, at) => [key, values[at]]));
  }, added);

test("regions are stored under the file's hash alone, and come back visibly and undoably", async ({
  app,
  page,
}) => {
  const secret = pngFile(image, "my-secret.png");
  await app.start(secret, "effect=fill");
  await drawKey(app);
  const outline = { shape: "rectangle", x: 10, y: 10, width: 30, height: 24 };
  await expect
    .poll(() => storedEntries(page))
    .toEqual({
      [hashOf(secret)]: { v: 1, time: expect.any(Number), regions: [{ outline, effect: "fill" }] },
    });
  expect(await page.evaluate(() => JSON.stringify(localStorage) + location.href)).not.toContain(
    "secret",
  );

  // This link is for Soften, and the Download does not wait to be told of the regions.
  await app.visit("radius=0");
  await app.settled();
  const release = await app.stall("sha256");
  await page.locator("input[type=file]").setInputFiles(pngFile(image, "renamed.png"));
  const saved = app.saved();
  await expect(page.locator("#task")).toBeVisible();
  await release();
  expectPixels(await saved, blackened(image, KEY), EXACT);
  await expect(app.status).toContainText("Brought back 1 region");
  await expect(app.field("Hide")).toBeChecked();
  await app.button("Undo").click();
  expectPixels(await app.saved(), image, EXACT);
  expect(Object.keys(await storedEntries(page))).toHaveLength(1);
  await app.press("Control+y", "Control+a", "Delete");
  await expect.poll(() => storedEntries(page)).toEqual({});
});

test("a Download that waits for stored regions never saves the next file instead", async ({
  app,
  page,
}) => {
  await app.start(image, "effect=fill");
  await drawKey(app);
  await app.upload(pngFile(other));
  const release = await app.stall("sha256");
  for (const [chosen, then] of [[pngFile(image, "a.png"), "Download"], [pngFile(other, "b.png")]]) {
    await page.locator("input[type=file]").setInputFiles(chosen);
    await expect(page.locator("#file-facts")).toContainText(chosen.name);
    if (then) await app.button(then).click();
  }
  await release();
  await expect(app.status).toContainText("Nothing was saved, since you went on to another file");
  expect(app.downloads).toEqual([]);
});

test("neither a second tab nor an older work file loses a file's regions", async ({
  app,
  page,
  host,
  context,
}) => {
  const second = new App(await context.newPage(), host, "cpu");
  const boxes = [KEY, [50, 10, 60, 20], [50, 40, 90, 50]];
  for (const tab of [app, second]) await tab.start(image, "effect=fill");
  await drawKey(app);
  await app.unfold("Work");
  const work = await app.download(() => app.button("Save a work file").click());
  for (const [at, tab] of [app, second].entries()) {
    await tab.draw("Rectangle", image, boxes[at + 1]);
    await expect
      .poll(async () => Object.values(await storedEntries(page))[0].regions)
      .toHaveLength(at + 2);
  }
  await app.open(file(work.name, work.bytes));
  await app.upload(pngFile(image));
  expectPixels(await app.saved(), blackened(image, KEY), EXACT);
  await app.button("Undo").click();
  expectPixels(await app.saved(), blackened(image, ...boxes), EXACT);
});

test("a version 1 entry opens until it expires, and one control forgets them all", async ({
  app,
  page,
}) => {
  const files = [image, other, noise(96, 64, 3)].map((it) => pngFile(it));
  const regions = [
    { outline: { shape: "rectangle", x: 10, y: 10, width: 30, height: 24 }, effect: "fill" },
  ];
  await page.goto(`${app.url}manifest.webmanifest`);
  await storedEntries(page, {
    [hashOf(files[0])]: { v: 1, time: Date.now() - 29 * DAY_MS, regions },
    [hashOf(files[1])]: { v: 1, time: Date.now() - 31 * DAY_MS, regions },
    [hashOf(files[2])]: { v: 1, time: Date.now(), regions: [{ outline: "damaged" }] },
  });
  await app.open(files);
  await expect(page.getByRole("listitem")).toContainText([
    "1 region",
    "Nothing hidden",
    "Nothing hidden",
  ]);
  await expect
    .poll(async () => Object.keys(await storedEntries(page)))
    .not.toContain(hashOf(files[1]));

  await app.unfold("Work");
  await app.button("Forget all stored regions").click();
  await expect(app.status).toContainText("Forgot the regions of 2 files");
  await expect(app.regions).toHaveCount(1);
  expect(await storedEntries(page)).toEqual({});
});

test("a face that was left visible comes back so, an added file is searched, and no face is doubled", async ({
  app,
  page,
}) => {
  const pair = portraits(320, 200, [80, 100, 70], [230, 90, 44]);
  await app.start(pair, "job=hide");
  await app.button("Hide faces").click();
  await expect(app.regions).toHaveCount(2);
  await app.drag(pair, [80, 100]);
  const before = await app.saved();
  await page.reload();
  await app.upload(pngFile(pair));
  await expect(app.status).toContainText("You have left 1 face visible");
  const choosing = page.waitForEvent("filechooser");
  await app.button("Add files").click();
  await (await choosing).setFiles(pngFile(portraits(200, 240, [110, 130, 80]), "b.png"));
  await expect(page.getByRole("listitem").last()).toContainText("1 face");
  await app.button("Remove b.png").click();
  await app.button("Hide faces").click();
  await expect(app.status).toContainText("Found 2 faces");
  await expect(app.regions).toHaveCount(2);
  expectPixels(await app.saved(), before, EXACT);
});

test("a stack that was taken as pictures comes back as pictures, with its regions", async ({
  app,
  page,
}) => {
  const stack = file(
    "scan.tif",
    readFileSync(new URL("../fixtures/stacks/imagej.tif", import.meta.url)),
  );
  await app.start(stack, "effect=fill");
  await expect(app.status).toContainText("This is Soften, which hides nothing");
  await app.button("Open as pictures").click();
  await app.draw("Rectangle", { width: 7, height: 5 }, [1, 1, 4, 3]);
  const { bytes } = await app.download();
  await page.reload();
  await app.upload(stack);
  await expect(app.field("Page")).toBeVisible();
  expect((await app.download()).bytes).toEqual(bytes);
  await app.job("Soften");
  await app.button("Open as a stack").click();
  await expect(app.field("Slice")).toBeVisible();
});

test("a work file gives each file its regions, whichever is opened first", async ({
  app,
  page,
}) => {
  const files = [pngFile(image, "a.png"), pngFile(other, "<b>.png"), pngFile(noise(8, 8), "c.png")];
  await app.open(files, "effect=fill");
  await drawKey(app);
  await app.button("Add these regions to every file").click();
  await app.unfold("Work");
  const work = await app.download(() => app.button("Save a work file").click());
  const { v, files: entries } = JSON.parse(work.bytes);
  expect([v, entries.map(({ name, sha256 }) => [name, sha256])]).toEqual([
    1,
    files.map((it) => [it.name, hashOf(it)]),
  ]);
  await app.button("Forget all stored regions").click();
  await expect(app.status).toContainText("Forgot");

  page.on("dialog", (dialog) => dialog.accept());
  await app.open([files[0], file(work.name, `\ufeff${work.bytes}`), pngFile(noise(9, 9), "c.png")]);
  await expect(app.status).toContainText(
    /Applied .* to 1 file.*not applied: “c.png”.*Open “<b>.png”/,
  );
  const choosing = page.waitForEvent("filechooser");
  await app.button("Add files").click();
  await (await choosing).setFiles(files[1]);
  const saved = Object.values(unzipSync((await app.download()).bytes)).map(readPng);
  expectPixels(saved[0], blackened(image, KEY), EXACT);
  expectPixels(saved[1], noise(9, 9), EXACT);
  expectPixels(saved[2], blackened(other, KEY), EXACT);

  await app.upload(file("cut.json", work.bytes.subarray(0, 90)));
  await expect(app.alert).toContainText(/“cut.json” was not opened.*cut short/);
  await expect(app.regions).toHaveCount(1);
});

test("the last job and effect are remembered, but a link keeps its own meaning", async ({
  app,
  page,
}) => {
  await app.start(image);
  await app.button("Dark theme").click();
  await app.job("Hide");
  await app.field("Solid").check();
  await expect(page).toHaveURL(/\?v=1&job=hide&effect=fill$/);
  await app.start(image);
  await drawKey(app);
  expectPixels(await app.saved(), blackened(image, KEY), EXACT);
  await expect(app.button("Dark theme")).toHaveAttribute("aria-pressed", "true");

  await app.start(other, "v=1&filter=box&radius=1");
  expectPixels(await app.saved(), filtered(other, box, 1));
});

test("a long job holds a wake lock until it ends", async ({ app, page }) => {
  await page.addInitScript(() => {
    globalThis.locks = 0;
    navigator.wakeLock.request = async () => {
      locks++;
      return { release: () => locks-- };
    };
  });
  await app.start(image);
  const release = await app.stall("save");
  await app.button("Download").click();
  await expect.poll(() => page.evaluate(() => locks)).toBe(1);
  await release();
  await expect.poll(() => page.evaluate(() => locks)).toBe(0);
});
