/**
 * Runs a codec in a wasm instance of its own, which is thrown away if it fails. This file is used on
 * a worker where there is one, and else on the engine's thread. Twin: `codec.rs`.
 */

import { bytesAt, embedded } from "./assets.js";

/**
 * A header, the file or the samples, and perhaps an animation's timing and later frames.
 * @typedef {Uint8Array<ArrayBuffer>[]} Parts
 * @typedef {typeof OUTCOMES[number]} Outcome
 * @typedef {{ outcome: Outcome, parts: Uint8Array<ArrayBuffer>[], message: string, isSpent?: boolean }} Answer
 *   For `needsBrowser`, the parts are the job's own. With `isSpent`,
 *   the thread has memory that only its end would give back soon.
 * @typedef {{ memory: WebAssembly.Memory, runCodec(header: number, body: number, timing: number): number }} Exports
 * @typedef {{ encode(rgba: Uint8Array, width: number, height: number, options: object): Uint8Array | null }} Libwebp
 */

/** If the heavy wasm does not load, a browser may do its work, but not after `needsHeavyAlone`. */
const OUTCOMES = /** @type {const} */ ([
  "done",
  "failed",
  "outOfMemory",
  "needsHeavy",
  "needsBrowser",
  "needsHeavyAlone",
]);
/** An instance is kept, since used memory is far quicker to fill than fresh, unless it has more. */
const MOST_KEPT_BYTES = 128 << 20;
export const FAILED =
  "The file's codec failed on it, or ran out of memory. If the picture is very large, try a smaller one or another format.";
/** Thrown through wasm, to end a run that cannot go on without libwebp. */
const NEEDS_LIBWEBP = Symbol();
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

/** What the running codec calls, by name. @type {Record<string, (...numbers: number[]) => unknown>} */
let hooks = {};
/** The instances of the main wasm and of the heavy one. @type {Map<string, Exports>} */
const instances = new Map();
/** @type {Libwebp | undefined} */
let libwebp;

/**
 * Never rejects.
 * @param {WebAssembly.Module} module The main wasm.
 * @param {Parts} parts
 * @param {(done: number) => void} report If it throws, the run ends.
 * @returns {Promise<Answer>}
 */
export async function runCodec(module, parts, report) {
  /** @type {(name: string, compiled: Parameters<typeof instanceOf>[1]) => Promise<Answer>} */
  const runIn = async (name, compiled) => {
    try {
      return run(await instanceOf(name, compiled), parts, report);
    } catch (error) {
      if (error !== NEEDS_LIBWEBP) throw error;
      instances.delete(name);
      libwebp = await loaded("failed", loadLibwebp);
      return runIn(name, compiled);
    }
  };
  /** @type {Answer} */
  let answer;
  try {
    answer = await runIn("main", () => module);
    if (answer.outcome.startsWith("needsHeavy")) {
      const otherwise = answer.outcome === "needsHeavy" ? "needsBrowser" : "failed";
      answer = await runIn("heavy", () => loaded(otherwise, loadHeavy));
    }
  } catch (error) {
    const failure = error instanceof LoadError ? error : { outcome: OUTCOMES[1], message: FAILED };
    answer = { outcome: failure.outcome, message: failure.message, parts: [], isSpent: true };
  }
  if (answer.outcome === "needsBrowser") answer.parts = parts;
  const held = [...instances.values()].reduce((sum, it) => sum + it.memory.buffer.byteLength, 0);
  answer.isSpent ||= held > MOST_KEPT_BYTES;
  hooks = {};
  if (answer.isSpent) {
    instances.clear();
    libwebp = undefined;
  }
  return answer;
}

/** @param {Exports} exports @param {Parts} parts @param {(done: number) => void} report @returns {Answer} */
function run({ memory, runCodec }, parts, report) {
  // An address above 2 GiB arrives as a negative number.
  const view = (start = 0, length = 0) => new Uint8Array(memory.buffer, start >>> 0, length >>> 0);
  const waiting = [...parts];
  /** @type {Uint8Array<ArrayBuffer>[]} */
  const given = [];
  /** @type {Uint8Array | null | undefined} */
  let webp;
  hooks = {
    codecTake: (start, length) => view(start, length).set(waiting.shift() ?? []),
    codecGive: (start, length) => given.push(view(start, length).slice()),
    codecReport: report,
    codecNeedLibwebp() {
      if (!libwebp) throw NEEDS_LIBWEBP;
    },
    codecEncodeWebp(start, length, width, height, quality) {
      webp = libwebp?.encode(view(start, length), width, height, { ...WEBP_OPTIONS, quality });
      return webp?.length ?? 0;
    },
    codecTakeWebp: (start, length) => view(start, length).set(webp ?? []),
  };
  const outcome = OUTCOMES[runCodec(parts[0].length, parts[1].length, parts[2]?.length ?? 0)];
  return outcome === "done"
    ? { outcome, parts: given, message: "" }
    : { outcome, parts: [], message: new TextDecoder().decode(given[0]) };
}

/** @param {string} name @param {() => WebAssembly.Module | Promise<WebAssembly.Module>} compiled */
async function instanceOf(name, compiled) {
  const kept = instances.get(name);
  if (kept) return kept;
  const module = await compiled();
  /** @type {Record<string, WebAssembly.ModuleImports>} */
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    // wasm-bindgen writes `__wbg_NAME_HASH`. The engine's own imports are never called here.
    const hook = name.split("_")[3];
    imports[from] ??= {};
    imports[from][name] = (/** @type {number[]} */ ...numbers) => hooks[hook](...numbers);
  }
  const exports = /** @type {Exports} */ ((await WebAssembly.instantiate(module, imports)).exports);
  instances.set(name, exports);
  return exports;
}

class LoadError extends Error {
  /** @param {Outcome} outcome */
  constructor(outcome) {
    super(
      "The codec for this file could not be loaded. It is fetched the first time that it is needed, so check your connection.",
    );
    this.outcome = outcome;
  }
}

/** @template T @param {Outcome} otherwise @param {() => Promise<T>} load */
const loaded = (otherwise, load) => load().catch(() => Promise.reject(new LoadError(otherwise)));

async function loadHeavy() {
  const bytes =
    embedded.bytesOf?.("heavy_bg.wasm") ?? bytesAt(new URL("./heavy_bg.wasm", import.meta.url));
  return WebAssembly.compile(await bytes);
}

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
  return created;
}
