/** Workers for the CPU backend and for codecs. They share no memory, so a page needs no special headers. */

/** @import { Numbers } from "./numbers.js" */
import { embedded } from "./assets.js";
import { module } from "./core.js";
import { backgroundTimer, builtin } from "./runtime.js";

/** An idle worker is stopped after this long, since wasm never gives memory back. */
const IDLE_MS = 15_000;
/** A cancelled job may take this long to finish, which is cheaper than starting a new worker. */
const GRACE_MS = 200;
/** More workers than this spend longer waiting for their tiles than they save. */
const MOST_WORKERS = 16;
/** In bytes. The pool keeps one such buffer for each worker. */
const LARGEST_SPARE = 16 << 20;

/** Bun and Deno have web workers too, but Deno's always keep the process alive. */
const NodeWorker = builtin("node:worker_threads")?.Worker;

/** The number of workers that a pool may have here. */
export function threads() {
  const cores =
    builtin("node:os")?.availableParallelism() ?? globalThis.navigator?.hardwareConcurrency;
  return NodeWorker || globalThis.Worker ? Math.min(cores ?? 1, MOST_WORKERS) : 0;
}

/**
 * A web worker, or a Node thread that calls the same handlers. Only a thread has `ref` and `unref`,
 * which say whether it keeps the process alive.
 * @typedef {Worker & { ref?(): void, unref?(): void }} PoolWorker
 */

/** @returns {PoolWorker} */
function startWorker() {
  if (embedded.startWorker) return embedded.startWorker();
  // Bundlers look for this very expression.
  if (!NodeWorker)
    return new Worker(new URL("./cpu-worker.js", import.meta.url), { type: "module" });
  // The name is in a variable so that they do not copy the file a second time.
  const file = "./cpu-worker.js";
  // A thread would inherit the process's flags, and with some, such as --input-type, cannot start.
  const thread = new NodeWorker(new URL(/* webpackIgnore: true */ file, import.meta.url), {
    execArgv: [],
  });
  const worker = /** @type {any} */ (thread);
  const fail = () => worker.onmessageerror();
  thread.on("message", (data) => worker.onmessage({ data }));
  thread.on("messageerror", fail).on("error", fail);
  return worker;
}

export class Pool {
  /** The signal of the engine's current call. @type {AbortSignal | undefined} */
  signal;
  /** Idle workers, each with the function that cancels its stop. @type {Map<PoolWorker, () => void>} */
  #idle = new Map();
  /** Memory that outputs came back in, which is far quicker to fill than fresh. @type {ArrayBuffer[]} */
  #spare = [];

  /** @param {number} concurrency The most jobs that run at once. */
  constructor(concurrency) {
    this.concurrency = concurrency;
  }

  /**
   * Runs a tile of a filter. `pool.rs` calls this and the other public methods.
   * @param {Uint8Array} job
   * @param {Numbers} input
   * @returns {Promise<Numbers | null>}
   */
  run(job, input) {
    return this.post({ job, input }, [job.buffer, input.bytes.buffer], this.signal);
  }

  /**
   * Runs the face detector on some tiles, and gives their hits, or null if the worker failed.
   * @param {Uint8Array} errand
   * @param {Float32Array} weights A view of wasm's memory.
   * @param {Uint8Array} pixels
   */
  async scan(errand, weights, pixels) {
    const scan = [errand, weights.slice(), pixels];
    /** @type {{ hits: Uint32Array, pixels: Uint8Array<ArrayBuffer> } | null} */
    const answer = await this.post({ scan }, [pixels.buffer], this.signal);
    if (answer) this.recycle(answer.pixels);
    return answer?.hits ?? null;
  }

  /**
   * Gives a job to a worker, which runs `cpu-worker.js`.
   * @template {object} T
   * @param {object} job
   * @param {Transferable[]} transfer
   * @param {AbortSignal} [signal]
   * @param {(done: number) => void} [report]
   * @returns {Promise<T | null>} Null if there is no worker, or it failed.
   */
  post(job, transfer, signal, report) {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const worker = this.#take();
      if (!worker) return resolve(null);
      /** @type {ReturnType<typeof setTimeout> | undefined} */
      let deadline;
      const abandon = () => {
        deadline = setTimeout(() => {
          // Node still delivers an answer that was on its way, which must not bring the worker back.
          worker.onmessage = () => {};
          worker.terminate();
        }, GRACE_MS);
        reject(signal?.reason);
      };
      /** @param {(T & { isSpent?: boolean }) | null} output */
      const finish = (output) => {
        clearTimeout(deadline);
        signal?.removeEventListener("abort", abandon);
        if (output && !output.isSpent && this.#idle.size < this.concurrency) this.#rest(worker);
        else worker.terminate();
        resolve(output);
      };
      signal?.addEventListener("abort", abandon);
      worker.onmessage = ({ data }) => (typeof data === "number" ? report?.(data) : finish(data));
      worker.onmessageerror = () => finish(null);
      worker.onerror = (event) => {
        event.preventDefault();
        finish(null);
      };
      worker.postMessage({ module: module(), ...job }, transfer);
    });
  }

  /** @param {number} length */
  allocate(length) {
    const spare = this.#spare.shift();
    // With a margin, tiles of about one size fit each other's buffers.
    const size = length + Math.min(length, LARGEST_SPARE) / 2;
    const buffer = spare && spare.byteLength >= length ? spare : new ArrayBuffer(size);
    return new Uint8Array(buffer, 0, length);
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  recycle({ buffer }) {
    if (buffer.byteLength <= LARGEST_SPARE) this.#spare.push(buffer);
  }

  close() {
    this.concurrency = 0;
    this.#spare = [];
    for (const worker of this.#idle.keys()) this.#wake(worker).terminate();
  }

  /** An idle worker, a new one, or `undefined` where workers are forbidden. */
  #take() {
    const [idle] = this.#idle.keys();
    try {
      return idle ? this.#wake(idle) : startWorker();
    } catch {
      return undefined;
    }
  }

  /** @param {PoolWorker} worker */
  #rest(worker) {
    worker.unref?.();
    this.#idle.set(
      worker,
      backgroundTimer(() => {
        this.#wake(worker).terminate();
        this.#spare = [];
      }, IDLE_MS),
    );
  }

  /** @param {PoolWorker} worker */
  #wake(worker) {
    worker.ref?.();
    this.#idle.get(worker)?.();
    this.#idle.delete(worker);
    return worker;
  }
}
