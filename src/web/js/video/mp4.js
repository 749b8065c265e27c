/** The boxes of an MP4 or a MOV that mediabunny does not read, or does not write. */

/** @import { Bytes } from "./chunks.js" */
/** @import { Edit, Header, Projection, Track } from "./header.js" */
import {
  bigEndian,
  bytesIn,
  bytesOf,
  chunksBy,
  joined,
  textOf,
  unsigned,
  viewOf,
} from "./chunks.js";
import { WHOLE } from "./timeline.js";

const { all, children, find, inFile } = chunksBy((bytes) => {
  const [size, type] = [unsigned(bytes, 0, 4), textOf(bytes.subarray(4, 8))];
  const [head, whole] = size === 1 ? [16, unsigned(bytes, 8, 8)] : [8, size];
  if (bytes.length < head || (size && whole < head)) return undefined;
  return { type, head, length: size ? whole - head : undefined };
});

const DESCRIPTIONS = ["mdia", "minf", "stbl", "stsd"];
/** The fields that come before the boxes in `stsd`, and in a picture's sample description. */
const [LIST_FIELDS, PICTURE_FIELDS] = [8, 78];
/** @type {Record<string, Track["kind"]>} */
const KINDS = {
  vide: "picture",
  soun: "sound",
  sbtl: "subtitles",
  subt: "subtitles",
  text: "subtitles",
  clcp: "subtitles",
};
/** Matroska's number for each mode in `st3d`, and the box for each of its kinds of sphere. */
const STEREO_MODES = [0, 3, 1, 0, 11];
const SPHERES = ["", "equi", "cbmp", "mshp"];
/** A MOV may give a language by its number on a Macintosh. */
const MAC_LANGUAGES =
  "eng fra deu ita nld swe spa dan por nor heb jpn ara fin ell isl mlt tur hrv zho urd hin tha kor lit pol hun est lav sme fao fas rus zho nld gle sqi ron ces slk slv yid srp mkd bul ukr".split(
    " ",
  );

/** The bytes of a time or a duration, which depend on the box's version. @param {Bytes} body */
const timeWidth = (body) => (body[0] === 1 ? 8 : 4);
/** The ticks in a second, from `mvhd` or `mdhd`. @param {Bytes} body */
const timescale = (body) => unsigned(body, 4 + 2 * timeWidth(body), 4);

/** @param {Blob} file @returns {Promise<Header>} */
export async function readMp4(file) {
  let [place, end, isCutShort] = [{ start: 0, end: 0 }, file.size, false];
  for await (const box of inFile(file, 0)) {
    isCutShort ||= box.end > file.size && (box.type === "mdat" || box.type === "moof");
    if (box.type === "moov" && !place.end) place = box;
    // Where fragments state no time, mediabunny would take this index's decoding times for times to show.
    if (box.type === "mfra" && box.end === file.size) end = box.first;
  }
  const movie = await bytesIn(file, place);
  const tracks = all(movie, "trak").map(({ body }) => {
    const track = describe(movie, body);
    mend(movie, body);
    return track;
  });
  const mended = new Blob([file.slice(0, place.start), movie, file.slice(place.end, end)]);
  return { file: mended, tracks, isCutShort };
}

/** The first sample description. @param {Bytes} track */
const descriptionOf = (track) =>
  [...children(find(track, ...DESCRIPTIONS).subarray(LIST_FIELDS))][0]?.body ?? new Uint8Array();

/** @param {Bytes} movie @param {Bytes} track @returns {Track} */
function describe(movie, track) {
  const [ofMovie, flags, description] = [
    find(movie, "mvhd"),
    find(track, "tkhd"),
    descriptionOf(track),
  ];
  const [group, volume] = [22, 24].map((at) => unsigned(flags, at + 3 * timeWidth(flags), 2));
  const isDisabled = !(flags[3] & 1);
  return {
    kind: KINDS[textOf(find(track, "mdia", "hdlr").subarray(8, 12))] ?? "other",
    isDisabled,
    isAlternative: isDisabled && group > 0,
    isMuted: !volume || !unsigned(ofMovie, 12 + 3 * timeWidth(ofMovie), 2),
    edits: editsOf(movie, track),
    crop: cropOf(description),
    projection: projectionOf(track, description.subarray(PICTURE_FIELDS)),
  };
}

/** Changes the boxes in place that mediabunny would misread. @param {Bytes} movie @param {Bytes} track */
function mend(movie, track) {
  // mediabunny follows only a part of an edit list, and without one iTunes' tag of the same purpose.
  for (const { whole } of all(track, "edts")) {
    whole.set(bytesOf("free"), 4);
    const tags = find(movie, "udta");
    const at = textOf(tags).indexOf("iTunSMPB");
    if (at >= 0) tags[at] = 0;
  }
  // Android has left off this box's last byte.
  const colours = find(descriptionOf(track).subarray(PICTURE_FIELDS), "colr");
  if (textOf(colours.subarray(0, 4)) === "nclx" && colours.length === 10)
    colours.set(bytesOf("nclc"));
  const media = find(track, "mdia", "mdhd");
  const language = media.subarray(8 + 3 * timeWidth(media)).subarray(0, 2);
  const letters = [...bytesOf(MAC_LANGUAGES[unsigned(language)] ?? "")];
  if (letters.length)
    language.set(
      bigEndian(
        letters.reduce((code, it) => 32 * code + (it & 31), 0),
        language.length,
      ),
    );
}

