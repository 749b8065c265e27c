/** The face detector's weights, a search, and the option `faces`. */

/** @import { Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Request } from "./options.js" */
import { bytesAt, embedded } from "./assets.js";
import { checkOptions } from "./core.js";
import { classOf, fromRequest, toJson, toRequest, watched } from "./options.js";
import { builtin } from "./runtime.js";

const HOW_TO_GET =
  "Run scripts/face-weights in gpublur's repository and build again, or name the file that it makes in the engine's option faceWeights.";
/** The keys of a region that the option `faces` may set. */
const LOOK_KEYS = ["effect", "blur", "block", "color", "feather"];

/** An engine's way to find faces. It loads the weights when they are first needed. */
export class Faces {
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

  /**
   * @param {Core} core
   * @param {number} id
   * @param {api.Control} control
   * @param {boolean} isBrisk For a frame of a clip.
   * @returns {Promise<api.FoundFaces>}
   */
  async find(core, id, control, isBrisk = false) {
    const weights =
      this.#weights instanceof Uint8Array ? this.#weights : await load(this.#weights, control);
    /** @type {[number[][], number[][], api.Backend, string[]]} */
    const [faces, nearMisses, backend, warnings] = await watched(control, (watch) =>
      core.findFaces(id, weights, isBrisk, watch),
    );
    // Only weights that have worked are kept, so a bad download is made again.
    this.#weights = weights;
    return {
      regions: faces.map(ellipseOf),
      scores: faces.map((face) => face[4]),
      nearMisses: nearMisses.map(ellipseOf),
      backend,
      warnings,
    };
  }
}

/** @param {number[]} sides @returns {api.FaceRegion} */
const ellipseOf = ([x, y, width, height]) => ({ shape: "ellipse", x, y, width, height });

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

/**
 * A request, and beside it the keys for each face's region if it asks for faces.
 * @param {object & { faces?: unknown, regions?: unknown }} options
 * @returns {Request}
 */
export function toFaceRequest({ faces, ...options }) {
  const request = toRequest(options);
  if (faces == null || faces === false) return request;
  if (faces !== true && classOf(faces) !== "Object") {
    throw new Error(`The option faces must be true or an effect, not ${toJson(faces)}.`);
  }
  const key = Object.keys(faces).find((key) => !LOOK_KEYS.includes(key));
  if (key)
    throw new Error(`Unknown key ${toJson(key)} in faces. It takes ${LOOK_KEYS.join(", ")}.`);
  const look = faces === true ? {} : faces;
  // A search takes long, so a mistake is refused before it.
  checkOptions(request, "{}");
  checkOptions(toRequest({ regions: [{ ...look, ...ellipseOf([0, 0, 1, 1]) }] }), "{}");
  return { ...request, faces: fromRequest(toRequest(look)) };
}

/**
 * The options with these faces after their own regions. With neither, they leave the picture as it is.
 * @param {api.ImageOptions} options
 * @param {object | undefined} look The keys of each face's region, if faces were asked for.
 * @param {api.FaceRegion[]} found
 * @returns {api.ImageOptions}
 */
export function withFaces({ regions: given, overlap, grey, light, clearInvisible }, look, found) {
  const regions = [...(given ?? []), ...found.map((face) => ({ ...look, ...face }))];
  const edit = regions.length
    ? { regions, overlap: overlap ?? (look && "strongest") }
    : { radius: 0 };
  return { ...edit, grey, light, clearInvisible };
}

/** What to say of a call that hides faces. @param {api.ImageOptions} options @param {number} count */
export function faceWarnings({ regions, overlap, grey, light, clearInvisible, ...stencil }, count) {
  const warnings = count ? [] : ["No face was found, so none is hidden."];
  const [key] = Object.keys(stencil);
  if (key) warnings.push(`The option ${key} is not applied to faces. Give it in faces: { blur }.`);
  return warnings;
}
