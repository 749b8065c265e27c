/** An engine's way to its codecs. @import { Answer, Packet } from "./codec.js" */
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

/** @param {Packet} request @param {AbortSignal} stop @param {(done: number) => void} report */
function runHere(request, stop, report) {
  const turn = local.then(() =>
    runCodec(module(), request, (done) => {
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
   * Runs a job on the worker, where a cancel stops it at once. Without a worker it blocks this thread, and
   * only `onProgress` can cancel it.
   * @param {Packet} request Its bodies are given away.
   * @param {Control} control
   * @returns {Promise<Packet>}
   */
  async run(request, { signal, onProgress }) {
    // An error in `onProgress` ends the job as a cancel does.
    const failing = new AbortController();
    const stop = failing.signal;
    const forward = () => failing.abort(signal?.reason);
    let furthest = 0;
    signal?.throwIfAborted();
    signal?.addEventListener("abort", forward);
    try {
      return await this.#run(request, stop, (done) => {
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

  /** @param {Packet} request @param {AbortSignal} stop @param {(done: number) => void} report */
  async #run(request, stop, report) {
    const buffers = request.bodies.map((body) => body.buffer);
    // An empty job shows whether a worker can start, before the bodies are lost to it.
    if (!(await this.#pool?.post({}, [], stop))) this.#pool = undefined;
    /** @type {Answer | null} */
    const answer = await (this.#pool?.post({ request }, buffers, stop, report) ??
      runHere(request, stop, report));
    stop.throwIfAborted();
    if (!answer) throw new Error(FAILED);
    if (answer.type === "done") return answer;
    const { reason, bodies, browserMayDecode, isOutOfMemory } = answer;
    if (browserMayDecode) throw new ForeignFormatError(reason, bodies[0]);
    throw Object.assign(new Error(reason), isOutOfMemory && { name: "OutOfMemoryError" });
  }

  close() {
    this.#pool?.close();
  }
}
