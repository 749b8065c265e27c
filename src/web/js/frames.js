/** An engine's live frames: from a browser's source to a frame or a bitmap, and from texture to texture. */

/** @import { Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Queue } from "./queue.js" */
/** @import { TextureJob } from "./textures.js" */
import { checkOptions } from "./core.js";
import { splitControl, toJson, toRequest } from "./options.js";
import { backgroundTimer } from "./runtime.js";
import { bitmapOf, pixelsOf } from "./sources.js";
import { checkTexture, Textures } from "./textures.js";

/** The buffers and textures are freed after this long without a frame. */
const IDLE_MS = 5000;
/** The kinds of `VideoFrame` that have no alpha. */
const OPAQUE_FORMAT = /^(I4\d\d(P\d+)?|NV12|RGBX|BGRX)$/;

/**
 * Makes a call's output from the canvas or the pixels that hold the result.
 * @template T
 * @typedef {(result: OffscreenCanvas | ImageData, isOpaque: boolean) => T} Finish
 */

/** @param {(api.ImageOptions & api.FrameOptions & api.FacesOption & api.Control) | undefined} options */
function splitOptions(options) {
  const [control, { opaque, ...edit }] = splitControl(options);
  if (typeof (opaque ?? false) !== "boolean") {
    throw new Error(`The option opaque must be true or false, not ${toJson(opaque)}.`);
  }
  return { control, edit, opaque: Boolean(opaque) };
}

export class Frames {
  #queue;
  #engine;
  /** @type {Textures | undefined} */
  #textures;
  /** What a source is copied to, and what shows the result. @type {{ input: GPUTexture, canvas: OffscreenCanvas } | undefined} */
  #stage;
  #cancelRelease = () => {};

  /** @param {Queue} queue @param {api.Engine} engine */
  constructor(queue, engine) {
    this.#queue = queue;
    this.#engine = engine;
  }

