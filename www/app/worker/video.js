// Tells a video from a picture, and opens it. The code for that is fetched on first use.

/** @import { Control, Engine } from "gpublur" */

import { TRY_AGAIN } from "./serve.js";

/** The first box of an MP4 or a MOV, but for the pictures and camera files that share that layout; or Matroska's mark. */
const VIDEO_START =
  /^(....(ftyp(?!hei[cx]|hev[cx]|m[is]f1|avi[fs]|crx )|moov|mdat|wide)|.E\u00df\u00a3)/s;

// mediabunny merges a video's alpha on a worker. The page's policy would block its usual `blob:` address.
Reflect.set(
  globalThis,
  Symbol.for("mediabunny:workerUrl"),
  new URL("./mediabunny.worker.js", import.meta.url),
);

/** A file that cannot be read is none, and its reader says why. @param {Blob} file */
export async function isVideoFile(file) {
  const start = await file
    .slice(0, 12)
    .arrayBuffer()
    .catch(() => new ArrayBuffer(0));
  return VIDEO_START.test(String.fromCharCode(...new Uint8Array(start)));
}

/** @param {Engine} engine @param {Blob} file @param {Control} [control] */
export async function openVideo(engine, file, control) {
  const video = await import("gpublur/video").catch(() => {
    throw new Error(`The code for video could not be loaded. ${TRY_AGAIN}`);
  });
  return video.openVideo(engine, file, control);
}
