// Trunk's post-build hook. Puts the page's scripts, styles and wasm in one folder named by their
// content, points index.html at it, and tells the service worker what to keep.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { build } from "rolldown";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const STAGING = process.env.TRUNK_STAGING_DIR;
if (!STAGING) throw new Error("Trunk runs this script. Use scripts/build or scripts/serve.");

/** The package as Trunk.toml has built it for the page. */
const PACKAGE = join(ROOT, "target/page");
/** The heavy codecs and the face detector. */
const LAZY_FILES = ["heavy_bg.wasm", "webp_enc_simd.js", "webp_enc_simd.wasm", "faces.bin"];
/** The service worker stores these once the page is idle, or sooner if they are needed. */
const ON_DEMAND = [...LAZY_FILES, "mediabunny.worker.js", "library-video.js"];
/** These are stored only once they have been used. */
const MODELS = ["text.bin", "person.bin"];
const LICENCES = "THIRD-PARTY-LICENSES.txt";

const html = readFileSync(join(STAGING, "index.html"), "utf8");
const manifest = readFileSync(join(ROOT, "www/manifest.webmanifest"), "utf8");
const serviceWorker = readFileSync(join(ROOT, "www/service-worker.js"), "utf8");
/** `trunk serve` adds an inline script that reloads the page. */
const isServed = html.includes("__TRUNK_ADDRESS__");

/**
 * The library finds its wasm and its CPU worker beside its own code, so all three go in worker/.
 * @param {Record<string, string>} input The source of each script, by its path in the site.
 * @param {string} chunkFileNames The paths of the scripts that those share, or load later.
 */
async function bundle(input, chunkFileNames) {
  const { output } = await build({
    cwd: ROOT,
    input,
    resolve: {
      alias: { "gpublur/video": join(PACKAGE, "video.js"), gpublur: join(PACKAGE, "gpublur.js") },
    },
    // The paths in tsconfig.json lead to the library's types, not its code.
    tsconfig: false,
    write: false,
    output: { minify: !isServed, chunkFileNames },
  });
  return output.filter((file) => file.type === "chunk");
}

/** The example's loop, as a wasm module for the sweep of radii. Under scripts/test, clippy compiles it. */
function compileSerialLoop() {
  const out = join(ROOT, "target/serial.wasm");
  const words =
    "--edition 2024 --target wasm32-unknown-unknown --crate-type cdylib -O -Clto -Cstrip=symbols";
  const compiler = process.env.RUSTC_WORKSPACE_WRAPPER ?? "rustc";
  execFileSync(compiler, [...words.split(" "), "www/app/sweep/serial_exports.rs", "-o", out], {
    cwd: ROOT,
  });
  return readFileSync(out);
}

/** @param {string} text @param {string | RegExp} old @param {(found: string) => string} make */
function replace(text, old, make) {
  const changed = text.replace(old, make);
  if (changed === text) throw new Error(`Nothing in the page matches ${old}.`);
  return changed;
}

const scripts = await Promise.all([
  bundle({ main: "www/app/main.js" }, "main-[name].js"),
  bundle(
    {
      "worker/engine": "www/app/worker/engine.js",
      "worker/hash": "www/app/worker/hash.js",
      "worker/sweep": "www/app/sweep/worker.js",
      "worker/measure": "www/app/worker/measure.js",
      "worker/verify": "www/app/worker/verify.js",
      "worker/cpu-worker": join(PACKAGE, "cpu-worker.js"),
    },
    "worker/library-[name].js",
  ),
]);

/** @type {Map<string, Buffer | string>} */
const app = new Map(scripts.flat().map(({ fileName, code }) => [fileName, code]));
app.set("worker/core_bg.wasm", readFileSync(join(PACKAGE, "core_bg.wasm")));
for (const name of [...LAZY_FILES, ...MODELS])
  app.set(`worker/${name}`, readFileSync(join(PACKAGE, name)));
app.set(
  "worker/mediabunny.worker.js",
  readFileSync(join(ROOT, "node_modules/mediabunny/dist/bundles/mediabunny.worker.js")),
);
for (const name of readdirSync(join(ROOT, "www/app/icons")).sort()) {
  app.set(`icons/${name}`, readFileSync(join(ROOT, "www/app/icons", name)));
}
for (const name of ["serial.rs", "plain.wgsl"]) {
  app.set(`sweep/${name}`, readFileSync(join(ROOT, "examples/manhattan", name)));
}
app.set("sweep/serial.wasm", compileSerialLoop());
const styles = buildSync({
  entryPoints: [join(ROOT, "www/app/main.css")],
  bundle: true,
  minify: !isServed,
  write: false,
});
app.set("main.css", styles.outputFiles[0].text);

const hash = createHash("sha256").update(html).update(manifest).update(serviceWorker);
for (const [path, content] of app) hash.update(path).update(content);
const version = hash.digest("hex").slice(0, 12);
const folder = `app-${version}`;

const policy = html.match(/default-src[^"]+/)?.[0];
if (!policy) throw new Error("index.html has no Content-Security-Policy.");
const served = isServed ? replace(html, "script-src", (name) => `${name} 'unsafe-inline'`) : html;
// The styles hide the buttons of a model that this build lacks.
const lacking = ["faces.bin", ...MODELS].filter((name) => !app.get(`worker/${name}`)?.length);
const page = replace(served, "<body", (tag) => `${tag} data-lacks="${lacking.join(" ")}"`);
const needed = [...app.keys()].filter(
  (path) => ![...ON_DEMAND, ...MODELS].includes(basename(path)),
);
const files = ["./", "manifest.webmanifest", ...needed.map((path) => `${folder}/${path}`)];
const [later, models] = [ON_DEMAND, MODELS].map((names) =>
  names.map((name) => `${folder}/worker/${name}`),
);
const offline = JSON.stringify({
  version,
  policy,
  ...(isServed ? { files: [], later: [], models: [] } : { files, later, models }),
});

/** @type {[string, Buffer | string][]} */
const site = [
  ["index.html", replace(page, /(?<=["=])app\//g, () => `${folder}/`)],
  ["manifest.webmanifest", replace(manifest, /(?<=")app\//g, () => `${folder}/`)],
  ["service-worker.js", replace(serviceWorker, /(?<=const BUILD = ).*(?=;)/, () => offline)],
  [LICENCES, readFileSync(join(PACKAGE, LICENCES))],
];
for (const [path, content] of app) site.push([`${folder}/${path}`, content]);
for (const [path, content] of site) {
  mkdirSync(dirname(join(STAGING, path)), { recursive: true });
  writeFileSync(join(STAGING, path), content);
}
