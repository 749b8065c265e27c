/** An animation or a video. It acts as the picture of one frame, and saves them all. */

/** @import * as api from "./gpublur.js" */
/** @import { Queue } from "./queue.js" */
import { checkFiltered, NO_TIME } from "./calls.js";
import { faceWarnings, toFaceRequest, withFaces } from "./faces.js";
import { toNumbers } from "./numbers.js";
import { fromRequest, refuseKeys, splitControl, toJson } from "./options.js";
import { Tracker } from "./tracks.js";

/**
 * Where a clip's frames come from, and how they are saved.
 * @typedef {object} Reel
 * @property {api.ClipInfo<string>} info
 * @property {(index: number) => Promise<api.ImageSource>} pixels It is quickest in order.
 * @property {(
 *   editOf: (index: number) => api.ImageOptions,
 *   note: (report: api.Report) => void,
 *   saving: object,
 *   control: api.Control,
 * ) => Promise<{ warnings: string[] }>} write It filters every frame, and shows `note` each report.
 * @property {() => unknown} close
 */

/** A warning names its region's place, so a moving one would have another for every frame. */
const MOST_WARNINGS = 10;

export class Clip {
  #engine;
  #queue;
  #reel;
  #index = 0;
  /** The frame that is open, and the edit that its result shows. @type {{ index: number, picture: api.Picture, edit?: object } | undefined} */
  #shown;
  #filters = 0;
  /** The last filter that succeeded. @type {{ number: number, of: (index: number) => api.ImageOptions } | undefined} */
  #edit;
  /** @type {Pick<api.FoundTracks, "tracks" | "backend" | "warnings"> | undefined} */
  #search;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #isClosed = false;

  /** @param {api.Engine} engine @param {Queue} queue @param {Reel} reel */
  constructor(engine, queue, reel) {
    this.#engine = engine;
    this.#queue = queue;
    this.#reel = reel;
    this.info = reel.info;
  }

