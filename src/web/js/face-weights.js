/** Loads the face detector's weights. */

/** @import { Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
import { bytesAt, embedded } from "./assets.js";
import { classOf } from "./options.js";
import { builtin } from "./runtime.js";

const HOW_TO_GET =
  "Run scripts/face-weights in gpublur's repository and build again, or name the file that it makes in the engine's option faceWeights.";

/** Where an engine's weights are. They are loaded when they are first needed. */
export class FaceWeights {
  #isLoaded = false;
  /** @type {string | URL | Uint8Array | undefined} */
  #weights;

  /** @param {unknown} weights The engine's option `faceWeights`. */
  constructor(weights) {
    const kind = classOf(weights ?? undefined);
    if (!["Undefined", "String", "URL", "Uint8Array", "ArrayBuffer"].includes(kind)) {
      throw new Error(`The option faceWeights must be a path, a URL or bytes, not ${kind}.`);
    }
    const place = /** @type {string | URL | undefined} */ (weights ?? undefined);
    const isBytes = kind.includes("Array");
    this.#weights = isBytes ? new Uint8Array(/** @type {ArrayBuffer} */ (weights)).slice() : place;
  }

  /** Readies the engine for a search. After a failure, the next call tries again. @param {Core} core @param {api.Control} control */
  async loadInto(core, control) {
    if (this.#isLoaded) return;
    const weights = this.#weights;
    core.setFaceWeights(weights instanceof Uint8Array ? weights : await load(weights, control));
    this.#isLoaded = true;
  }
}

/** @param {string | URL | undefined} place @param {api.Control} control */
async function load(place, { signal }) {
  const own = place === undefined && embedded.bytesOf?.("faces.bin");
  if (!own) place ??= new URL("./faces.bin", import.meta.url);
  try {
    const bytes = await (own || bytesAt(toUrl(place ?? ""), signal));
    // A package that was built without the weights has an empty file, so that bundlers find one.
    if (bytes.length) return bytes;
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = /** @type {Error} */ (cause).message;
    const advice = /404|ENOENT/.test(reason)
      ? `${place} is missing. ${HOW_TO_GET}`
      : "It is fetched the first time that it is needed, so check your connection.";
    throw new Error(`The face detector could not be loaded (${reason}). ${advice}`);
  }
  throw new Error(`This build lacks the face detector's weights. ${HOW_TO_GET}`);
}

/** Where there are files, text that is no URL is a path. @param {string | URL} place */
function toUrl(place) {
  const isPath = typeof place === "string" && !/^(https?|file|data|blob):/i.test(place);
  return (
    (isPath && builtin("node:url")?.pathToFileURL(place)) ||
    new URL(place, globalThis.location?.href)
  );
}
