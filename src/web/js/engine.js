/** @import * as api from "./gpublur.js" */
/** @import { Reel } from "./clip.js" */
/** @import { Numbers } from "./numbers.js" */
/** @import { Request } from "./options.js" */
import { animationReel } from "./animation.js";
import * as calls from "./calls.js";
import { Clip } from "./clip.js";
import { Codecs } from "./codecs.js";
import { convert, within } from "./convert.js";
import { adapters, Core, checkFileLength, checkOptions } from "./core.js";
import { Faces, toFaceRequest } from "./faces.js";
import { Frames, timeOf, toFrame } from "./frames.js";
import { checkLoaded } from "./init.js";
import { bytesToFill, fromNumbers, toFloats, toImageData, toNumbers } from "./numbers.js";
import { classOf, splitControl, toJson, toRequest } from "./options.js";
import { Picture } from "./picture.js";
import { Pool, threads } from "./pool.js";
import { Queue } from "./queue.js";
import { isBlob, isDrawable, pixelsOf, snapshotOf } from "./sources.js";

/** A copy, so that the caller is free to reuse its array while the file is decoded. @param {unknown} bytes */
function toFile(bytes) {
  if (!["ArrayBuffer", "Uint8Array"].includes(classOf(bytes))) {
    throw new Error(`A file must be given as a Uint8Array, not ${classOf(bytes)}.`);
  }
  const given = /** @type {Uint8Array | ArrayBuffer} */ (bytes);
  checkFileLength(given.byteLength);
  return new Uint8Array(ArrayBuffer.isView(given) ? given : new Uint8Array(given));
}

/** @param {unknown} frames The option. */
function wantsAllFrames(frames) {
  if (frames == null || frames === "first" || frames === "all") return frames === "all";
  throw new Error(`The option frames must be first or all, not ${toJson(frames)}.`);
}

/** `video.js` hands a video over in this form. @param {unknown} source @returns {Reel | undefined} */
const reelOf = (source) => Object(source)[Symbol.for("gpublur.reel")];

/** @type {(engine: Engine) => Frames} */
export let framesOf;

/** @implements {api.Engine} */
export class Engine {
  #queue;
  #frames;

  static {
    framesOf = (engine) => engine.#frames;
  }

  /** @param {Queue} queue */
  constructor(queue) {
    if (!(queue instanceof Queue)) throw new Error("Make an engine with await Engine.create().");
    this.#queue = queue;
    this.#frames = new Frames(queue, this);
  }

  /** @param {api.EngineOptions & api.FaceWeightsOption} [options] */
  static async create(options) {
    checkLoaded();
    const workers = options?.workers;
    const lanes = Math.min(typeof workers === "number" ? workers : Infinity, threads());
    const pool = lanes > 0 ? new Pool(lanes) : undefined;
    const faces = new Faces(options?.faceWeights);
    const own = classOf(options) === "Object" ? { ...options, faceWeights: undefined } : options;
    const core = await Core.create(toJson(own ?? {}), pool);
    return new Engine(new Queue(core, pool, new Codecs(lanes > 0), faces));
  }

  /** @returns {Promise<api.Devices>} */
  static async devices() {
    checkLoaded();
    // Release 0.1.0 counts only web workers here, so Node gives 1 although it has threads.
    return {
      gpus: await adapters(),
      cpu: { threads: typeof Worker === "function" ? threads() : 1 },
    };
  }

  get backend() {
    return this.#queue.status.backend;
  }

  get adapters() {
    return this.#queue.status.adapters;
  }

  get warnings() {
    return this.#queue.status.warnings;
  }

  get ranking() {
    return this.#queue.status.ranking;
  }

  get device() {
    return this.#queue.shareDevice();
  }

