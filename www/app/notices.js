// The library's warnings and the page's own, as the page shows them.

/** @import { WarningCode, Warnings } from "gpublur" */
/** @import { PageFile } from "./files.js" */

import { counted, listed } from "./format.js";
import { tally } from "./regions.js";

/** @typedef {{ text: string, code?: WarningCode, isWarning?: boolean }} Notice */

/** A notice that something may still show. It comes before the others. @param {string} text @returns {Notice} */
export const warning = (text) => ({ text, isWarning: true });

/** The codes that say so. @type {(WarningCode | undefined)[]} */
const OF_HIDING = ["nothing-hidden", "no-face", "weak-effect", "misplaced-region", "smaller-copy"];

/** @param {(Warnings | undefined)[]} reports @returns {Notice[]} */
export const noticesOf = (...reports) =>
  reports.flatMap(
    (report) =>
      report?.warnings.map((text, at) => {
        const code = report.warningCodes[at];
        return { text, code, isWarning: OF_HIDING.includes(code) };
      }) ?? [],
  );

/**
 * The notices of a result. Beside regions, Soften's filter is one more region, which is not there to hide.
 * @param {Warnings} report
 * @param {{ job: import("./regions.js").Job }} recipe
 */
export const noticesOfResult = (report, { job }) =>
  noticesOf(report).filter(({ code }) => job !== "soften" || code !== "weak-effect");

/** Whether a notice says that there is nothing to hide. That is no news until the picture is saved. @param {Notice} notice */
export const isOfAbsence = ({ code }) => code === "no-face" || code === "nothing-hidden";

/** Says which faces the visitor has switched off. @param {PageFile[]} files @returns {Notice[]} */
export function unhiddenFaces(files, namesFiles = files.length > 1) {
  /** @type {(kind: "visible" | "dismissed", words: (count: number, where: string) => Notice) => Notice[]} */
  const about = (kind, words) => {
    const counts = files.map(({ regions }) => tally(regions)[kind]);
    const names = files.filter((_, at) => counts[at]).map(({ name }) => name);
    const total = counts.reduce((a, b) => a + b, 0);
    return total ? [words(total, namesFiles ? `, in ${listed(names)}` : "")] : [];
  };
  return [
    ...about("visible", (count, where) =>
      warning(`You have left ${counted(count, "face")} visible${where}.`),
    ),
    ...about("dismissed", (count, where) => ({
      text: `You have dismissed ${counted(count, "doubtful face")}${where}.`,
    })),
  ];
}
