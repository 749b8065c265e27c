// The list of open files. Each entry holds all the work on its file. Files come and go while
// searches and saves run, so those name a file by its id.

/** @import { TextRegion } from "gpublur" */
/** @import { Shape } from "./geometry.js" */
/** @import { Motion } from "./motion.js" */
/** @import { Notice } from "./notices.js" */
/** @import { PageRegion, Placement } from "./regions.js" */
/** @import { Patch, Reading, Sample } from "./state.js" */

import { counted, listed } from "./format.js";
import { warning } from "./notices.js";
import { hasEverything, inForce, tally } from "./regions.js";
import { state, update } from "./state.js";

/**
 * @typedef {object} PageFile
 * @property {number} id
 * @property {string} name
 * @property {File | Sample} content
 * @property {Reading} reading
 * @property {PageRegion[]} regions
 * @property {PageRegion[]} [savedRegions] The regions when they were last saved or stored.
 * @property {UndoStep[]} undo
 * @property {UndoStep[]} redo
 * @property {boolean} isSeen Whether the file has been on screen since regions were last generated for it.
 * @property {Search} [search]
 * @property {TextSearch} [text]
 * @property {SearchKind[]} [searchedFor] Of text and secrets, those that were hidden.
 * @property {string} [sha256]
 * @property {{ pixels: ImageData, scale: number }} [thumbnail]
 * @property {boolean} [isArray]
 * @property {number} [frameCount] Of a clip, once it has been opened.
 * @property {string} [fault] Why the file does not open.
 */

/**
 * @typedef {{ regions: PageRegion[], minScore: number | null, action?: object, removed?: [number, PageFile] }} UndoStep Steps
 *   of several files that have the same `action` are undone together. `removed` is a file that left the batch, with its index.
 * @typedef {{ id: string, score: number, outline: Shape, motion?: Motion, thumbnail?: import("gpublur").Pixels }} Detection
 * @typedef {{ detections: Detection[], minScore: number }} Search All that may be a face, and the library's usual threshold.
 * @typedef {"faces" | "text" | "secrets"} SearchKind
 * @typedef {{ text: Placement[], secrets?: Placement[], lines?: { region: TextRegion, words: TextRegion[] }[] }} TextSearch A clip has no `lines`.
 */

const SAMPLE_NAMES = { harbour: "harbour.png", cable: "cable.npy" };

let nextId = 0;

/** @param {File | Sample} content @param {Reading} [reading] @returns {PageFile} */
export function newFile(content, reading = {}) {
  // `instanceof File` would be false for a file that another frame made.
  const name = typeof content === "string" ? SAMPLE_NAMES[content] : content.name;
  return { id: nextId++, name, content, reading, regions: [], undo: [], redo: [], isSeen: false };
}

/** Whether a file is the visitor's, and not a sample. @param {PageFile | undefined} file */
export const isOwn = (file) => typeof file?.content === "object";

/** A file as it is now, unless it has been closed. @param {{ id: number }} file */
export const current = ({ id }) => state.files.find((file) => file.id === id);

/**
 * Changes any of the files at once.
 * @param {(file: PageFile) => Partial<PageFile> | undefined | false} change
 * @param {Patch} [patch] Other fields to change with them.
 */
export function changeFiles(change, patch) {
  const files = state.files.map((file) => {
    const changes = change(file);
    return changes ? { ...file, ...changes, ...(file === state.file && { isSeen: true }) } : file;
  });
  update({ ...patch, files });
}

/** @param {{ id: number }} file @param {Partial<PageFile>} changes @param {Patch} [patch] */
export const changeFile = ({ id }, changes, patch) =>
  changeFiles((file) => file.id === id && changes, patch);

/** Whether closing a file would lose its regions. @param {PageFile} file */
export const isUnsaved = (file) =>
  isOwn(file) && file.regions.length > 0 && file.regions !== file.savedRegions;

/** Notes that these files' regions are saved or stored, unless they have changed since. @param {PageFile[]} files */
export function markSaved(files) {
  const saved = new Map(files.map(({ id, regions }) => [id, regions]));
  changeFiles(({ id, regions }) => saved.get(id) === regions && { savedRegions: regions });
}

/** Whether the visitor should still look at a file. Under Everything, nothing can have been missed. @param {PageFile} file */
export const needsReview = ({ isSeen, regions }) => !isSeen && !hasEverything(regions);

/** Faces that came back from earlier work count as a search. @param {PageFile} file @param {SearchKind} kind */
export const wasSearched = ({ search, regions, searchedFor = [] }, kind) =>
  kind === "faces"
    ? Boolean(search) || regions.some(({ face }) => face?.id)
    : searchedFor.includes(kind);

/** Whether these files are to be saved with regions, which an array cannot have. */
export const usesRegions = ({ job, files } = state) =>
  job !== "soften" || files.some(({ regions }) => inForce(regions).length);

/** A kind of search that was asked for, but ended before it reached this file. @param {PageFile} file */
export const missedSearch = (file, from = state) =>
  from.wanted.find((kind) => !wasSearched(file, kind));

/** The detections that count as faces. @param {Search} search */
export const facesIn = ({ detections, minScore: usual }, minScore = state.minScore) =>
  detections.filter(({ score }) => score > (minScore ?? usual));

/** Whether a search came back empty, and the visitor has added no face either. @param {PageFile} file */
export const foundNoFace = ({ search, regions }) =>
  search !== undefined && !facesIn(search).length && !regions.some(({ face }) => face);

/** The faces that show in a file. One that was found and then deleted counts as left visible. @param {PageFile} file */
export function unhiddenIn({ regions, search }) {
  const { everything, visible, dismissed } = tally(regions);
  const present = new Set(regions.map(({ face }) => face?.id));
  const deleted = search && !everything ? facesIn(search).filter(({ id }) => !present.has(id)) : [];
  return { visible: visible + deleted.length, dismissed };
}

/** Says which faces show. @param {PageFile[]} files @returns {Notice[]} */
export function unhiddenFaces(files, namesFiles = files.length > 1) {
  const all = files.map(unhiddenIn);
  /** @type {(kind: "visible" | "dismissed", words: (count: number, where: string) => Notice) => Notice[]} */
  const about = (kind, words) => {
    const counts = all.map((it) => it[kind]);
    const names = files.filter((_, at) => counts[at]).map(({ name }) => name);
    const total = counts.reduce((a, b) => a + b, 0);
    return total ? [words(total, namesFiles ? `, in ${listed(names)}` : "")] : [];
  };
  return [
    ...about("visible", (count, where) =>
      warning(`You have left ${counted(count, "face")} visible${where}.`),
    ),
    ...about("dismissed", (count, where) => ({
      text: `You have dismissed ${counted(count, "doubtful face")}${where}.`,
    })),
  ];
}
