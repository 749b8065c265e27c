/** Loads the detectors' models. */

/** @import { Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
import { bytesAt, embedded } from "./assets.js";
import { classOf } from "./options.js";
import { builtin } from "./runtime.js";

/** Each model's detector in words, and its file. Bundlers look for these very expressions. @type {Record<string, [string, () => URL]>} */
const OWN = {
  faces: ["face detector", () => new URL("./faces.bin", import.meta.url)],
  text: ["text detector", () => new URL("./text.bin", import.meta.url)],
  person: ["person detector", () => new URL("./person.bin", import.meta.url)],
};

/** @param {string} name */
const howToGet = (name) =>
  name === "faces"
    ? "Run scripts/face-weights in gpublur's repository and build again, or name the file that it makes in the engine's option faceWeights."
    : "Run python3 scripts/models in gpublur's repository, as its docs/hiding.md explains. Then build again, or name the folder that it writes in the engine's option models.";

/** Where an engine's models are. Each is loaded when it is first needed. */
export class Models {
  /** @type {Set<string>} */
  #loaded = new Set();
  #folder;
  /** @type {string | URL | Uint8Array | undefined} */
  #faces;

  /** @param {api.ModelOptions} [options] */
  constructor(options) {
    const [folder, faces] = [options?.models ?? undefined, options?.faceWeights ?? undefined];
    const places = ["Undefined", "String", "URL"];
    if (!places.includes(classOf(folder))) {
      throw new Error(`The option models must be a folder's path or URL, not ${classOf(folder)}.`);
    }
    const isBytes = ["Uint8Array", "ArrayBuffer"].includes(classOf(faces));
    if (!isBytes && !places.includes(classOf(faces))) {
      throw new Error(
        `The option faceWeights must be a path, a URL or bytes, not ${classOf(faces)}.`,
      );
    }
    this.#folder = folder;
    this.#faces = isBytes
      ? new Uint8Array(/** @type {ArrayBuffer} */ (faces)).slice()
      : /** @type {string | URL | undefined} */ (faces);
  }

  /** Readies the engine for a search. After a failure, the next call tries again. @param {Core} core @param {string[] | undefined} names @param {api.Control} control */
  async loadInto(core, names, control) {
    for (const name of names ?? []) {
      if (this.#loaded.has(name)) continue;
      const inFolder = this.#folder && `${String(this.#folder).replace(/\/$/, "")}/${name}.bin`;
      const place = (name === "faces" ? this.#faces : undefined) ?? inFolder;
      core.addModel(name, place instanceof Uint8Array ? place : await load(name, place, control));
      this.#loaded.add(name);
    }
  }
}

/** @param {string} name @param {string | URL | undefined} place @param {api.Control} control */
async function load(name, place, { signal }) {
  const [detector, ownUrl] = OWN[name];
  const own = place === undefined && embedded.bytesOf?.(`${name}.bin`);
  if (!own) place ??= ownUrl();
  try {
    const bytes = await (own || bytesAt(toUrl(place ?? ""), signal));
    // A package that was built without a model has an empty file, so that bundlers find one.
    if (bytes.length) return bytes;
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = /** @type {Error} */ (cause).message;
    const advice = /404|ENOENT/.test(reason)
      ? `${place} is missing. ${howToGet(name)}`
      : "It is fetched the first time that it is needed, so check your connection.";
    throw new Error(`The ${detector} could not be loaded (${reason}). ${advice}`);
  }
  throw new Error(`This build lacks the ${detector}'s weights. ${howToGet(name)}`);
}

/** Where there are files, text that is no URL is a path. @param {string | URL} place */
function toUrl(place) {
  const isPath = typeof place === "string" && !/^(https?|file|data|blob):/i.test(place);
  return (
    (isPath && builtin("node:url")?.pathToFileURL(place)) ||
    new URL(place, globalThis.location?.href)
  );
}
