/** An engine's way to its codecs. @import { Answer, Parts } from "./codec.js" */
/** @import { Control } from "./gpublur.js" */

import { FAILED, runCodec } from "./codec.js";
import { module } from "./core.js";
import { Pool } from "./pool.js";

/** No codec here can decode the file, but a browser may. */
export class ForeignFormatError extends Error {
  name = "ForeignFormatError";
  #file;

  /** @param {string} message @param {Uint8Array} file */
  constructor(message, file) {
    super(message);
    this.#file = file;
  }

  get file() {
    return this.#file;
  }
}

/** The last run on this thread. All engines share its instances, so they take turns. @type {Promise<unknown>} */
let local = Promise.resolve();

/** @param {Parts} parts @param {AbortSignal} stop @param {(done: number) => void} report */
function runHere(parts, stop, report) {
  const turn = local.then(() =>
    runCodec(module(), parts, (done) => {
      report(done);
      stop.throwIfAborted();
    }),
  );
  local = turn.then(() => {});
  return turn;
}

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
   * @param {Parts} parts They are given away.
   * @param {Control} control
   * @returns {Promise<Parts>}
   */
  async run(parts, { signal, onProgress }) {
    // An error in `onProgress` ends the job as a cancel does.
    const failing = new AbortController();
    const stop = failing.signal;
    const forward = () => failing.abort(signal?.reason);
    let furthest = 0;
    signal?.throwIfAborted();
    signal?.addEventListener("abort", forward);
    try {
      return await this.#run(parts, stop, (done) => {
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

  /** @param {Parts} parts @param {AbortSignal} stop @param {(done: number) => void} report */
  async #run(parts, stop, report) {
    const buffers = parts.map((part) => part.buffer);
    // An empty job shows whether a worker can start, before the parts are lost to it.
    if (!(await this.#pool?.post({}, [], stop))) this.#pool = undefined;
    /** @type {Answer | null} */
    const answer = await (this.#pool?.post({ parts }, buffers, stop, report) ??
      runHere(parts, stop, report));
    stop.throwIfAborted();
    if (!answer) throw new Error(FAILED);
    const { outcome, message } = answer;
    if (outcome === "done") return answer.parts;
    if (outcome === "needsBrowser") throw new ForeignFormatError(message, answer.parts[1]);
    throw Object.assign(
      new Error(message),
      outcome === "outOfMemory" && { name: "OutOfMemoryError" },
    );
  }

  close() {
    this.#pool?.close();
  }
}
