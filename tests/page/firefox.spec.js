// The page and the package in a stock Firefox, which Playwright cannot drive.

import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { By } from "selenium-webdriver";
import firefox from "selenium-webdriver/firefox.js";
import { test as base, expect } from "./app.js";
import { expectAlike, ffmpeg, framesOf, greenShare, PATTERN, TONE } from "./clips.js";
import { asHardware, inEngineWorker, watched } from "./drivers.js";
import { load, PACKAGE } from "./library.js";
import { expectPixels, filtered, fixture, manhattan, noise, pngFile, readPng } from "./pictures.js";

/** Finds a program here, since Selenium would otherwise download one. */
function findProgram(...names) {
  const folders = [
    ...process.env.PATH.split(delimiter),
    "/Applications/Firefox.app/Contents/MacOS",
  ];
  const found = names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH.`);
  return found;
}

const { prefs } = JSON.parse(await readFile(new URL("../../webdriver.json", import.meta.url)))[
  "moz:firefoxOptions"
];

const test = base.extend({
  hasWebGpu: [true, { option: true }],
  resistsFingerprinting: [false, { option: true }],

  driver: async ({ hasWebGpu, resistsFingerprinting }, use, { outputDir }) => {
    const options = new firefox.Options()
      .setBinary(findProgram("firefox-esr", "firefox"))
      .addArguments("-headless")
      .setPreference("privacy.resistFingerprinting", resistsFingerprinting)
      .setPreference("browser.download.folderList", 2)
      .setPreference("browser.download.dir", outputDir);
    for (const name of Object.keys(prefs)) options.setPreference(name, hasWebGpu);
    const service = new firefox.ServiceBuilder(findProgram("geckodriver"))
      .setEnvironment({ ...process.env, MOZ_DISABLE_GPU_SANDBOX: "1" })
      .build();
    const driver = firefox.Driver.createSession(options, service);
    await driver.manage().setTimeouts({ script: 120_000 });
    await use(driver);
    await driver.quit();
  },
});

for (const backend of ["CPU", "GPU"]) {
  test.describe(`on the ${backend}`, () => {
    test.use({ hasWebGpu: backend === "GPU" });

    test("uploads, blurs, verifies and downloads @firefox", async ({ host, driver }, info) => {
      const [image, { outputDir }] = [noise(), info];
      await mkdir(outputDir, { recursive: true });
      await writeFile(join(outputDir, "noise.png"), pngFile(image).buffer);
      if (backend === "GPU") host.intercept = inEngineWorker(asHardware);
      const find = (selector) => driver.findElement(By.css(selector));

      await driver.get(host.url);
      await find("input[type=file]").sendKeys(join(outputDir, "noise.png"));
      await find("#radius").clear();
      await find("#radius").sendKeys("3");
      await find("#verify").click();
      await expect.poll(() => find("[role=status]").getText()).toContain("Verified on all 6,144");
      await find("#download").click();
      await expect(async () => {
        const saved = readPng(await readFile(join(outputDir, "noise-blurred.png")));
        expectPixels(saved, filtered(image, manhattan, 3));
      }).toPass({ timeout: 60_000 });
      expect(await find("#timings-summary").getText()).toContain(backend);
      expect(await find("[role=status]").getText()).not.toMatch(/GPU/);
      expect(await find("[role=alert]").getText()).toBe("");
    });
  });
}

test("opens HEIC, and saves it as JPEG @firefox", async ({ host, driver }, { outputDir }) => {
  await mkdir(outputDir, { recursive: true });
  await writeFile(join(outputDir, "photo.heic"), fixture("rgb-lossy-tagged.heic").buffer);
  await driver.get(host.url);
  await driver.findElement(By.css("input[type=file]")).sendKeys(join(outputDir, "photo.heic"));
  await driver.findElement(By.css("#download")).click();
  await expect(async () => {
    const saved = await readFile(join(outputDir, "photo-blurred.jpg"));
    // The frame's header: 8 bits, 11 rows and 19 columns.
    expect(saved.includes("ffc0001108000b0013", 0, "hex")).toBe(true);
  }).toPass({ timeout: 60_000 });
});

test.describe("with resistFingerprinting", () => {
  test.use({ hasWebGpu: false, resistsFingerprinting: true });

  test("the setting is named in place of noise, and a photo still opens @firefox", async ({
    host,
    driver,
  }, { outputDir }) => {
    const [image, find] = [noise(), (selector) => driver.findElement(By.css(selector))];
    await mkdir(outputDir, { recursive: true });
    await writeFile(join(outputDir, "a.png"), pngFile(image).buffer);
    await writeFile(join(outputDir, "a.webm"), ffmpeg(PATTERN, "webm"));
    await driver.get(`${host.url}?v=1&radius=3`);
    await expect.poll(() => find("[role=alert]").getText()).toContain("resistFingerprinting");
    await find("input[type=file]").sendKeys(join(outputDir, "a.png"));
    await find("#download").click();
    await expect(async () => {
      expectPixels(
        readPng(await readFile(join(outputDir, "a-blurred.png"))),
        filtered(image, manhattan, 3),
      );
    }).toPass({ timeout: 60_000 });
    await find("input[type=file]").sendKeys(join(outputDir, "a.webm"));
    await expect
      .poll(() => find("[role=alert]").getText())
      .toMatch(/a\.webm.*resistFingerprinting/s);
  });
});

/** Opens an empty page beside the package, and gives what runs a function there. */
async function emptyPage(host, driver) {
  host.root = PACKAGE;
  host.intercept = (file, _, response) =>
    file === "index.html" && response.writeHead(200, { "Content-Type": "text/html" }).end();
  await driver.get(host.url);
  // WebDriver would give each script a global object of its own.
  return (run, argument) =>
    driver.executeScript(
      "return window.eval(arguments[0])",
      `(${run})(${JSON.stringify(argument)})`,
    );
}

/** Runs in the page. For each frame and each small array: whether it is right, and its time. */
async function twentyOfEach() {
  const engine = await Engine.create({ backend: "gpu" });
  const picture = await engine.open(photo(64, 48));
  const screen = new OffscreenCanvas(64, 48).getContext("2d");
  const [frames, arrays] = [[], []];
  for (let x = 0; x < 20; x++) {
    const start = performance.now();
    const line = { shape: "rectangle", x, y: 0, width: 1, height: 9, effect: "fill" };
    const regions = [line, { shape: "ellipse", x, y: 20, width: 20, height: 20 }];
    const { backend, warnings } = await picture.filter({ regions, interactive: true });
    screen.drawImage(await picture.draw({ width: 64, height: 48 }), 0, 0);
    const isRight = `${screen.getImageData(x, 4, 1, 1).data}` === "0,0,0,255";
    frames.push({ backend, isRight, warnings, ms: performance.now() - start });
  }
  for (let turn = 0; turn < 20; turn++) {
    const start = performance.now();
    const outcome = await check(engine, noise(64 * 64), [64, 64], { radius: 1 });
    arrays.push({ ...outcome, ms: performance.now() - start });
  }
  return { frames, arrays, devices: seen.devices };
}

test("twenty frames open one device, and wait on no timer @firefox", async ({ host, driver }) => {
  const evaluate = await emptyPage(host, driver);
  for (const play of [load, asHardware, watched]) await evaluate(play);
  const { devices, ...calls } = await evaluate(twentyOfEach);
  expect(devices).toBe(1);
  for (const outcomes of Object.values(calls)) {
    expect(outcomes).toMatchObject(Array(20).fill({ backend: "gpu", isRight: true, warnings: [] }));
    // Left alone, Firefox reports finished work every 100 ms. Calls that waited for that would all
    // take so long, however quick the machine.
    expect(outcomes.filter(({ ms }) => ms < 80).length).toBeGreaterThanOrEqual(5);
  }
});

for (const [backend, extension] of [
  ["cpu", "mp4"],
  ["gpu", "webm"],
]) {
  test(`hides a part of a ${extension} on the ${backend}, and keeps its colours @firefox`, async ({
    host,
    driver,
  }) => {
    const size = { width: 96, height: 64 };
    const file = ffmpeg(
      `${PATTERN} ${TONE} -vf gblur=sigma=3 -colorspace bt709 -color_primaries bt709 -color_trc bt709 -crf 8 -b:v 0`,
      extension,
    );
    const evaluate = await emptyPage(host, driver);
    for (const play of [load, asHardware]) await evaluate(play);
    const { text, ...report } = await evaluate(
      async ([text, backend]) => {
        const { filterVideo } = await import("./video.js");
        const regions = [
          { shape: "rectangle", x: 0, y: 0, width: 4, height: 4, effect: "fill", color: "#00ff00" },
        ];
        const done = await filterVideo(
          await Engine.create({ backend }),
          Uint8Array.fromBase64(text),
          { regions },
        );
        return {
          backend: done.backend,
          warnings: done.warnings,
          text: (await done.blob.bytes()).toBase64(),
        };
      },
      [file.toString("base64"), backend],
    );
    expect(report).toEqual({ backend, warnings: ["Removed: other metadata."] });
    const saved = framesOf(Buffer.from(text, "base64"), size);
    // Its H.264 encoder spends few bits on the first frames.
    expectAlike(saved.slice(5), framesOf(file, size).slice(5), 3);
    expect(saved.map((frame) => greenShare(frame, [0, 0, 2, 2]))).toEqual(Array(12).fill(1));
  });
}
