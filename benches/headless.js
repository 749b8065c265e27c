// Runs the built benchmark in headless Chromium, and writes its results to the file given first.
// scripts/bench describes the other arguments.

import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { preview } from "vite";
import { HARDWARE_GPU, launchChromium, SOFTWARE_GPU } from "../scripts/chromium.js";

const { values, positionals } = parseArgs({
  options: { small: { type: "boolean" }, software: { type: "boolean" }, sizes: { type: "string" } },
  allowPositionals: true,
});
const [file, ...suites] = positionals;

const server = await preview({ root: fileURLToPath(new URL(".", import.meta.url)) });
const browser = await launchChromium(values.software ? SOFTWARE_GPU : HARDWARE_GPU);
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.on("console", (message) => {
    const text = message.text();
    const ended = text.startsWith('{"machine"') && JSON.parse(text).suites[0];
    console.error(ended ? `${ended.suite}: ${ended.seconds.toFixed(0)} s` : text);
  });
  await page.goto(String(server.resolvedUrls?.local[0]));
  const results = await page.evaluate((options) => window.runBench(options), {
    suites: suites.length ? suites : undefined,
    small: values.small,
    sizes: JSON.parse(values.sizes ?? "{}"),
  });
  writeFileSync(file, `${JSON.stringify(results)}\n`);
} finally {
  await browser.close();
  await server.close();
}
