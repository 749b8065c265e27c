// The filters that the page offers. The lists, the notes and the links all follow this table.

/** @typedef {Exclude<import("gpublur").Filter, "rank">} Filter */

/**
 * @typedef {object} FilterFacts
 * @property {string} label
 * @property {string} note
 * @property {boolean} [isFlat] Whether the filter lies in a plane, and so runs only within slices.
 * @property {boolean} [hasSigma] Whether its size is a Gaussian's.
 * @property {boolean} [isRank] A rank filter has no weights.
 * @property {number} [usualRadius] Its size until one is chosen, if that does not follow the picture.
 * @property {number} [largestRadius] Where that is under the engine's limit.
 * @property {number} [largestWindow] The most cells in its window, where there is a limit.
 * @property {number} [radiusPerSigma] The radius that spreads as far as a Gaussian of sigma 1. Only
 *   filters with this property are offered for a background.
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
    hasSigma: true,
    radiusPerSigma: SIGMAS_PER_RADIUS,
  },
  box: { label: "Box", note: "The plain mean of a square.", radiusPerSigma: 2 },
  disc: {
    label: "Disc (lens blur)",
    note: "The mean of a circle, like a lens out of focus. Try it with linear light.",
    isFlat: true,
    radiusPerSigma: 2,
  },
  motion: {
    label: "Motion",
    note: "The mean along a line, which reaches as far as the radius each way.",
    isFlat: true,
    largestRadius: 512,
  },
  unsharp: {
    label: "Unsharp mask",
    note: "Sharpens: adds the difference from a Gaussian blur, times the amount.",
    hasSigma: true,
    usualRadius: 2 * SIGMAS_PER_RADIUS,
  },
  median: {
    label: "Median",
    note: "The middle value of a square. It removes specks, and keeps outlines sharp.",
    isRank: true,
    usualRadius: 2,
    largestWindow: 65_025,
  },
  minimum: { label: "Minimum", note: "The least value of a square.", isRank: true, usualRadius: 2 },
  maximum: {
    label: "Maximum",
    note: "The greatest value of a square.",
    isRank: true,
    usualRadius: 2,
  },
  custom: {
    label: "Custom",
    note: "Rows of numbers, or for three axes brackets as in NumPy. An even side's centre is just past its middle.",
  },
};

/** @param {Filter} filter @param {number} axes */
export const serves = (filter, axes) => axes > 1 || !FILTERS[filter].isFlat;

export const FILTER_NAMES = /** @type {Filter[]} */ (Object.keys(FILTERS));
export const REGION_FILTERS = FILTER_NAMES.filter((name) => FILTERS[name].radiusPerSigma);
