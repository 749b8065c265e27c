// The panel's effect, strength and feather: which regions they stand for, and changing them. The next
// region gets the style that the panel shows.

/** @import { PageRegion, Style } from "./regions.js" */

import { recordEach } from "./history.js";
import { chooseTool } from "./jobs.js";
import { commonStyle, EVERYTHING, hasEverything } from "./regions.js";
import { state, update } from "./state.js";

/** The gesture that made a region, with the effect that it began with. */
export class Making {
  /** @param {Style["effect"]} effect */
  constructor(effect) {
    this.effect = effect;
  }
}

/** The gesture that made the selected region, if nothing has come since. */
export const making = () => (state.gesture instanceof Making ? state.gesture : undefined);

/** @typedef {{ holds: (region: PageRegion, index: number) => unknown, isInEveryFile?: boolean }} Scope */

/** What the controls can stand for. @satisfies {Record<string, Scope>} */
const SCOPES = {
  background: { holds: ({ invert }) => invert },
  faces: { holds: ({ face }) => face, isInEveryFile: true },
  text: { holds: ({ text }) => text, isInEveryFile: true },
  selection: { holds: (_, index) => state.selected.includes(index) },
  everything: { holds: ({ everything }) => everything, isInEveryFile: true },
  pen: { holds: () => false },
};

export const hidesEverything = () => hasEverything(state.regions);

/** @returns {keyof typeof SCOPES} */
export function scopeName() {
  if (state.job === "background") return "background";
  if (state.tool === "faces" || state.tool === "text") return state.tool;
  if (state.selected.length) return "selection";
  return hidesEverything() ? "everything" : "pen";
}

/** Sharp parts share all but their feather, which a picked part has to itself. @param {keyof Style} [key] @returns {Scope} */
function scopeOf(key) {
  const isOfPicked = key === "feather" && state.picked && state.selected.length > 0;
  return SCOPES[isOfPicked && state.job === "background" ? "selection" : scopeName()];
}

/** @param {Scope} scope */
const filesIn = ({ isInEveryFile }) =>
  state.files.filter((file) => isInEveryFile || file === state.file);

/** @param {Scope} scope */
const regionsIn = (scope) => filesIn(scope).flatMap(({ regions }) => regions.filter(scope.holds));

/** The regions that a control sets. With none, it sets the pen. @param {keyof Style} [key] */
export const targets = (key) => regionsIn(scopeOf(key));

const penName = () => (state.job === "background" ? "background" : "hide");

/** Only a fill cannot be undone, so text begins with one. @returns {Style} */
const solidPen = () => ({ ...state.pens.hide, effect: "fill", feather: null });

/** The style of the text so far, which the next line gets too. */
export const textStyle = () => nextStyle(commonStyle(regionsIn(SCOPES.text), solidPen()));

/** @returns {Style} */
export function shownStyle() {
  const pen = scopeName() === "text" ? solidPen() : state.pens[penName()];
  return { ...commonStyle(targets(), pen), feather: commonStyle(targets("feather"), pen).feather };
}

/** The style of a new region. A low strength that suited one region does not pass to the next. */
export function nextStyle(style = shownStyle()) {
  const least = style.invert ? 0 : Math.min(1, state.pens.hide.strength);
  return { ...style, strength: Math.max(style.strength, least) };
}

/** The style of the faces so far, which the next face gets too. The first gets its own soft edge. */
export const facesStyle = () =>
  nextStyle(commonStyle(regionsIn(SCOPES.faces), { ...state.pens.hide, feather: null }));

/**
 * Changes the regions that the panel stands for, and the pen with them.
 * @param {Partial<Style>} patch
 * @param {unknown} [gesture]
 */
export function editStyle(patch, gesture) {
  const name = penName();
  const scope = scopeOf("feather" in patch ? "feather" : undefined);
  const pen = { ...state.pens[name], ...patch };
  if (!regionsIn(scope).length) return update({ pens: { ...state.pens, [name]: pen } });
  if (name === "hide" && patch.strength) pen.strength = Math.max(patch.strength, 1);
  const files = new Set(filesIn(scope));
  recordEach(
    (file) =>
      files.has(file) &&
      file.regions.some(scope.holds) &&
      file.regions.map((region, at) =>
        scope.holds(region, at) ? { ...region, ...patch } : region,
      ),
    { pens: { ...state.pens, [name]: pen } },
    gesture,
  );
}

/** @param {Style["effect"]} effect */
export function chooseEffect(effect) {
  if (state.job === "soften") chooseTool("rectangle");
  // After drawing in solid, a new effect is meant for the next region, and must not uncover the last.
  const isLastDrawn = scopeName() === "selection" && !state.picked;
  if (isLastDrawn && (making() ?? targets()[0]).effect === "fill") {
    const pens = { ...state.pens, hide: { ...state.pens.hide, effect } };
    update({ pens, selected: [], gesture: undefined });
  } else editStyle({ effect }, making());
}

/** Covers every file whole, or takes that cover off again. */
export function toggleEverything() {
  const cover = { ...state.pens.hide, strength: 1, feather: null, ...EVERYTHING };
  const added = hidesEverything() ? [] : [cover];
  recordEach(({ regions }) => [...regions.filter(({ everything }) => !everything), ...added], {
    selected: [],
    tool: "rectangle",
    comparing: false,
  });
}
