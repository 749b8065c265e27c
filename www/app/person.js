// Background's one click: a region that stands for the person in front. The engine finds the shape in
// each frame, so the region holds only its style and what was erased from that shape.

/** @import { Stroke } from "./geometry.js" */

import { record, recordEach } from "./history.js";
import { PERSON, shareBackground } from "./regions.js";
import { state } from "./state.js";
import { nextStyle } from "./styles.js";

export const keepsPerson = () => state.regions.some(({ person }) => person);

/** Keeps the person sharp in every file, or stops doing so. */
export function togglePerson() {
  const added = keepsPerson() ? [] : [{ ...nextStyle(), feather: null, ...PERSON }];
  recordEach(
    ({ regions, isArray }) =>
      !isArray && shareBackground([...added, ...regions.filter(({ person }) => !person)]),
    { selected: [], tool: added.length ? "brush" : "ellipse", comparing: false },
  );
}

/** Erases a stroke from the person. Within one gesture, each replaces the one before. @param {Stroke} stroke @param {unknown} [gesture] */
export function erase(stroke, gesture) {
  const end = gesture !== undefined && gesture === state.gesture ? -1 : undefined;
  const regions = state.regions.map((it) =>
    it.person ? { ...it, erase: [...(it.erase ?? []).slice(0, end), stroke] } : it,
  );
  record({ regions, selected: [] }, gesture);
}
