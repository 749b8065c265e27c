/** Options on their way to wasm. @import { Control } from "./gpublur.js" */

/** The event loop gets a turn this often during a long call, so that a cancel can arrive. */
const BREATH_MS = 25;

/**
 * JSON has no NaN or infinity, so they go as text, for wasm to refuse by name.
 * @param {unknown} options
 */
export function toJson(options) {
  return JSON.stringify(options ?? null, (_, value) => {
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    if (ArrayBuffer.isView(value)) return Array.from(/** @type {Float64Array} */ (value));
    if (typeof value === "bigint") return `BigInt ${value}`;
    return ["function", "symbol"].includes(typeof value) ? String(value) : value;
  });
}

/**
 * Parts the keys that steer a call from those that say what to compute.
 * @template {object} T
 * @param {(T & Control) | undefined} options
 * @returns {[Control, Omit<T, keyof Control>]}
 */
export function splitControl(options) {
  if (options != null && (typeof options !== "object" || Array.isArray(options))) {
    throw new Error(`The options must be an object, not ${toJson(options)}.`);
  }
  const { signal, onProgress, ...rest } = options ?? /** @type {T & Control} */ ({});
  if (signal != null && typeof signal.throwIfAborted !== "function") {
    throw new Error("The option signal must be an AbortSignal.");
  }
  if (onProgress != null && typeof onProgress !== "function") {
    throw new Error("The option onProgress must be a function.");
  }
  return [{ signal, onProgress }, rest];
}

/**
 * Runs a wasm call that reports its progress to a function, whose answer is whether to go on.
 * @template T
 * @param {Control} control
 * @param {(watch: (done: number) => Promise<boolean>) => Promise<T>} call
 */
export async function watched({ signal, onProgress }, call) {
  signal?.throwIfAborted();
  let furthest = 0;
  let breathed = performance.now();
  /** @type {unknown[]} */
  const thrown = [];
  /** @param {number} done */
  const report = (done) => {
    try {
      if (done > furthest) onProgress?.(done);
    } catch (error) {
      thrown.push(error);
    }
    furthest = Math.max(furthest, done);
  };
  /** @param {number} done */
  const watch = async (done) => {
    report(done);
    if (performance.now() - breathed > BREATH_MS) {
      await nextTask();
      breathed = performance.now();
    }
    return !signal?.aborted && thrown.length === 0;
  };
  try {
    const result = await call(watch);
    // The result already stands, so an error in this last report cannot undo it.
    report(1);
    return result;
  } catch (error) {
    signal?.throwIfAborted();
    throw thrown[0] ?? error;
  }
}

/** Unlike a timer, a message is not slowed down in a background tab. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}
