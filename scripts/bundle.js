// Writes the package's scripts that are made from others.
//
//   node scripts/bundle.js PACKAGE WASM_BUILDS

import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { minified } from "./minify.js";

const NOTICE = `/*! This file holds mediabunny, which is under the Mozilla Public License 2.0. Its source is at
https://github.com/Vanilagy/mediabunny, and THIRD-PARTY-LICENSES.txt has the version and the licence. */`;

const [folder, builds] = process.argv.slice(2);

writeFileSync(
  resolve(folder, "video.js"),
  `${NOTICE}\n${await minified(resolve("src/web/js/video.js"))}`,
);

// wasm-bindgen's glue serves one instance, and a codec needs one that it can throw away. As the body of
// a function, the glue can be made any number of times.
const factories = ["core", "heavy"].map(async (name) => {
  const glue = await minified(resolve(builds, name, `${name}.js`), "cjs");
  return `export function ${name}Glue() {\nconst exports = {};\n${glue}\nreturn exports;\n}\n`;
});
writeFileSync(resolve(folder, "glue.js"), (await Promise.all(factories)).join(""));
writeFileSync(
  resolve(folder, "glue.d.ts"),
  `export const coreGlue: () => Pick<typeof import("./core.js"), "default" | "runCodec">;
export const heavyGlue: typeof coreGlue;
`,
);
