// Edits the headers that ffmpeg writes, into what phones and editors write.

/** Big-endian numbers of 32 bits. */
export const words = (...numbers) =>
  Buffer.from(numbers.map((it) => (it >>> 0).toString(16).padStart(8, "0")).join(""), "hex");

export const box = (type, ...parts) => {
  const body = Buffer.concat(parts.map((it) => Buffer.from(it)));
  return Buffer.concat([words(8 + body.length), Buffer.from(type), body]);
};

/** The fields that come before the boxes within a box. */
const FIELDS = { stsd: 8, avc1: 78 };

/**
 * An MP4 in which `change` has remade the body of the box at a path. `trak1` is the second `trak`. The
 * header must follow the media, as it does by default.
 */
export function withBox(bytes, path, change) {
  if (!path) return change(Buffer.from(bytes));
  const [step, ...below] = path.split("/");
  const type = step.slice(0, 4);
  let [at, skipped] = [0, Number(step.slice(4))];
  while (bytes.toString("latin1", at + 4, at + 8) !== type || skipped-- > 0)
    at += bytes.readUInt32BE(at);
  const [start, end] = [
    at + 8 + (below.length ? (FIELDS[type] ?? 0) : 0),
    at + bytes.readUInt32BE(at),
  ];
  const body = withBox(bytes.subarray(start, end), below.join("/"), change);
  return Buffer.concat([
    bytes.subarray(0, at),
    box(type, bytes.subarray(at + 8, start), body),
    bytes.subarray(end),
  ]);
}

export const PICTURE = "moov/trak/mdia/minf/stbl/stsd/avc1";
export const adding =
  (...parts) =>
  (body) =>
    Buffer.concat([body, ...parts]);

/** Each edit has its seconds in the movie, its start in the track or `null` for a pause, and a rate. */
export function withEdits(bytes, track, ticks, edits) {
  const entry = ([length, from, rate = 1]) =>
    words(1000 * length, from === null ? -1 : ticks * from, 65_536 * rate);
  return withBox(bytes, `moov/trak${track}/edts/elst`, () =>
    Buffer.concat([words(0, edits.length), ...edits.map(entry)]),
  );
}

export const element = (id, ...parts) => {
  const body = Buffer.concat(parts.map((it) => Buffer.from(it)));
  return Buffer.concat([Buffer.from(id, "hex"), words(1 << 24, body.length), body]);
};

/** For ffmpeg: a Matroska file that states neither its length nor where its frames are, so that it can grow. */
export const GROWABLE = "-live 1 -write_crc32 0";

function withElement(bytes, [id, ...below], skipped, extra) {
  if (!id) return Buffer.concat([bytes, extra]);
  const width = (at) => Math.clz32(bytes[at]) - 23;
  for (let at = 0, left = id === "ae" ? skipped : 0; ; ) {
    const size = at + width(at);
    const start = size + width(size);
    const end =
      start +
      [...bytes.subarray(size + 1, start)].reduce(
        (sum, it) => 256 * sum + it,
        bytes[size] & (255 >> width(size)),
      );
    if (bytes.toString("hex", at, size) === id && left-- === 0) {
      const own = element(id, withElement(bytes.subarray(start, end), below, skipped, extra));
      return Buffer.concat([bytes.subarray(0, at), own, bytes.subarray(end)]);
    }
    at = end;
  }
}

/** A growable Matroska file with more elements in a track's entry, or in the element at `below` within it. */
export function withTrackElements(bytes, track, below, ...elements) {
  const start = bytes.indexOf("18538067", 0, "hex") + 12;
  // The index of the header's elements becomes an empty element of the same length.
  const segment = Buffer.from(bytes.subarray(start));
  segment.set([0xec, 0x10, 0, 0, segment[4] & 0x7f]);
  const rest = withElement(segment, ["1654ae6b", "ae", ...below], track, Buffer.concat(elements));
  return Buffer.concat([bytes.subarray(0, start), rest]);
}
