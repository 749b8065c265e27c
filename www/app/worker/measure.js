// The worker that times the CPU and the serial reference, on its own copy of the picture. The page
// ends it at any change, so it never holds up the engine.

/** @import { Backend } from "gpublur" */
/** @import { Recipe } from "./session.js" */

import init from "gpublur";
import { serve } from "./serve.js";
import { measure } from "./session.js";

export const methods = {
  /** @param {Recipe & { backend: Backend }} recipe */
  measure: (recipe) => measure({ ...recipe, device: { backend: "cpu", adapters: [] } }),
};

serve(methods, init);
