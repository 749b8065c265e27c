// The worker that runs the serial reference, apart from the engine so that the page stays live.

/** @import { Evidence } from "gpublur" */
/** @import { Context } from "./serve.js" */

import init, { verify } from "gpublur";
import { serve } from "./serve.js";

export const methods = {
  /** @param {{ evidence: Evidence, full: boolean }} argument @param {Context} context */
  verify: ({ evidence, full }, { control }) => verify(evidence, { ...control, full }),
};

serve(methods, init);
