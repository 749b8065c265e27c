// Hide faces: the search of every file, and the clicks that correct it.

/** @import { FaceRegion } from "gpublur" */
/** @import { Point } from "./geometry.js" */
/** @import { Style, PageRegion } from "./regions.js" */
/** @import { Search, State } from "./state.js" */
/** @import { TaskControl } from "./tasks.js" */

import { allWork, changeCard, changeWork, facesIn, openIndex } from "./batch.js";
import { facesStyle } from "./edits.js";
import { engine, jobOf, pictureOf } from "./engine.js";
import { counted, formatFrame } from "./format.js";
import { contains, distance, withBounds } from "./geometry.js";
import { record, recordEach, withStep } from "./history.js";
import { eachFile } from "./lanes.js";
import { say } from "./messages.js";
import { motionOf, placedAt } from "./motion.js";
import { goTo } from "./playback.js";
import { momentOf, state, update, watch } from "./state.js";
import { prerequisite, requested } from "./tasks.js";
import { newRegionSide, pictureSize } from "./viewport.js";

/** A detection under this score may be false, so its size is no guide. */
const SURE_SCORE = 0.7;
const HEAD_WIDTH_PER_HEIGHT = 0.8;

/** The search under way, and the batch or picture that it searches. @type {{ stop: AbortController, subject: unknown } | undefined} */
let running;

const subjectOf = ({ batch, picture } = state) => (batch.length ? batch : picture);

// A line that suited some pictures must not leave faces bare in others.
watch(["wantsFaces"], () => state.wantsFaces || update({ minScore: null }));

watch(["batch", "picture"], () => {
  if (running?.subject && running.subject !== subjectOf()) running.stop.abort();
});

// Going back to Blur it all ends the search, whose next result would otherwise overrule that.
watch(["mode"], () => {
  if (running?.subject && state.mode === "all" && state.picture?.info.kind === "image")
    running.stop.abort();
});

/** Callbacks that wait for a press on the picture to end. @type {((value: unknown) => void)[]} */
const afterPress = [];
watch(["pressing"], () => {
  if (!state.pressing) for (const resume of afterPress.splice(0)) resume(undefined);
});

export async function hideFaces() {
  // While something opens, the search under way may be of the previous picture.
  if (running && !running.stop.signal.aborted && !state.loading) return;
  running?.stop.abort();
  const search = { stop: new AbortController(), subject: /** @type {unknown} */ (undefined) };
  running = search;
  /** @param {TaskControl} control */
  const action = async (control) => {
    const asked = await requested("searched", control);
    control.signal.throwIfAborted();
    search.subject = subjectOf(asked);
    update({ wantsFaces: true });
    await searchAll(asked, control);
  };
  await prerequisite("Finding faces", "the search for faces did not finish", action, search.stop);
  if (running === search) running = undefined;
}

/** @param {State} asked @param {TaskControl} control */
async function searchAll(asked, { signal, onProgress }) {
  const [first, works] = [openIndex(asked), allWork()];
  const warnings = new Set();
  /** @param {number} index @param {Search} found */
  async function apply(index, found) {
    // New regions would end a drag half-way.
    if (state.pressing && index === openIndex())
      await new Promise((resume) => afterPress.push(resume));
    signal.throwIfAborted();
    for (const warning of found.warnings) warnings.add(warning);
    addFound(index, found);
  }

  // The picture on screen comes first, with every core.
  if (pictureOf(asked).info.kind === "image") {
    const control = { signal, onProgress: (done = 0) => onProgress(done / works.length) };
    await apply(
      first,
      works[first].search ?? (await engine.call("findFaces", jobOf(asked), control)),
    );
    if (state.picture?.info.kind === "image" && state.tool === asked.tool) {
      update({ tool: "faces", selected: [], comparing: false });
    }
  }
  const rest = [...works.keys()].filter((index) => index !== first);
  for (const index of rest) if (works[index].search) await apply(index, works[index].search);
  /** @type {string[]} */
  const failures = [];
  await eachFile(
    asked,
    rest.filter((index) => !works[index].search),
    { signal, onProgress: (done) => onProgress((1 + done * rest.length) / (1 + rest.length)) },
    async (index, { lane, job, info, control }) => {
      if (info.kind === "image") await apply(index, await lane.call("findFaces", job, control));
    },
    (index, message) => {
      // A file that does not open has its fault on its card, and is left out of the ZIP.
      if (!state.cards[index]?.fault) failures.push(`“${asked.batch[index].name}”: ${message}`);
    },
  );
  say("outcome", [...summary(), ...warnings]);
  if (failures.length) {
    throw new Error(`${counted(failures.length, "file")} could not be searched. ${failures[0]}`);
  }
}

function summary() {
  const counts = allWork().flatMap(({ search }) => (search ? facesIn(search).length : []));
  const total = counts.reduce((a, b) => a + b, 0);
  const [none, isBatch] = [counts.filter((count) => !count).length, state.batch.length > 0];
  const where = isBatch ? ` in ${counted(counts.length, "file")}` : "";
  const kept = allWork().flatMap(({ regions }) => regions.filter(({ off }) => off)).length;
  return [
    `Found ${counted(total, "face")}${where}${isBatch && total && none ? `; ${none} had none` : ""}.`,
    ...(kept ? [`You have left ${counted(kept, "face")} visible.`] : []),
    `Faces can be missed, so ${isBatch ? "check each picture" : state.search?.tracks ? "play it through" : "check the picture"}.`,
  ];
}

