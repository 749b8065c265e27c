/** @import * as api from "./gpublur.js" */
/** @import { FrameSource } from "./clip.js" */
/** @import { Numbers } from "./numbers.js" */
import * as calls from "./calls.js";
import { Clip } from "./clip.js";
import { FAILED } from "./codec.js";
import { Codecs } from "./codecs.js";
import { convert, within } from "./convert.js";
import { adapters, Core, checkFileLength, planOpen } from "./core.js";
import { fileFrames } from "./file-frames.js";
import { Frames, timeOf, toFrame } from "./frames.js";
import { checkLoaded } from "./init.js";
import { filterTrack } from "./live.js";
import { Models } from "./models.js";
import { bytesToFill, fromNumbers, toFloats, toImageData, toNumbers } from "./numbers.js";
import {
  classOf,
  fromRequest,
  splitControl,
  toCheckedRequest,
  toJson,
  toRequest,
  watched,
} from "./options.js";
import { Picture } from "./picture.js";
import { Pool, threads } from "./pool.js";
import { Queue } from "./queue.js";
import { isBlob, isDrawable, pixelsOf, snapshotOf } from "./sources.js";
import { joinWarnings } from "./warnings.js";

const INPUT_IS_GONE = "The input was transferred or resized before the call had ended.";

/** @param {ArrayBufferLike} buffer */
const isShared = (buffer) => classOf(buffer) === "SharedArrayBuffer";

/** A copy, so that the caller is free to reuse its array while the file is decoded. @param {unknown} bytes */
function toFile(bytes) {
  if (!["ArrayBuffer", "Uint8Array"].includes(classOf(bytes))) {
    throw new Error(`A file must be given as a Uint8Array, not ${classOf(bytes)}.`);
  }
  const given = /** @type {Uint8Array | ArrayBuffer} */ (bytes);
  checkFileLength(given.byteLength);
  return new Uint8Array(ArrayBuffer.isView(given) ? given : new Uint8Array(given));
}

/** A Blob's bytes, unless it is too large. @param {Blob} blob */
function readBlob(blob) {
  checkFileLength(blob.size);
  return blob.arrayBuffer();
}

/** `gpublur/slim` has no codecs. It leaves files to the browser, which gives one frame. @param {unknown} frames */
function checkReads(frames) {
  if (!Core.prototype.openDecoded && frames === "all") throw new Error(FAILED);
}

