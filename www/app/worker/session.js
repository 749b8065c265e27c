// What the worker holds: an engine, a picture and its result. Each call says which it wants, and
// only what differs is made again. So a fresh worker needs no replay after a crash, and a file is
// never saved from a result that other settings made.

/** @import { Backend, Clip, Control, EngineOptions, Picture, Report, Timings } from "gpublur" */
/** @import { Notice } from "../notices.js" */
/** @import { Saving } from "../settings.js" */
/** @import { Controls } from "./options.js" */
/** @import { Device, Source } from "../state.js" */

import { Engine, limits } from "gpublur";
import { formatBytes } from "../format.js";
import { noticesOfResult } from "../notices.js";
import { cable } from "./cable.js";
import { harbour } from "./harbour.js";
import { clipOptions, filterOptions } from "./options.js";
import { isVideoFile, openVideo } from "./video.js";

/**
 * @typedef {Controls & { device: Device, source: Source }} Recipe
 * @typedef {Recipe & { save: Saving, handle?: FileSystemFileHandle }} SaveRecipe With a handle, the video is written there.
 * @typedef {{ blob: Blob, extension: string, timings: Timings, notices: Notice[] }} Saved `notices` has
 *   the warnings of the filter and of the save.
 */

/** @type {{ key: string, engine: Engine } | undefined} */
let opened;
/**
 * `colors` has the picture's own levels for each sRGB colour that a region has had.
 * @type {{ id: number, picture: Picture | Clip<string, object, object>, colors: Map<string, string> } | undefined}
 */
let loaded;
/** The options that made the picture's result, as JSON. */
let applied = "";
/** The report of the picture's last result. @type {Report | undefined} */
let report;

/** The last file, and all that made it as JSON. @type {{ key: string, file: Saved } | undefined} */
let encoded;

/** A recipe with its colours as the open picture stores them. @param {Recipe} recipe @returns {Recipe} */
const inStoredColors = (recipe) => ({
  ...recipe,
  regions: recipe.regions.map((it) => ({ ...it, color: loaded?.colors.get(it.color) ?? it.color })),
});

/** @param {Recipe} recipe @param {import("../state.js").Info} info */
const keyOf = (recipe, info) => JSON.stringify([filterOptions(recipe, info), recipe.frame ?? 0]);

/** The report of the recipe's result, if that is the result that the picture has. @param {Recipe} recipe */
export const reportFor = (recipe) =>
  loaded && applied === keyOf(recipe, loaded.picture.info) ? report : undefined;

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
  await closePicture();
  await opened?.engine.close();
  opened = { key, engine };
  return engine;
}

/**
 * A file that fails to open leaves the last picture in place.
 * @param {Pick<Recipe, "device" | "source"> & Partial<Recipe>} recipe
 * @param {Control} [control]
 */
export async function pictureFor({ device, source, frame = 0, regions = [] }, control) {
  const engine = await engineFor(device);
  if (loaded?.id !== source.id) {
    const picture = await openSource(engine, source, control);
    await closePicture();
    loaded = { id: source.id, picture, colors: new Map() };
    applied = "";
    report = undefined;
  }
  const { picture, colors } = loaded;
  if ("seek" in picture) await picture.seek(frame);
  for (const { effect, color } of regions) {
    if (effect === "fill" && !colors.has(color))
      colors.set(color, await picture.storedColor(color));
  }
  return picture;
}

/** @param {Engine} engine @param {Source} source @param {Control} [control] */
async function openSource(engine, { content, frames, axes }, control) {
  if (!(content instanceof Blob))
    return engine.open({ harbour, cable }[content](), { ...control, axes });
  if (await isVideoFile(content)) return openVideo(engine, content, control);
  const bytes = await readFile(content);
  const picture = await engine.open(bytes, { ...control, frames, axes });
  const { likelyAxes } = picture.info;
  if (!likelyAxes) return picture;
  // The page cannot ask before it shows anything, so it takes the guess, and says so.
  await picture.close();
  const named = await engine.open(bytes, { ...control, frames, axes: likelyAxes });
  named.info.likelyAxes = likelyAxes;
  return named;
}

/**
 * The picture with the recipe's result.
 * @param {Recipe} recipe
 * @param {Control & { interactive?: boolean }} control
 */
export async function resultFor(recipe, control) {
  const picture = await pictureFor(recipe);
  const key = keyOf(recipe, picture.info);
  if (applied === key) return picture;
  applied = "";
  // The same options, reached by another way, may round differently, and a file must be what the screen shows.
  encoded = undefined;
  const fresh = await picture.filter({
    ...filterOptions(inStoredColors(recipe), picture.info),
    ...control,
  });
  // A picture goes up once and a shader compiles once, so these outlast the run that paid them.
  for (const stage of /** @type {const} */ (["compile", "upload"])) {
    fresh.timings[stage] ||= report?.timings[stage] ?? 0;
  }
  report = fresh;
  applied = key;
  return picture;
}

/** The recipe's result as a file. @param {SaveRecipe} recipe @param {Control} control @returns {Promise<Saved>} */
export async function fileFor(recipe, control) {
  const { handle, frame, ...rest } = recipe;
  const picture = await pictureFor(recipe);
  const key = JSON.stringify(rest);
  if (encoded?.key === key && !handle) return encoded.file;
  if ("seek" in picture) {
    applied = "";
    await picture.filter({
      ...clipOptions(inStoredColors(recipe), picture.info),
      signal: control.signal,
    });
  } else await resultFor(recipe, control);
  const to = handle && { to: await handle.createWritable() };
  const file = /** @type {Saved & import("gpublur").SavedFile & import("gpublur").Warnings} */ (
    await picture.save(/** @type {object} */ ({ ...recipe.save, ...to, ...control }))
  );
  const saved = {
    extension: file.extension,
    timings: file.timings,
    notices: noticesOfResult(file, recipe),
  };
  if (handle) return { ...saved, blob: await handle.getFile() };
  const blob = file.blob ?? new Blob([file.bytes], { type: file.mediaType });
  encoded = { key, file: { ...saved, blob } };
  return encoded.file;
}

/** Times the recipe's filter on a backend. @param {Recipe & { backend: Backend }} recipe @param {AbortSignal} [signal] */
export async function measure(recipe, signal) {
  const picture = await pictureFor(recipe);
  return picture.measure({
    ...filterOptions(recipe, picture.info),
    backend: recipe.backend,
    signal,
  });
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