/** @param {Pick<PageRegion, "outline" | "motion">} where @param {PageRegion["face"]} face @returns {PageRegion} */
function faceRegion(where, face) {
  const { effect, filter, color, size, feather } = facesStyle();
  /** @type {Style} A size that suited one face may be too weak for another. */
  const style = {
    effect,
    filter,
    color,
    size,
    feather,
    isLeast: true,
    graded: false,
    invert: false,
  };
  return { ...style, ...where, face };
}

/** Regions for those of a search's faces that have none. @param {Search} search @param {number[]} places @param {PageRegion[]} regions */
function lacking({ tracks, regions: outlines }, places, regions) {
  const present = new Set(regions.map(({ face }) => face?.place));
  const where = (/** @type {number} */ place) =>
    tracks
      ? { outline: tracks[place].regions[0], motion: motionOf(tracks[place]) }
      : { outline: outlines[place] };
  return places.flatMap((place) => (present.has(place) ? [] : faceRegion(where(place), { place })));
}

/** Adds the faces that a file lacks, and leaves the others as they are. @param {number} index @param {Search} search */
function addFound(index, search) {
  const work = allWork()[index];
  const added = lacking(search, facesIn(search), work.regions);
  const change = { search, ...(added.length && withStep(work, [...work.regions, ...added])) };
  changeWork((_, at) => (at === index ? change : undefined), {
    ...(state.picture?.info.kind === "image" && { mode: "hide" }),
    ...(index === openIndex() && { gesture: undefined, interactive: false }),
  });
  if (added.length || !work.search) changeCard(index, { isSeen: false });
}

/**
 * Moves the line between faces and near misses in every file. Only the faces that it passes come or go.
 * @param {number} minScore
 */
export function chooseMinScore(minScore) {
  const [before, works] = [state.minScore, allWork()];
  recordEach(
    ({ search, regions }) => {
      if (!search) return undefined;
      const [old, now] = [before, minScore].map((it) => new Set(facesIn(search, it)));
      const kept = regions.filter(
        ({ face }) => !old.has(face?.place ?? -1) || now.has(face?.place ?? -1),
      );
      const added = lacking(
        search,
        [...now].filter((place) => !old.has(place)),
        regions,
      );
      return added.length || kept.length < regions.length ? [...kept, ...added] : regions;
    },
    { minScore, mode: "hide", selected: [] },
    "minScore",
  );
  for (const [index, { regions }] of allWork().entries()) {
    if (regions !== works[index].regions) changeCard(index, { isSeen: false });
  }
  say("outcome", summary());
}

/** Shows these faces, or hides them again. @param {number[]} indices */
export function switchFaces(indices) {
  const off = !indices.some((index) => state.regions[index].off);
  const regions = state.regions.map((region, index) =>
    region.face && indices.includes(index) ? { ...region, off } : region,
  );
  if (!indices.some((index) => state.regions[index].face)) return;
  record({ regions });
  const [doubt] = off && indices.length === 1 ? (regions[indices[0]].motion?.doubts ?? []) : [];
  if (!doubt) return;
  // The press that picked the face must end first.
  if (state.pressing) afterPress.push(() => showDoubt(doubt[0]));
  else showDoubt(doubt[0]);
}

/** @param {number} frame */
function showDoubt(frame) {
  goTo(frame);
  say("outcome", [
    `From ${formatFrame(state.picture?.info, frame)} on, this person could be mistaken for somebody else, so they are hidden again. Click them there, or later, to leave them visible.`,
  ]);
}

/** Hides a missed face at a point of the picture. @param {Point} point */
export function addFace(point) {
  const [x, y] = point;
  const picture = pictureSize();
  if (x < 0 || y < 0 || x > picture.width || y > picture.height) return;
  const { regions = [], scores = [] } = state.search ?? {};
  /** @param {FaceRegion} it */
  const away = (it) => distance(point, [it.x + it.width / 2, it.y + it.height / 2]);
  // The size comes from a weak detection at this point, or else from the nearest sure face.
  const nearMiss = regions.find((it) => contains(it, point, -Math.min(it.width, it.height) / 4));
  const sure = regions.filter((_, at) => scores[at] > SURE_SCORE);
  const [nearest] = sure.sort((a, b) => away(a) - away(b));
  const model = nearMiss ?? nearest;
  const height = model ? Math.max(model.width, model.height) : newRegionSide();
  const width = Math.max(height * HEAD_WIDTH_PER_HEIGHT, model?.width ?? 0);
  const box = { x: x - width / 2, y: y - height / 2, width, height };
  const outline = /** @type {FaceRegion} */ (withBounds({ shape: "ellipse", ...box }, box));
  const selected = [state.regions.length];
  record({
    regions: [...state.regions, faceRegion(placedAt(outline, momentOf()), {})],
    selected,
    picked: true,
  });
}
