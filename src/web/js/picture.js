/** @import { Core } from "./core.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Queue } from "./queue.js" */
/** @import { Request } from "./options.js" */
import * as calls from "./calls.js";
import { checkSaved, minScoreOf } from "./core.js";
import { fromNumbers, toImageData } from "./numbers.js";
import {
  fromRequest,
  hasDetector,
  refuseKeys,
  splitControl,
  splitTextOptions,
  toCheckedRequest,
  toJson,
  toRequest,
  watched,
  withFound,
} from "./options.js";
import { joinWarnings } from "./warnings.js";

/** @param {unknown} which */
function checkWhich(which) {
  if (which === "result" || which === "original") return;
  throw new Error(`A picture can read its result or its original, not ${toJson(which)}.`);
}

/** @implements {api.Picture} */
export class Picture {
  #queue;
  #id;
  /** The calls of `filter` so far. */
  #filters = 0;
  /** The call that made the result. @type {{ number: number, request: Request, report: api.Report } | undefined} */
  #applied;

  /**
   * @param {Queue} queue
   * @param {number} id
   * @param {api.PictureInfo} info
   */
  constructor(queue, id, info) {
    this.#queue = queue;
    this.#id = id;
    this.info = info;
  }

  /** @type {api.Picture["filter"]} */
  async filter(options) {
    const number = ++this.#filters;
    const [control, { interactive, ...rest }] = splitControl(options);
    // A slider's options are read only once, by the filter itself.
    const request = hasDetector(rest) ? toCheckedRequest(rest) : toRequest(rest);
    return this.#queue.run(control.signal, async (core) => {
      await this.#queue.models.loadInto(core, request.models, control);
      const skipsWait = Boolean(interactive) && !this.#queue.isShared;
      const report = await calls.filter(core, this.#id, request, control, {
        interactive: skipsWait,
      });
      this.#applied = { number, request, report: structuredClone(report) };
      return report;
    });
  }

  /** @type {api.Picture["findFaces"]} */
  async findFaces(options) {
    const [control, { minScore, ...unknown }] = splitControl(options);
    refuseKeys(unknown);
    const least = minScoreOf(toJson(minScore));
    return this.#queue.run(control.signal, async (core) => {
      await this.#queue.models.loadInto(core, ["faces"], control);
      return watched(control, (watch) => core.findFaces(this.#id, least, watch));
    });
  }

  /** @type {api.Picture["findText"]} */
  async findText(options) {
    const [control, reads] = splitTextOptions(options);
    return this.#queue.run(control.signal, async (core) => {
      await this.#queue.models.loadInto(core, ["text"], control);
      return watched(control, (watch) => core.findText(this.#id, reads, watch));
    });
  }

  /** @type {api.Picture["draw"]} */
  async draw(view) {
    if (typeof createImageBitmap !== "function") throw new Error("Drawing needs a browser.");
    const [json, { width, height }] = [toJson(view), view ?? {}];
    /** @type {ImageBitmap | Uint8Array} */
    const drawn = await this.#queue.run(undefined, (core) =>
      core.draw(this.#id, json, this.#queue.hasCanvas),
    );
    return drawn instanceof Uint8Array
      ? createImageBitmap(toImageData(drawn.buffer, width, height))
      : drawn;
  }

  /** @type {api.Picture["read"]} */
  async read(which = "result", options) {
    checkWhich(which);
    const [control] = splitControl(options);
    const read = (/** @type {Core} */ core) =>
      which === "result" ? calls.result(core, this.#id, control) : core.original(this.#id);
    return fromNumbers(await this.#queue.run(control.signal, read));
  }

  /** @type {api.Picture["sample"]} */
  async sample(cells, which = "result") {
    checkWhich(which);
    if (typeof cells?.length !== "number") {
      throw new Error(`The cells must be a list of indices, not ${toJson(cells)}.`);
    }
    const indices = Float64Array.from(cells);
    return this.#queue.run(undefined, (core) => core.sample(this.#id, indices, which === "result"));
  }

  /** @type {api.Picture["storedColor"]} */
  async storedColor(color) {
    const json = toJson(color);
    return this.#queue.run(undefined, (core) => core.storedColor(this.#id, json));
  }

  /** @type {api.Picture["save"]} */
  async save(options) {
    const [control, rest] = splitControl(options);
    const [json, filters] = [toJson(rest), this.#filters];
    return this.#queue.run(control.signal, async (core) => {
      const guard = checkSaved(filters, this.#applied?.number ?? 0);
      const saved = await calls.save(core, this.#queue.codecs, this.#id, json, control);
      return { ...saved, ...joinWarnings(this.#applied?.report ?? guard, saved, guard) };
    });
  }

  /** @type {api.Picture["measure"]} */
  async measure(options) {
    const [control, { backend, ...rest }] = splitControl(options);
    const request = toCheckedRequest(rest);
    return this.#queue.run(control.signal, async (core) => {
      await this.#queue.models.loadInto(core, request.models, control);
      return watched(control, (watch) => core.measure(this.#id, request, toJson(backend), watch));
    });
  }

  /** @type {api.Picture["evidence"]} */
  evidence() {
    return this.#queue.run(undefined, async (core) => ({
      original: fromNumbers(core.original(this.#id)),
      result: fromNumbers(await calls.result(core, this.#id)),
      options: await this.#appliedOptions(core),
      ...core.provenance(this.#id),
    }));
  }

  /** The options that made the result, with all that was found for it. @param {Core} core */
  async #appliedOptions(core) {
    if (!this.#applied) return /** @type {never} */ (undefined);
    const { request, report } = this.#applied;
    const mask = request.models?.includes("person") && (await core.findPerson(this.#id));
    const background = mask && {
      shape: "mask",
      data: mask.bytes,
      width: mask.width,
      height: mask.height,
    };
    return withFound(fromRequest(request), { ...structuredClone(report), background });
  }

  close() {
    return this.#queue.free((core) => core.close(this.#id));
  }
}
