// Zoom, pan, comparing, themes and accessibility.

import AxeBuilder from "@axe-core/playwright";
import { expect, PHONE, test } from "./app.js";
import {
  changedBox,
  expectPixels,
  noise,
  npyFile,
  picture,
  pixel,
  pngFile,
  within,
} from "./pictures.js";

const image = noise();

test("at 100% the screen shows what is saved, and the original beside or under it @gpu @hardware", async ({
  app,
  page,
}) => {
  await app.start(image);
  const saved = await app.saved();
  await app.button("100%").click();
  const split = await app.shown(image);
  expectPixels(split, image, { levels: 0, where: (x) => x < 47 });
  expectPixels(split, saved, { levels: 0, where: (x) => x > 48 });

  await page.getByRole("slider", { name: "Before and after" }).press("Home");
  expectPixels(await app.shown(image), saved, { levels: 0 });

  await app.button("Original").hover();
  await page.mouse.down();
  expectPixels(await app.shown(image), image, { levels: 0 });
  await page.mouse.up();
  expectPixels(await app.shown(image), saved, { levels: 0 });
});

test("zooms and pans by wheel, drag and keys", async ({ app, page }) => {
  await app.start(image, "radius=0");
  await app.button("Compare").click();
  const level = page.locator("#zoom-level");
  const fitted = await level.textContent();
  await app.stage.press("1");
  await app.stage.press("+");
  await expect(level).toHaveText("141%");
  await app.stage.press("-");
  await app.stage.hover();
  await page.mouse.wheel(0, -300);
  await expect(level).toHaveText("200%");
  await app.stage.press("0");
  await expect(level).toHaveText(fitted);

  await app.button("100%").click();
  const from = await app.pointAt(image, 48, 32);
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(from.x + 20, from.y + 10);
  await page.mouse.up();
  const movedBy = (dx, dy) =>
    picture(96, 64, (x, y) => pixel(image, (x - dx + 96) % 96, (y - dy + 64) % 64));
  expectPixels(await app.shown(image), movedBy(20, 10), {
    levels: 0,
    where: within([20, 10, 96, 64]),
  });
  await app.stage.press("ArrowRight");
  expectPixels(await app.shown(image), movedBy(-40, 10), {
    levels: 0,
    where: within([0, 10, 56, 64]),
  });
});

test("the divider is dragged, and the wheel zooms over it", async ({ app, page }) => {
  await app.start(image);
  const divider = page.getByRole("slider", { name: "Before and after" });
  await app.drag(image, [48, 10], [23, 10]);
  await expect(divider).toHaveAttribute("aria-valuenow", "25");
  await app.button("100%").click();
  await divider.hover();
  await page.mouse.wheel(0, -300);
  await expect(page.locator("#zoom-level")).toHaveText("200%");
});

test("shows a checkerboard under transparency, in both themes", async ({ app, page }) => {
  await app.start(picture(96, 64, () => [255, 0, 0, 0]));
  const squares = async () => {
    const shown = await app.shown({ width: 40, height: 1 });
    return [...new Set(Array.from({ length: 40 }, (_, x) => pixel(shown, x, 0)[1]))];
  };
  const light = await squares();
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(app.button("Dark theme")).toHaveAttribute("aria-pressed", "true");
  const dark = await squares();
  expect([light.length, dark.length]).toEqual([2, 2]);
  expect(Math.max(...dark)).toBeLessThan(Math.min(...light));

  await app.button("Dark theme").click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test("opens version 1 of the stored preferences, and outlives damaged ones", async ({
  app,
  page,
}) => {
  await app.visit();
  for (const [stored, isDark] of [
    ['{"v":1,"theme":"dark"}', "true"],
    ["{", "false"],
  ]) {
    await page.evaluate((text) => localStorage.setItem("gpublur.preferences", text), stored);
    await page.reload();
    await expect(app.button("Dark theme")).toHaveAttribute("aria-pressed", isDark);
  }
});

const expectAccessible = async (page) =>
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

test("axe finds nothing, with everything unfolded, in both themes", async ({ app, page }) => {
  await app.start(image);
  for (const section of ["Filter", "File", "Device", "Samples"]) await app.unfold(section);
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified");
  await app.radius.fill("-1");
  await expectAccessible(page);

  await app.button("Dark theme").click();
  await app.upload(npyFile(new Float32Array(8), [2, 2, 2]));
  await expectAccessible(page);

  await app.upload([pngFile(image), pngFile(image)]);
  await app.draw("Ellipse", image, [10, 10, 40, 40]);
  await expectAccessible(page);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("draws with one finger, zooms with two, and saves", async ({ app, page }) => {
    await app.start(image);
    const touch = async (type, ...points) =>
      app.touch(type, ...(await Promise.all(points.map((point) => app.pointAt(image, ...point)))));
    for (const control of [
      app.stage,
      app.radius,
      app.button("Download"),
      app.button("Verify"),
      app.button("Original"),
      page.getByText("Your pictures never leave this device."),
    ]) {
      await expect(control).toBeInViewport({ ratio: 1 });
    }

    for (const name of await page.locator("#toolbar span:visible").all()) {
      expect((await name.boundingBox()).width).toBeGreaterThan(20);
    }

    await app.use("Rectangle");
    await touch("touchStart", [10, 10]);
    await touch("touchMove", [40, 34]);
    await touch("touchEnd");
    await app.field("Solid").tap();
    const before = await app.regions.boundingBox();

    // The first finger of a pinch begins a rectangle, which the second must take back.
    await touch("touchStart", [62, 50]);
    await touch("touchMove", [58, 46]);
    await touch("touchStart", [58, 46], [78, 46]);
    await touch("touchMove", [48, 46], [88, 46]);
    await touch("touchEnd");
    await expect(app.regions).toHaveCount(1);
    await expect
      .poll(async () => (await app.regions.boundingBox()).width / before.width)
      .toBeCloseTo(2, 1);

    await app.button("Fit").tap();
    const saved = await app.saved();
    expect(changedBox(image, saved)).toEqual([10, 10, 40, 34]);
    expectPixels(
      saved,
      picture(96, 64, () => [0, 0, 0]),
      { levels: 0, where: within([10, 10, 40, 34]) },
    );
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    await expectAccessible(page);
  });

  test("a pinch that begins on the divider zooms, and leaves it in place", async ({
    app,
    page,
  }) => {
    await app.start(image);
    const level = async () => Number.parseInt(await page.locator("#zoom-level").textContent(), 10);
    const fitted = await level();
    const { x, y } = await app.pointAt(image, 48, 32);
    await app.trace({ x, y }, { x: x - 20, y });
    await app.touch("touchStart", { x: x - 20, y }, { x: x + 20, y });
    await app.touch("touchMove", { x: x - 40, y }, { x: x + 40, y });
    await app.lift();
    expect((await level()) / fitted).toBeCloseTo(2, 1);
    const divider = page.getByRole("slider", { name: "Before and after" });
    await expect(divider).toHaveAttribute("aria-valuenow", "50");
  });
});
