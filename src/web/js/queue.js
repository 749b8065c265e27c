/** @import { Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Pool } from "./pool.js" */

/** The queue waits for a call's outcome, but must not keep it alive: it may be a gigabyte. */
function forget() {}

/** Lends the wasm engine to one call at a time, in order. Its error scopes must not interleave. */
export class Queue {
  /** @type {Core | undefined} */
  #core;
  #pool;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #waiting = 0;
  /** As of the latest call's end. @type {Pick<api.Engine, "backend" | "adapters" | "warnings">} */
  status;

  /**
   * @param {Core} core
   * @param {Pool | undefined} pool
   */
  constructor(core, pool) {
    this.#core = core;
    this.#pool = pool;
    this.status = core.status();
  }

  /** Whether a call made now would have to wait. If not, it starts before `run` returns. */
  get isBusy() {
    return this.#waiting > 0;
  }

  /**
   * @template T
   * @param {AbortSignal | undefined} signal
   * @param {(core: Core) => T | Promise<T>} call
   * @returns {Promise<T>}
   */
  run(signal, call) {
    if (signal?.aborted) return Promise.reject(signal.reason);
    let hasStarted = false;
    const start = async () => {
      hasStarted = true;
      try {
        signal?.throwIfAborted();
        if (!this.#core) throw new Error("The engine is closed.");
        if (this.#pool) this.#pool.signal = signal;
        return await call(this.#core);
      } finally {
        this.status = this.#core?.status() ?? this.status;
        this.#waiting -= 1;
      }
    };
    this.#waiting += 1;
    const result = this.#waiting > 1 ? this.#last.then(start) : start();
    this.#last = result.then(forget, forget);
    // A call that is cancelled while it waits need not wait to say so.
    return new Promise((resolve, reject) => {
      const leave = () => hasStarted || reject(signal?.reason);
      signal?.addEventListener("abort", leave);
      result.then(resolve, reject).finally(() => signal?.removeEventListener("abort", leave));
    });
  }

  /**
   * Like `run`, for a call that frees something, and so has nothing to do once all is freed.
   * @param {(core: Core) => void} free
   */
  async free(free) {
    await this.run(undefined, free).catch((error) => {
      if (this.#core) throw error;
    });
  }

  close() {
    return this.free((core) => {
      this.#core = undefined;
      this.#pool?.close();
      core.free();
    });
  }
}
