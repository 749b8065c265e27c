/** @import { Codecs } from "./codecs.js" */
/** @import { Core } from "./core.js" */
/** @import { Models } from "./models.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Pool } from "./pool.js" */
import { givesStalePictures, IS_WEBKIT } from "./browsers.js";
import { watched } from "./options.js";
import { backgroundTimer } from "./runtime.js";

/** After this long without a call, a GPU may spend a moment on its shaders. */
const IDLE_MS = 150;

/** The queue waits for a call's outcome, but must not keep it alive: it may be a gigabyte. */
function forget() {}

/** Lends the wasm engine to one call at a time, in order. The engine's error scopes must not interleave. */
export class Queue {
  /** @type {Core | undefined} */
  #core;
  #pool;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #waiting = 0;
  /** Ends the idle moment that is planned or under way. */
  #wake = () => {};
  /**
   * As of the latest call's end.
   * @type {Pick<api.Engine, "backend" | "adapters" | "warnings" | "warningCodes" | "ranking">}
   */
  status;
  /** @type {GPUDevice | undefined} */
  device;
  /** The last device that the caller was given. @type {GPUDevice | undefined} */
  #shared;
  #isCanvasStale = false;

  /**
   * @param {Core} core
   * @param {Pool | undefined} pool
   * @param {Codecs} codecs
   * @param {Models} models
   */
  constructor(core, pool, codecs, models) {
    this.codecs = codecs;
    this.models = models;
    this.#core = core;
    this.#pool = pool;
    this.status = core.status();
    this.device = core.device();
    if (IS_WEBKIT && this.device && this.hasCanvas)
      this.#isCanvasStale = givesStalePictures(this.device);
    this.#tuneWhenIdle();
  }

  /** Whether pictures can leave the GPU by a canvas. A software adapter's stays blank in some browsers. */
  get hasCanvas() {
    return this.status.adapters[0]?.software === false && !this.#isCanvasStale;
  }

  /** Whether a call made now would have to wait. If not, it starts before `run` returns. */
  get isBusy() {
    return this.#waiting > 0;
  }

  /** The wasm then ignores errors outside its scopes, so no job may go without one. */
  get isShared() {
    return this.device !== undefined && this.device === this.#shared;
  }

  /** Without this, the caller's own mistake would pass for a failed device, which is then destroyed. */
  shareDevice() {
    if (this.device && !this.isShared) {
      this.#shared = this.device;
      this.free((core) => core.shareDevice());
    }
    return this.device;
  }

  /**
   * @template T
   * @param {AbortSignal | undefined} signal
   * @param {(core: Core) => T | Promise<T>} call
   * @returns {Promise<T>}
   */
  run(signal, call) {
    if (signal?.aborted) return Promise.reject(signal.reason);
    this.#wake();
    const result = this.#inTurn(signal, call);
    this.#last.then(() => this.#tuneWhenIdle());
    return result;
  }

  #tuneWhenIdle() {
    if (this.isBusy || !this.#core || this.status.backend !== "gpu") return;
    this.#wake();
    // The controller is made late, since an abort for each call would slow the small ones.
    this.#wake = backgroundTimer(async () => {
      const controller = new AbortController();
      const { signal } = controller;
      this.#wake = () => controller.abort();
      const tuned = this.#inTurn(signal, (core) =>
        watched({ signal }, (watch) => core.tune(watch)),
      );
      // A device that fails here is replaced by the next call, which can report that.
      if (await tuned.catch(() => false)) this.#tuneWhenIdle();
    }, IDLE_MS);
  }

  /**
   * @template T
   * @param {AbortSignal | undefined} signal
   * @param {(core: Core) => T | Promise<T>} call
   * @returns {Promise<T>}
   */
  #inTurn(signal, call) {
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
        this.device = this.#core?.device();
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
      this.codecs.close();
      core.free();
    });
  }
}
