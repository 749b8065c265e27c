/** An engine's live frames: from a browser's source to a frame or a bitmap, and from texture to texture. */

/** @import { ClipSearch, Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Request } from "./options.js" */
/** @import { Queue } from "./queue.js" */
/** @import { Snapshot } from "./sources.js" */
/** @import { TextureJob } from "./textures.js" */
import { IS_WEBKIT, penFor } from "./browsers.js";
import { withAllStages } from "./calls.js";
import { toNumbers } from "./numbers.js";
import {
  fromRequest,
  hasDetector,
  minScoreIn,
  splitControl,
  toCheckedRequest,
  toJson,
  toRequest,
  watched,
  withFound,
} from "./options.js";
import { backgroundTimer } from "./runtime.js";
import { pixelsOf, sizeOf, snapshotOf } from "./sources.js";
import { Stage, textureFor, upload } from "./stage.js";
import { checkTexture, Textures } from "./textures.js";
import { joinWarnings, warning } from "./warnings.js";

/** @template T, R @typedef {(device: GPUDevice) => Promise<Omit<TextureJob<T, R>, "control">>} Describe */
/** @typedef {{ device: GPUDevice, texture: Promise<GPUTexture> }} Ahead */
/** @typedef {{ search: ClipSearch, time: number }} NextFrame A search, and the second at which its next frame begins. */

/** The buffers and textures are freed after this long without a frame. */
const IDLE_MS = 5000;
/** The kinds of `VideoFrame` that have no alpha. */
const OPAQUE_FORMAT = /^(I4\d\d(P\d+)?|NV12|RGBX|BGRX)$/;

/** @param {(api.ImageOptions & api.FrameOptions & api.DetectorOptions & api.Control) | undefined} options */
function splitOptions(options) {
  const [control, { opaque, ...edit }] = splitControl(options);
  if (typeof (opaque ?? false) !== "boolean") {
    throw new Error(`The option opaque must be true or false, not ${toJson(opaque)}.`);
  }
  return { control, edit, opaque: Boolean(opaque) };
}

export class Frames {
  #queue;
  #inPlace;
  /** @type {Textures | undefined} */
  #textures;
  /** @type {Stage | undefined} */
  #stage;
  #underWay = 0;
  #cancelRelease = () => {};

  /**
   * @param {Queue} queue
   * @param {(image: ImageData, options: object, control: api.Control) => Promise<api.Report>} inPlace Filters pixels in main memory.
   */
  constructor(queue, inPlace) {
    this.#queue = queue;
    this.#inPlace = inPlace;
  }

  /** A software adapter also searches far too slowly. */
  get staysOnGpu() {
    return this.#queue.hasCanvas;
  }

