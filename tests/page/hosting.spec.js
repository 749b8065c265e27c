// Size, privacy, offline use and new deploys.

import { cp, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { portraits } from "../api/portraits.js";
import { expect, SITE, test } from "./app.js";
import { ffmpeg, PATTERN, probe } from "./clips.js";
import { expectPixels, file, filtered, fixture, manhattan, noise, pngFile } from "./pictures.js";
import { startHost } from "./server.js";

const image = noise(48, 32);
/** The site under test has a quick build, which is larger than the one that visitors get. */
const RELEASE_WASM = resolve(
  process.env.CARGO_TARGET_DIR ?? "target",
  "wasm/release/core/core_bg.wasm",
);

test("a first visit takes at most 1.4 MB, gzipped @size", async ({ app, host }) => {
  await app.visit();
  await app.expectBackend();
  // By then the codecs' worker has loaded too.
  await expect(app.page.locator("#file-size")).toHaveText(/\d/);
  const files = new Map(host.requests.map(({ file, body }) => [file, body]));
  expect([...files].filter(([, body]) => !body)).toEqual([]);
  const wasm = [...files.keys()].filter((file) => file.endsWith(".wasm"));
  expect(wasm).toEqual([expect.stringMatching(/core_bg\.wasm$/)]);
  files.set(wasm[0], await readFile(RELEASE_WASM));
  const bytes = [...files.values()].reduce((sum, body) => sum + gzipSync(body).length, 0);
  expect(bytes).toBeLessThanOrEqual(1_400_000);
});

test("a failed download of the engine says what to do, and the next file tries again", async ({
  app,
  host,
}) => {
  host.intercept = (file, _, response) => file.endsWith(".wasm") && response.destroy();
  await app.visit();
  await expect(app.alert).toHaveText(/engine could not be loaded.*Check your connection/);
  host.intercept = undefined;
  await app.upload(pngFile(image));
  expectPixels(await app.saved(), filtered(image, manhattan, 5));
});

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  const stored = (page) =>
    page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");

  /** The code for video is the last of the files that load in idle time. */
  const allStored = (page) =>
    expect
      .poll(() =>
        page.evaluate(async () => {
          const cache = await caches.open((await caches.keys())[0]);
          return (await cache.keys()).some(({ url }) => url.endsWith("library-video.js"));
        }),
      )
      .toBe(true);

  async function work(app) {
    await app.upload(pngFile(image));
    await app.button("Verify").click();
    await expect(app.status).toContainText("Verified");
    expectPixels(await app.saved(), filtered(image, manhattan, 5));
  }

  test("is installable, and works with its host gone", async ({ app, page, host }) => {
    await app.visit();
    await stored(page);
    const devtools = await page.context().newCDPSession(page);
    const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
    // Playwright's pages are private ones, which no browser installs from.
    expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
    host.stop();
    await app.visit("v=1&radius=5");
    await work(app);
  });

  test("fetches the heavy codecs and the face detector in idle time, and then has them offline", async ({
    app,
    page,
    host,
  }) => {
    const heavy = () =>
      host.requests.map(({ file }) => file).filter((file) => /heavy|webp_enc|faces/.test(file));
    async function useAll() {
      await app.visit("format=webp-lossy");
      await app.upload(fixture("rgb-lossy-tagged.heic"));
      await expect(app.status).toContainText(/Removed.*GPS/);
      const { name, bytes } = await app.download();
      expect([name, bytes.includes("VP8 ")]).toEqual(["rgb-lossy-tagged-blurred.webp", true]);
      const portrait = pngFile(portraits(120, 140, [60, 70, 50]));
      await app.upload([portrait, portrait]);
      await app.use("Hide faces");
      await expect(app.status).toContainText("Found 2 faces in 2 files");
      await app.download();
    }
    await app.visit();
    await stored(page);
    expect(heavy()).toEqual([]);
    await allStored(page);
    expect(heavy()).toHaveLength(4);
    host.stop();
    await useAll();
    // Alpha, which a recording of a canvas has, takes one more worker under the page's policy.
    await app.upload(file("a.webm", ffmpeg(`${PATTERN} -pix_fmt yuva420p`, "webm")));
    await expect(app.field("Time")).toBeVisible();
    expect(probe((await app.download()).bytes).video.times).toHaveLength(12);
  });

  test("loads when the host stalls half-way through the page", async ({ app, page, host }) => {
    await app.visit();
    await stored(page);
    host.intercept = (file, body, response) => {
      if (file !== "index.html") return false;
      response.writeHead(200, { "Content-Type": "text/html" }).write(body.subarray(0, 4000));
      return true;
    };
    await app.visit("v=1");
    await work(app);
  });

  test("no request leaves while a picture is worked on, and the policy lets none", async ({
    app,
    page,
    host,
    context,
  }) => {
    await app.visit();
    await stored(page);
    await allStored(page);
    await app.visit();
    await app.expectBackend();
    const requested = [];
    context.on("request", (request) => requested.push(request.url()));
    host.requests.length = 0;
    await work(app);
    expect(
      requested.filter((url) => !url.startsWith(`${host.url}app-`) && !url.startsWith("blob:")),
    ).toEqual([]);
    // The browser itself looks for a newer service worker some time after each visit.
    expect(host.requests.filter(({ file }) => file !== "service-worker.js")).toEqual([]);

    const other = await startHost(SITE);
    const reach = (url) =>
      fetch(url, { mode: "no-cors" }).then(
        () => "reached",
        () => "refused",
      );
    const worker = page.workers().findLast((each) => each.url().endsWith("/worker/engine.js"));
    const outcomes = [
      await page.evaluate(reach, other.url),
      await worker.evaluate(reach, other.url),
    ];
    other.stop();
    expect(outcomes).toEqual(["refused", "refused"]);
    expect(other.requests).toEqual([]);
  });

  test("a new deploy replaces page, workers and wasm together", async ({ app, page, host }, {
    outputDir,
  }) => {
    await cp(SITE, outputDir, { recursive: true });
    const folder = (await readdir(outputDir)).find((name) => name.startsWith("app-"));
    await rename(join(outputDir, folder), join(outputDir, "app-next"));
    for (const name of ["index.html", "manifest.webmanifest", "service-worker.js"]) {
      const text = await readFile(join(outputDir, name), "utf8");
      await writeFile(join(outputDir, name), text.replaceAll(folder.slice("app-".length), "next"));
    }
    await app.visit();
    await stored(page);

    // A tab that is already open goes on, although its files have left the host.
    host.root = outputDir;
    await work(app);

    // A visit makes the browser look for a new service worker, but so does starting a worker. It
    // may therefore be there already, so this waits for the outcome and not for an event.
    await app.visit();
    await expect
      .poll(() =>
        page.evaluate(async () => {
          const { installing, waiting } = await navigator.serviceWorker.ready;
          return (
            (await caches.keys()).some((name) => name.endsWith("next")) && !installing && !waiting
          );
        }),
      )
      .toBe(true);
    expect(host.requests.some(({ file }) => /^app-next.*\.wasm$/.test(file))).toBe(true);

    host.stop();
    await app.visit();
    await work(app);
    expect(page.workers().map((worker) => worker.url().includes("/app-next/"))).not.toContain(
      false,
    );
  });
});
