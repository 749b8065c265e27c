// What is shown is what is saved, no work is lost unasked, and each message leaves with its subject.

import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "./app.js";
import {
  blackened,
  box,
  expectPixels,
  file,
  filtered,
  manhattan,
  noise,
  npyFile,
  picture,
  pngFile,
  readPng,
} from "./pictures.js";

const image = noise();
const FACE = [10, 10, 40, 34];
const PLATE = [54, 30, 90, 54];

const pressDownload = (app) => app.page.getByRole("button", { name: "Download" }).click();
const choose = (app, files) => app.page.locator("input[type=file]").setInputFiles(files);

async function hide(app, area) {
  await app.draw("Rectangle", image, area);
  await app.field("Solid").check();
}

/**
 * Blocks the page's storage, so that only a save keeps the regions. Answers no to each question, and
 * returns the list that they are added to.
 */
async function decline(page) {
  await page.addInitScript(() => {
    indexedDB.open = () => {
      throw new DOMException("", "SecurityError");
    };
  });
  const asked = [];
  page.on("dialog", (dialog) => {
    asked.push(dialog.message());
    dialog.dismiss();
  });
  return asked;
}

for (const [method, files, unpack] of [
  ["save", [pngFile(image)], (bytes) => bytes],
  ["convert", [pngFile(image), pngFile(image)], (bytes) => Object.values(unzipSync(bytes))[0]],
]) {
  test(`a Download during a slow ${method} is queued, with the newest region`, async ({ app }) => {
    await app.open(files);
    await hide(app, FACE);
    const release = await app.stall(method);
    await pressDownload(app);
    await pressDownload(app);
    await expect(app.status).toContainText("Already saving this");
    await hide(app, PLATE);
    await pressDownload(app);
    await release();
    const [first, second] = (await app.allDownloads(2)).map((bytes) => readPng(unpack(bytes)));
    expectPixels(first, blackened(image, FACE), { levels: 0 });
    expectPixels(second, blackened(image, FACE, PLATE), { levels: 0 });
    await expect(app.status).toContainText("Saved");
    await expect(app.status).not.toContainText("later changes");
  });
}

test("where regions cannot be stored, the page says so, and asks before they are lost", async ({
  app,
  page,
}) => {
  const asked = await decline(page);
  await app.start(image);
  await hide(app, FACE);
  await expect(app.status).toContainText("did not store your regions");
  await app.upload(file("empty.png", ""));
  expect(asked).toEqual([]);
  await app.upload(pngFile(noise(8, 8)));
  await page.close({ runBeforeUnload: true });
  await expect.poll(() => asked).toEqual([expect.stringMatching(/not saved/), ""]);

  expectPixels(await app.saved(), blackened(image, FACE), { levels: 0 });
  await app.upload(pngFile(noise(8, 8)));
  await expect(app.regions).toHaveCount(0);
  expect(asked).toHaveLength(2);
});

test("a region drawn during a slow save does not count as saved", async ({ app, page }) => {
  const asked = await decline(page);
  await app.start(image);
  await hide(app, FACE);
  const release = await app.stall("save");
  await pressDownload(app);
  await hide(app, PLATE);
  await release();
  await expect(app.status).toContainText("Your later changes are not in it");
  await app.upload(pngFile(noise(8, 8)));
  expect(asked).toHaveLength(1);
  expectPixels(await app.saved(), blackened(image, FACE, PLATE), { levels: 0 });
});

test("with a drawing tool and no region, screen and file are both sharp", async ({ app }) => {
  await app.start(image);
  await app.use("Rectangle");
  await app.button("100%").click();
  expectPixels(await app.shown(image), image, { levels: 0 });
  expectPixels(await app.saved(), image, { levels: 0 });
  await expect(app.status).toContainText("Nothing in it is hidden");
});

test("a refused number takes back its first digits, and leaves its field", async ({ app }) => {
  await app.start(image, "radius=2");
  await app.radius.selectText();
  await app.radius.pressSequentially("9000");
  await expect(app.alert).toHaveText("The radius can be at most 8,192. It stays 2.");
  expectPixels(await app.saved(), filtered(image, manhattan, 2));
  await expect(app.radius).toHaveValue("2");

  await hide(app, FACE);
  await app.field("Feather").selectText();
  await app.field("Feather").pressSequentially("7.5");
  await app.press("Enter");
  await expect(app.field("Feather")).toHaveValue("0");
  expectPixels(await app.saved(), blackened(image, FACE), { levels: 0 });
});

for (const [start, keys] of [
  ["selected", []],
  ["emptied", ["Backspace"]],
]) {
  test(`a radius that arrives in a field ${start} for typing is typed over`, async ({ app }) => {
    await app.start(image);
    const release = await app.stall("open");
    await choose(app, pngFile(noise(2560, 2)));
    await app.radius.selectText();
    await app.press(...keys);
    await release();
    await expect(app.radius).toHaveAttribute("placeholder", "32");
    await app.press("1", "2");
    await expect(app.radius).toHaveValue("12");
  });
}

test("a bad kernel is not saved as an older one", async ({ app }) => {
  await app.start(image, "kernel=1+1+1");
  await app.unfold("Filter");
  await app.field("Kernel").fill("1 2 1\n2 4");
  await pressDownload(app);
  await expect(app.alert).toContainText(/row 2/i);
  await app.field("Kernel").fill("1 1 1\n1 1 1\n1 1 1");
  await pressDownload(app);
  expectPixels(readPng((await app.allDownloads(1))[0]), filtered(image, box, 1));
});

