// Hide faces: the regions that a search brings, and the clicks that correct it.

/** @import { FaceRegion, FoundFaces, Track } from "gpublur" */
/** @import { Detection, PageFile, Search } from "./files.js" */
/** @import { Point } from "./geometry.js" */
/** @import { PageRegion } from "./regions.js" */

import { deleteSelected, selectedRegions } from "./edits.js";
import { changeFile, current, facesIn, unhiddenFaces } from "./files.js";
import { counted, formatFrame } from "./format.js";
import { centreOf, contains, distance, withBounds } from "./geometry.js";
import { record, recordForReview, withStep } from "./history.js";
import { say } from "./messages.js";
import { isPresent, motionOf, outlineAt, placedAt } from "./motion.js";
import { goTo } from "./playback.js";
import { adviceOnChecking, hideAll } from "./search.js";
import { momentOf, released, state } from "./state.js";
import { facesStyle } from "./styles.js";
import { newRegionSide, pictureSize } from "./viewport.js";

/** A detection under this score may be false, so its size is no guide. */
const SURE_SCORE = 0.7;
const HEAD_WIDTH_PER_HEIGHT = 0.8;

/** @type {import("./search.js").Finder} */
export const FACES = {
  kind: "faces",
  tool: "faces",
  kept: ({ search }) => search,
  find: (worker, recipe, control) => worker.call("findFaces", recipe, control),
  add: (file, found) => addFound(file, "detections" in found ? found : toSearch(found)),
  summary,
};

export const hideFaces = () => hideAll(FACES);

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
  const { files, isBatch } = state;
  const counts = files.flatMap(({ search }) => (search ? facesIn(search).length : []));
  const [total, none] = [counts.reduce((a, b) => a + b, 0), counts.filter((it) => !it).length];
  const where = isBatch ? ` in ${counted(counts.length, "file")}` : "";
  const found = `Found ${counted(total, "face")}${where}${isBatch && total && none ? `; ${none} had none` : ""}.`;
  return [`${found} Faces can be missed, so ${adviceOnChecking()}.`, ...unhiddenFaces(files)];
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
