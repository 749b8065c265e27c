// The filters that the page offers. The lists, the notes and the links all follow this table.

/** @import { Filter } from "gpublur" */

/**
 * @typedef {object} FilterFacts
 * @property {string} label
 * @property {string} note
 * @property {boolean} [needsTwoAxes]
 * @property {number} [radiusPerSigma] The radius that spreads as far as a Gaussian of sigma 1. Only
 *   the filters that have one are offered for regions.
 */

/** A Gaussian's window ends this many sigmas from its centre. */
export const SIGMAS_PER_RADIUS = 4;

/** @type {Record<Filter, FilterFacts>} */
export const FILTERS = {
  manhattan: {
    label: "Manhattan",
    note: "Each weight is 1 over the distance in rows plus columns. It keeps a faint sharp copy.",
    radiusPerSigma: 2,
  },
  gaussian: {
    label: "Gaussian",
    note: "The true sampled Gaussian. Its radius is four times sigma.",
    radiusPerSigma: SIGMAS_PER_RADIUS,
  },
  box: { label: "Box", note: "The plain mean of a square.", radiusPerSigma: 2 },
  disc: {
    label: "Disc (lens blur)",
    note: "The mean of a circle, like a lens out of focus. Try it with linear light.",
    needsTwoAxes: true,
    radiusPerSigma: 2,
  },
  custom: {
    label: "Custom",
    note: "Rows of numbers, with odd sides. They are divided by their sum, unless that is 0.",
    needsTwoAxes: true,
  },
};

export const FILTER_NAMES = /** @type {Filter[]} */ (Object.keys(FILTERS));
