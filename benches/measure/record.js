/** @import { Recorder, Row } from "../types.js" */

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {(row: Row) => void} keep
 * @returns {Recorder}
 */
export function recorder(keep) {
  return async (what, run) => {
    /** @type {Row} */
    let row;
    try {
      row = { ...what, ...(await run()) };
    } catch (error) {
      row = { ...what, failure: messageOf(error) };
    }
    if (row.tolerance !== undefined && !(Number(row.error) <= row.tolerance)) {
      row.failure = `wrong answer: the error is ${row.error}, and ${row.tolerance} is allowed`;
    }
    keep(row);
    return row;
  };
}

/**
 * Guesses the time of a contender that costs one unit a tap, from its time at a smaller radius.
 * @param {number} ms
 * @param {number} fromRadius
 * @param {number} toRadius
 */
export const scaledByTaps = (ms, fromRadius, toRadius) =>
  ms * ((2 * toRadius + 1) / (2 * fromRadius + 1)) ** 2;

/**
 * Runs such a contender at rising radii, until it fails or its next run would be too slow.
 * @param {number[]} radii
 * @param {number} limitMs
 * @param {(radius: number) => Promise<Row>} run
 */
export async function whileAffordable(radii, limitMs, run) {
  for (const [i, radius] of radii.entries()) {
    const { kernel, failure } = await run(radius);
    if (failure || scaledByTaps(Number(kernel), radius, radii[i + 1]) > limitMs) return;
  }
}
