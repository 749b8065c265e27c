// Links and stored items as release 0.1.0 wrote them. These tests must pass unchanged in every
// later release. Each link sets several parameters, since loading the page takes most of the time.

import { assertAnswer, isLossyWebp, jpegStep } from "../api/released-answers.js";
import { expect, test } from "./app.js";
import { framesOf } from "./clips.js";
import { expectPixels, filtered, fixture, manhattan, noise } from "./pictures.js";
import { downloadFor, expectAnswers } from "./released-links.js";

const USUAL = "edge=renormalize&steps=1&grey=0&light=stored&nan=propagate&normalize=1";
const backendOf = (app) => expect(app.page.locator("#timings-summary"));

test("version 1 links give the pictures and arrays that they gave", async ({ app }) => {
  for (const [link, ...names] of [
    [`v=1&filter=box&radius=1&${USUAL}&backend=auto&unknown=1`, "colour", "alpha", "nan spreads"],
    ["v=1&filter=box&radius=1&grey=1&light=linear&nan=ignore", "linear grey", "nan ignored"],
    ["v=1&filter=minimum&radius=0,1,1&backend=cpu", "each slice", "minimum"],
    ["v=1&filter=unsharp&radius=2", "unsharp"],
    ["v=1&filter=motion&radius=1", "motion"],
    ["v=1&filter=custom&kernel=1+2+1%0A2+4+2%0A1+2+1", "kernel"],
    ["kernel=0.5+0+0.25&normalize=0", "kernel as it is"],
    ["sigma=0.5,1.5&edge=nearest&backend=serial", "gaussian per axis, nearest"],
  ]) {
    await expectAnswers(app, link, ...names);
    await backendOf(app).toHaveText(link.includes("serial") ? /^Serial/ : /^CPU/);
  }
});

test("version 1 links give the files that they gave", async ({ app }) => {
  const isLossless = (bytes) => !isLossyWebp(bytes);
  for (const [link, name, ending, loss, isRight = () => true] of [
    ["filter=gaussian&sigma=1&radius=9&format=png", "gaussian", "png", 0],
    ["filter=disc&radius=2&edge=mirror&format=tiff", "disc, mirror", "tif", 0],
    [
      "filter=box&radius=0,1&edge=wrap&steps=2&format=webp",
      "box per axis, wrap, twice",
      "webp",
      0,
      isLossless,
    ],
    [
      "filter=motion&length=5&angle=30&edge=reflect&format=webp-lossy&quality=100",
      "motion, turned, reflect",
      "webp",
      4,
      isLossyWebp,
    ],
    [
      "filter=unsharp&sigma=1&amount=0.5&edge=constant&cval=200&format=jpeg&quality=100",
      "unsharp by half, cval",
      "jpg",
      2,
      (bytes) => jpegStep(bytes) === 1,
    ],
    ["filter=median&radius=1&format=web", "median", "jpg", 12, (bytes) => jpegStep(bytes) === 3],
  ]) {
    await app.visit(`v=1&${link}`);
    const { name: fileName, bytes } = await downloadFor(app, name);
    const [{ data }] = framesOf(bytes, { width: 6, height: 5 });
    assertAnswer(
      data.filter((_, at) => at % 4 === 1),
      name,
      loss,
    );
    expect([fileName.split(".").at(-1), isRight(bytes)], link).toEqual([ending, true]);
  }
  expect(isLossyWebp((await downloadFor(app, "alpha")).bytes), "web, with alpha").toBe(true);

  await app.visit("v=1&filter=maximum&radius=20&format=pnm&maxSide=2");
  await app.upload(fixture("rgb.png"));
  const { bytes } = await app.download();
  expect(bytes.toString("latin1")).toMatch(/^P6\s2\s1\s/);
  // These are the greatest levels in that picture.
  expect([...bytes.subarray(-6)]).toEqual([164, 150, 200, 164, 150, 200]);
});

test("a link's radius is 5 with a version, and otherwise follows the picture", async ({ app }) => {
  const wide = noise(640, 1);
  for (const [link, radius] of [
    ["v=1", 5],
    ["v=1&filter=manhattan&radius=auto", 8],
    ["steps=1", 8],
  ]) {
    await app.start(wide, link);
    expectPixels(await app.saved(), filtered(wide, manhattan, radius));
  }
});

test("a link's missing and bad values get their defaults, with a notice", async ({ app, page }) => {
  await app.visit("v=1&filter=custom&edge=other");
  await expect(page.getByText(/link's edge/)).toBeVisible();
  assertAnswer((await downloadFor(app, "kernel")).bytes.subarray(-30), "kernel");
});

test("a version 1 link names its adapters @gpu-only", async ({ app, page }) => {
  await expectAnswers(
    app,
    "v=1&radius=2&adapters=high-performance,low-power,fallback",
    "manhattan",
  );
  await backendOf(app).toHaveText(/^GPU/);
  await app.radius.fill("1");
  await expect(page).toHaveURL(
    /\?v=1&radius=1&backend=gpu&adapters=high-performance,low-power,fallback$/,
  );
});

test("version 1 items set the theme, and give this browser's ranking to the engine", async ({
  app,
  page,
}) => {
  // A ranking's own text may change in any release, so this looks only for its arrival.
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    globalThis.posted = "";
    Worker.prototype.postMessage = function (...call) {
      globalThis.posted += JSON.stringify(call[0]);
      postMessage.apply(this, call);
    };
  });
  await page.goto(`${app.url}manifest.webmanifest`);
  const own = await page.evaluate(() => navigator.userAgent);
  for (const [theme, colorScheme, isDark, browser] of [
    ['"dark"', "light", "true", own],
    ["null", "dark", "true", own],
    ['"light"', "dark", "false", "Mozilla/5.0"],
  ]) {
    await page.evaluate((items) => Object.assign(localStorage, items), {
      "gpublur.preferences": `{"v":1,"theme":${theme}}`,
      "gpublur.ranking": `{"v":1,"browser":"${browser}","ranking":"earlier timings"}`,
    });
    await page.emulateMedia({ colorScheme });
    await app.visit();
    await app.expectBackend();
    await expect(app.button("Dark theme")).toHaveAttribute("aria-pressed", isDark);
    expect(await page.evaluate(() => posted.includes("earlier timings"))).toBe(browser === own);
  }
});
