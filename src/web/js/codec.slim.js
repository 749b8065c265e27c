/** Stands in for `codec.js` in `gpublur/slim`. It leaves decoding to the browser, and cannot encode. */

export const FAILED =
  "gpublur/slim has no codecs. To read and write files, import gpublur instead.";

/** @type {typeof import("./codec.js").runCodec} */
export async function runCodec(_, parts) {
  const wantsAllFrames = parts.length > 2;
  return { outcome: wantsAllFrames ? "failed" : "needsBrowser", parts, message: FAILED };
}
