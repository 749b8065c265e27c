/**
 * The entry point for bundlers that do not follow `new URL(…, import.meta.url)`, such as esbuild.
 * `scripts/embed.js` writes the package's files as modules, which any bundler follows.
 */

import { embedded } from "./assets.js";
import { files, worker } from "./embedded/index.js";

export * from "./gpublur.js";
export { default } from "./gpublur.js";

/** @param {string} name */
async function bytesOf(name) {
  const text = atob((await files[name]()).default);
  const packed = new Blob([new Uint8Array(text.length).map((_, at) => text.charCodeAt(at))]);
  const bytes = packed.stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(bytes).arrayBuffer());
}

/** @type {string | undefined} */
let script;

embedded.bytesOf = bytesOf;
embedded.startWorker = () => {
  script ??= URL.createObjectURL(new Blob([worker], { type: "text/javascript" }));
  const started = new Worker(script, { type: "module" });
  // `embedded-worker.js` asks for files in this way.
  started.addEventListener("message", async (event) => {
    if (!event.ports.length) return;
    event.stopImmediatePropagation();
    event.ports[0].postMessage(await bytesOf(event.data).catch(() => null));
  });
  return started;
};
