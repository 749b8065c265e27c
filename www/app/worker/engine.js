// The engine's worker: the calls that the page can make.

/** @import { Picture, StencilOptions, View } from "gpublur" */
/** @import { Device, State } from "../state.js" */
/** @import { Context } from "./serve.js" */
/** @import { Recipe, SaveRecipe } from "./session.js" */

import init, { Engine, limits, weights } from "gpublur";
import { infoAt, planeSize } from "../axes.js";
import { noticesOf } from "../notices.js";
import { saveOptions } from "../settings.js";
import { plot } from "./plot.js";
import { automaticRange, startingRanges } from "./range.js";
import { serve } from "./serve.js";
import {
  closePicture,
  currentRanking,
  engineFor,
  fileFor,
  measure,
  pictureFor,
  readFile,
  reportFor,
  resultFor,
  withRoom,
} from "./session.js";
import { isVideoFile } from "./video.js";

/** Twice the strip's CSS pixels, for dense screens. */
const THUMBNAIL_SIDE = 176;

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Makes a method wait for those called before it, since they share one session.
 * @template A, R
 * @param {(argument: A, context: Context) => Promise<R>} method
 * @returns {(argument: A, context: Context) => Promise<R>}
 */
function inTurn(method) {
  return (argument, context) => {
    const turn = queue.then(() => {
      context.control.signal.throwIfAborted();
      return withRoom(() => method(argument, context));
    });
    queue = turn.catch(() => {});
    return turn;
  };
}

/** @param {Engine} engine */
const describe = ({ backend, adapters, warnings }) => ({ backend, adapters, warnings });

