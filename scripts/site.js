// Trunk's post-build hook. Puts the page's files and the libraries it uses in one folder named by
// their content, points index.html at it, and tells the service worker what to keep.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, posix, sep } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const STAGING = process.env.TRUNK_STAGING_DIR;
if (!STAGING) throw new Error("Trunk runs this script. Use scripts/build or scripts/serve.");

/** Workers cannot use import maps, so these names are rewritten to paths. */
const LIBRARIES = { gpublur: "lib/gpublur/gpublur.js", "client-zip": "lib/client-zip.js" };

/** @param {string} folder @param {RegExp} wanted @returns {[string, Buffer][]} */
function filesIn(folder, wanted = /./) {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((path) => wanted.test(path) && statSync(join(ROOT, folder, path)).isFile())
    .sort()
    .map((path) => [path.replaceAll(sep, "/"), readFileSync(join(ROOT, folder, path))]);
}

/** @param {string} path @param {string} source */
function linkLibraries(path, source) {
  return Object.entries(LIBRARIES).reduce((text, [name, target]) => {
    const relative = posix.relative(posix.dirname(path), target);
    return text.replaceAll(`from "${name}";`, `from "./${relative}";`);
  }, source);
}

/** @param {string} text @param {string | RegExp} old @param {(found: string) => string} make */
function replace(text, old, make) {
  const changed = text.replace(old, make);
  if (changed === text) throw new Error(`Nothing in the page matches ${old}.`);
  return changed;
}

/** @type {Map<string, Buffer | string>} */
const app = new Map();
for (const [path, bytes] of filesIn("www/app")) {
  app.set(path, path.endsWith(".js") ? linkLibraries(path, bytes.toString()) : bytes);
}
for (const [path, bytes] of filesIn("pkg", /\.(js|wasm)$/)) app.set(`lib/gpublur/${path}`, bytes);
app.set(LIBRARIES["client-zip"], readFileSync(join(ROOT, "node_modules/client-zip/index.js")));

const html = readFileSync(join(STAGING, "index.html"), "utf8");
const manifest = readFileSync(join(ROOT, "www/manifest.webmanifest"), "utf8");
const serviceWorker = readFileSync(join(ROOT, "www/service-worker.js"), "utf8");

const hash = createHash("sha256").update(html).update(manifest).update(serviceWorker);
for (const [path, content] of app) hash.update(path).update(content);
const version = hash.digest("hex").slice(0, 12);
const folder = `app-${version}`;

// Without these, the browser would find the page's modules one level of imports at a time.
const preloads = [...app.keys()]
  .filter((path) => /^(ui\/)?[^/]+\.js$|bridge\.js$|client-zip\.js$/.test(path))
  .map((path) => `<link rel="modulepreload" href="app/${path}">`);
let page = replace(html, "</head>", (end) => preloads.join("") + end);

// `trunk serve` adds an inline script that reloads the page, and nothing is kept offline there.
const isServed = html.includes("__TRUNK_ADDRESS__");
if (isServed) page = replace(page, "script-src", (directive) => `${directive} 'unsafe-inline'`);

const policy = html.match(/default-src[^"]+/)?.[0];
if (!policy) throw new Error("index.html has no Content-Security-Policy.");
const files = ["./", "manifest.webmanifest", ...[...app.keys()].map((path) => `${folder}/${path}`)];
const build = JSON.stringify({ version, files: isServed ? [] : files, policy });

/** @type {[string, Buffer | string][]} */
const site = [
  ["index.html", replace(page, /(?<=["=])app\//g, () => `${folder}/`)],
  ["manifest.webmanifest", replace(manifest, /(?<=")app\//g, () => `${folder}/`)],
  ["service-worker.js", replace(serviceWorker, /(?<=const BUILD = ).*(?=;)/, () => build)],
];
for (const [path, content] of app) site.push([`${folder}/${path}`, content]);
for (const [path, content] of site) {
  mkdirSync(dirname(join(STAGING, path)), { recursive: true });
  writeFileSync(join(STAGING, path), content);
}
