// The effects of regions, and the jobs that use them.

import { expect, test } from "./app.js";
import {
  blackened,
  box,
  expectPixels,
  filtered,
  gaussian,
  noise,
  outside,
  picture,
  pixel,
  pngFile,
  readPng,
  within,
} from "./pictures.js";

const image = noise();
const FACE = [10, 10, 40, 34];
const PLATE = [54, 30, 90, 54];
const BLACK = [0, 0, 0, 255];

test("hides two things, and leaves every other pixel as it was @gpu @hardware", async ({
  app,
  page,
}) => {
  await app.start(image);
  await app.draw("Rectangle", image, FACE);
  await expect(page.getByText("For text and numbers, use Solid")).toBeVisible();
  await app.draw("Ellipse", image, PLATE);
  await app.field("Solid").check();
  await app.field("Colour").fill("#ff8000");

  let saved = await app.saved();
  expectPixels(saved, image, { levels: 0, where: outside(FACE, PLATE) });
  // A small region gets the least default sigma, which is 8. That reaches the solid region, and reads its colour.
  const filled = picture(96, 64, (x, y) => pixel(within(PLATE)(x, y) ? saved : image, x, y));
  expectPixels(saved, filtered(filled, gaussian(8), 32), { where: within(FACE) });
  expect(pixel(saved, 72, 42)).toEqual([255, 128, 0, 255]);
  expect(pixel(saved, 54, 30)).toEqual(pixel(image, 54, 30));

  await app.regions.first().click();
  await app.strength.fill("25");
  saved = await app.saved();
  expectPixels(saved, filtered(image, gaussian(2), 8), { where: within(FACE) });
  await expect(page.locator("#speed-up")).toBeHidden();
  await app.button("Verify").click();
  await expect(app.status).toContainText(/Verified.*arithmetic, not privacy/);
  await expect(page.locator("#outcome")).not.toHaveClass("passed");
});

test("a thin region across a strong one does not uncover it, and a slip draws none", async ({
  app,
  page,
}) => {
  await app.start(image);
  await app.draw("Rectangle", image, FACE);
  await app.drag(image, [2, 20], [50, 23]);
  await app.strength.fill("25");
  await expect(app.regions).toHaveCount(2);
  const { x, y } = await app.pointAt(image, 70, 50);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 4, y + 4);
  await page.mouse.up();
  await expect(app.status).toContainText("too short to draw");
  expectPixels(await app.saved(), filtered(image, gaussian(8), 32), { where: within(FACE) });
  await expect(app.regions).toHaveCount(2);
});

test("paints, pixelates and feathers", async ({ app }) => {
  await app.start(image);
  await app.use("Brush");
  await app.field("Brush width").fill("8");
  await app.drag(image, [10, 10], [60, 10], [60, 50]);
  await app.field("Solid").check();
  let saved = await app.saved();
  expect([pixel(saved, 35, 10), pixel(saved, 60, 30)]).toEqual([BLACK, BLACK]);
  expectPixels(saved, image, { levels: 0, where: outside([5, 5, 65, 15], [55, 5, 65, 55]) });
  await app.button("Delete region").click();

  await app.field("Pixelate").check();
  await app.draw("Rectangle", image, [16, 16, 48, 48]);
  await app.strength.fill("200");
  saved = await app.saved();
  const blocks = picture(96, 64, (x, y) => pixel(saved, x - (x % 16), y - (y % 16)));
  expectPixels(saved, blocks, { levels: 0, where: within([16, 16, 48, 48]) });
  expect(pixel(saved, 16, 16)).not.toEqual(pixel(saved, 32, 32));

  await app.field("Solid").check();
  await app.field("Feather").fill("6");
  saved = await app.saved();
  expect(pixel(saved, 47, 30)).toEqual(BLACK);
  expect(pixel(saved, 50, 30)[2]).toBeGreaterThan(0);
  expect(pixel(saved, 50, 30)[2]).toBeLessThan(pixel(image, 50, 30)[2]);
  expectPixels(saved, image, { levels: 0, where: outside([9, 9, 55, 55]) });
});

test("a solid region owes nothing to what lay under it, even where that is clear @gpu", async ({
  app,
}) => {
  const files = [];
  await app.start(image);
  for (const seed of [2, 3]) {
    const secret = noise(96, 64, seed);
    const colourAt = (x, y) =>
      within(FACE)(x, y)
        ? pixel(secret, x, y).with(3, (x * seed * 20) % 256)
        : pixel(image, x, y).with(3, 2 * x);
    await app.upload(pngFile(picture(96, 64, colourAt)));
    await app.draw("Rectangle", image, FACE);
    await app.field("Solid").check();
    await app.field("Feather").fill("3");
    // A blur that overlaps the region must not carry its pixels out either.
    await app.stage.press("Escape");
    await app.field("Blur").check();
    await app.drag(image, [60, 50], [30, 20]);
    await expect(app.regions).toHaveCount(2);
    files.push((await app.download()).bytes);
  }
  await app.expectBackend();
  expectPixels(readPng(files[0]), readPng(files[1]), { levels: 0 });
  expect(pixel(readPng(files[0]), 12, 12)).toEqual(BLACK);
});

test("what an eraser left under alpha 0 is not saved @gpu", async ({ app }) => {
  const erased = picture(96, 64, (x, y) => pixel(image, x, y).with(3, x < 70 ? 255 : 0));
  await app.start(erased);
  await app.draw("Rectangle", image, FACE);
  const cleared = picture(96, 64, (x, y) => (x < 70 ? pixel(erased, x, y) : [0, 0, 0, 0]));
  expectPixels(await app.saved(), cleared, { levels: 0, where: outside(FACE) });
});

test("a tilt-shift's blur grows away from a sharp band @gpu", async ({ app }) => {
  const tall = noise(64, 100);
  await app.start(tall);
  await app.job("Background");
  await app.button("Tilt-shift: keep a band sharp").click();
  // The least sigma that a background starts with is 2.5.
  await app.strength.fill("160");
  await app.field("Feather").fill("31");
  const saved = await app.saved();
  expectPixels(saved, tall, { levels: 0, where: within([0, 42, 64, 58]) });
  // Row 26 lies half-way through the feather.
  expectPixels(saved, filtered(tall, gaussian(2), 8), { where: (_, y) => y === 26 });
  expectPixels(saved, filtered(tall, gaussian(4), 16), { where: (_, y) => y < 11 });
});

test("regions stay in force in every job, which says so and can remove them @gpu", async ({
  app,
  page,
}) => {
  await app.start(image, "filter=box&radius=1&grey=0");
  await app.draw("Rectangle", image, FACE);
  await app.field("Solid").check();
  await app.job("Background");
  await expect(page.locator("#carried")).toContainText("1 region from Hide");
  await app.draw("Rectangle", image, [4, 4, 60, 60]);
  await app.press("Control+a", "Delete");
  const covered = blackened(image, FACE);
  expectPixels(await app.saved(), covered, { levels: 0 });

  await app.job("Soften");
  await expect(page.locator("#carried")).toContainText("1 region from Hide");
  await app.press("Control+z", "Control+z", "Control+z", "Control+z");
  await expect(app.status).toContainText("of another job");
  await app.job("Background");
  await app.press("Control+a", "Delete");
  await app.job("Soften");
  const softened = blackened(filtered(covered, box, 1), FACE);
  expectPixels(await app.saved(), softened);
  await expect(page.locator("#messages .warning")).toHaveCount(0);
  await app.button("Remove").click();
  expectPixels(await app.saved(), filtered(image, box, 1));
  await app.button("Undo").click();
  expectPixels(await app.saved(), softened);
});
