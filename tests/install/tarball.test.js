// The `npm pack` tarball of pkg/, installed in an empty project and used in each way it promises.

import assert from "node:assert/strict";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import * as vite7 from "vite7";
import webpack from "webpack";
import { launchChromium, SOFTWARE_GPU } from "../../scripts/chromium.js";
import { ffmpeg, PATTERN } from "../page/clips.js";
import {
  addConsumer,
  assertBlursInNode,
  npmProject,
  pack,
  REPOSITORY,
  run,
  serve,
} from "./project.js";

const folder = addConsumer(npmProject(pack()));
const clip = ffmpeg(PATTERN, "webm");
const browser = await launchChromium(SOFTWARE_GPU);
after(() => browser.close());

const IN_BROWSER = { timeout: 120_000 };

async function assertBlursInBrowser(url) {
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("response", (reply) => reply.status() >= 400 && faults.push(`${reply.url()} is missing`));
  await page.route("**/clip.webm", (route) => route.fulfill({ body: clip }));
  await page.goto(url);
  assert.deepEqual(faults, []);
  for (const place of ["page", "worker"]) {
    for (const backend of ["gpu", "cpu"]) {
      const result = await page.evaluate((on) => window.blurOn[on.place](on.backend), {
        place,
        backend,
      });
      const right = {
        backend,
        warnings: [],
        usedWorkers: backend === "cpu",
        lazy: "WEBPVP8 ",
        faces: [],
        wrong: 0,
      };
      assert.deepEqual({ place, ...result }, { place, ...right });
    }
  }
  assert.deepEqual(await page.evaluate(() => window.slimVideo()), { frames: 12, width: 3 });
  assert.deepEqual(faults, []);
  await page.close();
}

test("holds its README and licences, and brings no other package", () => {
  const files = readdirSync(join(folder, "node_modules/gpublur"));
  for (const name of ["README.md", "LICENSE-MIT", "LICENSE-APACHE", "THIRD-PARTY-LICENSES.txt"]) {
    assert.ok(files.includes(name), `${name} is missing`);
  }
  const packages = readdirSync(join(folder, "node_modules")).filter((name) => name[0] !== ".");
  assert.deepEqual(packages, ["gpublur"]);
});

test("blurs in Node", () => assertBlursInNode(folder));

test("gives TypeScript exact types", () => {
  const tsc = join(REPOSITORY, "node_modules/.bin/tsc");
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"];
  assert.equal(run(folder, tsc, ...flags, "types.ts", "released.ts"), "");
  assert.equal(run(folder, tsc, ...flags, "--lib", "es2022", "without-dom.ts"), "");
});

test("blurs on a page and in a worker, with no bundler", IN_BROWSER, async () => {
  await assertBlursInBrowser(`${await serve(folder)}plain.html`);
});

test("blurs on a page and in a worker, built by Vite", IN_BROWSER, async () => {
  await vite.build({ root: folder, logLevel: "warn" });
  await assertBlursInBrowser(`${await serve(join(folder, "dist"))}index.html`);
});

for (const { version, createServer } of [vite7, vite]) {
  test(
    `blurs on a page and in a worker, under the dev server of Vite ${version}`,
    IN_BROWSER,
    async (t) => {
      // Vite's build leaves this at "production", which a dev server in the same process would inherit.
      delete process.env.NODE_ENV;
      // The folder holds other tests' pages too.
      const optimizeDeps = { entries: "index.html", force: true };
      const server = await createServer({ root: folder, logLevel: "warn", optimizeDeps });
      t.after(() => server.close());
      await server.listen();
      await assertBlursInBrowser(server.resolvedUrls.local[0]);
    },
  );
}

/** Serves a bundler's output, whose entry is page.js. */
async function assertBundleBlurs(out) {
  cpSync(join(folder, "index.html"), join(out, "index.html"));
  await assertBlursInBrowser(`${await serve(out)}index.html`);
}

test("blurs on a page and in a worker, built by webpack", IN_BROWSER, async () => {
  const output = { path: join(folder, "webpacked"), filename: "page.js" };
  const config = {
    mode: "production",
    context: folder,
    entry: "./page.js",
    output,
    performance: false,
  };
  const stats = await promisify(webpack)(config);
  assert.equal(stats.toString("errors-warnings"), "webpack compiled successfully");
  await assertBundleBlurs(output.path);
});

for (const splitting of [false, true]) {
  test(
    `blurs on a page and in a worker, built by esbuild ${splitting ? "with" : "without"} splitting`,
    IN_BROWSER,
    async () => {
      const outdir = join(folder, `esbuilt-${splitting}`);
      const entryPoints = ["page.js", "bundled-worker.js"];
      const options = {
        absWorkingDir: folder,
        entryPoints,
        outdir,
        bundle: true,
        format: "esm",
        splitting,
      };
      assert.deepEqual((await esbuild.build(options)).warnings, []);
      // With splitting, what loads on demand is in chunks of its own.
      assert.equal(statSync(join(outdir, "page.js")).size < 200_000, splitting);
      await assertBundleBlurs(outdir);
    },
  );
}
