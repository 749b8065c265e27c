/**
 * A worker of a pool. It answers each job with its output, or with null if it failed. A codec's
 * job is first answered with any number of shares done, and an empty job only shows that it runs.
 */

import { runCodec } from "./codec.js";
import { initSync, logPanics, runJob, runScan } from "./core.js";
import { builtin } from "./runtime.js";

const port = /** @type {MessagePort} */ (
  /** @type {unknown} */ (builtin("node:worker_threads")?.parentPort ?? self)
);

port.onmessage = async ({ data: { module, job, input, scan, request } }) => {
  try {
    if (request) {
      const answer = await runCodec(module, request, (done) => port.postMessage(done));
      return port.postMessage(
        answer,
        answer.bodies.map((body) => body.buffer),
      );
    }
    if (!job && !scan) return port.postMessage({});
    initSync({ module });
    logPanics();
    if (scan) {
      const [errand, weights, pixels] = scan;
      const hits = runScan(errand, weights, pixels);
      return port.postMessage({ hits, pixels }, [hits.buffer, pixels.buffer]);
    }
    const output = runJob(job, input);
    port.postMessage(output, [output.bytes.buffer]);
  } catch {
    port.postMessage(null);
  }
};
