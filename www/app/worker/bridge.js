// The page's end of a worker: calls as promises, each with progress and an `AbortSignal`.
// A worker that dies is replaced, and the calls it held are made once more.

/** @import { Control } from "gpublur" */
/** @import { Methods, Reply, Request } from "./serve.js" */

import { TRY_AGAIN } from "./serve.js";

/**
 * @typedef {object} Pending
 * @property {Request} request
 * @property {(reply: Reply) => void} receive
 * @property {boolean} retried
 */

/** @template {Methods} M */
export class Bridge {
  #url;
  #onRestart;
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Map<number, Pending>} */
  #pending = new Map();
  #nextId = 0;

  /** @param {URL} url @param {() => void} [onRestart] */
  constructor(url, onRestart) {
    this.#url = url;
    this.#onRestart = onRestart;
  }

  /**
   * @template {keyof M & string} K
   * @param {K} method
   * @param {Parameters<M[K]>[0]} argument
   * @param {Control & { transfer?: Transferable[] }} [control]
   * @returns {Promise<Awaited<ReturnType<M[K]>>>}
   */
  call(method, argument, { signal, onProgress, transfer = [] } = {}) {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = this.#nextId++;
      const forget = () => {
        this.#pending.delete(id);
        signal?.removeEventListener("abort", abort);
      };
      const abort = () => {
        forget();
        this.#worker?.postMessage({ type: "cancel", id });
        reject(signal?.reason);
      };
      /** @param {Reply} reply */
      const receive = (reply) => {
        if (reply.type === "progress") return onProgress?.(reply.done);
        forget();
        if (reply.type === "value") resolve(/** @type {Awaited<ReturnType<M[K]>>} */ (reply.value));
        else if (reply.type === "error") reject(new Error(reply.message));
      };
      /** @type {Request} */
      const request = { type: "call", id, method, argument };
      this.#start().postMessage(request, transfer);
      // What was transferred is gone, and cannot be sent again.
      this.#pending.set(id, { request, receive, retried: transfer.length > 0 });
      signal?.addEventListener("abort", abort);
    });
  }

  /** Ends the worker at once, whatever it is doing. */
  close() {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #start() {
    if (this.#worker) return this.#worker;
    const worker = new Worker(this.#url, { type: "module" });
    /** @param {string} cause */
    const died = (cause) => worker === this.#worker && this.#recover(cause);
    worker.onerror = (event) => {
      event.preventDefault();
      // Only a script that ran has a message.
      if (event.message) return died(event.message);
      this.close();
      const message = `A part of the page could not be loaded. ${TRY_AGAIN}`;
      for (const [id, call] of this.#pending) call.receive({ type: "error", id, message });
    };
    worker.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
      // A worker that is killed sends no event, but the lock it held becomes free.
      if (data.type === "alive") navigator.locks.request(data.lock, () => died("it was ended"));
      else this.#pending.get(data.id)?.receive(data);
    };
    this.#worker = worker;
    return worker;
  }

  /** @param {string} cause */
  #recover(cause) {
    this.close();
    const calls = [...this.#pending.values()];
    if (!calls.some((call) => call.retried)) this.#onRestart?.();
    for (const call of calls) {
      if (call.retried) {
        const message = `The worker stopped before it finished (${cause}).`;
        call.receive({ type: "error", id: call.request.id, message });
      } else {
        call.retried = true;
        this.#start().postMessage(call.request);
      }
    }
  }
}
