// The library's warnings and the page's own, as the page shows them.

/** @import { WarningCode, Warnings } from "gpublur" */

/** @typedef {{ text: string, code?: WarningCode, isWarning?: boolean }} Notice */

/** A notice that something may still show. It comes before the others. @param {string} text @returns {Notice} */
export const warning = (text) => ({ text, isWarning: true });

/** The codes that say so. @type {(WarningCode | undefined)[]} */
const OF_HIDING = [
  "nothing-hidden",
  "no-face",
  "no-person",
  "weak-effect",
  "misplaced-region",
  "smaller-copy",
];

/** @param {(Warnings | undefined)[]} reports @returns {Notice[]} */
export const noticesOf = (...reports) =>
  reports.flatMap(
    (report) =>
      report?.warnings.map((text, at) => {
        const code = report.warningCodes[at];
        return { text, code, isWarning: OF_HIDING.includes(code) };
      }) ?? [],
  );

const TOO_WEAK = "What is covered may stay recognisable. Set Strength to 100% or more.";

/**
 * The notices of a result. Beside regions, Soften's filter is one more region, which is not there to hide.
 * And the library's advice for a weak effect is about sizes, where the page has a strength.
 * @param {Warnings} report
 * @param {Pick<import("./state.js").State, "job" | "regions">} recipe
 */
export function noticesOfResult(report, { job, regions }) {
  const all = noticesOf(report);
  const weak = all.find(({ code }) => code === "weak-effect");
  const others = all.filter(({ code }) => code !== "weak-effect");
  if (weak && job !== "soften" && regions.some((it) => it.strength < 1 && !it.invert)) {
    return [{ ...weak, text: TOO_WEAK }, ...others];
  }
  return job === "soften" ? others : all;
}

/** Whether a notice says that there is nothing to hide. That is no news until the picture is saved. @param {Notice} notice */
export const isOfAbsence = ({ code }) => code === "no-face" || code === "nothing-hidden";
