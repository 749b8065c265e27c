// Regions as they are stored in the browser and written in a work file. Both are stored formats, which
// docs/formats.md defines. The schema lists all that may be written, and nothing of it is a pixel.

/** @import { PageFile } from "../files.js" */
/** @import { PageRegion } from "../regions.js" */

import * as v from "valibot";
import { REGION_FILTERS } from "../filters.js";
import { EFFECTS, EVERYTHING, PLAIN, shareBackground } from "../regions.js";

export const VERSION = 1;
const FORMAT = "gpublur.work";
/** The engine's limit on a position. */
const FARTHEST = 1e9;

/** @type {(least: number, most?: number) => v.GenericSchema<number>} */
const between = (least, most = FARTHEST) => v.pipe(v.number(), v.minValue(least), v.maxValue(most));
const position = between(-FARTHEST);
const positive = v.pipe(between(0), v.gtValue(0));
const frame = v.pipe(between(0), v.integer());

const Strokes = v.pipe(
  v.array(
    v.strictObject({
      points: v.pipe(v.array(v.strictTuple([position, position])), v.nonEmpty()),
      width: positive,
    }),
  ),
  v.nonEmpty(),
);

const Outline = v.variant("shape", [
  v.strictObject({
    shape: v.picklist(["rectangle", "ellipse"]),
    x: position,
    y: position,
    width: positive,
    height: positive,
    angle: v.optional(position),
    feather: v.optional(between(0)),
  }),
  v.strictObject({
    shape: v.literal("strokes"),
    strokes: Strokes,
  }),
]);

const Track = v.pipe(
  v.strictObject({
    first: frame,
    last: v.nullable(frame),
    keys: v.pipe(
      v.array(v.strictObject({ frame, outline: Outline })),
      v.nonEmpty(),
      v.checkItems((key, at, keys) => !at || key.frame > keys[at - 1].frame, "Frames must rise"),
    ),
    doubts: v.optional(v.array(v.strictTuple([frame, frame]))),
  }),
  v.check(({ first, last }) => first <= (last ?? first), "It must not end before it begins"),
);

const Region = v.pipe(
  v.strictObject({
    outline: v.optional(Outline),
    track: v.optional(Track),
    everything: v.optional(v.literal(true)),
    person: v.optional(v.literal(true)),
    erase: v.optional(Strokes),
    effect: v.optional(v.picklist(EFFECTS), PLAIN.effect),
    color: v.optional(v.pipe(v.string(), v.regex(/^#[\da-f]{6}$/i)), PLAIN.color),
    strength: v.optional(between(0.1, 10), PLAIN.strength),
    feather: v.optional(v.nullable(between(0)), PLAIN.feather),
    invert: v.optional(v.boolean(), PLAIN.invert),
    filter: v.optional(v.picklist(REGION_FILTERS), PLAIN.filter),
    graded: v.optional(v.boolean(), PLAIN.graded),
    linear: v.optional(v.boolean(), PLAIN.linear),
    face: v.optional(
      v.strictObject({ id: v.optional(v.string()), score: v.optional(between(0, 1)) }),
    ),
    text: v.optional(v.boolean()),
    kept: v.optional(v.boolean()),
  }),
  v.check(
    ({ outline, track, everything, person }) =>
      [outline, track, everything, person].filter(Boolean).length === 1,
    "A region needs one of outline, track, everything and person",
  ),
  v.check(
    ({ face, text, kept }) => !kept || Boolean(face || text),
    "Only a face or text can be kept",
  ),
  v.check(({ person, invert }) => invert || !person, "A person is inverted"),
  v.check(({ person, erase }) => !erase || Boolean(person), "Only a person has strokes to erase"),
  v.check(({ face, invert, outline, track }) => {
    const outlines = track?.keys.map((key) => key.outline) ?? [outline];
    return !face || (!invert && outlines.every((it) => it?.shape === "ellipse"));
  }, "A face is an ellipse that is not inverted"),
  v.transform(({ outline, track, kept, ...style }) => {
    const motion = track && { ...track, last: track.last ?? Infinity };
    const first = outline ?? track?.keys[0].outline ?? EVERYTHING.outline;
    return /** @type {PageRegion} */ ({ ...style, outline: first, motion, off: kept });
  }),
);

/** The work on one file. `frames` is set if a TIFF stack was opened as pictures. */
const WORK = {
  frames: v.optional(v.literal("pages")),
  regions: v.pipe(v.array(Region), v.transform(shareBackground)),
};

const Stored = v.object({ v: v.literal(VERSION), ...WORK });
const WorkFile = v.object({
  files: v.array(
    v.object({
      name: v.string(),
      sha256: v.pipe(v.string(), v.regex(/^[\da-f]{64}$/i), v.toLowerCase()),
      ...WORK,
    }),
  ),
});

/**
 * @typedef {{ frames?: "pages", regions: PageRegion[] }} Work
 * @typedef {Work & { name: string, sha256: string }} NamedWork
 */

/** A style's usual values are left out. @param {PageRegion} region */
function toWritten({ outline, motion, everything, person, erase, face, text, off, ...style }) {
  const keys = /** @type {(keyof typeof PLAIN)[]} */ (Object.keys(PLAIN));
  const unusual = keys.filter((key) => key === "effect" || style[key] !== PLAIN[key]);
  const track = motion && { ...motion, last: motion.last === Infinity ? null : motion.last };
  return {
    ...(everything ? { everything } : person ? { person, erase } : track ? { track } : { outline }),
    ...Object.fromEntries(unusual.map((key) => [key, style[key]])),
    ...(face && { face }),
    ...(text && { text }),
    ...(off && { kept: true }),
  };
}

/** @param {Pick<PageFile, "reading" | "regions">} file */
export const writtenWork = ({ reading: { frames }, regions }) => ({
  ...(frames === "pages" && { frames }),
  regions: regions.map(toWritten),
});

/** The work in a stored entry, unless that is damaged or of a later version. @param {unknown} entry @returns {Work | undefined} */
export function parseStored(entry) {
  const { success, output } = v.safeParse(Stored, entry, { abortEarly: true });
  return success ? output : undefined;
}

/** @param {PageFile[]} files */
export function formatWorkFile(files) {
  const lines = files.map((it) =>
    JSON.stringify({
      name: it.name,
      sha256: it.sha256,
      frameCount: it.frameCount,
      ...writtenWork(it),
    }),
  );
  return `{"format":"${FORMAT}","v":${VERSION},"files":[\n${lines.join(",\n")}\n]}\n`;
}

/** Throws an error that names the cause. @param {string} text @returns {NamedWork[]} */
export function parseWorkFile(text) {
  let json;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    throw new Error(`It is not JSON in UTF-8, or it is cut short (${cause}).`);
  }
  if (json?.format !== FORMAT) throw new Error(`It is no work file: its format is not ${FORMAT}.`);
  if (json.v !== VERSION) {
    throw new Error(`It is of version ${json.v}, and this page reads version ${VERSION}.`);
  }
  const parsed = v.safeParse(WorkFile, json, { abortEarly: true });
  if (parsed.success) return parsed.output.files;
  const [issue] = parsed.issues;
  throw new Error(`It has a fault at ${v.getDotPath(issue)}. ${issue.message}.`);
}
