// What the worker holds: an engine, a picture and its result. Each call says which it wants, and
// only what differs is made again. So a fresh worker needs no replay after a crash, and a file is
// never saved from a result that other settings made.

/** @import { Backend, Control, EngineOptions, Picture, Report, SaveOptions } from "gpublur" */
/** @import { Controls } from "./options.js" */
/** @import { Device, Source } from "../state.js" */

import { Engine, limits } from "gpublur";
import { formatBytes } from "../format.js";
import { cable } from "./cable.js";
import { harbour } from "./harbour.js";
import { filterOptions } from "./options.js";

/** @typedef {Controls & { device: Device, source: Source }} Job */

/** @type {{ key: string, engine: Engine } | undefined} */
let opened;
/** @type {{ id: number, picture: Picture } | undefined} */
let loaded;
/** The options that made the picture's result, as JSON. */
let applied = "";
/** The report of the picture's last result. @type {Report | undefined} */
let report;

/**
 * The last file, and the result and options that made it.
 * @type {{ report: Report | undefined, options: string, file: Awaited<ReturnType<typeof saveAsBlob>> } | undefined}
 */
let encoded;

/** The report of the job's result, if that is the result that the picture has. @param {Job} job */
export function reportFor(job) {
  const isApplied = loaded && applied === JSON.stringify(filterOptions(job, loaded.picture.info));
  return isApplied ? report : undefined;
}

export const currentRanking = () => opened?.engine.ranking;

/**
 * A device that fails to open leaves the last one in use.
 * @param {Device} device
 * @param {string} [ranking]
 */
export async function engineFor(device, ranking) {
  const key = JSON.stringify(device);
  if (opened?.key === key) return opened.engine;
  const { backend, adapters, workers } = device;
  /** @type {EngineOptions} */
  const options = adapters.length ? { backend, adapters } : { backend };
  const engine = await Engine.create({ ...options, workers, ranking });
  // The shaders compile while the visitor chooses a picture. One that fails says so when it is used.
  engine.prepare().catch(() => {});
  await opened?.engine.close();
  opened = { key, engine };
  loaded = undefined;
  return engine;
}

/**
 * A file that fails to open leaves the last picture in place.
 * @param {Pick<Job, "device" | "source">} job
 * @param {Control} [control]
 */
export async function pictureFor({ device, source: { id, content } }, control) {
  const engine = await engineFor(device);
  if (loaded?.id === id) return loaded.picture;
  const input = content instanceof Blob ? await readFile(content) : { harbour, cable }[content]();
  const picture = await engine.open(input, control);
  await loaded?.picture.close();
  loaded = { id, picture };
  applied = "";
  report = undefined;
  return picture;
}

/**
 * The picture with the job's result.
 * @param {Job} job
 * @param {Control & { interactive?: boolean }} control
 */
export async function resultFor(job, control) {
  const picture = await pictureFor(job);
  const options = filterOptions(job, picture.info);
  const key = JSON.stringify(options);
  if (applied === key) return picture;
  applied = "";
  const fresh = await picture.filter({ ...options, ...control });
  // A picture goes up once and a shader compiles once, so these outlast the run that paid them.
  for (const stage of /** @type {const} */ (["compile", "upload"])) {
    fresh.timings[stage] ||= report?.timings[stage] ?? 0;
  }
  report = fresh;
  applied = key;
  return picture;
}

/** @param {Picture} picture @param {SaveOptions & Control} options */
async function saveAsBlob(picture, options) {
  const { bytes, ...rest } = await picture.save(options);
  return { ...rest, blob: new Blob([bytes], { type: rest.mediaType }) };
}

/** The job's result as a file. @param {Job & { save: SaveOptions }} job @param {Control} control */
export async function fileFor(job, control) {
  const picture = await resultFor(job, control);
  const options = JSON.stringify(job.save);
  if (!encoded || encoded.report !== report || encoded.options !== options) {
    encoded = { report, options, file: await saveAsBlob(picture, { ...job.save, ...control }) };
  }
  return encoded.file;
}

/** Times the job's filter on a backend. @param {Job & { backend: Backend }} job @param {AbortSignal} [signal] */
export async function measure(job, signal) {
  const picture = await pictureFor(job);
  return picture.measure({ ...filterOptions(job, picture.info), backend: job.backend, signal });
}

/**
 * If a call runs out of memory, closes the picture and makes the call once more. Whatever needs the
 * picture opens it again.
 * @template T
 * @param {() => Promise<T>} call
 */
export async function withRoom(call) {
  try {
    return await call();
  } catch (error) {
    if (!loaded || !(error instanceof Error) || error.name !== "OutOfMemoryError") throw error;
    await closePicture();
    return call();
  }
}

export async function closePicture() {
  await loaded?.picture.close();
  loaded = undefined;
  encoded = undefined;
}

/** @param {Blob} file */
export async function readFile(file) {
  const { fileBytes } = limits();
  if (file.size > fileBytes) {
    throw new Error(
      `The file is ${formatBytes(file.size)}, and the limit is ${formatBytes(fileBytes)}.`,
    );
  }
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch (cause) {
    throw new Error("It is a folder, or it was moved or changed after you chose it.", { cause });
  }
}
