// Formats, metadata, the clipboard and many files at once.

import { unzipSync } from "fflate";
import { expect, test } from "./app.js";
import {
  expectPixels,
  file,
  filtered,
  manhattan,
  noise,
  npyFile,
  picture,
  pngFile,
  readNpy,
  readPng,
} from "./pictures.js";

const image = noise(48, 32);

/** A JPEG segment of EXIF whose GPS directory holds a latitude, in bytes that are easy to find. */
function gpsSegment() {
  const main = "0100 2588 0400 01000000 1a000000 00000000";
  const gps = "0100 0200 0500 03000000 2c000000 00000000";
  const tiff = Buffer.from(`49492a00 08000000 ${main} ${gps}`.replaceAll(" ", ""), "hex");
  const body = Buffer.concat([Buffer.from("Exif\0\0"), tiff, Buffer.from("MYHOUSE!".repeat(3))]);
  return Buffer.concat([Buffer.of(0xff, 0xe1, 0, body.length + 2), body]);
}

test("saves in each format", async ({ app }) => {
  await app.start(image, "radius=2");
  await app.unfold("File");
  const saved = {};
  for (const [format, extension, magic] of [
    ["webp", "webp", /^RIFF.{4}WEBP/s],
    ["tiff", "tiff?", /^(II\*|MM)/],
    ["pnm", "p[ap]m", /^P[67]/],
    ["jpeg", "jpg", /^\xff\xd8/],
  ]) {
    await app.field("Format").selectOption(format);
    const { name, bytes } = await app.download();
    expect(name).toMatch(new RegExp(`^noise-blurred\\.${extension}$`));
    expect(bytes.toString("latin1")).toMatch(magic);
    saved[format] = bytes;
  }
  await app.field("Quality").fill("10");
  expect((await app.download()).bytes.length).toBeLessThan(saved.jpeg.length);

  await app.radius.fill("0");
  await app.field("Format").selectOption("png");
  for (const format of ["webp", "tiff", "pnm"]) {
    await app.upload(file("again", saved[format]));
    expectPixels(await app.saved(), filtered(image, manhattan, 2));
  }
});

test("warns when transparency is lost, and says what metadata is removed", async ({ app }) => {
  await app.start(
    picture(16, 16, () => [0, 0, 0, 100]),
    "format=jpeg",
  );
  const jpeg = (await app.download()).bytes;
  await expect(app.status).toContainText("white");

  await app.upload(
    file("home.jpg", Buffer.concat([jpeg.subarray(0, 2), gpsSegment(), jpeg.subarray(2)])),
  );
  await expect(app.status).toContainText(/Removed.*GPS/);
  expect((await app.download()).bytes.toString("latin1")).not.toMatch(/Exif|MYHOUSE/);
});

