// The page in WebKitGTK, which has Safari's engine but neither its codecs nor WebGPU.

import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Builder, By } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { inAny, portraits, shareOf } from "../api/portraits.js";
import { test as base, expect } from "./app.js";
import { clipOf, framesOf, probe, TONE } from "./clips.js";

const SIZE = { width: 192, height: 128 };

const test = base.extend({
  driver: async ({ host }, use, { outputDir }) => {
    mkdirSync(outputDir, { recursive: true });
    writeFileSync(join(outputDir, "user-dirs.dirs"), `XDG_DOWNLOAD_DIR="${outputDir}"\n`);
    const port = await findFreePort();
    const homes = ["CONFIG", "DATA", "CACHE"].map((it) => [`XDG_${it}_HOME`, outputDir]);
    const server = spawn(
      "xvfb-run",
      ["-a", "dbus-run-session", "WebKitWebDriver", `--port=${port}`],
      {
        env: { ...process.env, ...Object.fromEntries(homes) },
        detached: true,
        stdio: "ignore",
      },
    );
    try {
      const url = `http://127.0.0.1:${port}`;
      await expect(() => fetch(`${url}/status`)).toPass();
      const driver = await new Builder()
        .usingServer(url)
        .withCapabilities({ browserName: "MiniBrowser" })
        .build();
      await driver.get(`${host.url}?v=1&job=hide&effect=fill`);
      await use(driver);
      await driver.quit();
    } finally {
      process.kill(-server.pid);
    }
  },
});

/** The face is black, and all that is far from it is as it was. */
function expectHidden(saved, { data, width, faces: [face] }, levels) {
  const [left, top, right, bottom] = face;
  const near = inAny([
    { x: left - 30, y: top - 36, width: right - left + 60, height: bottom - top + 66 },
  ]);
  expect(shareOf(face, (x, y) => saved.data[4 * (y * width + x)] < 40)).toBeGreaterThan(0.95);
  // A video has one colour for 2×2 pixels, so the bar's edges run.
  const isAtEdge = (x, y) => y >= 110 && (y < 114 || (x + 2) % 64 < 4);
  const isKept = (x, y) =>
    near(x, y) ||
    (levels > 0 && isAtEdge(x, y)) ||
    [0, 1, 2].every(
      (c) =>
        Math.abs(saved.data[4 * (y * width + x) + c] - data[4 * (y * width + x) + c]) <= levels,
    );
  expect(shareOf([0, 0, SIZE.width, SIZE.height], isKept)).toBeGreaterThan(0.999);
}

/** A face that moves, above a bar of strong colours. */
function scene(count) {
  return Array.from({ length: count }, (_, at) => {
    const frame = portraits(SIZE.width, SIZE.height, [60 + 6 * at, 50, 44]);
    for (let pixel = 112 * SIZE.width; pixel < 128 * SIZE.width; pixel++) {
      frame.data.set(
        [
          [208, 32, 48],
          [32, 176, 64],
          [40, 60, 200],
        ][Math.floor((pixel % SIZE.width) / 64)],
        4 * pixel,
      );
    }
    return frame;
  });
}

const BT709 =
  "-vf scale=out_color_matrix=bt709,format=yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709";

for (const [extension, count, levels, flags] of [
  ["png", 1, 0, ""],
  ["mp4", 10, 20, `${TONE} ${BT709} -crf 8`],
  ["webm", 10, 20, `${TONE} ${BT709} -crf 4 -b:v 0`],
]) {
  test(`opens a ${extension}, hides its face and saves it @webkit`, async ({ driver }, {
    outputDir,
  }) => {
    const [frames, find] = [scene(count), (selector) => driver.findElement(By.css(selector))];
    const [input, output] = ["a", "a-blurred"].map((it) => join(outputDir, `${it}.${extension}`));
    const original = clipOf(frames, flags || "-update 1", extension);
    writeFileSync(input, original);
    const said = async () =>
      `${await find("[role=alert]").getAttribute("textContent")}|${await find("[role=status]").getAttribute("textContent")}`;

    await find("input[type=file]").sendKeys(input);
    await find("#hide-faces").click();
    await expect.poll(said).toMatch(/^\|.*Found 1 face/s);
    await find("#download").click();
    await expect.poll(async () => existsSync(output) || said()).toBe(true);

    const bytes = readFileSync(output);
    const saved = framesOf(bytes, SIZE);
    expect(saved).toHaveLength(count);
    for (const [at, frame] of frames.entries()) expectHidden(saved[at], frame, levels);
    expect(probe(bytes).sound?.hashes).toEqual(probe(original).sound?.hashes);
  });
}
