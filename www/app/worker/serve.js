// The worker's end of the bridge.

/**
 * @typedef {object} Context
 * @property {{ signal: AbortSignal, onProgress: (done: number) => void }} control
 * @property {Transferable[]} transfer What to move, rather than copy, with the answer.
 */

/**
 * @typedef {Record<string, (argument: never, context: Context) => unknown>} Methods
 * @typedef {{ type: "call", id: number, method: string, argument: unknown }
 *   | { type: "cancel", id: number }} Request
 * @typedef {{ type: "value", id: number, value: unknown }
 *   | { type: "error", id: number, message: string }
 *   | { type: "progress", id: number, done: number }
 *   | { type: "alive", lock: string }} Reply
 */

const PROGRESS_INTERVAL_MS = 50;
export const TRY_AGAIN = "Check your connection, then try again or reload the page.";

/** @param {Reply} reply @param {Transferable[]} [transfer] */
const send = (reply, transfer) => postMessage(reply, { transfer });

/**
 * Answers the page's calls, each once `ready` has finished.
 * @param {Methods} methods
 * @param {() => Promise<unknown>} ready
 */
export function serve(methods, ready) {
  /** @type {Map<number, AbortController>} */
  const running = new Map();

  addEventListener("message", async (/** @type {MessageEvent<Request>} */ { data }) => {
    const { id } = data;
    if (data.type === "cancel") return running.get(id)?.abort();
    const controller = new AbortController();
    running.set(id, controller);
    /** @type {Context} */
    const context = {
      control: { signal: controller.signal, onProgress: progressSender(id) },
      transfer: [],
    };
    try {
      await ready().catch((cause) => {
        throw new Error(`The engine could not be loaded (${cause.message}). ${TRY_AGAIN}`);
      });
      const value = await methods[data.method](/** @type {never} */ (data.argument), context);
      send({ type: "value", id, value }, context.transfer);
    } catch (error) {
      // After a trap the wasm's state cannot be trusted. Reporting it gets the worker replaced.
      if (error instanceof WebAssembly.RuntimeError) reportError(error);
      else
        send({ type: "error", id, message: error instanceof Error ? error.message : `${error}` });
    } finally {
      running.delete(id);
    }
  });

  addEventListener("unhandledrejection", ({ reason }) => {
    if (reason instanceof WebAssembly.RuntimeError) reportError(reason);
  });

  navigator.locks?.request(crypto.randomUUID(), (lock) => {
    if (lock) send({ type: "alive", lock: lock.name });
    return new Promise(() => {});
  });
}

/** @param {number} id */
function progressSender(id) {
  let last = performance.now();
  return (/** @type {number} */ done) => {
    if (performance.now() - last < PROGRESS_INTERVAL_MS) return;
    last = performance.now();
    send({ type: "progress", id, done });
  };
}