test("copies the result to the clipboard", async ({ app, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.start(image);
  await app.button("Copy").click();
  await expect(app.status).toContainText("Copied");
  const bytes = await page.evaluate(async () => {
    const [item] = await navigator.clipboard.read();
    return [...new Uint8Array(await (await item.getType("image/png")).arrayBuffer())];
  });
  expectPixels(readPng(bytes), filtered(image, manhattan, 5));
});

test("saves many files in one ZIP, past a bad one and equal names", async ({ app, page }) => {
  const names = {
    "a-blurred.png": "a.png",
    "a-blurred-2.png": "a.png",
    "A-blurred-3.png": "A.PNG",
    "_.._up-blurred.png": "..\\..\\up.png",
    "_img src=x_ é猫-blurred.png": "<img src=x> é猫.png",
  };
  const images = Object.keys(names).map((_, index) => noise(20 + index, 16, index + 1));
  await app.open(
    [
      file("bad.png", ""),
      ...Object.values(names).map((name, index) => pngFile(images[index], name)),
    ],
    "radius=2",
  );
  await app.expectBackend();
  await expect(page.getByRole("listitem").last()).toHaveText("<img src=x> é猫.png");

  const { name, bytes } = await app.download();
  expect(name).toBe("blurred.zip");
  const entries = unzipSync(bytes);
  expect(Object.keys(entries)).toEqual(Object.keys(names));
  for (const [index, entry] of Object.values(entries).entries()) {
    expectPixels(readPng(entry), filtered(images[index], manhattan, 2));
  }
  await expect(app.status).toContainText("Saved 5 of 6 files");
  await expect(page.getByRole("listitem").first()).toContainText(/bad\.pngFailed.*empty/);
});

test("shows regions that were copied to each file, and warns where they miss", async ({
  app,
  page,
}) => {
  await app.open([pngFile(image, "large.png"), pngFile(noise(8, 8), "small.png")]);
  await app.draw("Rectangle", image, [20, 10, 40, 30]);
  await app.button("Add these regions to every file").click();
  await app.button("small.png").click();
  await expect(app.status).toContainText("covers no pixel of this 8×8 picture");
  await app.button("large.png").click();
  await expect(app.status).not.toContainText("covers no pixel");
  await expect(app.regions).toHaveCount(1);

  await app.download();
  await expect(app.status).toContainText("a warning for 1 file");
  await expect(page.getByRole("listitem").last()).toContainText("covers no pixel");
});

test("an array in a batch is spared the settings that are for pictures", async ({ app }) => {
  await app.open(
    [pngFile(image), npyFile(Float32Array.of(0, 0, 3, 0, 0), [5])],
    "filter=box&radius=1&grey=1&format=jpeg",
  );
  const entries = unzipSync((await app.download()).bytes);
  expect(Object.keys(entries)).toEqual(["noise-blurred.jpg", "array-blurred.npy"]);
  expect([...readNpy(Buffer.from(entries["array-blurred.npy"])).data]).toEqual(
    [0, 1, 1, 1, 0].map((value) => expect.closeTo(value, 4)),
  );
});

test("an array is left out of a batch that has regions, in Soften too", async ({ app }) => {
  await app.open([pngFile(image), npyFile(Float32Array.of(0, 3, 0), [3])]);
  await app.use("Everything");
  await app.job("Soften");
  expect(Object.keys(unzipSync((await app.download()).bytes))).toEqual(["noise-blurred.png"]);
});

test("files are worked on side by side, a few at a time, and a batch can be cancelled", async ({
  app,
  page,
}) => {
  await page.addInitScript(() =>
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 }),
  );
  const large = pngFile(noise(900, 600));
  await app.open([pngFile(noise(2, 2)), large, large, large], "filter=box&radius=1");
  await app.unfold("Filter");
  await app.field("Steps").fill("5000");
  await app.settled();

  await page.getByRole("button", { name: "Download" }).click();
  await expect(page.getByRole("listitem")).toHaveText([/Done/, /Working/, /Working/, "noise.png"]);
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", /^0\.[2-7]/);
  await app.button("Cancel").click();
  await expect(app.status).toHaveText("Cancelled.");
  await expect(page.getByText("Working").filter({ visible: true })).toHaveCount(0);
  await expect(page.getByRole("listitem").first()).not.toContainText("Done");
  const engines = () => page.workers().filter((each) => each.url().endsWith("/worker/engine.js"));
  await expect.poll(() => engines().length).toBe(1);
});

test("no file opens beside one that fills the memory budget", async ({ app, page }) => {
  const huge = file(
    "huge.pbm",
    Buffer.concat([Buffer.from("P4 5200 5000\n"), Buffer.alloc(650 * 5000)]),
  );
  await app.open([file("bad.png", ""), huge, pngFile(image)], "radius=0");
  await expect(page.getByRole("listitem").last().locator("canvas")).toHaveAttribute(
    "width",
    `${image.width}`,
  );
  const release = await app.stall("convert");
  await page.getByRole("button", { name: "Download" }).click();
  await expect(page.getByRole("listitem").nth(1)).toContainText("Working");
  await page.waitForTimeout(1000);
  await expect(page.getByRole("listitem").last()).toHaveText("noise.png");
  await release();
  await expect(app.status).toContainText("Saved 2 of 3");
});
