/** An MP4 or a MOV can be trimmed by its edit lists alone. mediabunny follows their start, but not their end. */

/** @param {Blob} blob @param {number} [length] */
const viewOf = async (blob, length) => new DataView(await blob.slice(0, length).arrayBuffer());

/** The bodies of the boxes at a path of types, at most `most` of each. @param {Blob} blob @param {string[]} path @returns {Promise<Blob[]>} */
async function boxes(blob, [wanted, ...below], most = 1) {
  const found = [];
  for (let at = 0; at + 16 <= blob.size && found.length < most; ) {
    const head = await viewOf(blob.slice(at), 16);
    const isLong = head.getUint32(0) === 1;
    const size = isLong ? Number(head.getBigUint64(8)) : head.getUint32(0);
    if (size < 8) break;
    const type = String.fromCharCode(...new Uint8Array(head.buffer, 4, 4));
    if (type === wanted) found.push(blob.slice(at + (isLong ? 16 : 8), at + size));
    at += size;
  }
  return below.length && found.length ? boxes(found[0], below) : found;
}

/** The field after a header's two dates: a movie's ticks to the second, or a track's id. @param {Blob} header */
async function thirdField(header) {
  const view = await viewOf(header);
  return view.getUint32(view.getUint8(0) ? 20 : 12);
}

/**
 * For each trimmed track, by its id: the second at which it ends, and the number of parts that it shows.
 * @param {Blob} file
 */
export async function trimsOf(file) {
  /** @type {Map<number, { end: number, parts: number }>} */
  const trims = new Map();
  const [movie] = await boxes(file, ["moov"]);
  // In a fragmented file, the list may have been written before the length was known.
  if ((await boxes(movie, ["mvex"])).length) return trims;
  const ticks = await thirdField((await boxes(movie, ["mvhd"]))[0]);
  for (const track of await boxes(movie, ["trak"], Infinity)) {
    const [list] = await boxes(track, ["edts", "elst"]);
    if (!list) continue;
    const view = await viewOf(list);
    const width = view.getUint8(0) ? 8 : 4;
    const number = (/** @type {number} */ at) =>
      width === 8 ? Number(view.getBigInt64(at)) : view.getUint32(at);
    let [length, parts] = [0, 0];
    for (let at = 8; at + 2 * width + 4 <= view.byteLength; at += 2 * width + 4) {
      length += number(at);
      // A start of −1 is a pause.
      if (view.getInt32(at + width) !== -1) parts++;
    }
    const id = await thirdField((await boxes(track, ["tkhd"]))[0]);
    trims.set(id, { end: length / ticks || Infinity, parts });
  }
  return trims;
}
