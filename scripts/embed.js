// For each folder given, writes the package's wasm, models and worker as the modules that
// `embedded.js` imports.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { minified } from "./minify.js";

const FILES = [
  "core_bg.wasm",
  "heavy_bg.wasm",
  "webp_enc_simd.js",
  "webp_enc_simd.wasm",
  "faces.bin",
  "text.bin",
  "person.bin",
];

for (const folder of process.argv.slice(2).map((path) => resolve(path))) {
  /** @param {string} name @param {string} code */
  const write = (name, code) => writeFileSync(join(folder, "embedded", name), code);
  mkdirSync(join(folder, "embedded"));
  const loaders = FILES.filter((name) => existsSync(join(folder, name))).map((name) => {
    const packed = gzipSync(readFileSync(join(folder, name)), { level: 9 });
    write(`${name}.js`, `export default "${packed.toString("base64")}";\n`);
    return `  "${name}": () => import("./${name}.js"),\n`;
  });
  const worker = join(folder, "embedded-worker.js");
  write(
    "index.js",
    `export const files = {\n${loaders.join("")}};\nexport const worker = ${JSON.stringify(await minified(worker))};\n`,
  );
  write(
    "index.d.ts",
    "export const files: Record<string, () => Promise<{ default: string }>>;\nexport const worker: string;\n",
  );
  rmSync(worker);
}
