/** What differs between a browser and Node, Bun or Deno. */

/**
 * One of Node's own modules, or `undefined` in a browser. Unlike an import, bundlers ignore it.
 * @type {NodeJS.Process["getBuiltinModule"]}
 */
export const builtin = (/** @type {string} */ name) => globalThis.process?.getBuiltinModule?.(name);

/** The bytes of one of the package's files, if it is on disk: Node cannot fetch those. @param {URL} url */
export const ownFile = (url) =>
  url.protocol === "file:" ? builtin("node:fs")?.readFileSync(url) : undefined;

/** Node's timers where there are any, since a web timer has no `unref`. */
const timers = builtin("node:timers") ?? globalThis;
/** Taken now, so that a call does not stall once a test has installed fake timers. */
const immediate = builtin("node:timers")?.setImmediate;

/** Gives the event loop a turn. */
export function nextTask() {
  return new Promise((resolve) => {
    // Bun holds timers back while messages keep coming.
    if (immediate) return immediate(resolve);
    // Unlike a timer, a message is not slowed down in a background tab.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/**
 * Like `setTimeout`, but the timer does not keep the process alive. Returns its cancel function.
 * @param {() => void} callback
 * @param {number} ms
 */
export function backgroundTimer(callback, ms) {
  const timer = timers.setTimeout(callback, ms);
  timer.unref?.();
  return () => timers.clearTimeout(timer);
}
