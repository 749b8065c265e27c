/** The package's entry point. `gpublur.d.ts` describes what it exports. */

export { blur } from "./blur.js";
export { Engine } from "./engine.js";
export { limits, parseKernel, regionSize, verify, weights } from "./functions.js";
export { init as default } from "./init.js";
export { Picture } from "./picture.js";
