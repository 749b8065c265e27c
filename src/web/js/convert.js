/** Filters and saves in one go what has been opened. It uses no wasm, so that `video.js` can share it. */

/** @import * as api from "./gpublur.js" */

/** A search for faces is most of the work, and else saving is. */
const FILTER_SHARE = { faces: 0.7, plain: 0.05 };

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
 * It closes `opened`.
 * @template {object} Edit
 * @template {object} Saving
 * @template {{ timings: api.Timings, warnings: string[] }} Saved
 * @param {Pick<api.Picture, "close"> & {
 *   info: { decode: number, warnings: string[] },
 *   filter(options: Edit): Promise<api.Report>,
 *   save(options: Saving): Promise<Saved>,
 * }} opened
 * @param {Edit} edit
 * @param {Saving} saving
 * @param {api.Control} control
 */
export async function convert(opened, edit, saving, control) {
  const [started, { decode }] = [performance.now(), opened.info];
  const share = FILTER_SHARE["faces" in edit && edit.faces ? "faces" : "plain"];
  try {
    const report = await opened.filter({ ...edit, ...within(control, 0, share) });
    const saved = await opened.save({ ...saving, ...within(control, share, 1) });
    const total = decode + performance.now() - started;
    return {
      ...report,
      ...saved,
      timings: { ...report.timings, decode, encode: saved.timings.encode, total },
      warnings: [...new Set([...opened.info.warnings, ...report.warnings, ...saved.warnings])],
    };
  } finally {
    await opened.close();
  }
}
