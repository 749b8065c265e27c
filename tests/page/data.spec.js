// Stacks, 16-bit pictures and the filters for data.

import { readFileSync } from "node:fs";
import { expect, test } from "./app.js";
import { expectPixels, file, filtered, noise, npyFile, pixel, readNpy } from "./pictures.js";

const stack = (name) => readFileSync(new URL(`../fixtures/stacks/${name}.tif`, import.meta.url));
const STACK = stack("imagej");

async function hover(app, size, x, y) {
  const point = await app.pointAt(size, x + 0.5, y + 0.5);
  await app.page.mouse.move(point.x, point.y);
  return app.page.locator("#readout");
}

test("opens a stack whole, reads its values out and saves it as a stack", async ({ app }) => {
  await app.start(file("cells.tif", STACK), "filter=maximum&radius=1,0,0");
  await app.field("Slice").fill("2");
  await expect(await hover(app, { width: 7, height: 5 }, 5, 1)).toHaveText(
    "x 5, y 1, z 2: 82 → 117",
  );
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified on all 210 values");
  const { name, bytes } = await app.download();
  expect(name).toMatch(/^cells.*\.tif$/);
  expect(bytes.includes("slices=6\n") && bytes.includes("spacing=1.5\n")).toBe(true);
});

test("steps through a hyperstack, with a scale for each channel", async ({ app }) => {
  await app.start(file("cells.tif", stack("imagej-channels")), "filter=maximum&radius=1,0,0");
  await expect(app.field("Axes")).toHaveValue("ZCYX");
  await expect(app.field("Highest value shown")).toHaveValue("174");
  await app.field("Highest value shown").fill("150");
  await app.field("Slice").fill("1");
  await app.field("Channel").fill("1");
  await expect(app.field("Lowest value shown")).toHaveValue("35");
  await expect(app.field("Highest value shown")).toHaveValue("209");
  await expect(await hover(app, { width: 7, height: 5 }, 5, 1)).toHaveText(
    "x 5, y 1, c 1, z 1: 117 → 187",
  );
  await app.field("Channel").fill("0");
  await expect(app.field("Highest value shown")).toHaveValue("150");
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified on all 210 values");

  await app.unfold("Filter");
  await app.field("Filter").selectOption("disc");
  await expect(app.field("In slices")).toBeChecked();
  await expect(app.field("Across")).toBeDisabled();
  expect((await app.download()).bytes.includes("channels=2\nslices=3\n")).toBe(true);
  await app.field("Filter").selectOption("custom");
  await expect(app.field("In slices")).toBeHidden();
});

test("opens an array like a colour picture with its channels apart", async ({ app }) => {
  const red = Float32Array.from({ length: 5 * 6 * 3 }, (_, index) => (index % 3 ? 0 : 90));
  const saved = async () => [...readNpy((await app.download()).bytes).data].map(Math.round);
  await app.start(npyFile(red, [5, 6, 3]), "filter=box&radius=1");
  await expect(app.status).toContainText("taken as YXS");
  // A flat channel has a scale from 0, in which no rounding shows.
  for (const button of [undefined, "Automatic", "Full range"]) {
    if (button) await app.button(button).click();
    await expect(app.field("Lowest value shown")).toHaveValue("0");
    await expect(app.field("Highest value shown")).toHaveValue("90");
  }
  expect(await saved()).toEqual([...red]);
  await app.field("Axes").fill("zyx");
  await app.field("Axes").press("Enter");
  await expect(app.field("Slice")).toBeVisible();
  expect((await saved()).slice(0, 3)).toEqual([45, 30, 0]);
});

test("takes a stack as pages, which can have regions, and pages that differ", async ({ app }) => {
  await app.start(file("scan.tif", STACK));
  await app.button("Open as pictures").click();
  await expect(app.field("Slice")).toBeHidden();
  await expect(app.field("Hide")).toBeEnabled();
  await expect(app.page.locator("#clock")).toHaveText("page 1 / 6");

  await app.upload(file("pages.tif", stack("unequal")));
  await app.radius.fill("0");
  await app.field("Page").fill("1");
  await expect(await hover(app, { width: 7, height: 3 }, 6, 2)).toHaveText("x 6, y 2: 55 → 55");
  const { bytes } = await app.download();
  expect(bytes.includes("[5, 7]") && bytes.includes("[3, 7]")).toBe(true);
});

