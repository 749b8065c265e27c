/**
 * One of a pool's workers. It answers each job with its output, or with null if it failed. A codec's
 * job is first answered with any number of shares done, and an empty job only shows that it runs.
 */

import { runCodec } from "./codec.js";
import { initSync, runJob, runScan } from "./core.js";
import { builtin } from "./runtime.js";

const port = /** @type {MessagePort} */ (
  /** @type {unknown} */ (builtin("node:worker_threads")?.parentPort ?? self)
);

port.onmessage = async ({ data: { module, job, input, scan, parts } }) => {
  try {
    if (parts) {
      const answer = await runCodec(module, parts, (done) => port.postMessage(done));
      return port.postMessage(
        answer,
        answer.parts.map((part) => part.buffer),
      );
    }
    if (!job && !scan) return port.postMessage({});
    initSync({ module });
    if (scan) {
      const [pose, weights, pixels] = scan;
      const heads = runScan(pose, weights, pixels);
      return port.postMessage({ heads, pixels }, [heads.buffer, pixels.buffer]);
    }
    const output = runJob(job, input);
    port.postMessage(output, [output.bytes.buffer]);
  } catch {
    port.postMessage(null);
  }
};
