/** Workers for the CPU backend. They share no memory, so a page needs no special headers. */

/** @import { Numbers } from "./numbers.js" */
import { module } from "./core.js";

/** An idle worker is stopped after this long, since wasm never gives memory back. */
const IDLE_MS = 15_000;
/** A cancelled job may take this long to finish, which is cheaper than starting a new worker. */
const GRACE_MS = 200;

export class Pool {
  /** The signal of the engine's current call. @type {AbortSignal | undefined} */
  signal;
  /** Idle workers, and the timers that will stop them. @type {Map<Worker, ReturnType<typeof setTimeout>>} */
  #idle = new Map();

  /** @param {number} lanes The most jobs that run at once. */
  constructor(lanes) {
    this.lanes = lanes;
  }

  /**
   * Twin: `WorkerPool` in `pool.rs`.
   * @param {Uint8Array} job
   * @param {Numbers} input
   * @returns {Promise<Numbers | null>}
   */
  run(job, input) {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const worker = this.#take();
      if (!worker) return resolve(null);
      /** @type {ReturnType<typeof setTimeout> | undefined} */
      let deadline;
      const abandon = () => {
        deadline = setTimeout(() => worker.terminate(), GRACE_MS);
        reject(signal?.reason);
      };
      /** @param {Numbers | null} output */
      const finish = (output) => {
        clearTimeout(deadline);
        signal?.removeEventListener("abort", abandon);
        if (output && this.#idle.size < this.lanes) this.#rest(worker);
        else worker.terminate();
        resolve(output);
      };
      signal?.addEventListener("abort", abandon);
      worker.onmessage = (event) => finish(event.data);
      worker.onmessageerror = () => finish(null);
      worker.onerror = (event) => {
        event.preventDefault();
        finish(null);
      };
      worker.postMessage({ module: module(), job, input }, [job.buffer, input.bytes.buffer]);
    });
  }

  close() {
    this.lanes = 0;
    for (const worker of this.#idle.keys()) this.#wake(worker).terminate();
  }

  /** An idle worker, a new one, or `undefined` where workers are forbidden. */
  #take() {
    const [idle] = this.#idle.keys();
    try {
      return idle
        ? this.#wake(idle)
        : new Worker(new URL("./cpu-worker.js", import.meta.url), { type: "module" });
    } catch {
      return undefined;
    }
  }

  /** @param {Worker} worker */
  #rest(worker) {
    this.#idle.set(
      worker,
      setTimeout(() => this.#wake(worker).terminate(), IDLE_MS),
    );
  }

  /** @param {Worker} worker */
  #wake(worker) {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    return worker;
  }
}