  /**
   * @template {api.NumberArray} T
   * @param {T} data
   * @param {readonly number[]} shape
   * @param {api.StencilOptions & api.Control & { out?: api.FloatArray }} [options]
   */
  async filterArray(data, shape, options) {
    const [control, { out, ...stencil }] = splitControl(options);
    const floats = toFloats(data);
    const source = toNumbers({ data: floats, shape });
    // Floats that were made here can take the result.
    const room = out ?? (floats === data ? undefined : floats);
    const { bytes, ...report } = await this.#into(
      source,
      bytesToFill(room, floats),
      stencil,
      control,
    );
    const filled = /** @type {api.FloatsFor<T>} */ (room ?? fromNumbers({ ...source, bytes }).data);
    return { ...report, data: filled };
  }

  /** @type {api.Engine["filterImageData"]} */
  async filterImageData(image, options) {
    const [control, { out, ...rest }] = splitControl(options);
    const { data, width, height, colorSpace } = /** @type {ImageData} */ (image ?? {});
    if (classOf(data) === "Uint16Array") {
      throw new Error("The data must be a Uint8ClampedArray. For 16-bit samples, use open.");
    }
    const source = toNumbers({ data, width, height });
    if (out != null && (out.width !== width || out.height !== height)) {
      throw new Error("The option out must be an ImageData of the same size.");
    }
    const room = bytesToFill(out && (out.data ?? []), data);
    const { bytes, ...report } = await this.#into(source, room, rest, control);
    return { ...report, image: out ?? toImageData(bytes.buffer, width, height, colorSpace) };
  }

  /** @type {api.Engine["filterFrame"]} */
  async filterFrame(source, options) {
    const time = timeOf(source);
    const { report, result, isOpaque } = await this.#frames.filter(source, options);
    return { ...report, frame: toFrame(result, isOpaque, time) };
  }

  /** @type {api.Engine["filterTexture"]} */
  filterTexture(input, output, options) {
    return this.#frames.filterTexture(input, output, options);
  }

  /** @type {api.Engine["filterFile"]} */
  async filterFile(bytes, options) {
    const [control, { frames, format, quality, lossy, maxSide, ...rest }] = splitControl(options);
    if (wantsAllFrames(frames) || isBlob(bytes)) {
      checkOptions(toRequest({}), toJson({ format, quality, lossy, maxSide }));
      /** @type {api.Picture} */
      const opened = await this.open(bytes, { frames, ...within(control, 0, 0.1) });
      return convert(opened, rest, { format, quality, lossy, maxSide }, within(control, 0.1, 1));
    }
    const saving = toJson({ format, quality, lossy, maxSide });
    checkOptions(toRequest({}), saving);
    const [decoding, filtering, encoding] = [0, 1, 2].map((third) =>
      within(control, third / 3, (third + 1) / 3),
    );
    return this.#once(toFile(bytes), rest, decoding, async (core, id, request) => {
      const report = await calls.hidingFaces(
        core,
        this.#queue.faces,
        id,
        request,
        filtering,
        (edit, part) => calls.filter(core, id, edit, part),
      );
      const saved = await calls.save(core, this.#queue.codecs, id, saving, encoding);
      const readback = report.timings.readback + saved.timings.readback;
      return {
        ...report,
        ...saved,
        timings: { ...report.timings, readback, encode: saved.timings.encode },
        warnings: [...report.warnings, ...saved.warnings],
      };
    });
  }

  /**
   * @param {api.Openable} source
   * @param {api.Control & api.FramesOption} [options]
   * @returns {Promise<any>} A picture or a clip: the overloads in `gpublur.d.ts` say which.
   */
  async open(source, options) {
    const [control, { frames }] = splitControl(typeof options === "object" ? options : {});
    const [allFrames, reel] = [wantsAllFrames(frames), reelOf(source)];
    if (reel) return new Clip(this, this.#queue, reel);
    if (isDrawable(source)) source = pixelsOf(await snapshotOf(source));
    if (isBlob(source)) {
      checkFileLength(source.size);
      source = await source.arrayBuffer();
    }
    const isNumbers = typeof source === "object" && source !== null && "data" in source;
    const held = this.#held(
      isNumbers ? toNumbers(/** @type {api.ImageSource} */ (source)) : toFile(source),
    );
    return this.#queue.run(control.signal, async (core) => {
      const { id, info, animation } = await calls.open(
        core,
        this.#queue.codecs,
        held,
        control,
        allFrames,
      );
      const whole = { ...info, range: core.range(id) };
      if (!animation) return new Picture(this.#queue, id, whole);
      return new Clip(this, this.#queue, animationReel(this, this.#queue, id, whole, animation));
    });
  }

  async prepare() {
    // Wrapped, so that the queue does not wait for the compiles.
    const { compiled } = await this.#queue.run(undefined, (core) => ({ compiled: core.prepare() }));
    await compiled;
  }

  /** @type {api.Engine["memory"]} */
  memory() {
    return this.#queue.run(undefined, (core) => core.memory());
  }

  close() {
    return this.#queue.close();
  }

  /**
   * A call that must wait takes a copy, so the caller is free to reuse its array at once. A file is
   * a copy already.
   * @param {Uint8Array<ArrayBuffer> | Numbers} source
   */
  #held(source) {
    if (!this.#queue.isBusy || !("bytes" in source)) return source;
    return { ...source, bytes: source.bytes.slice() };
  }

  /**
   * Filters numbers into `room`, or into new bytes.
   * @param {Numbers} source
   * @param {Uint8Array | undefined} room
   * @param {object} options
   * @param {api.Control} control
   */
  #into(source, room, options, control) {
    const { length } = source.bytes;
    return this.#once(source, options, control, async (core, id, request) => {
      const bytes = /** @type {Uint8Array<ArrayBuffer>} */ (room ?? new Uint8Array(length));
      const report = await calls.hidingFaces(
        core,
        this.#queue.faces,
        id,
        request,
        control,
        (edit, part) => calls.filterInto(core, id, edit, part, bytes),
      );
      return { ...report, bytes };
    });
  }

  /**
   * Opens a source, lets `run` filter it and fetch the output, and closes it.
   * @template {api.Report} T
   * @param {Uint8Array<ArrayBuffer> | Numbers} source
   * @param {object} options
   * @param {api.Control} control
   * @param {(core: Core, id: number, request: Request) => Promise<T>} run
   * @returns {Promise<T>}
   */
  #once(source, options, control, run) {
    const request = toFaceRequest(options);
    checkOptions(request, "{}");
    const held = this.#held(source);
    return this.#queue.run(control.signal, async (core) => {
      const started = performance.now();
      const { id, info } = await calls.open(core, this.#queue.codecs, held, control);
      try {
        const output = await run(core, id, request);
        return {
          ...output,
          timings: { ...output.timings, decode: info.decode, total: performance.now() - started },
          warnings: [...info.warnings, ...output.warnings],
        };
      } finally {
        core.close(id);
      }
    });
  }
}
