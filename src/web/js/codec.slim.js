/** Stands in for `codec.js` in `gpublur/slim`, which has no codecs to run. */

export const FAILED =
  "gpublur/slim has no codecs. To read and write files, import gpublur instead.";

/** @type {typeof import("./codec.js").runCodec} */
export async function runCodec(_, { bodies }) {
  return { type: "failed", reason: FAILED, browserMayDecode: true, bodies };
}
