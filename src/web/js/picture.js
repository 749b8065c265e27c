/** @import * as api from "./gpublur.js" */
/** @import { Queue } from "./queue.js" */
import * as calls from "./calls.js";
import { fromNumbers, toImageData } from "./numbers.js";
import { splitControl, toJson, watched } from "./options.js";

/** @implements {api.Picture} */
export class Picture {
  #queue;
  #id;
  /** The options that made the result, as JSON. */
  #options = "{}";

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
    const [control, { interactive, ...rest }] = splitControl(options);
    const json = toJson(rest);
    return this.#queue.run(control.signal, async (core) => {
      const report = await calls.filter(core, this.#id, json, control, Boolean(interactive));
      this.#options = json;
      return report;
    });
  }

  /** @type {api.Picture["draw"]} */
  async draw(view) {
    if (typeof createImageBitmap !== "function") throw new Error("Drawing needs a browser.");
    const [json, { width, height }] = [toJson(view), view ?? {}];
    /** @type {ImageBitmap | Uint8Array} */
    const drawn = await this.#queue.run(undefined, (core) => core.draw(this.#id, json));
    return drawn instanceof Uint8Array
      ? createImageBitmap(toImageData(drawn.buffer, width, height))
      : drawn;
  }

  /** @type {api.Picture["read"]} */
  async read(which = "result") {
    if (which !== "result" && which !== "original") {
      throw new Error(`A picture can read its result or its original, not ${toJson(which)}.`);
    }
    return fromNumbers(await this.#queue.run(undefined, (core) => core[which](this.#id)));
  }

  /** @type {api.Picture["save"]} */
  async save(options) {
    const [control, rest] = splitControl(options);
    const json = toJson(rest);
    return this.#queue.run(control.signal, (core) => calls.save(core, this.#id, json, control));
  }

  /** @type {api.Picture["measure"]} */
  async measure(options) {
    const [control, { backend, ...rest }] = splitControl(options);
    const json = toJson(rest);
    return this.#queue.run(control.signal, (core) =>
      watched(control, (watch) => core.measure(this.#id, json, toJson(backend), watch)),
    );
  }

  /** @type {api.Picture["evidence"]} */
  evidence() {
    return this.#queue.run(undefined, async (core) => ({
      original: fromNumbers(core.original(this.#id)),
      result: fromNumbers(await core.result(this.#id)),
      options: JSON.parse(this.#options),
      ...core.provenance(this.#id),
    }));
  }

  close() {
    return this.#queue.free((core) => core.close(this.#id));
  }
}
