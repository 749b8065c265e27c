// Each job's screen: which controls it has, and that they and its warnings have room.

import AxeBuilder from "@axe-core/playwright";
import { portraits } from "../api/portraits.js";
import { expect, PHONE, test } from "./app.js";
import { clipOf } from "./clips.js";
import { file, fixture, noise, npyFile, pngFile } from "./pictures.js";

const image = noise();
const frames = [60, 64, 68].map((x) => portraits(160, 120, [x, 60, 50]));

/** Takes the page through every job, with as many controls and notices as each can have. */
async function tour(app, look) {
  await app.start(fixture("rgb-tagged.png"));
  await expect(app.page.locator("#speed-up")).toContainText("serial speed");
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified");
  await look("Soften");
  await app.job("Hide");
  await app.download();
  await expect(app.status).toContainText("Nothing in it is hidden");
  await look("Hide, with nothing hidden");
  await app.upload(npyFile(new Float32Array(16), [2, 2, 2, 2]));
  await look("Soften, on an array");

  await app.upload([file("a.mp4", clipOf(frames)), pngFile(image)]);
  await app.use("Hide faces");
  await expect(app.status).toContainText("Found 1 face");
  await app.drag(frames[0], [60, 60]);
  await look("Hide, with a face left visible");
  await app.draw("Rectangle", frames[0], [10, 10, 30, 30]);
  await look("Hide, with a region in a clip");
  await app.job("Background");
  await app.button("Tilt-shift: keep a band sharp").click();
  await look("Background");
  await app.upload(file("empty.png", ""));
  await look("an error");
}

test.describe("at 1366×768", () => {
  test.use({ viewport: { width: 1366, height: 768 } });

  test("each job's controls fit without scrolling @gpu", async ({ app, page }) => {
    await tour(app, async (name) => {
      await app.settled();
      const overflow = await page.evaluate(() =>
        ["html", ".controls", "#messages"].map((selector) => {
          const { scrollHeight, clientHeight } = document.querySelector(selector);
          return scrollHeight - clientHeight;
        }),
      );
      expect.soft(overflow, name).toEqual([0, 0, 0]);
    });
  });
});

for (const [width, height] of [
  [375, 667],
  [320, 568],
]) {
  test.describe(`at ${width} pixels`, () => {
    test.use({ ...PHONE, viewport: { width, height } });

    test("no notice covers a control or a warning", async ({ app, page }) => {
      /** Runs in the page. Names each control or warning that is in view, but lies under something else. */
      function covered() {
        const all = document.querySelectorAll(
          "button, input:not(.unseen), summary, .warning, .attention, #error",
        );
        return [...all].flatMap((element) => {
          const { x, y, width, height } = element.getBoundingClientRect();
          const [across, down] = [x + width / 2, y + height / 2];
          const frame = (
            element.closest(".controls, #batch-files") ?? document.body
          ).getBoundingClientRect();
          const isInView =
            height > 0 && down > frame.top && down < frame.bottom && across < frame.right;
          if (!isInView || !element.checkVisibility({ visibilityProperty: true })) return [];
          const own = element.closest("li") ?? element;
          return own.contains(document.elementFromPoint(across, down)) ||
            element.ariaDisabled === "true"
            ? []
            : [element.outerHTML];
        });
      }
      await tour(app, async (name) => {
        await app.settled();
        expect.soft(await page.evaluate(covered), name).toEqual([]);
        expect
          .soft((await page.locator(".controls").boundingBox()).height, name)
          .toBeGreaterThanOrEqual(120);
        expect
          .soft(await page.evaluate(() => document.documentElement.scrollWidth), name)
          .toBe(width);
        for (const warning of await page.locator("#messages .warning, #error:not(:empty)").all()) {
          await expect.soft(warning, name).toBeInViewport({ ratio: 0.99, timeout: 2000 });
        }
      });
    });
  });
}

test("each job has only its own controls", async ({ app, page }) => {
  const controls = {
    Soften: [
      app.radius,
      app.field("Greyscale"),
      page.locator("#filter-section"),
      page.locator("#chart"),
    ],
    Hide: [page.locator("#hide-faces"), app.button("Everything")],
    Background: [page.locator("#tilt-shift"), app.field("Kind")],
  };
  await app.start(image);
  for (const job of Object.keys(controls)) {
    if (job !== "Soften") await app.job(job);
    for (const [owner, own] of Object.entries(controls)) {
      for (const control of own) await expect(control).toBeVisible({ visible: owner === job });
    }
    await expect(app.strength).toBeVisible({ visible: job !== "Soften" });
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  }
  await app.unfold("Timings");
  await expect(page.locator("#chart")).toBeVisible();
});
