// Runs the built benchmark, and writes a line for each suite to the file given first. Each suite
// has a process of its own, so that a crash or a hang costs only that suite. scripts/bench
// describes the other arguments.

import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { preview } from "vite";
import { HARDWARE_GPU, launchChromium, SOFTWARE_GPU } from "../scripts/chromium.js";
import { messageOf } from "./measure/record.js";
import { checkNames, SUITES } from "./run.js";
import { FULL } from "./sizes.js";

/** @import { Results } from "./types.js" */

const ROOT = fileURLToPath(new URL(".", import.meta.url));

const { values, positionals } = parseArgs({
  options: { small: { type: "boolean" }, software: { type: "boolean" }, sizes: { type: "string" } },
  allowPositionals: true,
});
const [file, ...named] = positionals;
const sizes = JSON.parse(values.sizes ?? "{}");
checkNames(
  named.filter((suite) => suite !== "native"),
  sizes,
);
/** The page stops a slow suite itself and keeps its rows, so it is given a minute more. */
const limitMs = 1000 * ((sizes.suiteLimitSeconds ?? FULL.suiteLimitSeconds) + 60);

/** @type {(suite: string, url: string) => Promise<Results>} */
async function runInBrowser(suite, url) {
  const browser = await launchChromium(values.software ? SOFTWARE_GPU : HARDWARE_GPU);
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.on("console", (message) => {
      if (!message.text().startsWith('{"machine"')) console.error(message.text());
    });
    await page.goto(url);
    const options = { suites: [suite], small: values.small, sizes };
    return await Promise.race([
      page.evaluate((options) => window.runBench(options), options),
      sleep(limitMs, undefined, { ref: false }).then(() => {
        throw new Error("The browser stopped answering.");
      }),
    ]);
  } finally {
    await browser.close();
  }
}

/** @returns {Results} */
function runNatively() {
  const cargo = ["--release", "--manifest-path", `${ROOT}native/Cargo.toml`];
  // Built first, so that the time limit is for the run alone.
  execFileSync("cargo", ["build", ...cargo], { stdio: "inherit" });
  const words = ["run", "--quiet", ...cargo, "--", ...(values.small ? ["--small"] : [])];
  return JSON.parse(execFileSync("cargo", words, { encoding: "utf8", timeout: limitMs }));
}

writeFileSync(file, "");
const server = await preview({ root: ROOT });
const url = String(server.resolvedUrls?.local[0]);
for (const suite of named.length ? named : [...Object.keys(SUITES), "native"]) {
  /** @type {Results} */
  let results;
  try {
    results = suite === "native" ? runNatively() : await runInBrowser(suite, url);
  } catch (error) {
    results = { machine: "", suites: [{ suite, seconds: 0, rows: [], failure: messageOf(error) }] };
  }
  const [{ seconds, failure }] = results.suites;
  console.error(`${suite}: ${failure ?? `${seconds.toFixed(0)} s`}`);
  appendFileSync(file, `${JSON.stringify(results)}\n`);
}
await server.close();
