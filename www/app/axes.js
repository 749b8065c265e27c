// What the page makes of the names of an array's axes: which are drawn, stepped through and filtered.

/** @typedef {Pick<import("gpublur").PageInfo, "shape" | "axes">} Named */

/** @type {Record<string, string>} */
const LABELS = { T: "Time", Z: "Slice", C: "Channel", S: "Sample", Y: "Row", X: "Column" };

/** @param {string} name */
export const labelOf = (name) => LABELS[name] ?? `Axis ${name}`;

/** The axes that are drawn, down and across. @param {Named} info */
export function planeAxes({ axes }) {
  const named = [axes.indexOf("Y"), axes.indexOf("X")];
  return named.includes(-1) ? [...[...axes].keys()].slice(-2) : named;
}

/** The size of the plane that is drawn. A line is one cell high. @param {Named} info */
export function planeSize(info) {
  const sides = planeAxes(info).map((axis) => info.shape[axis]);
  return { width: sides.at(-1) ?? 1, height: sides.at(-2) ?? 1 };
}

/** The axes that are not drawn. @param {Named} info */
export const furtherAxes = (info) =>
  [...info.shape.keys()].filter((axis) => !planeAxes(info).includes(axis));

/**
 * The axes that the page can filter along, slowest first: depth or else time, and then the plane.
 * @param {Named} [info]
 */
export function filterAxes(info) {
  if (!info) return [0, 1];
  const isDeep = (/** @type {number} */ axis) => furtherAxes(info).includes(axis);
  const across = [..."ZT"].map((name) => info.axes.indexOf(name)).find(isDeep);
  return [...(across === undefined ? [] : [across]), ...planeAxes(info)];
}

/** Each filter axis's share of one size. Time has none until it is asked for. @param {Named} [info] */
export const usualShares = (info) =>
  filterAxes(info).map((axis) => Number("ZYX".includes(info?.axes[axis] ?? "X")));

/** Counts in row-major order through some axes. @param {Named} info @param {number[]} axes @param {number[]} place */
const indexIn = ({ shape }, axes, place) =>
  axes.reduce((index, axis) => index * shape[axis] + (place[axis] ?? 0), 0);

/** The plane at a place, as a view's `slice` counts them. @param {Named} info @param {number[]} place */
export const sliceAt = (info, place) => indexIn(info, furtherAxes(info), place);

/** @param {Named} info @param {number[]} place */
export const cellAt = (info, place) => indexIn(info, [...info.shape.keys()], place);

/** The axes through which `channelRanges` is counted. @param {Named} info */
export const channelAxes = ({ axes }) =>
  [...axes].flatMap((name, axis) => ("CS".includes(name) ? [axis] : []));

/**
 * Each channel's value scale for all of its values. One that is flat is shown from 0, since the
 * filter's rounding would otherwise fill the scale.
 * @param {{ range: number[], channelRanges?: number[][] }} info
 * @returns {[number, number][]}
 */
export const fullRanges = (info) =>
  (info.channelRanges ?? [info.range]).map(([low, high]) =>
    low < high ? [low, high] : [Math.min(low, 0), low === 0 ? 1 : Math.max(low, 0)],
  );

/** The index of the value scale for a place. @param {Named & { channelRanges?: unknown }} info @param {number[]} place */
export const channelAt = (info, place) =>
  info.channelRanges ? indexIn(info, channelAxes(info), place) : 0;

/** The place of the cell with this row-major index among some axes. @param {Named} info @param {number[]} axes @param {number} index */
export function placeOf({ shape }, axes, index) {
  const place = shape.map(() => 0);
  for (const axis of axes.toReversed()) {
    place[axis] = index % shape[axis];
    index = Math.floor(index / shape[axis]);
  }
  return place;
}

/** What holds for one frame. A file's pages may differ in size and type. @template {import("./state.js").Info} T @param {T} info @param {number} frame @returns {T} */
export function infoAt(info, frame) {
  const page = info.pages?.[frame];
  if (!page) return info;
  const levels = page.kind === "image" && {
    range: [0, page.sampleType === "uint8" ? 255 : 65_535],
  };
  const isLikeFirst = JSON.stringify(page) === JSON.stringify(info.pages?.[0]);
  return {
    ...info,
    ...page,
    ...levels,
    ...(!isLikeFirst && { channelRanges: undefined, maxval: undefined }),
  };
}
