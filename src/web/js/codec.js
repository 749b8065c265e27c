/**
 * Runs a codec in a wasm instance of its own, which is thrown away if it fails. This file is used on
 * a worker where there is one, and else on the engine's thread. `codec/instance.rs` is the other end.
 */

import { bytesAt, embedded } from "./assets.js";
import { coreGlue, heavyGlue } from "./glue.js";

/**
 * @typedef {object} Packet A request or its answer.
 * @property {Uint8Array<ArrayBuffer>} message Only the two wasm instances read this.
 * @property {Uint8Array<ArrayBuffer>[]} bodies A file, or the samples of each frame.
 */

/**
 * @typedef {{ type: "done" } & Packet} Done
 * @typedef {{ type: "failed", reason: string, isOutOfMemory?: boolean, browserMayDecode?: boolean }} Failed
 * @typedef {Done | Failed | { type: "needsHeavy", browserMayDecode: boolean } | { type: "needsLibwebp" }} Outcome
 * @typedef {(Done | Failed) & { bodies: Packet["bodies"], isSpent?: boolean }} Answer A failure has the
 *   request's own bodies. With `isSpent`, the thread has memory that only its end would give back soon.
 * @typedef {{ memory: WebAssembly.Memory, runCodec: typeof import("./core.js").runCodec }} Instance
 * @typedef {{ encode(rgba: Uint8Array, width: number, height: number, quality: number): Uint8Array | null }} Libwebp
 */

/** An instance is kept, since used memory is far quicker to fill than fresh, unless it has more. */
const MOST_KEPT_BYTES = 128 << 20;
export const FAILED =
  "The file's codec failed on it, or ran out of memory. If the picture is very large, try a smaller one or another format.";
const NOT_LOADED =
  "The codec for this file could not be loaded. It is fetched the first time that it is needed, so check your connection.";
/** libwebp's own defaults. Its bindings want every one named. */
const WEBP_OPTIONS = {
  ...{ method: 4, segments: 4, pass: 1, sns_strength: 50, filter_strength: 60, filter_type: 1 },
  ...{ alpha_compression: 1, alpha_filtering: 1, alpha_quality: 100, near_lossless: 100 },
  ...Object.fromEntries(
    `autofilter emulate_jpeg_size exact filter_sharpness image_hint lossless low_memory
    partition_limit partitions preprocessing show_compressed target_PSNR target_size thread_level
    use_delta_palette use_sharp_yuv`
      .split(/\s+/)
      .map((name) => [name, 0]),
  ),
};

/** @type {{ core?: Instance, heavy?: Instance, libwebp?: Libwebp }} */
let loaded = {};

/**
 * Never rejects.
 * @param {WebAssembly.Module} module The main wasm.
 * @param {Packet} request
 * @param {(done: number) => void} report If this throws, the run ends.
 * @returns {Promise<Answer>}
 */
export async function runCodec(module, request, report) {
  const outcome = await run(module, request, report).catch(() => undefined);
  const held = [loaded.core, loaded.heavy].reduce(
    (sum, instance) => sum + (instance?.memory.buffer.byteLength ?? 0),
    0,
  );
  const isSpent = !outcome || held > MOST_KEPT_BYTES;
  if (isSpent) loaded = {};
  if (outcome?.type === "done") return { ...outcome, isSpent };
  return { type: "failed", reason: FAILED, ...outcome, bodies: request.bodies, isSpent };
}

/**
 * Starts on the main wasm, and loads each codec that the request turns out to need.
 * @param {WebAssembly.Module} module
 * @param {Packet} request
 * @param {(done: number) => void} report
 * @returns {Promise<Done | Failed>}
 */
async function run(module, { message, bodies }, report) {
  loaded.core ??= await instantiate(coreGlue, module);
  for (let instance = loaded.core; ; ) {
    /** @type {Outcome} */
    const outcome = instance.runCodec(message, bodies, { report, libwebp: loaded.libwebp });
    if (outcome.type === "done" || outcome.type === "failed") return outcome;
    try {
      if (outcome.type === "needsLibwebp") loaded.libwebp = await loadLibwebp();
      else instance = loaded.heavy ??= await instantiate(heavyGlue, await heavyBytes());
    } catch {
      const browserMayDecode = outcome.type === "needsHeavy" && outcome.browserMayDecode;
      return { type: "failed", reason: NOT_LOADED, browserMayDecode };
    }
  }
}

/** @param {typeof coreGlue} makeGlue @param {WebAssembly.Module | Uint8Array<ArrayBuffer>} wasm @returns {Promise<Instance>} */
async function instantiate(makeGlue, wasm) {
  const glue = makeGlue();
  const { memory } = await glue.default({ module_or_path: wasm });
  return { memory, runCodec: glue.runCodec };
}

const heavyBytes = () =>
  embedded.bytesOf?.("heavy_bg.wasm") ?? bytesAt(new URL("./heavy_bg.wasm", import.meta.url));

/** @returns {Promise<Libwebp>} */
async function loadLibwebp() {
  const text = await embedded.bytesOf?.("webp_enc_simd.js");
  // By its address, bundlers copy the script as it is. They cannot split a worker's code.
  const script = text
    ? URL.createObjectURL(new Blob([text], { type: "text/javascript" }))
    : new URL("./webp_enc_simd.js", import.meta.url).href;
  const [{ default: create }, wasmBinary] = await Promise.all([
    import(/* @vite-ignore */ /* webpackIgnore: true */ script),
    embedded.bytesOf?.("webp_enc_simd.wasm") ??
      bytesAt(new URL("./webp_enc_simd.wasm", import.meta.url)),
  ]);
  // In Node, the script would leave a stand-in for this class behind.
  const hasImageData = "ImageData" in globalThis;
  const created = create({ wasmBinary, locateFile: String, printErr() {} });
  if (!hasImageData) Reflect.deleteProperty(globalThis, "ImageData");
  const libwebp = await created;
  return {
    encode: (rgba, width, height, quality) =>
      libwebp.encode(rgba, width, height, { ...WEBP_OPTIONS, quality }),
  };
}
