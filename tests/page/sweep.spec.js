// The sweep of radii, and the example whose loop and shader it runs.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./app.js";
import { framesOf } from "./clips.js";
import { expectPixels, filtered, manhattan, noise } from "./pictures.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const EXAMPLE = join(ROOT, "examples/manhattan");

test("plots each way that the browser can run, shows the programs and gives a CSV @gpu", async ({
  app,
  page,
  backend,
}) => {
  const lines =
    backend === "gpu"
      ? ["Serial loop", "CPU backend", "Plain shader", "Tuned GPU path"]
      : ["Serial loop", "CPU backend"];
  await app.start(noise());
  await page.getByRole("button", { name: "Run a sweep" }).click();
  await expect(app.button("Download CSV")).toBeEnabled({ timeout: 150_000 });
  await expect(page.locator("#sweep-plot polyline")).toHaveCount(lines.length);
  await expect(page.locator("#sweep-lesson")).toContainText(/At radius 64.*CPU backend \(fft/);
  const sources = ["serial.rs", "plain.wgsl"].map((name) =>
    readFileSync(join(EXAMPLE, name), "utf8"),
  );
  expect(await page.locator("#sweep pre").allTextContents()).toEqual(sources);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  const { bytes } = await app.download(() => app.button("Download CSV").click());
  const rows = String(bytes)
    .trim()
    .split("\r\n")
    .slice(1)
    .map((row) => row.split(","));
  const expected = [1, 2, 4, 8, 16, 32, 64].flatMap((radius) =>
    lines.map((line) => [line, String(radius)]),
  );
  expect(rows.map((row) => row.slice(0, 2))).toEqual(expected);
  for (const [, , ms, , algorithm] of rows)
    expect([Number(ms) > 0, algorithm.length > 2]).toEqual([true, true]);
});

test("a wrong shader stops the sweep @gpu-only", async ({ app, page, host }) => {
  host.intercept = (file, body, response) =>
    file.endsWith("plain.wgsl") && response.writeHead(200).end(String(body).replace("5.0", "4.9"));
  await app.start(noise());
  await page.getByRole("button", { name: "Run a sweep" }).click();
  await expect(page.locator("#sweep-lesson")).toContainText(
    /radius 1, the shader's result is wrong/,
  );
  await expect(app.button("Download CSV")).toBeDisabled();
});

test("the example blurs its PGM by the definition", ({ backend: _ }, { outputDir }) => {
  mkdirSync(outputDir, { recursive: true });
  // `cargo test` builds the example there.
  const program = resolve(
    ROOT,
    process.env.CARGO_TARGET_DIR ?? "target",
    "debug/examples/manhattan",
  );
  const paths = [join(EXAMPLE, "input.pgm"), join(outputDir, "output.pgm")];
  const printed = execFileSync(program, [...paths, "3"], { encoding: "utf8", stdio: "pipe" });
  expect(printed).toMatch(/loop: .*agrees.*shader: .*agrees/s);
  const [[input], [output]] = paths.map((path) =>
    framesOf(readFileSync(path), { width: 256, height: 192 }),
  );
  expectPixels(output, filtered(input, manhattan, 3));
});
