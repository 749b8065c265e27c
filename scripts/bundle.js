// Writes the parts of the package that are made from others, in the folder given: `video.js` with
// mediabunny in it, and for the package and its slim twin the modules that `embedded.js` imports.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "rolldown";

const FILES = [
  "core_bg.wasm",
  "heavy_bg.wasm",
  "webp_enc_simd.js",
  "webp_enc_simd.wasm",
  "faces.bin",
];
const NOTICE = `/*! This file holds mediabunny, which is under the Mozilla Public License 2.0. Its source is at
https://github.com/Vanilagy/mediabunny, and THIRD-PARTY-LICENSES.txt has the version and the licence. */`;

const stage = resolve(process.argv[2]);

/** @param {string} input */
async function bundle(input) {
  const { output } = await build({
    input,
    tsconfig: false,
    write: false,
    output: { minify: true, comments: false },
  });
  if (output.length > 1) throw new Error(`${input} must make one file.`);
  return output[0].code;
}

writeFileSync(
  join(stage, "video.js"),
  `${NOTICE}\n${await bundle(resolve("src/web/js/video.js"))}`,
);

for (const folder of [stage, join(stage, "slim")]) {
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
    `export const files = {\n${loaders.join("")}};\nexport const worker = ${JSON.stringify(await bundle(worker))};\n`,
  );
  write(
    "index.d.ts",
    "export const files: Record<string, () => Promise<{ default: string }>>;\nexport const worker: string;\n",
  );
  rmSync(worker);
}
