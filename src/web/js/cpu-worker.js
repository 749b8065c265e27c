/** One of the pool's workers. It answers each job with its output, or with null if it failed. */

import { initSync, runJob } from "./core.js";

self.onmessage = (/** @type {MessageEvent} */ { data: { module, job, input } }) => {
  try {
    initSync({ module });
    const output = runJob(job, input);
    self.postMessage(output, { transfer: [output.bytes.buffer] });
  } catch {
    self.postMessage(null);
  }
};
