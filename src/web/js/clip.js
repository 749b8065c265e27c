/** An animation, a video or a set of pages. A clip acts as the picture of one frame, and saves them all. */

/** @import * as api from "./gpublur.js" */
/** @import { Frames } from "./frames.js" */
import { NO_TIME } from "./calls.js";
import { within } from "./convert.js";
import { checkSaved, mergeFrameWarnings, minScoreOf } from "./core.js";
import {
  fromRequest,
  minScoreIn,
  refuseKeys,
  splitControl,
  splitTextOptions,
  toCheckedRequest,
  toJson,
  withFound,
} from "./options.js";
import { boxesAt, followBox, searchClip, toTrack } from "./tracks.js";
import { joinWarnings } from "./warnings.js";

/**
 * Where a clip's frames come from, and how they are saved.
 * @typedef {object} FrameSource
 * @property {api.ClipInfo<string>} info
 * @property {boolean} isVideo
 * @property {(index: number) => Promise<api.ImageSource | api.ArraySource>} pixels Frames come quickest in order.
 * @property {(index: number) => Promise<VideoFrame>} [frame] The same, left where the browser has it.
 * @property {(index: number) => Promise<api.Picture>} [open] Opens a frame that is more than its pixels.
 * @property {(
 *   editOf: (index: number) => api.ImageOptions,
 *   note: (report: api.Report) => void,
 *   saving: object,
 *   control: api.Control,
 * ) => Promise<api.Warnings>} write Filters every frame, and shows `note` each report.
 * @property {() => unknown} close
 */

/** @typedef {api.Warnings & Pick<api.FoundTracks, "tracks" | "backend" | "minScore">} Search */

/** @type {(soFar: api.Warnings, frame: api.Warnings) => api.Warnings} */
const merged = (soFar, frame) =>
  mergeFrameWarnings(toJson(joinWarnings(soFar)), toJson(joinWarnings(frame)));

export class Clip {
  #engine;
  #frames;
  #source;
  #index = 0;
  /** The frame that is open, and the edit that its result shows. @type {{ index: number, picture: api.Picture, edit?: object } | undefined} */
  #shown;
  #filters = 0;
  /** The last filter that succeeded. @type {{ number: number, of: (index: number) => api.ImageOptions } | undefined} */
  #edit;
  /** @type {Awaited<ReturnType<typeof searchClip>> | undefined} */
  #searched;
  /** The tracks that were asked for last. @type {Search | undefined} */
  #found;
  /** @type {(api.Warnings & { tracks: api.TextTracks, wasRead: boolean }) | undefined} */
  #text;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #isClosed = false;

  /** @param {api.Engine} engine @param {Frames} frames @param {FrameSource} source */
  constructor(engine, frames, source) {
    this.#engine = engine;
    this.#frames = frames;
    this.#source = source;
    this.info = source.info;
  }

