/** The passes over a clip's frames that make tracks: the search for faces or text, and the following of a box. */

/** @import { FrameSource } from "./clip.js" */
/** @import { Frames } from "./frames.js" */
/** @import * as api from "./gpublur.js" */
import { ClipSearch, Follower } from "./core.js";
import { toNumbers } from "./numbers.js";
import { toCheckedRequest, toJson } from "./options.js";
import { nextTask } from "./runtime.js";
import { joinWarnings, warning } from "./warnings.js";

/** The frames that are decoded and queued while one is searched. A device's decoder may lend only a few. */
const FRAMES_AHEAD = 3;
/** A video decodes only forwards, so the way back is taken in runs of frames, of this many bytes. */
const RUN_BYTES = 200e6;

/** A track as `hiding.rs` gives it. @param {any} track @returns {api.Track} */
export const toTrack = ({ side, bytes, ...track }) => ({
  ...track,
  thumbnail: { data: new Uint8ClampedArray(bytes.buffer), width: side, height: side },
});

/** The boxes of some tracks in one frame. @param {api.TextTrack[]} tracks @param {number} index */
export const boxesAt = (tracks, index) =>
  tracks.flatMap(
    ({ first, keys }) =>
      (first <= index && keys.find(({ frame }) => frame >= index)?.outline) || [],
  );

/**
 * Searches every frame. The caller must free the search.
 * @param {FrameSource} source
 * @param {Frames} frames
 * @param {api.DetectorOptions} wanted
 * @param {api.Control} control
 * @returns {Promise<{ search: ClipSearch, detour: api.Warnings }>}
 */
export async function searchClip(source, frames, wanted, { signal, onProgress }) {
  const [{ times, pages }, request] = [source.info, toCheckedRequest(wanted)];
  /** @param {(index: number) => Promise<api.ImageSource | api.ArraySource | VideoFrame>} frameAt */
  async function pass(frameAt) {
    const search = new ClipSearch(request, times.length, source.isVideo, Boolean(pages));
    /** @type {Promise<unknown>[]} */
    const underWay = [];
    try {
      for (const [index, time] of times.entries()) {
        const searched = frames.search(await frameAt(index), { search, time }, { signal });
        searched.catch(() => {});
        if (underWay.push(searched) > FRAMES_AHEAD) await underWay.shift();
        onProgress?.(index / times.length);
      }
      await Promise.all(underWay);
      onProgress?.(1);
      return search;
    } catch (error) {
      await Promise.allSettled(underWay);
      search.free();
      throw error;
    }
  }
  let detour = joinWarnings();
  await frames.loadModels(request, { signal });
  if (source.frame && frames.staysOnGpu) {
    try {
      return { search: await pass(source.frame), detour };
    } catch (error) {
      signal?.throwIfAborted();
      const { message } = /** @type {Error} */ (error);
      detour = warning("recovered", `${message} The frames were searched in main memory.`);
    }
  }
  return { search: await pass(source.pixels), detour };
}

/**
 * @template {api.Region} R
 * @param {FrameSource} source
 * @param {R} region
 * @param {number} start
 * @param {api.Control} control
 */
export async function followBox(source, region, start, { signal, onProgress }) {
  const { times, shape, pages } = source.info;
  if (pages) throw new Error("Nothing can be followed from one page to the next.");
  const follower = new Follower(
    toCheckedRequest({ regions: [region] }),
    toJson(shape),
    start,
    times.length,
  );
  let done = 0;
  /** @param {number} index @param {Awaited<ReturnType<FrameSource["pixels"]>>} pixels */
  async function add(index, pixels) {
    follower.add(index, toNumbers(pixels));
    onProgress?.(++done / times.length);
    await nextTask();
    signal?.throwIfAborted();
  }
  try {
    for (let index = start; index < times.length; index++)
      await add(index, await source.pixels(index));
    const length = Math.ceil(RUN_BYTES / (4 * shape[0] * shape[1]));
    for (let end = start; end > 0; end -= length) {
      const run = [];
      for (let index = Math.max(0, end - length); index < end; index++) {
        signal?.throwIfAborted();
        run.unshift(await source.pixels(index));
      }
      for (const [back, pixels] of run.entries()) await add(end - 1 - back, pixels);
    }
    const track = toTrack(follower.track());
    const regions = track.regions.map(({ x, y, width, height }) => ({
      ...region,
      x,
      y,
      width,
      height,
    }));
    return { ...track, regions };
  } finally {
    follower.free();
  }
}