  /** This must succeed before any frame is searched. @param {Request} request @param {api.Control} control */
  loadModels({ models }, control) {
    return this.#queue.run(control.signal, (core) =>
      this.#queue.models.loadInto(core, models, control),
    );
  }

  /**
   * Adds a frame to a search. A `VideoFrame` is used up, and only its hits leave the GPU.
   * @param {api.ImageSource | api.ArraySource | VideoFrame} frame
   * @param {NextFrame} next
   * @param {api.Control} control
   */
  async search(frame, { search, time }, control) {
    if ("data" in frame) {
      return this.#queue.run(control.signal, (core) =>
        watched(control, (watch) => core.searchFrame(search, time, toNumbers(frame), watch)),
      );
    }
    const taken = snapshotOf(frame).finally(() => frame.close());
    const ahead = this.#ahead(taken);
    await this.#onGpu(control, async (device) => ({
      ...this.#staged(device, await taken, ahead),
      output: () => {},
      isOpaque: true,
      work: (core, _, watch) => core.searchFrame(search, time, undefined, watch),
    })).finally(() => discard(taken, ahead));
  }

  /**
   * Gives a bitmap if the result is on the GPU, and else pixels.
   * @param {ImageBitmapSource} source
   * @param {Parameters<typeof splitOptions>[0]} options
   * @param {NextFrame} [live] A search that follows faces and text from frame to frame.
   * @returns {Promise<{ report: api.Report, result: ImageBitmap | ImageData, isOpaque: boolean }>}
   */
  async filter(source, options, live) {
    const started = performance.now();
    const { control, edit, opaque } = splitOptions(options);
    const request = toCheckedRequest(edit);
    const taken = snapshotOf(source);
    const isOpaque = taken.then(
      (it) => opaque || OPAQUE_FORMAT.test(Reflect.get(it, "format")),
      () => opaque,
    );
    const own = () => {
      const edit = fromRequest(request);
      return live ? withFound(edit, live.search.live(minScoreIn(edit))) : edit;
    };
    const ahead = live && this.#ahead(taken);
    let detour = joinWarnings();
    try {
      // A frame that is searched alone is a still picture, with a thorough search.
      if ((live || !request.searches) && this.staysOnGpu) {
        try {
          const { report, made } = await this.#onGpu(control, async (device) => ({
            ...this.#staged(device, await taken, ahead),
            isOpaque: await isOpaque,
            mayGuess: true,
            work: async (core, isOpaque, watch) => {
              await this.#queue.models.loadInto(core, request.models, control);
              if (live) await core.searchFrame(live.search, live.time, undefined, watch);
              return core.filterFrame(live ? toRequest(own()) : request, isOpaque, watch);
            },
          }));
          return {
            report: timed(withAllStages(report), started),
            result: made,
            isOpaque: await isOpaque,
          };
        } catch (error) {
          control.signal?.throwIfAborted();
          const { message } = /** @type {Error} */ (error);
          detour = warning("recovered", `${message} The frame went through main memory.`);
        }
      }
      const image = pixelsOf(await taken, opaque);
      if (live) await this.search(image, live, control);
      const report = await this.#inPlace(image, own(), control);
      Object.assign(report, joinWarnings(detour, report));
      return { report: timed(report, started), result: image, isOpaque: await isOpaque };
    } finally {
      discard(taken, ahead);
    }
  }

  /** @type {api.Engine["filterTexture"]} */
  async filterTexture(input, output, options) {
    const started = performance.now();
    const { control, edit, opaque } = splitOptions(options);
    if (!this.#queue.device)
      throw new Error("Textures need an engine on a GPU, and this one is on the CPU.");
    checkTexture(input, "input", "TEXTURE_BINDING");
    checkTexture(output, "output", "RENDER_ATTACHMENT");
    const [from, to] = [input, output].map(({ width, height }) => `${width}×${height}`);
    if (from !== to)
      throw new Error(`The input is ${from} and the output ${to}; they must be of one size.`);
    const request = hasDetector(edit) ? toCheckedRequest(edit) : toRequest(edit);
    const { report } = await this.#onGpu(control, async () => ({
      size: input,
      input: async () => input,
      output: (draw) => draw(output, false),
      isOpaque: opaque,
      work: async (core, isOpaque, watch) => {
        await this.#queue.models.loadInto(core, request.models, control);
        return core.filterFrame(request, isOpaque, watch);
      },
    }));
    return timed(withAllStages(report), started);
  }

  /**
   * Runs a job, and frees the buffers a while after the last one has ended.
   * @template {ImageBitmap | void} T
   * @template R
   * @param {api.Control} control
   * @param {Describe<T, R>} describe
   */
  async #onGpu(control, describe) {
    this.#cancelRelease();
    this.#underWay += 1;
    try {
      return await this.#submit(control, describe);
    } finally {
      this.#underWay -= 1;
      if (!this.#underWay) this.#cancelRelease = backgroundTimer(() => this.#free(), IDLE_MS);
    }
  }

  /**
   * Submits a job in its turn, and lets later calls go on while the device's answer is on its way.
   * @template {ImageBitmap | void} T
   * @template R
   * @param {api.Control} control
   * @param {Describe<T, R>} describe
   * @returns {Promise<{ report: R, made: T }>}
   */
  async #submit(control, describe) {
    const { checked, ...submitted } = await this.#queue.run(control.signal, async (core) => {
      const { device } = this.#queue;
      if (!device) throw new Error("The GPU has failed.");
      if (this.#textures?.device !== device) {
        this.#release(core);
        this.#textures = new Textures(device);
      }
      return /** @type {Textures} */ (this.#textures).submit(core, {
        ...(await describe(device)),
        control,
      });
    });
    const isRight = await checked.catch(async (error) => {
      submitted.made?.close();
      // A buffer that the device refused stays unusable.
      await this.#free();
      throw error;
    });
    if (isRight) return submitted;
    submitted.made?.close();
    return this.#submit(control, async (device) => ({
      ...(await describe(device)),
      mayGuess: false,
    }));
  }

  /**
   * Sends a frame to the GPU before its turn. The browser takes milliseconds over that, and can do it
   * while the frame before is searched.
   * @param {Promise<Snapshot>} taken
   * @returns {Ahead | undefined}
   */
  #ahead(taken) {
    const { device, isBusy } = this.#queue;
    if (!device || !isBusy || !this.staysOnGpu) return undefined;
    const texture = taken.then((it) => upload(device, it, textureFor(device, sizeOf(it))));
    texture.catch(() => {});
    return { device, texture };
  }

  /**
   * @param {GPUDevice} device
   * @param {Snapshot} snapshot
   * @param {Ahead} [ahead]
   * @returns {Pick<TextureJob<ImageBitmap, unknown>, "size" | "input" | "output">}
   */
  #staged(device, snapshot, ahead) {
    const size = sizeOf(snapshot);
    // The stage is made within the job, whose error scopes then cover it.
    const stage = () => {
      if (!this.#stage?.fits(size)) {
        this.#stage?.close();
        this.#stage = new Stage(device, size);
      }
      return this.#stage;
    };
    const input = () => (ahead?.device === device ? ahead.texture : stage().take(snapshot));
    return { size, input, output: (draw) => stage().show(draw) };
  }

  #free() {
    return this.#queue.free((core) => this.#release(core));
  }

  /** @param {Core} core */
  #release(core) {
    core.endFrames();
    this.#stage?.close();
    this.#stage = undefined;
  }
}