  /** @type {api.Clip["seek"]} */
  async seek(index) {
    this.#checkFrame(index);
    await this.#inTurn(async () => {
      this.#index = index;
    });
  }

  /** @type {api.Clip["filter"]} */
  async filter(options) {
    const number = ++this.#filters;
    const [control, { interactive, regions, ...rest }] = splitControl(options);
    const regionsAt = typeof regions === "function" ? regions : undefined;
    const request = toCheckedRequest(regionsAt ? rest : { ...rest, regions });
    const fixed = fromRequest(request);
    return this.#inTurn(async () => {
      const [forFaces, forText] = ["faces", "text"].map((name) => request.models?.includes(name));
      const share = forText ? Number(forFaces) / 2 : 1;
      const search = forFaces
        ? await this.#facesAbove(minScoreIn(fixed), within(control, 0, share))
        : undefined;
      const text = forText
        ? await this.#textTracks(Boolean(fixed.secrets), within(control, share, 1))
        : undefined;
      /** @param {number} index */
      const of = (index) => {
        const edit = withFound(fixed, {
          faces: search && facesAt(search.tracks, index),
          text: text && boxesAt(text.tracks.text, index),
          secrets: text && boxesAt(text.tracks.secrets, index),
        });
        if (!regionsAt) return edit;
        const own = regionsAt(this.info.times[index], index);
        if (Array.isArray(own)) return { ...edit, regions: own };
        throw new Error(`The function in regions must give a list, not ${toJson(own)}.`);
      };
      const shown = await this.#open();
      const watch = request.searches ? { signal: control.signal } : control;
      const report = await shown.picture.filter({ ...of(shown.index), interactive, ...watch });
      shown.edit = this.#edit = { number, of };
      // Where the regions differ from frame to frame, this frame is only one among others.
      const hasText = text?.tracks[fixed.text ? "text" : "secrets"].length;
      const warnings =
        regionsAt || search?.tracks.length || hasText ? merged(joinWarnings(), report) : report;
      return {
        ...report,
        ...(search && { tracks: search.tracks }),
        ...joinWarnings(search, text, warnings),
      };
    });
  }

  /** @type {api.Clip["findFaces"]} */
  async findFaces(options) {
    const [control, { minScore, ...unknown }] = splitControl(options);
    refuseKeys(unknown);
    const least = minScoreOf(toJson(minScore));
    return this.#inTurn(async () => {
      const search = structuredClone(await this.#facesAbove(least, control));
      const present = search.tracks.filter((track) => facesAt([track], this.#index).length);
      const scores = present.map(({ score }) => score);
      return { ...search, regions: facesAt(present, this.#index), scores, nearMisses: [] };
    });
  }

  /** @type {api.Clip["findText"]} */
  async findText(options) {
    const [control, read] = splitTextOptions(options);
    return this.#inTurn(async () => {
      const all = await this.#textTracks(read, control);
      const own = await (await this.#open()).picture.findText({ read, signal: control.signal });
      return { ...own, tracks: structuredClone(all.tracks), ...joinWarnings(all, own) };
    });
  }

  /** @type {api.Clip["follow"]} */
  async follow(region, options) {
    const [control, { frame, ...unknown }] = splitControl(options);
    refuseKeys(unknown);
    if (frame !== undefined) this.#checkFrame(frame);
    const own = structuredClone(region);
    return this.#inTurn(() => followBox(this.#source, own, frame ?? this.#index, control));
  }

  /** @type {api.Picture["draw"]} */
  draw(view) {
    return this.#onFrame((picture) => picture.draw(view));
  }

  /** @type {api.Picture["read"]} */
  read(which, options) {
    return this.#onFrame((picture) => picture.read(which, options));
  }

  /** @type {api.Picture["sample"]} */
  sample(cells, which) {
    return this.#onFrame((picture) => picture.sample(cells, which));
  }

  /** @type {api.Picture["storedColor"]} */
  storedColor(color) {
    return this.#inTurn(async () => (await this.#open()).picture.storedColor(color));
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
      const guard = checkSaved(filters, this.#edit?.number ?? 0);
      /** @type {api.Warnings | undefined} */
      let ofFrames;
      const saved = await this.#source.write(
        this.#edit?.of ?? (() => ({ radius: 0 })),
        (report) => {
          ofFrames = ofFrames ? merged(ofFrames, report) : report;
        },
        saving,
        control,
      );
      const total = performance.now() - started;
      const timings = { ...NO_TIME, encode: total, total };
      return { ...saved, timings, ...joinWarnings(guard, ofFrames, saved) };
    });
  }

  async close() {
    await this.#inTurn(async () => {
      this.#isClosed = true;
      this.#searched?.search.free();
      await this.#shown?.picture.close();
      await this.#source.close();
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
      const picture = await (this.#source.open?.(index) ??
        this.#engine.open(await this.#source.pixels(index)));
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

  /** @param {unknown} index */
  #checkFrame(index) {
    const { length } = this.info.times;
    if (Number.isInteger(index) && Number(index) >= 0 && Number(index) < length) return;
    throw new Error(
      `The frame must be a whole number from 0 to ${length - 1}, not ${toJson(index)}.`,
    );
  }

  /**
   * The tracks above a score. Every frame is searched, once in the clip's life.
   * @param {number} minScore
   * @param {api.Control} control
   * @returns {Promise<Search>}
   */
  async #facesAbove(minScore, control) {
    control.signal?.throwIfAborted();
    this.#searched ??= await searchClip(this.#source, this.#frames, { faces: true }, control);
    const { search, detour } = this.#searched;
    if (this.#found?.minScore !== minScore) {
      const [report, tracks] = [search.report(), search.tracks(minScore).map(toTrack)];
      this.#found = { ...report, ...joinWarnings(detour, report), minScore, tracks };
    }
    return /** @type {Search} */ (this.#found);
  }

  /** Every frame is searched once, or once more if its lines must now be read. @param {boolean} reads @param {api.Control} control */
  async #textTracks(reads, control) {
    control.signal?.throwIfAborted();
    if (this.#text && (this.#text.wasRead || !reads)) return this.#text;
    const { search, detour } = await searchClip(
      this.#source,
      this.#frames,
      { text: true, secrets: reads },
      control,
    );
    this.#text = {
      ...joinWarnings(detour, search.report()),
      tracks: search.textTracks(),
      wasRead: reads,
    };
    search.free();
    return this.#text;
  }
}

/** @param {api.Track[]} tracks @param {number} index */
const facesAt = (tracks, index) =>
  tracks.flatMap(({ first, regions }) => regions[index - first] ?? []);