  /** @type {api.Clip["seek"]} */
  async seek(index) {
    const { length } = this.info.times;
    if (!Number.isInteger(index) || index < 0 || index >= length) {
      throw new Error(
        `The frame must be a whole number from 0 to ${length - 1}, not ${toJson(index)}.`,
      );
    }
    await this.#inTurn(async () => {
      this.#index = index;
    });
  }

  /** @type {api.Clip["filter"]} */
  async filter(options) {
    const number = ++this.#filters;
    const [control, { interactive, regions, ...rest }] = splitControl(options);
    const regionsAt = typeof regions === "function" ? regions : undefined;
    const request = toFaceRequest(regionsAt ? rest : { ...rest, regions });
    const [fixed, look] = [fromRequest(request), request.faces];
    return this.#inTurn(async () => {
      const search = look && (await this.#follow(control));
      /** @param {number} index */
      const of = (index) => {
        if (!regionsAt && !look) return fixed;
        const own = regionsAt ? regionsAt(this.info.times[index], index) : (fixed.regions ?? []);
        if (!Array.isArray(own))
          throw new Error(`The function in regions must give a list, not ${toJson(own)}.`);
        return withFaces({ ...fixed, regions: own }, look, facesAt(search?.tracks ?? [], index));
      };
      const shown = await this.#open();
      const watch = look ? { signal: control.signal } : control;
      const report = await shown.picture.filter({ ...of(shown.index), interactive, ...watch });
      shown.edit = this.#edit = { number, of };
      if (!search) return report;
      const { tracks } = search;
      const warnings = [
        ...faceWarnings(fixed, tracks.length),
        ...search.warnings,
        ...report.warnings,
      ];
      return { ...report, faces: facesAt(tracks, shown.index), tracks, warnings };
    });
  }

  /** @type {api.Clip["findFaces"]} */
  async findFaces(options) {
    const [control, unknown] = splitControl(options);
    refuseKeys(unknown);
    return this.#inTurn(async () => {
      const search = structuredClone(await this.#follow(control));
      const present = search.tracks.filter((track) => facesAt([track], this.#index).length);
      const scores = present.map(({ score }) => score);
      return { ...search, regions: facesAt(present, this.#index), scores, nearMisses: [] };
    });
  }

  /** @type {api.Picture["draw"]} */
  draw(view) {
    return this.#onFrame((picture) => picture.draw(view));
  }

  /** @type {api.Picture["read"]} */
  read(which, options) {
    return this.#onFrame((picture) => picture.read(which, options));
  }

  /** @type {api.Picture["measure"]} */
  measure(options) {
    return this.#onFrame((picture) => picture.measure(options));
  }

  /** @type {api.Picture["evidence"]} */
  evidence() {
    return this.#onFrame((picture) => picture.evidence());
  }

  /** @param {api.Control} [options] */
  async save(options) {
    const [[control, saving], filters] = [splitControl(options), this.#filters];
    return this.#inTurn(async () => {
      const started = performance.now();
      const warnings = new Set(checkFiltered(filters, this.#edit?.number));
      /** @param {api.Report} report */
      const note = (report) => {
        for (const warning of report.warnings)
          if (warnings.size < MOST_WARNINGS) warnings.add(warning);
      };
      const saved = await this.#reel.write(
        this.#edit?.of ?? (() => ({ radius: 0 })),
        note,
        saving,
        control,
      );
      const total = performance.now() - started;
      const timings = { ...NO_TIME, encode: total, total };
      return { ...saved, timings, warnings: [...warnings, ...saved.warnings] };
    });
  }

  async close() {
    await this.#inTurn(async () => {
      this.#isClosed = true;
      await this.#shown?.picture.close();
      await this.#reel.close();
    }).catch(() => {});
  }

  /** @template T @param {() => Promise<T>} call */
  #inTurn(call) {
    const turn = this.#last.then(() => {
      if (this.#isClosed) throw new Error("The picture is closed.");
      return call();
    });
    this.#last = turn.then(
      () => {},
      () => {},
    );
    return turn;
  }

  async #open() {
    const index = this.#index;
    if (this.#shown?.index !== index) {
      const picture = await this.#engine.open(await this.#reel.pixels(index));
      await this.#shown?.picture.close();
      this.#shown = { index, picture };
    }
    return this.#shown;
  }

  /** Calls `use` with the frame's picture, filtered if the clip is. @template T @param {(picture: api.Picture) => Promise<T>} use */
  #onFrame(use) {
    return this.#inTurn(async () => {
      const shown = await this.#open();
      if (this.#edit && shown.edit !== this.#edit) {
        await shown.picture.filter(this.#edit.of(shown.index));
        shown.edit = this.#edit;
      }
      return use(shown.picture);
    });
  }

  /** Searches every frame, once in the clip's life. @param {api.Control} control */
  async #follow({ signal, onProgress }) {
    signal?.throwIfAborted();
    if (this.#search) return this.#search;
    const { times } = this.info;
    const [tracker, warnings] = [new Tracker(times), new Set()];
    let [pixels, backend] = [await this.#reel.pixels(0), this.#engine.backend];
    for (const index of times.keys()) {
      const searched = this.#queue.run(signal, async (core) => {
        const { id } = core.openNumbers(toNumbers(pixels));
        return this.#queue.faces.find(core, id, { signal }, true).finally(() => core.close(id));
      });
      // The next frame is decoded while the workers search this one.
      const [found, next] = await Promise.allSettled([
        searched,
        index + 1 < times.length ? this.#reel.pixels(index + 1) : pixels,
      ]);
      if (found.status === "rejected") throw found.reason;
      if (next.status === "rejected") throw next.reason;
      tracker.add(pixels, found.value);
      for (const warning of found.value.warnings) warnings.add(warning);
      [pixels, backend] = [next.value, found.value.backend];
      onProgress?.((index + 1) / times.length);
    }
    this.#search = { tracks: tracker.tracks(), backend, warnings: [...warnings] };
    return this.#search;
  }
}

/** @param {api.Track[]} tracks @param {number} index */
const facesAt = (tracks, index) =>
  tracks.flatMap(({ first, regions }) => regions[index - first] ?? []);
