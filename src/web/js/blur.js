/** The one-line call. @import * as api from "./gpublur.js" */

import { Engine, framesOf } from "./engine.js";
import { init } from "./init.js";
import { snapshotOf } from "./sources.js";

/** All calls share this engine. @type {Promise<Engine> | undefined} */
let shared;

/** @type {typeof api.blur} */
export async function blur(source, options) {
  if (options === undefined)
    throw new Error("Give blur a sigma or options, as in blur(source, 8).");
  shared ??= init().then(() => Engine.create());
  // The caller may close a frame while the engine starts.
  const [taken, started] = await Promise.allSettled([snapshotOf(source), shared]);
  if (started.status === "rejected") shared = undefined;
  if (taken.status === "rejected") throw taken.reason;
  try {
    if (started.status === "rejected") throw started.reason;
    const edit = typeof options === "number" ? { sigma: options } : options;
    const { result } = await framesOf(started.value).filter(taken.value, edit);
    return "data" in result ? await createImageBitmap(result) : result;
  } finally {
    taken.value.close();
  }
}
