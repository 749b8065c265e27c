/** @import { WasmSource } from "./gpublur.js" */
import { embedded } from "./assets.js";
import load, { logPanics } from "./core.js";
import { ownFile } from "./runtime.js";

/** @type {Promise<void> | undefined} */
let loading;
let isLoaded = false;

/** @param {WasmSource | { module_or_path: WasmSource }} [source] */
export function init(source) {
  const isWrapped = typeof source === "object" && source !== null && "module_or_path" in source;
  loading ??= load({
    module_or_path:
      (isWrapped ? source.module_or_path : source) ??
      embedded.bytesOf?.("core_bg.wasm") ??
      ownWasm(),
  }).then(
    () => {
      logPanics();
      isLoaded = true;
    },
    (error) => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}

/** The wasm beside this module. */
function ownWasm() {
  const url = new URL("./core_bg.wasm", import.meta.url);
  return ownFile(url) ?? url;
}

export function checkLoaded() {
  if (!isLoaded) throw new Error("The wasm is not loaded yet: await init() first.");
}
