// Prints the licences of the libraries that are built into the package and the page.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

const TARGET = "wasm32-unknown-unknown";
const FACES = "target/faces";

/** @param {string} words */
const cargo = (words) =>
  execFileSync("cargo", words.split(" "), { encoding: "utf8", maxBuffer: 2 ** 26 });

/** @type {{ name: string, version: string, license: string, manifest_path: string }[]} */
const crates = JSON.parse(
  cargo(`metadata --format-version 1 --features web --filter-platform ${TARGET}`),
).packages;
const linked = cargo(
  `tree -e normal,no-proc-macro --prefix none --features web --target ${TARGET}`,
);

const mediabunny = JSON.parse(readFileSync("node_modules/mediabunny/package.json", "utf8"));

const libraries = [
  ...crates
    .filter(({ name, version }) => linked.includes(`\n${name} v${version}`))
    .map((it) => [`${it.name} ${it.version} (${it.license})`, dirname(it.manifest_path)]),
  ["@jsquash/webp (Apache-2.0)", "node_modules/@jsquash/webp"],
  ["libwebp (BSD-3-Clause)", "node_modules/@jsquash/webp/codec"],
  [
    `mediabunny ${mediabunny.version} (MPL-2.0), unchanged, from ${mediabunny.repository.url}`,
    "node_modules/mediabunny",
  ],
  ["client-zip, in the page only (MIT)", "node_modules/client-zip"],
  ["@noble/hashes, in the page only (MIT)", "node_modules/@noble/hashes"],
  ["idb-keyval, in the page only (Apache-2.0)", "node_modules/idb-keyval"],
  ["valibot, in the page only (MIT)", "node_modules/valibot"],
  ...(existsSync(FACES) ? [["faces.bin, libfacedetection's YuNet (BSD-3-Clause)", FACES]] : []),
];

/** The libraries that have each text. @type {Map<string, string[]>} */
const users = new Map();
for (const [title, folder] of libraries) {
  const texts = readdirSync(folder)
    .filter((name) => /^(licen[cs]e|copying|notice)/i.test(name))
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, "utf8").trim());
  if (!texts.length)
    texts.push("These come with no text of their own. Their licences are given here too.");
  for (const text of texts) users.set(text, [...(users.get(text) ?? []), title]);
}
for (const [text, titles] of users)
  console.log(`${titles.join("\n")}\n\n${text}\n\n${"=".repeat(80)}\n`);