test("a filter chosen after a preset wins, while a device opens", async ({ app, page }) => {
  await app.start(image, "radius=1");
  for (const section of ["Device", "Filter"]) await app.unfold(section);
  const release = await app.stall("start");
  await page.getByRole("radio", { name: /^Serial/ }).check();
  await app.button("Sharpen").click();
  await app.field("Filter").selectOption("box");
  await release();
  expectPixels(await app.saved(), filtered(image, box, 1));
});

test("a Download while a file opens saves that file or nothing", async ({ app }) => {
  const next = noise(20, 20, 2);
  await app.start(image, "radius=0");
  for (const [chosen, end, words] of [
    [pngFile(next), () => app.button("Cancel").click(), "Cancelled"],
    [file("empty.png", ""), () => {}, "Nothing was saved"],
    [pngFile(next), () => {}, "Saved"],
  ]) {
    const release = await app.stall("open");
    await choose(app, chosen);
    await pressDownload(app);
    await end();
    await release();
    await expect(app.status).toContainText(words);
  }
  expectPixels(readPng((await app.allDownloads(1))[0]), next, { levels: 0 });
});

test("sender and receiver are told of a kernel too long for a link", async ({ app, page }) => {
  await app.start(image, "filter=custom&kernel=1");
  await app.unfold("Filter");
  await app.field("Kernel").fill(`1${" ".repeat(300_000)}`);
  await expect(app.status).toContainText("too long for a link");
  await page.reload();
  await expect(app.status).toContainText("The link does not hold its kernel");
  await app.upload(pngFile(image));
  await expect(app.status).toContainText("The link does not hold its kernel");
});

test("a refused Copy does not count as saved", async ({ app, page }) => {
  const asked = await decline(page);
  await app.start(image);
  await hide(app, FACE);
  await page.evaluate(() => {
    navigator.clipboard.write = () => Promise.reject(new DOMException("", "NotAllowedError"));
  });
  await app.button("Copy").click();
  await expect(app.alert).toContainText("did not allow");
  await app.upload(pngFile(noise(8, 8)));
  expect(asked).toHaveLength(1);
  expectPixels(await app.saved(), blackened(image, FACE), { levels: 0 });
});

test("the work outlives its file on disk", async ({ app, page }, { outputDir }) => {
  await decline(page);
  const path = join(outputDir, "photo.png");
  await mkdir(outputDir, { recursive: true });
  await writeFile(path, pngFile(image).buffer);
  await app.open(path);
  await hide(app, FACE);
  await rm(path);
  await app.upload(pngFile(noise(8, 8)));
  await app.unfold("Device");
  await page.getByRole("radio", { name: /^Serial/ }).check();
  expectPixels(await app.saved(), blackened(image, FACE), { levels: 0 });
});

test("a spreadsheet cell pasted into a number field is its number", async ({
  app,
  page,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.start(image);
  await page.evaluate(
    (bytes) => {
      const png = new Blob([Uint8Array.from(bytes)], { type: "image/png" });
      return navigator.clipboard.write([
        new ClipboardItem({ "text/plain": "3", "image/png": png }),
      ]);
    },
    [...pngFile(noise(8, 8)).buffer],
  );
  await app.radius.selectText();
  await app.press("Control+v");
  expectPixels(await app.saved(), filtered(image, manhattan, 3));
});

test("warnings, errors and figures leave with what they describe", async ({ app, page }) => {
  await app.start(
    picture(16, 16, () => [0, 0, 0, 100]),
    "format=jpeg",
  );
  await app.download();
  const encode = page.getByRole("row", { name: "Encode" });
  await expect(app.status).toContainText("white");
  await expect(encode).toContainText(/\d m?s/);
  await app.unfold("File");
  await app.field("Format").selectOption("png");
  await expect(app.status).toHaveText("");
  await expect(encode).not.toContainText(/\d m?s/);

  await app.upload(file("empty.png", ""));
  await expect(app.alert).toContainText("empty");
  await app.use("Rectangle");
  await expect(app.alert).toBeEmpty();

  const values = npyFile(Float32Array.of(0, 1, 2, 3), [2, 2]);
  await app.upload(values);
  await app.field("Highest value shown").fill("9");
  await app.upload(values);
  await expect(app.field("Highest value shown")).toHaveValue("3");
});

test("the warning about float64 leaves with its array @gpu-only", async ({ app }) => {
  await app.open(npyFile(Float64Array.of(0.1, 1, 2, 3), [2, 2], "<f8"), "filter=median");
  await expect(app.status).toContainText("precision of float64");
  await app.upload(pngFile(image));
  await expect(app.status).toHaveText("");
});

test("a batch's marks leave with its settings, and its failures outlive a stop", async ({
  app,
  page,
}) => {
  const batch = [pngFile(image), file("bad.png", ""), pngFile(image)];
  const items = page.getByRole("listitem");
  await app.open(batch);
  await app.download();
  await expect(items).toContainText(["Done", "Failed", "Done"]);
  await app.radius.fill("1");
  await expect(items.filter({ hasText: "Done" })).toHaveCount(0);

  let release = await app.stall("convert", 1);
  await pressDownload(app);
  await expect(items).toContainText(["Done", "Failed", "Working"]);
  await app.button("Cancel").click();
  await release();
  await expect(items).toHaveText(["noise.png", /Failed.*empty/, "noise.png"]);

  release = await app.stall("convert", 1);
  await pressDownload(app);
  await expect(items.last()).toContainText("Working");
  await app.upload(pngFile(noise(8, 8)));
  await release();
  await expect(app.status).toContainText(/Saved 2 of 3 files.*bad\.png: .*empty/s);
});