/** `video.js` hands a video over in this form. @param {unknown} source @returns {FrameSource | undefined} */
const frameSourceOf = (source) => Object(source)[Symbol.for("gpublur.frameSource")];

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
    this.#frames = new Frames(queue, async (image, options, control) => {
      const source = toNumbers({ data: image.data, width: image.width, height: image.height });
      const { bytes: _, ...report } = await this.#into(
        source,
        source.bytes,
        options,
        control,
        true,
      );
      return report;
    });
  }

  /** @param {api.EngineOptions & api.ModelOptions} [options] */
  static async create(options) {
    checkLoaded();
    const workers = options?.workers;
    const concurrency = Math.min(typeof workers === "number" ? workers : Infinity, threads());
    const pool = concurrency > 0 ? new Pool(concurrency) : undefined;
    const models = new Models(options);
    const own =
      classOf(options) === "Object"
        ? { ...options, models: undefined, faceWeights: undefined }
        : options;
    const core = await Core.create(toJson(own ?? {}), pool);
    return new Engine(new Queue(core, pool, new Codecs(concurrency > 0), models));
  }

  /** @returns {Promise<api.Devices>} */
  static async devices() {
    checkLoaded();
    return { gpus: await adapters(), cpu: { threads: threads() || 1 } };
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

  get warningCodes() {
    return this.#queue.status.warningCodes;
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
   * @param {api.StencilOptions & api.AxesOption & api.Control & { out?: api.FloatArray }} [options]
   */
  async filterArray(data, shape, options) {
    const [control, { out, ...stencil }] = splitControl(options);
    const floats = toFloats(data);
    const source = toNumbers({ data: floats, shape });
    // Floats that were made here can take the result.
    const output = out ?? (floats === data ? undefined : floats);
    const { bytes, ...report } = await this.#into(
      source,
      bytesToFill(output, floats),
      stencil,
      control,
    );
    const filled = /** @type {api.FloatsFor<T>} */ (
      output ?? fromNumbers({ ...source, bytes }).data
    );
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
    const output = bytesToFill(out && (out.data ?? []), data);
    const { bytes, ...report } = await this.#into(source, output, rest, control);
    return { ...report, image: out ?? toImageData(bytes.buffer, width, height, colorSpace) };
  }

  /** @type {api.Engine["filterFrame"]} */
  async filterFrame(source, options) {
    const time = timeOf(source);
    const { report, result, isOpaque } = await this.#frames.filter(source, options);
    return { ...report, frame: toFrame(result, isOpaque, time) };
  }

  /** @type {api.Engine["filterTrack"]} */
  filterTrack(track, options) {
    return filterTrack(this.#frames, track, options);
  }

  /** @type {api.Engine["filterTexture"]} */
  filterTexture(input, output, options) {
    return this.#frames.filterTexture(input, output, options);
  }

  /** @type {api.Engine["filterFile"]} */
  async filterFile(file, options) {
    const [control, { frames, format, quality, lossy, maxSide, ...edit }] = splitControl(options);
    const saving = { format, quality, lossy, maxSide };
    const request = toCheckedRequest(edit);
    // Bad options are refused before the file is read.
    const plan = planOpen(request, toJson({ frames, ...saving }));
    checkReads(frames);
    const bytes = toFile(isBlob(file) ? await readBlob(file) : file);
    const [decoding, filtering, encoding] = [0, 1, 2].map((third) =>
      within(control, third / 3, (third + 1) / 3),
    );
    // A still takes one turn of the queue, so that calls that overlap do not all hold their pictures.
    const output = await this.#queue.run(control.signal, async (core) => {
      const started = performance.now();
      const spare = {};
      const opened = await calls.open(core, this.#queue.codecs, bytes, decoding, plan, spare);
      if (opened.frames) return this.#keep(core, opened);
      return this.#once(core, opened, started, async () => {
        await this.#queue.models.loadInto(core, request.models, control);
        const report = await calls.filter(core, opened.id, request, filtering, { isOneShot: true });
        const saved = await calls.save(
          core,
          this.#queue.codecs,
          opened.id,
          toJson(saving),
          encoding,
          spare,
        );
        const readback = report.timings.readback + saved.timings.readback;
        const timings = { ...report.timings, readback, encode: saved.timings.encode };
        return { ...report, ...saved, timings, ...joinWarnings(report, saved) };
      });
    });
    if ("bytes" in output) return output;
    return convert(output, fromRequest(request), saving, within(control, 1 / 3, 1));
  }

  /**
   * @param {api.Openable} source
   * @param {api.Control & api.FramesOption & api.AxesOption} [options]
   * @returns {Promise<any>} A picture or a clip: the overloads in `gpublur.d.ts` say which.
   */
  async open(source, options) {
    const [control, { frames, axes }] = splitControl(typeof options === "object" ? options : {});
    const plan = planOpen(toRequest({ axes }), toJson({ frames }));
    const frameSource = frameSourceOf(source);
    if (frameSource) return new Clip(this, this.#frames, frameSource);
    if (isDrawable(source)) source = pixelsOf(await snapshotOf(source));
    if (isBlob(source)) source = await readBlob(source);
    const isNumbers = typeof source === "object" && source !== null && "data" in source;
    if (!isNumbers) checkReads(frames);
    const numbers = isNumbers && toNumbers(/** @type {api.ImageSource} */ (source));
    const held = this.#held(numbers ? { ...numbers, axes: axes ?? numbers.axes } : toFile(source));
    return this.#queue.run(control.signal, async (core) =>
      this.#keep(core, await calls.open(core, this.#queue.codecs, held, control, plan)),
    );
  }

  /** @param {Core} core @param {calls.Opened} opened @returns {api.Picture} A clip acts as a picture. */
  #keep(core, { id, info, frames }) {
    const whole = /** @type {api.ClipInfo} */ ({ ...info, ...core.ranges(id) });
    if (!frames) return new Picture(this.#queue, id, whole);
    const source = fileFrames(this.#queue, id, whole, frames);
    return /** @type {any} */ (new Clip(this, this.#frames, source));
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
   * An `open` that must wait takes a copy, so the caller is free to reuse its array at once. A file is
   * a copy already.
   * @param {Uint8Array<ArrayBuffer> | Numbers} source
   */
  #held(source) {
    if (!this.#queue.isBusy || !("bytes" in source)) return source;
    return { ...source, bytes: source.bytes.slice() };
  }

  /**
   * Filters numbers into `output`, or into new bytes. They are read where they lie, while the call runs.
   * @param {Numbers} source
   * @param {Uint8Array | undefined} output
   * @param {object} options
   * @param {api.Control} control
   */
  #into(source, output, options, control, isLive = false) {
    const request = toCheckedRequest(options);
    const { length, buffer } = source.bytes;
    return this.#queue.run(control.signal, async (core) => {
      const started = performance.now();
      await this.#queue.models.loadInto(core, request.models, control);
      const bytes = /** @type {Uint8Array<ArrayBuffer>} */ (output ?? new Uint8Array(length));
      // Two shared buffers can be the same memory.
      const sharesMemory = bytes.buffer === buffer || [bytes.buffer, buffer].every(isShared);
      const { timings, ...report } = calls.withAllStages(
        await watched(control, (watch) =>
          core.filterNumbers(source, request, bytes, sharesMemory, isLive, watch),
        ).catch((error) => {
          throw source.bytes.length === length ? error : new Error(INPUT_IS_GONE);
        }),
      );
      if (bytes.length === 0)
        throw new Error("The array in the option out was transferred meanwhile.");
      return { ...report, timings: { ...timings, total: performance.now() - started }, bytes };
    });
  }

  /**
   * Lets `run` filter an open picture and fetch the output, closes the picture, and completes the report.
   * @template {api.Report} T
   * @param {Core} core
   * @param {calls.Opened} opened
   * @param {number} started
   * @param {() => Promise<T>} run
   * @returns {Promise<T>}
   */
  async #once(core, { id, info }, started, run) {
    try {
      const output = await run();
      const timings = {
        ...output.timings,
        decode: info.decode,
        total: performance.now() - started,
      };
      return { ...output, timings, ...joinWarnings(info, output) };
    } finally {
      core.close(id);
    }
  }
}
