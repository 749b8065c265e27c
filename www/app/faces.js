// Hide faces: the search of every file, and the clicks that correct it.

/** @import { FaceRegion, FoundFaces, Track } from "gpublur" */
/** @import { Detection, PageFile, Search } from "./files.js" */
/** @import { Point } from "./geometry.js" */
/** @import { PageRegion } from "./regions.js" */
/** @import { State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { deleteSelected, selectedRegions } from "./edits.js";
import { recipeOf } from "./engine.js";
import { changeFile, current, facesIn, unhiddenFaces, wasSearched } from "./files.js";
import { counted, formatFrame } from "./format.js";
import { centreOf, contains, distance, withBounds } from "./geometry.js";
import { record, recordForReview, withStep } from "./history.js";
import { chooseTool, takesRegions } from "./jobs.js";
import { eachFile, withWorker } from "./lanes.js";
import { say } from "./messages.js";
import { isPresent, motionOf, outlineAt, placedAt } from "./motion.js";
import { noticesOf } from "./notices.js";
import { goTo } from "./playback.js";
import { momentOf, released, state, update, watch } from "./state.js";
import { facesStyle } from "./styles.js";
import { prerequisite, requested } from "./tasks.js";
import { newRegionSide, pictureSize } from "./viewport.js";

/** A detection under this score may be false, so its size is no guide. */
const SURE_SCORE = 0.7;
const HEAD_WIDTH_PER_HEIGHT = 0.8;

/** @typedef {{ stop: AbortController, isOfLoad: boolean, files?: PageFile[] }} Running A search, with its files once those are known. */

/** @type {Set<Running>} */
const running = new Set();

watch(["contents"], () => {
  for (const { stop, files } of running) if (files && !files.some(current)) stop.abort();
});

/**
 * Runs a search as a task that saving waits for.
 * @param {(control: TaskControl) => Promise<PageFile[]>} filesOf Gives the files, once they are ready.
 * @param {boolean} isOfLoad Whether adding files began the search, and not the button.
 */
async function search(filesOf, isOfLoad) {
  /** @type {Running} */
  const own = { stop: new AbortController(), isOfLoad };
  running.add(own);
  /** @param {TaskControl} control */
  async function action(control) {
    own.files = await filesOf(control);
    control.signal.throwIfAborted();
    update({ wantsFaces: true });
    await searchAll(own.files, { ...state }, control);
  }
  const failure = "the search for faces did not finish";
  await prerequisite("Finding faces", action, { failure, stop: own.stop, isOfLoad });
  running.delete(own);
}

export async function hideFaces() {
  const isOpening = state.loading;
  if (!isOpening && !takesRegions()) return;
  chooseTool("faces");
  // While something opens, the search under way may be of the previous picture.
  if (!isOpening && [...running].some(({ stop, isOfLoad }) => !isOfLoad && !stop.signal.aborted))
    return;
  for (const { stop } of running) stop.abort();
  await search(async (control) => {
    const { files } = await requested("searched", control, true);
    // New files bring their own tool.
    if (isOpening) chooseTool("faces");
    return files;
  }, false);
}

/** Searches the files that have joined others whose faces are hidden. @param {Promise<unknown>} ready */
export function hideFacesInAdded(ready) {
  if (!state.wantsFaces && !state.files.some(wasSearched)) return;
  const isTaken = (/** @type {PageFile} */ { id }) =>
    [...running].some(({ files }) => files?.some((it) => it.id === id));
  search(
    () => ready.then(() => state.files.filter((it) => !wasSearched(it) && !isTaken(it))),
    true,
  );
}

/** @param {PageFile[]} files @param {State} asked @param {TaskControl} control */
async function searchAll(files, asked, { signal, onProgress }) {
  /** @type {Map<string, import("./notices.js").Notice>} */
  const warnings = new Map();
  /** @param {PageFile} file @param {Parameters<typeof toSearch>[0] | Search} found */
  async function apply(file, found) {
    if (file.id === state.file?.id) await released();
    signal.throwIfAborted();
    if ("detections" in found) return addFound(file, found);
    for (const notice of noticesOf(found)) warnings.set(notice.text, notice);
    addFound(file, toSearch(found));
  }

  // The picture on screen comes first, with every core.
  const first = files.find(({ id }) => id === asked.file?.id);
  if (first && !asked.file?.isArray) {
    const control = { signal, onProgress: (done = 0) => onProgress(done / files.length) };
    const find = () => withWorker(asked, (it) => it.call("findFaces", recipeOf(asked), control));
    await apply(first, first.search ?? (await find()));
  }
  const rest = files.filter((file) => file !== first);
  for (const file of rest) if (file.search) await apply(file, file.search);
  /** @type {string[]} */
  const failures = [];
  await eachFile(
    asked,
    rest.filter((file) => !file.search),
    { signal, onProgress: (done) => onProgress((1 + done * rest.length) / (1 + rest.length)) },
    async (file, { lane, recipe, info, control }) => {
      if (info.kind === "image") await apply(file, await lane.call("findFaces", recipe, control));
    },
    (file, message) => {
      // A file that does not open is marked in the strip, and is left out of the ZIP.
      const now = current(file);
      if (now && !now.fault) failures.push(`“${file.name}”: ${message}`);
    },
  );
  say("outcome", [...summary(), ...warnings.values()]);
  if (failures.length) {
    throw new Error(`${counted(failures.length, "file")} could not be searched. ${failures[0]}`);
  }
}

/**
 * A detection is named by where it was first seen. So a later search knows the faces that came back
 * from storage, and one that a newer detector sees elsewhere is hidden anew.
 * @param {FoundFaces & { tracks?: Track[] }} found
 * @returns {Search}
 */
