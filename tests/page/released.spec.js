// Links and preferences as release 0.1.0 stored them. These tests must pass unchanged in every
// later release.

import { expect, test } from "./app.js";
import { box, expectPixels, filtered, gaussian, manhattan, noise } from "./pictures.js";

const image = noise();

test("version 1 links give the pictures that they gave", async ({ app }) => {
  for (const [link, expected] of [
    ["v=1&radius=2", filtered(image, manhattan, 2)],
    ["v=1&filter=gaussian&sigma=0.75&edge=nearest", filtered(image, gaussian(0.75), 3, "nearest")],
    ["v=1&filter=box&radius=1,3&edge=wrap", filtered(image, box, [1, 3], "wrap")],
    ["v=1&filter=custom&kernel=1+1+1%0A1+1+1%0A1+1+1", filtered(image, box, 1)],
    ["sigma=0.5", filtered(image, gaussian(0.5), 2)],
  ]) {
    await app.start(image, link);
    expectPixels(await app.saved(), expected);
  }
});

test("every parameter of a version 1 link is taken", async ({ app, page }) => {
  const filter = "filter=disc&radius=7&edge=mirror&steps=2&grey=1&light=linear";
  await app.visit(`v=1&${filter}&format=jpeg&quality=85&backend=serial`);
  await app.settled();
  for (const [id, value] of Object.entries({
    filter: "disc",
    radius: "7",
    edge: "mirror",
    steps: "2",
    format: "jpeg",
    quality: "85",
  })) {
    await expect(page.locator(`#${id}`)).toHaveValue(value);
  }
  await expect(page.locator("#grey")).toBeChecked();
  await expect(page.locator("#light")).toBeChecked();
  await expect(page.locator("#timings-summary")).toHaveText(/^Serial/);
});

test("a version 1 link names its adapters @gpu-only", async ({ app, page }) => {
  await app.start(image, "v=1&adapters=fallback");
  await app.radius.fill("1");
  await expect(page).toHaveURL(/backend=gpu&adapters=fallback/);
});

test("version 1 preferences set the theme", async ({ app, page }) => {
  await app.visit();
  for (const [theme, colorScheme, isDark] of [
    ['"dark"', "light", "true"],
    ['"light"', "dark", "false"],
    ["null", "dark", "true"],
  ]) {
    const stored = `{"v":1,"theme":${theme}}`;
    await page.evaluate((text) => localStorage.setItem("gpublur.preferences", text), stored);
    await page.emulateMedia({ colorScheme });
    await page.reload();
    await expect(app.button("Dark theme")).toHaveAttribute("aria-pressed", isDark);
  }
});
