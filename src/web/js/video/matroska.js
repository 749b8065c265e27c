/** The elements of a Matroska or WebM file that mediabunny does not read, or does not write. */

/** @import { Bytes } from "./chunks.js" */
/** @import { Header, Projection, Track } from "./header.js" */
import { bigEndian, bytesIn, chunksBy, joined, unsigned, viewOf } from "./chunks.js";

const ID = {
  segment: 0x18538067,
  tracks: 0x1654ae6b,
  trackEntry: 0xae,
  trackType: 0x83,
  flagEnabled: 0xb9,
  name: 0x536e,
  video: 0xe0,
  pixelSize: [0xb0, 0xba],
  displaySize: [0x54b0, 0x54ba],
  displayUnit: 0x54b2,
  /** Left, top, right and bottom. */
  pixelCrops: [0x54cc, 0x54bb, 0x54dd, 0x54aa],
  stereoMode: 0x53b8,
  projection: 0x7670,
  projectionType: 0x7671,
  projectionPrivate: 0x7672,
  pose: [0x7673, 0x7674, 0x7675],
  void: 0xec,
};
/** @type {Record<number, Track["kind"]>} */
const KINDS = { 1: "picture", 2: "sound", 17: "subtitles" };

// An id and a size each have as many bytes as their first has leading zeros, and one more.
const { all, find, inFile } = chunksBy((bytes) => {
  const idWidth = Math.clz32(bytes[0]) - 23;
  const head = idWidth + Math.clz32(bytes[idWidth]) - 23;
  if (!bytes[0] || !bytes[idWidth] || bytes.length < head) return undefined;
  const size = bytes.slice(idWidth, head);
  const mask = 255 >> size.length;
  size[0] &= mask;
  const isUnknown = size.every((byte, at) => byte === (at ? 255 : mask));
  return {
    type: unsigned(bytes, 0, idWidth),
    head,
    length: isUnknown ? undefined : unsigned(size),
  };
});

/** @param {Blob} file @returns {Promise<Header>} */
export async function readMatroska(file) {
  /** @type {(at: number, id: number) => Promise<{ start: number, end: number }>} */
  const first = async (at, id) => {
    for await (const element of inFile(file, at)) if (element.type === id) return element;
    return { start: 0, end: 0 };
  };
  const segment = await first(0, ID.segment);
  const entries = all(await bytesIn(file, await first(segment.start, ID.tracks)), ID.trackEntry);
  return {
    file,
    tracks: entries.map(({ body }) => describe(body)),
    isCutShort: segment.end > file.size,
  };
}

/** @param {Bytes} track @returns {Track} */
function describe(track) {
  const [video, enabled] = [find(track, ID.video), find(track, ID.flagEnabled)];
  const [margins, stored, display] = [ID.pixelCrops, ID.pixelSize, ID.displaySize].map((ids) =>
    ids.map((id) => unsigned(find(video, id))),
  );
  const [width, height] = stored.map((side, axis) => side - margins[axis] - margins[axis + 2]);
  // A tool that adds a crop often leaves the size to display as it was.
  const isStated = display.every(Boolean) && `${display}` !== `${stored}`;
  const pixelAspect = isStated ? ((display[0] / display[1]) * height) / width : 1;

  const projection = find(video, ID.projection);
  const kind = unsigned(find(projection, ID.projectionType));
  const pose = ID.pose.map((id) => {
    const float = viewOf(find(projection, id));
    return float.byteLength === 8 ? float.getFloat64(0) : float.byteLength && float.getFloat32(0);
  });
  const data = find(projection, ID.projectionPrivate);
  const sphere = { kind, pose, data: data.length ? data : new Uint8Array(kind === 1 ? 20 : 12) };
  const isDisabled = enabled.length > 0 && !unsigned(enabled);
  return {
    kind: KINDS[unsigned(find(track, ID.trackType))] ?? "other",
    isDisabled,
    isUnlisted: isDisabled,
    crop: margins.some(Boolean) ? { margins, pixelAspect } : undefined,
    projection: {
      stereo: unsigned(find(video, ID.stereoMode)),
      sphere: kind >= 1 && kind <= 3 ? sphere : undefined,
    },
  };
}

/** @param {number} id @param {ArrayLike<number>[]} parts */
function element(id, ...parts) {
  const body = joined(...parts);
  return joined(bigEndian(id, 4 - (Math.clz32(id) >> 3)), [1], bigEndian(body.length, 7), body);
}

/** The elements that a projection adds to a track's `video`. @param {Projection} projection */
function elementsOf({ stereo, sphere }) {
  // In any known unit, the size to display would be that of one view.
  const packing = stereo ? [element(ID.stereoMode, [stereo]), element(ID.displayUnit, [4])] : [];
  if (!sphere) return joined(...packing);
  const pose = sphere.pose.map((degrees, at) => {
    const float = new Uint8Array(8);
    viewOf(float).setFloat64(0, degrees);
    return element(ID.pose[at], float);
  });
  const own = [
    element(ID.projectionType, [sphere.kind]),
    element(ID.projectionPrivate, sphere.data),
  ];
  return joined(...packing, element(ID.projection, ...own, ...pose));
}

/** A track's name that keeps room for a projection, since no byte after the header may move. @param {Projection} projection */
export const placeholderFor = (projection) => " ".repeat(elementsOf(projection).length + 20);

/**
 * What to write over a segment's header, so that its first track has a projection in place of that name.
 * @param {Bytes} segment
 * @param {Projection} projection
 */
export function matroskaWithProjection(segment, projection) {
  const track = find(segment, ID.segment, ID.tracks, ID.trackEntry);
  const [[name], [video]] = [all(track, ID.name), all(track, ID.video)];
  const grown = element(ID.video, video.body, elementsOf(projection));
  const spare = name.whole.length + video.whole.length - grown.length - element(ID.void).length;
  const data = joined(grown, element(ID.void, new Uint8Array(spare)));
  return { offset: name.whole.byteOffset - segment.byteOffset, data };
}
