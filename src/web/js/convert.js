/** Filters and saves a clip in one go. This file uses no wasm, so that `video.js` can share it. */

/** @import * as api from "./gpublur.js" */
import { joinWarnings } from "./warnings.js";

/** A search is most of the work, and else saving is. */
const FILTER_SHARE = { search: 0.7, plain: 0.05 };

/**
 * Reports a step's progress as its part of a call's, from `start` to `end`.
 * @param {api.Control} control
 * @param {number} start
 * @param {number} end
 * @returns {api.Control}
 */
export function within({ signal, onProgress }, start, end) {
  return {
    signal,
    onProgress: onProgress && ((done) => onProgress(done < 1 ? start + done * (end - start) : end)),
  };
}

/**
 * Closes `opened` afterwards.
 * @template {object} Edit
 * @template {object} Saving
 * @template {api.Warnings & { timings: api.Timings }} Saved
 * @param {Pick<api.Picture, "close"> & {
 *   info: api.Warnings & { decode: number },
 *   filter(options: Edit): Promise<api.Report>,
 *   save(options: Saving): Promise<Saved>,
 * }} opened
 * @param {Edit} edit
 * @param {Saving} saving
 * @param {api.Control} control
 */
export async function convert(opened, edit, saving, control) {
  const [started, { decode }] = [performance.now(), opened.info];
  const share =
    FILTER_SHARE[
      ["faces", "text", "secrets"].some((key) => Reflect.get(edit, key)) ? "search" : "plain"
    ];
  try {
    const report = await opened.filter({ ...edit, ...within(control, 0, share) });
    const saved = await opened.save({ ...saving, ...within(control, share, 1) });
    const total = decode + performance.now() - started;
    return {
      ...report,
      ...saved,
      timings: { ...report.timings, decode, encode: saved.timings.encode, total },
      ...joinWarnings(opened.info, report, saved),
    };
  } finally {
    await opened.close();
  }
}
