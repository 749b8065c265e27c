// Hiding parts of a picture, by mouse and by keyboard.

import { expect, test } from "./app.js";
import {
  changedBox,
  expectPixels,
  file,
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

test("hides two things, and leaves every other pixel as it was @gpu", async ({ app, page }) => {
  await app.start(image);
  await app.draw("Rectangle", image, FACE);
  // A small region gets the least default sigma, which is 8.
  await expect(app.radius).toHaveValue("32");
  await expect(page.getByText("For text and numbers, use Solid")).toBeVisible();
  await app.draw("Ellipse", image, PLATE);
  await app.field("Solid").check();
  await app.field("Colour").fill("#ff8000");

  let saved = await app.saved();
  expectPixels(saved, image, { levels: 0, where: outside(FACE, PLATE) });
  // The blur reaches the solid region, and reads its colour.
  const filled = picture(96, 64, (x, y) => pixel(within(PLATE)(x, y) ? saved : image, x, y));
  expectPixels(saved, filtered(filled, gaussian(8), 32), { where: within(FACE) });
  expect(pixel(saved, 72, 42)).toEqual([255, 128, 0, 255]);
  expect(pixel(saved, 54, 30)).toEqual(pixel(image, 54, 30));

  await app.regions.first().click();
  await app.radius.fill("4");
  saved = await app.saved();
  expectPixels(saved, filtered(image, gaussian(1), 4), { where: within(FACE) });
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified");
});

test("a thin region across a strong one does not uncover it, and a slip draws none", async ({
  app,
  page,
}) => {
  await app.start(image);
  await app.draw("Rectangle", image, FACE);
  await app.drag(image, [2, 20], [50, 23]);
  await app.radius.fill("2");
  await expect(app.regions).toHaveCount(2);
  const { x, y } = await app.pointAt(image, 70, 50);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 4, y + 4);
  await page.mouse.up();
  expectPixels(await app.saved(), filtered(image, gaussian(8), 32), { where: within(FACE) });
  await expect(app.regions).toHaveCount(2);
});

test("moves, resizes, deletes, undoes and redoes", async ({ app, page }) => {
  const changed = async () => changedBox(image, await app.saved());
  await app.start(image, "radius=0");
  await app.draw("Rectangle", image, FACE);
  await app.field("Solid").check();
  await app.drag(image, [25, 22], [45, 27]);
  expect(await changed()).toEqual([30, 15, 60, 39]);
  await app.drag(image, [60, 39], [70, 50]);
  expect(await changed()).toEqual([30, 15, 70, 50]);
  await app.button("Delete region").click();
  expect(await changed()).toBeNull();

  await app.button("Undo").click();
  await app.button("Undo").click();
  await page.keyboard.press("Control+z");
  expect(await changed()).toEqual(FACE);
  await app.button("Redo").click();
  expect(await changed()).toEqual([30, 15, 60, 39]);
});

test("paints, pixelates, feathers and inverts", async ({ app }) => {
  await app.start(image);
  await app.button("Brush").click();
  await app.field("Brush width").fill("8");
  await app.drag(image, [10, 10], [60, 10], [60, 50]);
  await app.field("Solid").check();
  let saved = await app.saved();
  expect([pixel(saved, 35, 10), pixel(saved, 60, 30)]).toEqual([BLACK, BLACK]);
  expectPixels(saved, image, { levels: 0, where: outside([5, 5, 65, 15], [55, 5, 65, 55]) });
  await app.button("Delete region").click();

  await app.draw("Rectangle", image, [16, 16, 48, 48]);
  await app.field("Pixelate").check();
  await app.radius.fill("16");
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

  await app.field("Invert: keep this part sharp").check();
  saved = await app.saved();
  expectPixels(saved, image, { levels: 0, where: within([16, 16, 48, 48]) });
  expect(pixel(saved, 80, 5)).toEqual(BLACK);
});

test("a solid region owes nothing to what lay under it, even where that is clear @gpu", async ({
  app,
}) => {
  const files = [];
  await app.visit();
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

test("a weak box on an inverted background does not bring it back", async ({ app }) => {
  await app.start(image);
  await app.draw("Rectangle", image, FACE);
  await app.field("Invert: keep this part sharp").check();
  await app.radius.fill("40");
  await app.draw("Rectangle", image, PLATE);
  await app.radius.fill("2");
  expectPixels(await app.saved(), filtered(image, gaussian(10), 40), { where: within(PLATE) });
});

test("works wholly by keyboard", async ({ app, page }) => {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const tabTo = async (target, key = "Tab") => {
    for (let stop = 0; stop < 30; stop++) {
      if (await target.evaluate((element) => element === document.activeElement)) break;
      await press(key);
    }
    await expect(target).toBeFocused();
  };
  const choosing = page.waitForEvent("filechooser");
  await app.visit();
  await tabTo(page.locator("input[type=file]"));
  await press("Space");
  await (await choosing).setFiles(pngFile(image));
  await app.settled();

  await tabTo(app.button("Rectangle"));
  await press("Enter", "Enter");
  await expect(app.regions).toBeFocused();
  await press("Alt+ArrowUp", "Alt+ArrowUp", "Alt+Shift+ArrowRight");
  await tabTo(app.field("Blur").and(page.getByRole("radio")));
  await press("ArrowRight", "ArrowRight");
  await tabTo(app.button("Download"), "Shift+Tab");
  const save = async () => readPng((await app.download(() => press("Enter"))).bytes);
  expect(changedBox(image, await save())).toEqual([40, 22, 57, 38]);

  await press("b", "Enter", ...Array(12).fill("ArrowDown"), "Enter");
  await tabTo(app.regions.first(), "Shift+Tab");
  await press("Delete");
  await tabTo(app.button("Download"), "Shift+Tab");
  const [left, top, right, bottom] = changedBox(image, await save());
  // The stroke is four pixels wide, from the centre. The rectangle began at 40, 22.
  expect(Math.min(left - 45, top - 29, 51 - right)).toBeGreaterThanOrEqual(0);
  expect(bottom).toBeGreaterThan(44);
});

test("warns before unsaved regions are lost", async ({ app, page }) => {
  const asked = [];
  page.on("dialog", (dialog) => {
    asked.push(dialog.type());
    dialog.dismiss();
  });
  await app.start(image);
  await app.draw("Rectangle", image, FACE);
  await app.upload(file("empty.png", ""));
  expect(asked).toEqual([]);
  await app.upload(pngFile(noise(8, 8)));
  await page.close({ runBeforeUnload: true });
  await expect.poll(() => asked).toEqual(["confirm", "beforeunload"]);
  await expect(app.regions).toHaveCount(1);

  expectPixels(await app.saved(), image, { levels: 0, where: outside(FACE) });
  await app.upload(pngFile(noise(8, 8)));
  await expect(app.regions).toHaveCount(0);
  expect(asked).toHaveLength(2);
});
