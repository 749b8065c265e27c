/** An engine's way to its codecs. @import { Answer, Parts } from "./codec.js" */
/** @import { Control } from "./gpublur.js" */

import { runCodec } from "./codec.js";
import { module } from "./core.js";
import { Pool } from "./pool.js";

const ERROR_NAMES = { outOfMemory: "OutOfMemoryError", needsBrowser: "ForeignFormatError" };

/** The last run on this thread. All engines share its instances, so they take turns. @type {Promise<unknown>} */
let local = Promise.resolve();

export class Codecs {
  /** A worker apart from the CPU backend's, so that only one holds a codec's memory. */
  #pool;

  /** @param {boolean} mayUseWorker */
  constructor(mayUseWorker) {
    this.#pool = mayUseWorker ? new Pool(1) : undefined;
  }

  /**
   * Runs a job on the worker, where a cancel stops it at once. Without one it blocks this thread, and
   * only `onProgress` can cancel it.
   * @param {() => Parts | Promise<Parts>} makeParts A worker takes them, so they may be needed twice.
   * @param {Control} control
   * @returns {Promise<Parts>}
   */
  async run(makeParts, { signal, onProgress }) {
    // An error in `onProgress` ends the job as a cancel does.
    const failing = new AbortController();
    const stop = failing.signal;
    const forward = () => failing.abort(signal?.reason);
    let furthest = 0;
    signal?.throwIfAborted();
    signal?.addEventListener("abort", forward);
    try {
      return await this.#run(makeParts, stop, (done) => {
        try {
          if (!stop.aborted && done > furthest) onProgress?.(done);
          furthest = Math.max(furthest, done);
        } catch (error) {
          failing.abort(error);
        }
      });
    } finally {
      signal?.removeEventListener("abort", forward);
    }
  }

  /** @param {() => Parts | Promise<Parts>} makeParts @param {AbortSignal} stop @param {(done: number) => void} report */
  async #run(makeParts, stop, report) {
    /** @type {Answer | null} */
    let answer = null;
    if (this.#pool) {
      const parts = await makeParts();
      const buffers = parts.map((part) => part.buffer);
      answer = await this.#pool.post({ parts }, buffers, stop, report);
    }
    if (!answer) {
      const parts = await makeParts();
      const turn = local.then(() =>
        runCodec(module(), parts, (done) => {
          report(done);
          stop.throwIfAborted();
        }),
      );
      local = turn.then(() => {});
      answer = await turn;
    }
    stop.throwIfAborted();
    if (answer.outcome === "done") return /** @type {Parts} */ (answer.parts);
    const name = /** @type {Record<string, string>} */ (ERROR_NAMES)[answer.outcome];
    throw Object.assign(new Error(answer.message), name && { name });
  }

  close() {
    this.#pool?.close();
  }
}
