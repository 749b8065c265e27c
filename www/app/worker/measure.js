// The worker that times the CPU and the serial reference, on its own copy of the picture. The page
// ends it at any change, so it never holds up the engine.

/** @import { Backend } from "gpublur" */
/** @import { Job } from "./session.js" */

import init from "gpublur";
import { serve } from "./serve.js";
import { measure } from "./session.js";

export const methods = {
  /** @param {Job & { backend: Backend }} job */
  measure: (job) => measure({ ...job, device: { backend: "cpu", adapters: [] } }),
};

serve(methods, init);