function toSearch({ tracks, regions, scores, minScore }) {
  /** @type {(frame: number, outline: FaceRegion) => string} */
  const idOf = (frame, { x, y, width, height }) => [frame, x, y, width, height].join();
  const detections =
    tracks?.map((track) => {
      const { first, score, thumbnail, regions } = track;
      const [outline, motion] = [regions[0], motionOf(track)];
      return { id: idOf(first, outline), score, outline, motion, thumbnail };
    }) ?? regions.map((outline, at) => ({ id: idOf(0, outline), score: scores[at], outline }));
  return { detections, minScore };
}

function summary() {
  const { files, isBatch, picture } = state;
  const counts = files.flatMap(({ search }) => (search ? facesIn(search).length : []));
  const [total, none] = [counts.reduce((a, b) => a + b, 0), counts.filter((it) => !it).length];
  const where = isBatch ? ` in ${counted(counts.length, "file")}` : "";
  const found = `Found ${counted(total, "face")}${where}${isBatch && total && none ? `; ${none} had none` : ""}.`;
  const advice = picture?.info.times ? "play it through" : "check the picture";
  return [
    `${found} Faces can be missed, so ${isBatch ? "check each picture" : advice}.`,
    ...unhiddenFaces(files),
  ];
}

/** Regions for those of these faces that have none. @param {Detection[]} faces @param {PageRegion[]} regions @returns {PageRegion[]} */
function lacking(faces, regions, style = facesStyle()) {
  const present = new Set(regions.map(({ face }) => face?.id));
  return faces
    .filter(({ id }) => !present.has(id))
    .map(({ id, score, outline, motion }) => ({ ...style, outline, motion, face: { id, score } }));
}

/** Adds the faces that a file lacks, and leaves the others as they are. @param {PageFile} searched @param {Search} search */
function addFound(searched, search) {
  const file = current(searched);
  if (!file) return;
  const added = lacking(facesIn(search), file.regions);
  const changes = {
    search,
    ...(added.length && withStep(file, [...file.regions, ...added])),
    ...((added.length || !file.search) && { isSeen: false }),
  };
  changeFile(file, changes, file === state.file ? { gesture: undefined, interactive: false } : {});
}

/**
 * Moves the line between faces and near misses in every file. Only the faces that it passes come or go.
 * @param {number} minScore
 */
export function chooseMinScore(minScore) {
  const [before, style] = [state.minScore, facesStyle()];
  recordForReview(
    ({ search, regions }) => {
      if (!search) return undefined;
      const [old, now] = [before, minScore].map((it) => new Set(facesIn(search, it)));
      const gone = new Set([...old].filter((it) => !now.has(it)).map((it) => it.id));
      const kept = regions.filter(({ face }) => !gone.has(face?.id ?? ""));
      const added = lacking(
        [...now].filter((it) => !old.has(it)),
        regions,
        style,
      );
      return added.length || kept.length < regions.length ? [...kept, ...added] : regions;
    },
    { minScore, selected: [] },
    "minScore",
  );
  say("outcome", summary());
}

/** Shows these faces, or hides them again. @param {number[]} indices */
export async function switchFaces(indices) {
  if (!indices.some((index) => state.regions[index].face)) return;
  const off = !indices.some((index) => state.regions[index].off);
  const regions = state.regions.map((region, index) =>
    region.face && indices.includes(index) ? { ...region, off } : region,
  );
  record({ regions });
  say("outcome", unhiddenFaces(state.file ? [state.file] : []));
  const [doubt] = off && indices.length === 1 ? (regions[indices[0]].motion?.doubts ?? []) : [];
  if (!doubt) return;
  // The press that picked the face must end first.
  await released();
  goTo(doubt[0]);
  say("outcome", [
    `From ${formatFrame(state.picture?.info, doubt[0])} on, this person could be mistaken for somebody else, so they are hidden again. Click them there, or later, to leave them visible.`,
  ]);
}

/** Removes the selected faces as false, from the search too. */
export function removeAsFalse() {
  const { file, search } = state;
  const ids = selectedRegions().map(({ face }) => face?.id);
  deleteSelected();
  if (!file || !search) return;
  const detections = search.detections.filter(({ id }) => !ids.includes(id));
  changeFile(file, { search: { ...search, detections } });
}

/** Hides a missed face at a point of the picture. @param {Point} point */
export function addFace(point) {
  const [x, y] = point;
  const picture = pictureSize();
  if (x < 0 || y < 0 || x > picture.width || y > picture.height) return;
  const seen = [
    ...(state.search?.detections ?? []),
    ...state.regions.flatMap((it) => (it.face?.score ? { ...it, score: it.face.score } : [])),
  ]
    .filter((it) => isPresent(it, state.frame))
    .map((it) => ({ .../** @type {FaceRegion} */ (outlineAt(it, momentOf())), score: it.score }));
  /** @param {FaceRegion} it */
  const away = (it) => distance(point, centreOf(it));
  // The size comes from a weak detection at this point, or else from the nearest sure face.
  const nearMiss = seen.find((it) => contains(it, point, -Math.min(it.width, it.height) / 4));
  const [nearest] = seen.filter((it) => it.score > SURE_SCORE).sort((a, b) => away(a) - away(b));
  const model = nearMiss ?? nearest;
  const height = model ? Math.max(model.width, model.height) : newRegionSide();
  const width = Math.max(height * HEAD_WIDTH_PER_HEIGHT, model?.width ?? 0);
  const box = { x: x - width / 2, y: y - height / 2, width, height };
  const outline = withBounds({ shape: "ellipse", ...box, feather: model?.feather }, box);
  const region = { ...facesStyle(), ...placedAt(outline, momentOf()), face: {} };
  record({ regions: [...state.regions, region], selected: [state.regions.length], picked: true });
}
