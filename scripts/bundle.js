// Writes the package's scripts that are made from others.
//
//   node scripts/bundle.js PACKAGE WASM_BUILDS

import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { minified } from "./minify.js";

const NOTICE = `/*! This file holds mediabunny, which is under the Mozilla Public License 2.0. Its source is at
https://github.com/Vanilagy/mediabunny, and THIRD-PARTY-LICENSES.txt has the version and the licence. */`;

const [folder] = process.argv.slice(2);

writeFileSync(
  resolve(folder, "video.js"),
  `${NOTICE}\n${await minified(resolve("src/web/js/video.js"))}`,
);