/** @param {Bytes} movie @param {Bytes} track */
function editsOf(movie, track) {
  const list = find(track, "edts", "elst");
  const [movieTicks, ticks] = [find(movie, "mvhd"), find(track, "mdia", "mdhd")].map(timescale);
  const [width, view] = [timeWidth(list), viewOf(list)];
  const last = Math.min(list.length, 8 + unsigned(list, 4, 4) * (2 * width + 4));
  /** @type {Edit[]} */
  const edits = [];
  let start = 0;
  for (let at = 8; at + 2 * width + 4 <= last; at += 2 * width + 4) {
    const length = unsigned(list, at, width) / movieTicks;
    const from = width === 8 ? Number(view.getBigInt64(at + 8)) : view.getInt32(at + 4);
    const rate = view.getInt32(at + 2 * width) / 2 ** 16;
    // An entry from −1 is a pause.
    if (from !== -1) edits.push({ start, length, from: from / ticks, rate });
    start += length;
  }
  // The list may have been written before the length was known, as in a fragmented file.
  const [final, isFragmented] = [edits.at(-1), all(movie, "mvex").length > 0];
  if (!final) return isFragmented || !start ? [{ ...WHOLE[0], start }] : [];
  if (final.rate > 0 && (isFragmented || (edits.length === 1 && !final.length)))
    final.length = Infinity;
  return edits;
}

/** The clean aperture: a size, and its centre's offset from the picture's. @param {Bytes} description */
function cropOf(description) {
  const [aperture, aspect] = ["clap", "pasp"].map((type) =>
    find(description.subarray(PICTURE_FIELDS), type),
  );
  /** @type {(body: Bytes, at: number) => number} */
  const fraction = (body, at) => (unsigned(body, at, 4) | 0) / unsigned(body, at + 4, 4);
  const margins = [1, -1].flatMap((side) =>
    [0, 1].map((axis) => {
      const spare = (unsigned(description, 24 + 2 * axis, 2) - fraction(aperture, 8 * axis)) / 2;
      return Math.max(0, Math.ceil(spare + side * fraction(aperture, 16 + 8 * axis)));
    }),
  );
  const isValid =
    margins.every(Number.isFinite) && fraction(aperture, 0) >= 1 && fraction(aperture, 8) >= 1;
  const pixelAspect = fraction(aspect, 0) > 0 && unsigned(aspect, 4, 4) ? fraction(aspect, 0) : 1;
  return isValid && margins.some(Boolean) ? { margins, pixelAspect } : undefined;
}

/** @param {Bytes} track @param {Bytes} boxes The boxes in the track's sample description. @returns {Projection} */
function projectionOf(track, boxes) {
  // The first version of the standard is XML, and knows only one kind of sphere.
  const xml = all(track, "uuid")
    .map(({ body }) => textOf(body))
    .join();
  const packing = xml.match(/StereoMode>\s*(top-bottom|left-right)/i)?.[1].toLowerCase();
  const stereo =
    STEREO_MODES[packing ? 1 + Number(packing === "left-right") : find(boxes, "st3d")[4]] ?? 0;
  const projection = find(boxes, "sv3d", "proj");
  const kind = SPHERES.findIndex((type) => all(projection, type).length);
  if (kind > 0) {
    const pose = [4, 8, 12].map((at) => (unsigned(find(projection, "prhd"), at, 4) | 0) / 2 ** 16);
    return { stereo, sphere: { kind, pose, data: find(projection, SPHERES[kind]) } };
  }
  const pose = ["Heading", "Pitch", "Roll"].map((it) =>
    Number(xml.match(`InitialView${it}Degrees>\\s*(-?\\d+)`)?.[1] ?? 0),
  );
  const isSphere = /ProjectionType>\s*equirectangular/i.test(xml);
  return { stereo, sphere: isSphere ? { kind: 1, pose, data: new Uint8Array(20) } : undefined };
}

/** @param {string} type @param {ArrayLike<number>[]} parts */
function box(type, ...parts) {
  const body = joined(...parts);
  return joined(bigEndian(8 + body.length, 4), bytesOf(type), body);
}

/** A written `moov` box, with a projection added to its first track. @param {Bytes} moov @param {Projection} projection */
export function mp4WithProjection(moov, { stereo, sphere }) {
  const noFlags = [0, 0, 0, 0];
  const added =
    stereo && STEREO_MODES.includes(stereo)
      ? [box("st3d", noFlags, [STEREO_MODES.indexOf(stereo)])]
      : [];
  if (sphere) {
    const pose = sphere.pose.map((degrees) => bigEndian((degrees * 2 ** 16) >>> 0, 4));
    const projection = box(
      "proj",
      box("prhd", noFlags, ...pose),
      box(SPHERES[sphere.kind], sphere.data),
    );
    added.push(box("sv3d", box("svhd", noFlags, [0]), projection));
  }
  const path = ["moov", "trak", ...DESCRIPTIONS];
  const parents = path.map((_, depth) => find(moov, ...path.slice(0, depth + 1)));
  const description = descriptionOf(parents[1]);
  const at = description.byteOffset + description.length - moov.byteOffset;
  const grown = joined(moov.subarray(0, at), ...added, moov.subarray(at));
  for (const body of [...parents, description]) {
    const size = 8 + body.length + grown.length - moov.length;
    grown.set(bigEndian(size, 4), body.byteOffset - moov.byteOffset - 8);
  }
  return grown;
}