test("offers the first page alone where another is a smaller copy of it", async ({ app, page }) => {
  await app.start(file("cells.tif", STACK));
  page.once("dialog", (dialog) => dialog.dismiss());
  await app.upload(file("whole.tif", stack("unmarked-copy")));
  await expect(app.field("Page")).toBeVisible();
  await expect(app.button("Open as pictures")).toBeVisible();
  page.once("dialog", (dialog) => dialog.accept());
  await app.upload(file("first.tif", stack("unmarked-copy")));
  await expect(app.field("Page")).toBeHidden();
});

test("reads out a picture's own numbers, and saves them", async ({ app }) => {
  await app.start(file("deep.pgm", "P2 2 1 4095 7 4000\n"), "filter=maximum&radius=1");
  await expect(await hover(app, { width: 2, height: 1 }, 0, 0)).toHaveText("x 0, y 0: 7 → 4000");
  expect((await app.download()).bytes.toString("latin1")).toBe("P5\n2 1\n4095\n\x0f\xa0\x0f\xa0");
});

test("shows a dark 16-bit picture in a range of its own, and saves it unchanged @gpu", async ({
  app,
}) => {
  const levels = Array.from({ length: 64 * 48 }, (_, index) => (index % 64 < 8 ? 100 : 900));
  levels[0] = 65535;
  await app.start(file("dim.pgm", `P2 64 48 65535 ${levels.join(" ")}\n`), "radius=0");
  const shown = async () => pixel(await app.shown({ width: 2, height: 2 }), 0, 0)[0];
  await expect(app.field("Highest value shown")).toHaveValue("900");
  expect(await shown()).toBe(255);
  await app.button("Full range").click();
  await expect.poll(shown).toBe(4);
  await app.field("Highest value shown").fill("2700");
  await expect.poll(shown).toBe(85);
  await app.button("Automatic").click();
  await expect(app.field("Lowest value shown")).toHaveValue("100");
  await expect(await hover(app, { width: 64, height: 48 }, 40, 9)).toHaveText(
    "x 40, y 9: 900 → 900",
  );
  expect((await app.download()).bytes.subarray(-2).readUint16BE()).toBe(900);
});

test("sets the options for data, and a link holds them", async ({ app, page }) => {
  const values = Float32Array.of(1, Number.NaN, 3, 8);
  const saved = async () => [...readNpy((await app.download()).bytes).data].map(Math.round);
  await app.start(npyFile(values, [1, 4]), "kernel=2 2&edge=constant");
  await app.unfold("Filter");
  await app.field("Value outside").fill("-5");
  await app.field("Ignore NaN").check();
  await app.field("Normalize: divide by the sum").uncheck();
  expect(await saved()).toEqual([-8, 4, 12, 22]);
  await expect(page).toHaveURL(/normalize=0&edge=constant&cval=-5&nan=ignore/);
  await page.reload();
  await app.upload(npyFile(values, [1, 4]));
  expect(await saved()).toEqual([-8, 4, 12, 22]);
});

test("offers motion, unsharp and the median within their limits", async ({ app, page }) => {
  const image = noise(48, 32);
  await app.start(image, "filter=motion&length=7&angle=90&edge=renormalize");
  expectPixels(
    await app.saved(),
    filtered(image, () => 1, [3, 0]),
  );
  await app.unfold("Filter");
  await app.field("Filter").selectOption("unsharp");
  await app.field("Amount").fill("0");
  expectPixels(await app.saved(), image);

  await app.radius.fill("300");
  await app.field("Filter").selectOption("median");
  await expect(app.radius).toHaveValue("127");
  await app.radius.fill("2");
  await expect(app.field("Edges")).toHaveValue("auto");
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified");
  await expect(page.locator("#verdict-figures")).toContainText(/Tolerance\s*0$/);
});
