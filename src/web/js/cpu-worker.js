/** One of the pool's workers. It answers each job with its output, or with null if it failed. */

import { initSync, runJob } from "./core.js";
import { builtin } from "./runtime.js";

const port = /** @type {MessagePort} */ (
  /** @type {unknown} */ (builtin("node:worker_threads")?.parentPort ?? self)
);

port.onmessage = ({ data: { module, job, input } }) => {
  try {
    initSync({ module });
    const output = runJob(job, input);
    port.postMessage(output, [output.bytes.buffer]);
  } catch {
    port.postMessage(null);
  }
};
