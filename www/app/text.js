// Hide text and Hide secrets: the regions that a search brings, and the clicks that correct them.
// The page is told where lines and words are, but never what they say.

/** @import { TextRegion } from "gpublur" */
/** @import { PageFile, TextSearch } from "./files.js" */
/** @import { Box, Point } from "./geometry.js" */
/** @import { PageRegion, Placement } from "./regions.js" */
/** @import { Finder } from "./search.js" */

import { regionsAt } from "./edits.js";
import { changeFile, current } from "./files.js";
import { counted } from "./format.js";
import { angleOf, centreOf, contains, turned } from "./geometry.js";
import { record, withStep } from "./history.js";
import { say } from "./messages.js";
import { warning } from "./notices.js";
import { adviceOnChecking } from "./search.js";
import { state } from "./state.js";
import { textStyle } from "./styles.js";

/** @param {Placement[]} places @returns {PageRegion[]} */
const regionsAtPlaces = (places, style = textStyle()) =>
  places.map((place) => ({ ...style, ...place, text: true, off: false }));

/** Adds the places that a file lacks. @param {PageFile} searched @param {"text" | "secrets"} kind @param {TextSearch} text */
function addFound(searched, kind, text) {
  const file = current(searched);
  if (!file) return;
  const keyOf = (/** @type {Placement} */ { outline, motion }) =>
    JSON.stringify([outline, motion?.first]);
  const present = new Set(file.regions.map(keyOf));
  const added = regionsAtPlaces((text[kind] ?? []).filter((it) => !present.has(keyOf(it))));
  const changes = {
    text,
    searchedFor: [...new Set([...(file.searchedFor ?? []), kind])],
    ...(added.length && withStep(file, [...file.regions, ...added])),
    isSeen: false,
  };
  changeFile(file, changes, file === state.file ? { gesture: undefined, interactive: false } : {});
}

/** @param {"text" | "secrets"} kind @returns {Finder} */
const finderOf = (kind) => ({
  kind,
  tool: "text",
  kept: ({ text }) => (text?.[kind] ? text : undefined),
  find: (worker, recipe, control) =>
    worker.call("findText", { ...recipe, forSecrets: kind === "secrets" }, control),
  add: (file, found) => addFound(file, kind, found),
  summary() {
    const total = state.files.reduce((sum, { text }) => sum + (text?.[kind]?.length ?? 0), 0);
    const [what, limit] =
      kind === "text"
        ? [`${counted(total, "line")} of text`, "Text can be missed"]
        : [counted(total, "secret"), "Names are not looked for"];
    const sentence = `Found ${what}. ${limit}, so ${adviceOnChecking()}.`;
    return [total ? sentence : warning(sentence)];
  },
});

export const TEXT = finderOf("text");
export const SECRETS = finderOf("secrets");

/** The box from one word of a line to a later one. @param {TextRegion} first @param {TextRegion} last @returns {TextRegion} */
function spanning(first, last) {
  const [[x, y], [toX, toY]] = [centreOf(first), centreOf(last)];
  const width = Math.hypot(toX - x, toY - y) + (first.width + last.width) / 2;
  const [right, down] = turned([(width - first.width) / 2, 0], angleOf(first));
  return { ...first, x: x + right - width / 2, y: y + down - first.height / 2, width };
}

/** Whether a region of text is one of a line's. Neighbours overlap, but not as far as each other's middle. @param {PageRegion} region @param {TextRegion} line */
const isOn = ({ text, outline }, line) =>
  text &&
  outline.shape === "rectangle" &&
  Math.abs(outline.height - line.height) < 0.01 &&
  contains(line, centreOf(outline), -line.height / 4);

/** @param {PageRegion[]} regions @param {TextRegion} word */
const covers = (regions, word) =>
  regions.some((it) => !it.off && contains(it.outline, centreOf(word), 0));

/**
 * Makes each line's regions anew, with one for each run of hidden words.
 * @param {(word: TextRegion, wasHidden: boolean) => boolean} isHidden
 */
function rehide(isHidden) {
  let { regions } = state;
  for (const { region: line, words } of state.file?.text?.lines ?? []) {
    const own = regions.filter((it) => isOn(it, line));
    const before = words.map((word) => covers(own, word));
    const after = words.map((word, at) => isHidden(word, before[at]));
    if (String(after) === String(before)) continue;
    const runs = words.flatMap((word, at) => {
      if (!after[at] || after[at - 1]) return [];
      return { outline: spanning(word, words[[...after, false].indexOf(false, at) - 1]) };
    });
    regions = [...regions.filter((it) => !own.includes(it)), ...regionsAtPlaces(runs, own[0])];
  }
  if (regions !== state.regions) record({ regions, selected: [] });
}

/** Hides or keeps the word or the line at a point. In a clip, that is the whole track there. @param {Point} point */
export function clickText(point) {
  const lines = state.file?.text?.lines ?? [];
  const off = (/** @type {TextRegion} */ it) =>
    Math.abs(turned([point[0] - centreOf(it)[0], point[1] - centreOf(it)[1]], -angleOf(it))[1]);
  const hits = lines.filter(({ region }) => contains(region, point, 0));
  const [hit] = hits.sort((a, b) => off(a.region) - off(b.region));
  if (!hit) {
    const index = regionsAt(point, 0).find((it) => state.regions[it].text);
    if (index !== undefined) switchText([index]);
    return;
  }
  const word = hit.words.find((it) => contains(it, point, 0)) ?? hit.words[0];
  const chosen = state.textUnit === "line" ? hit.words : [word];
  const own = state.regions.filter((it) => isOn(it, hit.region));
  // A line that is partly hidden is hidden whole first, since a slip must not uncover anything.
  const hides = !chosen.every((word) => covers(own, word));
  rehide((word, was) => (chosen.includes(word) ? hides : was));
}

/** Shows these regions of text, or hides them again. @param {number[]} indices */
export function switchText(indices) {
  const own = indices.filter((index) => state.regions[index].text);
  const off = !own.some((index) => state.regions[index].off);
  if (!own.length) return;
  record({ regions: state.regions.map((it, at) => (own.includes(at) ? { ...it, off } : it)) });
}

/** Hides the words that a box touches along their middle. @param {Box} box */
export function hideTextIn({ x, y, width, height }) {
  /** @param {TextRegion} word */
  function isTouched(word) {
    const [across, down] = turned(
      [word.width / 2 - word.height / 4, word.height / 4],
      angleOf(word),
    );
    const [middleX, middleY] = centreOf(word);
    const reaches = (/** @type {number} */ from, size = 0, to = 0, half = 0) =>
      Math.abs(from + size / 2 - to) < size / 2 + Math.abs(half);
    return reaches(x, width, middleX, across) && reaches(y, height, middleY, down);
  }
  const words = state.file?.text?.lines?.flatMap((line) => line.words) ?? [];
  if (words.some(isTouched)) rehide((word, was) => was || isTouched(word));
  else say("outcome", [warning("No text was found there. The Rectangle tool covers anything.")]);
}