/** @param {Promise<Snapshot>} taken @param {Ahead} [ahead] */
function discard(taken, ahead) {
  Promise.allSettled([taken.then((it) => it.close()), ahead?.texture.then((it) => it.destroy())]);
}

/** @param {api.Report} report @param {number} started @returns {api.Report} */
const timed = (report, started) => ({
  ...report,
  timings: { ...report.timings, total: performance.now() - started },
});

/** In microseconds. The time must be read before the caller closes a frame or a video plays on. @param {unknown} source */
export function timeOf(source) {
  if (!globalThis.VideoFrame) throw new Error("filterFrame needs a browser with WebCodecs.");
  const { timestamp, duration, currentTime = 0 } = Object(source);
  return timestamp === undefined
    ? { timestamp: Math.round(1e6 * currentTime) }
    : { timestamp, duration: duration ?? undefined };
}

/** @param {ImageBitmap | ImageData} result This is used up. @param {boolean} isOpaque @param {ReturnType<typeof timeOf>} time */
export function toFrame(result, isOpaque, time) {
  const alpha = isOpaque ? "discard" : "keep";
  if (!("data" in result)) {
    const frame = new VideoFrame(result, { ...time, alpha });
    result.close();
    return frame;
  }
  const { width, height, data } = result;
  if (!IS_WEBKIT) {
    return new VideoFrame(data, {
      ...time,
      codedWidth: width,
      codedHeight: height,
      format: isOpaque ? "RGBX" : "RGBA",
    });
  }
  // WebKit's encoders garble a frame that is made from bytes.
  const pen = penFor(width, height, { willReadFrequently: true });
  pen.putImageData(result, 0, 0);
  return new VideoFrame(pen.canvas, { ...time, alpha });
}
