/** The nested chunks of both kinds of container: an MP4's boxes, and Matroska's elements. */

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {string | number} Type A box's four letters, or an element's id.
 * @typedef {(bytes: Bytes) => { type: Type, head: number, length?: number } | undefined} Syntax Reads a chunk's head. A body without a `length` runs to the end.
 * @typedef {{ type: Type, whole: Bytes, body: Bytes }} Chunk Both are views of the bytes that were read.
 */

const NOTHING = new Uint8Array();

/** A big-endian number. @param {Bytes} bytes */
export const unsigned = (bytes, at = 0, width = bytes.length) =>
  bytes.subarray(at, at + width).reduce((number, byte) => 256 * number + byte, 0);

/** @param {Bytes} bytes */
export const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** @param {Bytes} bytes */
export const textOf = (bytes) => new TextDecoder("latin1").decode(bytes);

/** @param {string} text */
export const bytesOf = (text) => new TextEncoder().encode(text);

/** @param {number} number @param {number} width */
export const bigEndian = (number, width) =>
  Uint8Array.from({ length: width }, (_, at) => Math.floor(number / 256 ** (width - 1 - at)));

/** @param {ArrayLike<number>[]} parts */
export function joined(...parts) {
  const bytes = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((at, part) => {
    bytes.set(part, at);
    return at + part.length;
  }, 0);
  return bytes;
}

/** @param {Blob} file @param {{ start: number, end: number }} range */
export const bytesIn = async (file, { start, end }) =>
  new Uint8Array(await file.slice(start, end).arrayBuffer());

/** @param {Syntax} syntax */
export function chunksBy(syntax) {
  /** @param {Bytes} bytes @returns {Generator<Chunk>} */
  function* children(bytes) {
    for (let rest = bytes, chunk = syntax(rest); chunk; chunk = syntax(rest)) {
      const whole = rest.subarray(0, chunk.head + (chunk.length ?? rest.length));
      yield { type: chunk.type, whole, body: whole.subarray(chunk.head) };
      rest = rest.subarray(whole.length);
    }
  }
  /** @param {Bytes} bytes @param {Type} type */
  const all = (bytes, type) => [...children(bytes)].filter((it) => it.type === type);
  return {
    children,
    all,
    /** The body of the first chunk at a path. It is empty if there is none. @param {Bytes} bytes @param {Type[]} path */
    find: (bytes, ...path) => path.reduce((it, type) => all(it, type)[0]?.body ?? NOTHING, bytes),
    /** Each chunk in a file from a position on, and where its body is. @param {Blob} file @param {number} at */
    async *inFile(file, at) {
      for (let first = at; ; ) {
        const chunk = syntax(await bytesIn(file, { start: first, end: first + 16 }));
        if (!chunk) return;
        const start = first + chunk.head;
        const end = chunk.length === undefined ? file.size : start + chunk.length;
        yield { type: chunk.type, first, start, end };
        first = end;
      }
    },
  };
}
