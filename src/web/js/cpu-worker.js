/**
 * One of a pool's workers. It answers each job with its output, or with null if it failed. A codec's
 * job is first answered with any number of shares done, and an empty job only shows that it runs.
 */

import { runCodec } from "./codec.js";
import { initSync, runJob } from "./core.js";
import { builtin } from "./runtime.js";

const port = /** @type {MessagePort} */ (
  /** @type {unknown} */ (builtin("node:worker_threads")?.parentPort ?? self)
);

port.onmessage = async ({ data: { module, job, input, parts } }) => {
  try {
    if (parts) {
      const answer = await runCodec(module, parts, (done) => port.postMessage(done));
      return port.postMessage(
        answer,
        answer.parts.map((part) => part.buffer),
      );
    }
    if (!job) return port.postMessage({});
    initSync({ module });
    const output = runJob(job, input);
    port.postMessage(output, [output.bytes.buffer]);
  } catch {
    port.postMessage(null);
  }
};
