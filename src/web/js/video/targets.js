/** Where a saved video goes: into a caller's stream, or into a blob. */

/** @import { StreamTargetChunk } from "mediabunny" */

/** A file that is kept only if it is whole. @param {WritableStream} stream */
export function streamTo(stream) {
  const writer = stream.getWriter();
  return {
    write: (/** @type {StreamTargetChunk} */ chunk) => writer.write(chunk),
    finish: () => writer.close().then(() => undefined),
    discard: (/** @type {unknown} */ reason) => writer.abort(reason).catch(() => {}),
  };
}

/** A browser keeps a blob's parts outside the page's own memory, and joins them without a copy. */
export function blobInMemory() {
  let blob = new Blob();
  return {
    write(/** @type {StreamTargetChunk} */ { position, data }) {
      const gap = new Uint8Array(Math.max(0, position - blob.size));
      blob = new Blob([blob.slice(0, position), gap, data, blob.slice(position + data.length)]);
    },
    finish: (/** @type {string} */ type) => new Blob([blob], { type }),
    discard() {},
  };
}
