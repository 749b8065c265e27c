// The main job in a stock Firefox, which Playwright cannot drive.

import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { By } from "selenium-webdriver";
import firefox from "selenium-webdriver/firefox.js";
import { expect, test } from "./app.js";
import { expectPixels, filtered, manhattan, noise, pngFile, readPng } from "./pictures.js";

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

test("uploads, blurs, verifies and downloads @firefox", async ({ host }, { outputDir }) => {
  const image = noise();
  await mkdir(outputDir, { recursive: true });
  await writeFile(join(outputDir, "noise.png"), pngFile(image).buffer);
  const options = new firefox.Options()
    .setBinary(findProgram("firefox-esr", "firefox"))
    .addArguments("-headless")
    .setPreference("browser.download.folderList", 2)
    .setPreference("browser.download.dir", outputDir);
  const service = new firefox.ServiceBuilder(findProgram("geckodriver")).build();
  const driver = firefox.Driver.createSession(options, service);
  const find = (selector) => driver.findElement(By.css(selector));

  try {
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
    expect(await find("[role=alert]").getText()).toBe("");
  } finally {
    await driver.quit();
  }
});
