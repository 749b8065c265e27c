// Prints the TypeScript types of the options, as the wasm in the given folder declares them.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
/** @type {typeof import("../pkg/slim/core.js")} */
const core = await import(pathToFileURL(resolve(folder, "core.js")).href);
core.initSync({ module: readFileSync(resolve(folder, "core_bg.wasm")) });
console.log(`// Written from src/options/.\n\n${core.declarations()}`);