  /**
   * @template {{ close(): void } | Promise<{ close(): void }>} T
   * @param {ImageBitmapSource} source
   * @param {Parameters<typeof splitOptions>[0]} options
   * @param {Finish<T>} finish
   */
  async filter(source, options, finish) {
    const started = performance.now();
    const { control, edit, opaque } = splitOptions(options);
    const isOpaque = opaque || OPAQUE_FORMAT.test(/** @type {VideoFrame} */ (source)?.format ?? "");
    const { faces, ...plain } = edit;
    const request = toRequest(plain);
    checkOptions(request, "{}");
    const taken = bitmapOf(source);
    const warnings = [];
    try {
      // A search needs the pixels on the host. A software adapter's canvas stays blank in some browsers.
      if (!faces && this.#queue.status.adapters[0]?.software === false) {
        taken.catch(() => {});
        try {
          const { report, made } = await this.#onGpu(
            control,
            async (core) => {
              const bitmap = await taken;
              return {
                ...this.#through(core, bitmap, (canvas) => finish(canvas, isOpaque)),
                isOpaque,
                request,
              };
            },
            async (made) => (await made).close(),
          );
          return { report: timed(report, started), made: await made };
        } catch (error) {
          control.signal?.throwIfAborted();
          warnings.push(
            `${/** @type {Error} */ (error).message} The frame went through main memory.`,
          );
        }
      }
      const pixels = pixelsOf(await taken, opaque);
      const { image, ...report } = await this.#engine.filterImageData(pixels, {
        ...edit,
        ...control,
        out: pixels,
      });
      report.warnings.unshift(...warnings);
      return { report: timed(report, started), made: await finish(image, isOpaque) };
    } finally {
      taken.then(
        (bitmap) => bitmap.close(),
        () => {},
      );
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
    const request = toRequest(edit);
    const { report } = await this.#onGpu(control, async () => ({
      size: input,
      input: () => input,
      output: (draw) => draw(output, false),
      isOpaque: opaque,
      request,
    }));
    return timed(report, started);
  }

  /**
   * Submits a job in its turn, and lets later calls go on while the device's answer is on its way.
   * @template T
   * @param {api.Control} control
   * @param {(core: Core) => Promise<Omit<TextureJob<T>, "control">>} describe
   * @param {(made: T) => void} [discard]
   */
  async #onGpu(control, describe, discard) {
    this.#cancelRelease();
    this.#cancelRelease = backgroundTimer(
      () => this.#queue.free((core) => this.#release(core)),
      IDLE_MS,
    );
    const { checked, ...submitted } = await this.#queue.run(control.signal, async (core) => {
      const device = core.device();
      if (!device) throw new Error("The GPU has failed.");
      if (this.#textures?.device !== device) {
        this.#release(core);
        this.#textures = new Textures(device);
      }
      return /** @type {Textures} */ (this.#textures).submit(core, {
        ...(await describe(core)),
        control,
      });
    });
    await checked.catch(async (error) => {
      discard?.(submitted.made);
      // A buffer that the device refused stays unusable.
      await this.#queue.free((core) => this.#release(core));
      throw error;
    });
    return submitted;
  }

  /**
   * The two ends of a job that goes from a bitmap to a canvas.
   * @template T
   * @param {Core} core
   * @param {ImageBitmap} source
   * @param {(canvas: OffscreenCanvas) => T} finish
   * @returns {Pick<TextureJob<T>, "size" | "input" | "output">}
   */
  #through(core, source, finish) {
    const [device, { width, height }, format] = [
      core.device(),
      source,
      /** @type {const} */ ("rgba8unorm"),
    ];
    const stage = () => {
      if (this.#stage?.input.width !== width || this.#stage.input.height !== height) {
        const { COPY_DST, RENDER_ATTACHMENT, TEXTURE_BINDING } = GPUTextureUsage;
        const usage = COPY_DST | RENDER_ATTACHMENT | TEXTURE_BINDING;
        this.#stage?.input.destroy();
        const input = device.createTexture({ size: [width, height], format, usage });
        this.#stage = { input, canvas: new OffscreenCanvas(width, height) };
      }
      return this.#stage;
    };
    return {
      size: source,
      input() {
        device.queue.copyExternalImageToTexture({ source }, { texture: stage().input }, [
          width,
          height,
        ]);
        return stage().input;
      },
      output(draw) {
        const context = /** @type {GPUCanvasContext} */ (stage().canvas.getContext("webgpu"));
        // This also gives each frame a texture of its own, however many come in one task.
        context.configure({ device, format, alphaMode: "premultiplied" });
        draw(context.getCurrentTexture(), true);
        return finish(stage().canvas);
      },
    };
  }

  /** @param {Core} core */
  #release(core) {
    core.endFrames();
    this.#stage?.input.destroy();
    this.#stage = undefined;
  }
}

/** @param {api.Report} report @param {number} started @returns {api.Report} */
const timed = (report, started) => ({
  ...report,
  timings: { ...report.timings, total: performance.now() - started },
});

/** A frame with the source's time. @param {unknown} source @returns {Finish<VideoFrame>} */
export function asFrameLike(source) {
  if (typeof VideoFrame !== "function")
    throw new Error("filterFrame needs a browser with WebCodecs.");
  const given = /** @type {Partial<VideoFrame & HTMLVideoElement>} */ (source ?? {});
  const isElement = given.currentTime !== undefined;
  const timestamp = given.timestamp ?? Math.round(1e6 * (given.currentTime ?? 0));
  const time = { timestamp, duration: isElement ? undefined : (given.duration ?? undefined) };
  return (result, isOpaque) =>
    "data" in result
      ? new VideoFrame(result.data, {
          ...time,
          format: isOpaque ? "RGBX" : "RGBA",
          codedWidth: result.width,
          codedHeight: result.height,
        })
      : new VideoFrame(result, { ...time, alpha: isOpaque ? "discard" : "keep" });
}

/** @type {Finish<ImageBitmap | Promise<ImageBitmap>>} */
export const asBitmap = (result) =>
  "data" in result ? createImageBitmap(result) : result.transferToImageBitmap();