export const methods = {
  limits,
  weights: (/** @type {StencilOptions} */ options) => weights(options),
  devices: () => Engine.devices(),
  start: inTurn(async (/** @type {{ device: Device, ranking: string }} */ { device, ranking }) =>
    describe(await engineFor(device, ranking)),
  ),

  /** Answers with a source that holds a copy of the file, which may later move on disk. A video may be too large for that. */
  open: inTurn(
    async (/** @type {Pick<Recipe, "device" | "source">} */ { device, source }, { control }) => {
      const { content } = source;
      if (content instanceof Blob && !(await isVideoFile(content)))
        source = { ...source, content: new Blob([await readFile(content)]) };
      const picture = await pictureFor({ device, source }, control);
      /** @type {import("../state.js").Info} */
      const info = picture.info;
      return { source, info, ranges: await startingRanges(/** @type {Picture} */ (picture)) };
    },
  ),

  /** Draws the recipe's result. With `filter` false none is computed, and the original stands in. */
  frame: inTurn(
    /** @param {Recipe & { view: View, ratio: number, filter: boolean, interactive: boolean }} recipe */
    async (recipe, { control, transfer }) => {
      const picture = recipe.filter
        ? await resultFor(recipe, { ...control, interactive: recipe.interactive })
        : await pictureFor(recipe);
      const report = reportFor(recipe);
      const view = report ? recipe.view : { ...recipe.view, split: recipe.view.width };
      const info = infoAt(picture.info, recipe.frame ?? 0);
      const isLine = info.shape.length === 1;
      const bitmap = await (isLine
        ? plot(/** @type {Picture} */ (picture), view, recipe.ratio)
        : picture.draw(view));
      transfer.push(bitmap);
      return { bitmap, report, engine: describe(await engineFor(recipe.device)) };
    },
  ),

  automaticRange: inTurn(async (/** @type {Recipe & { channel: number }} */ recipe) => {
    const picture = /** @type {Picture} */ (await pictureFor(recipe));
    const info = infoAt(picture.info, recipe.frame ?? 0);
    return automaticRange(picture, info, recipe.channel, reportFor(recipe) ? "result" : "original");
  }),

  /** One cell of the original, and of the recipe's result if that has been made. */
  probe: inTurn(async (/** @type {Recipe & { cell: number }} */ recipe) => {
    const picture = /** @type {Picture} */ (await pictureFor(recipe));
    const original = await picture.sample([recipe.cell], "original");
    return reportFor(recipe) ? [original, await picture.sample([recipe.cell])] : [original];
  }),

  measureGpu: inTurn((/** @type {Recipe} */ recipe, { control }) =>
    measure({ ...recipe, backend: "gpu" }, control.signal),
  ),

  ranking: currentRanking,

  timeReadback: inTurn(async (/** @type {Recipe} */ recipe, { control }) => {
    const picture = await resultFor(recipe, control);
    const start = performance.now();
    await picture.read("result", { signal: control.signal });
    return performance.now() - start;
  }),

  evidence: inTurn(async (/** @type {Recipe} */ recipe, { control, transfer }) => {
    const evidence = await (await resultFor(recipe, control)).evidence();
    transfer.push(evidence.original.data.buffer, evidence.result.data.buffer);
    return evidence;
  }),

  save: inTurn((/** @type {SaveRecipe} */ recipe, { control }) => fileFor(recipe, control)),

  weigh: inTurn(async (/** @type {SaveRecipe} */ recipe, { control }) => {
    const { blob, timings } = await fileFor(recipe, control);
    return { size: blob.size, readback: timings.readback };
  }),

  /** All that may be a face, with the library's usual `minScore`. The page draws its own line among them. */
  findFaces: inTurn(
    async (/** @type {Pick<Recipe, "device" | "source">} */ recipe, { control }) => {
      const picture = await pictureFor(recipe);
      const { minScore } = await picture.findFaces(control);
      return { ...(await picture.findFaces({ minScore: 0 })), minScore };
    },
  ),

  /** Where the lines, the words and the secrets are. What they say stays here. Reading a clip is slow, so that waits until it is needed. */
  findText: inTurn(
    async (
      /** @type {Pick<Recipe, "device" | "source"> & { forSecrets: boolean }} */ recipe,
      { control },
    ) => {
      const picture = await pictureFor(recipe);
      if ("seek" in picture) {
        const { tracks, warnings, warningCodes } = await picture.findText({
          ...control,
          read: recipe.forSecrets,
        });
        const [text, secrets] = [tracks.text, tracks.secrets].map((all) =>
          all.map((motion) => ({ outline: motion.keys[0].outline, motion })),
        );
        return { text, ...(recipe.forSecrets && { secrets }), warnings, warningCodes };
      }
      const { lines, secrets, warnings, warningCodes } = await picture.findText(control);
      return {
        text: lines.map(({ region }) => ({ outline: region })),
        secrets: secrets.map((outline) => ({ outline })),
        lines: lines.map(({ region, words }) => ({
          region,
          words: words.length ? words.map((word) => word.region) : [region],
        })),
        warnings,
        warningCodes,
      };
    },
  ),

  follow: inTurn(
    /** @param {Recipe & { box: import("../geometry.js").Box & { shape: "rectangle" }, frame: number }} recipe */
    async (recipe, { control }) => {
      const clip = /** @type {import("gpublur").Clip} */ (await pictureFor(recipe));
      return clip.follow(recipe.box, { ...control, frame: recipe.frame });
    },
  ),

  /** The original, small. `scale` is its pixels for one of the picture's. */
  thumbnail: inTurn(async (/** @type {Pick<Recipe, "device" | "source">} */ recipe) => {
    const picture = await pictureFor(recipe);
    const plane = planeSize(picture.info);
    const sides = [plane.width, plane.height];
    const scale = Math.min(1, THUMBNAIL_SIDE / Math.max(...sides));
    const [width, height] = sides.map((side) => Math.ceil(side * scale));
    const [range] = await startingRanges(/** @type {Picture} */ (picture));
    const bitmap = await picture.draw({ width, height, scale, split: width, range, levels: range });
    // A bitmap on the GPU would go blank when this worker ends.
    const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    pen?.drawImage(bitmap, 0, 0);
    bitmap.close();
    return pen ? { pixels: pen.getImageData(0, 0, width, height), scale } : undefined;
  }),

  /** Like `save`, for a file that is not on screen, and so with all of its warnings. */
  convert: inTurn(
    async (/** @type {Recipe & Pick<State, "output" | "sound">} */ recipe, { control }) => {
      const { info } = await resultFor(recipe, { signal: control.signal });
      const file = await fileFor({ ...recipe, save: saveOptions(recipe, info) }, control);
      return { ...file, notices: [...noticesOf(info), ...file.notices] };
    },
  ),

  closePicture: inTurn(closePicture),
};

serve(methods, init);
