// The work on each file of a batch. The open file's work is in the state itself, where every
// tool finds it, and is copied to its card as it changes. So a single picture needs no card.

/** @import { Card, Search, State, Work } from "./state.js" */

import { holds, snapshot, state, update, WORK_KEYS, watch } from "./state.js";

/** @type {Work} */
export const NO_WORK = { regions: [], undo: [], redo: [], savedRegions: [], search: null };

/** The open file's place in the batch, or 0 without a batch. */
export const openIndex = ({ batch, picture } = state) =>
  Math.max(0, picture?.file ? batch.indexOf(picture.file) : 0);

/** The work on each file, or on the one picture. @returns {Work[]} */
export function allWork() {
  const open = snapshot(WORK_KEYS);
  return state.cards.length ? state.cards.map(({ work }) => work).with(openIndex(), open) : [open];
}

/**
 * Changes the work on every file at once.
 * @param {(work: Work, index: number) => Partial<Work> | undefined} change
 * @param {Partial<State>} [patch] Other fields to change with it.
 */
export function changeWork(change, patch) {
  const works = allWork().map((work, index) => {
    const changes = change(work, index);
    return changes ? { ...work, ...changes } : work;
  });
  const cards = state.cards.map((card, at) =>
    card.work === works[at] ? card : { ...card, work: works[at] },
  );
  update({ ...patch, ...works[openIndex()], cards });
}

/** @param {number} index @param {Partial<Card>} patch */
export function changeCard(index, patch) {
  const card = state.cards[index];
  if (card) update({ cards: state.cards.with(index, { ...card, ...patch }) });
}

/** An array on screen sets the mode to "all", but must not take the other files' regions out of force. */
export const batchMode = ({ mode, batchRegions } = state) =>
  mode === "all" && batchRegions.some((regions) => regions.length) ? "hide" : mode;

/** Whether Hide faces was pressed, but the search ended before it reached this file. @param {Work} work */
export const isUnsearched = ({ search }, from = state) => from.wantsFaces && !search;

/** The places in a search of the faces above a score. @param {Search} search */
export function facesIn({ tracks, scores, minScore: usual }, minScore = state.minScore) {
  const all = tracks?.map(({ score }) => score) ?? scores;
  return [...all.keys()].filter((place) => all[place] > (minScore ?? usual));
}

/** Whether a search came back empty, and the visitor has added no face either. @param {Work} work */
export const foundNoFace = ({ search, regions }) =>
  search !== null && !facesIn(search).length && !regions.some(({ face }) => face);

watch([...WORK_KEYS, "cards", "picture"], () => {
  const { cards, batchRegions } = state;
  const card = cards[openIndex()];
  if (card && !(card.isSeen && holds(card.work))) {
    return changeCard(openIndex(), { work: snapshot(WORK_KEYS), isSeen: true });
  }
  const regions = cards.map(({ work }) => work.regions);
  if (regions.length !== batchRegions.length || regions.some((it, at) => it !== batchRegions[at])) {
    update({ batchRegions: regions });
  }
});
