// The library's warnings, as the page shows them.

/** @import { WarningCode, Warnings } from "gpublur" */

/** @typedef {{ text: string, code?: WarningCode }} Notice */

/** @param {(Warnings | undefined)[]} reports @returns {Notice[]} */
export const noticesOf = (...reports) =>
  reports.flatMap(
    (report) => report?.warnings.map((text, at) => ({ text, code: report.warningCodes[at] })) ?? [],
  );

/** Whether it says that there is nothing to hide. That is no news until the picture is saved. @param {Notice} notice */
export const isOfAbsence = ({ code }) => code === "no-face" || code === "nothing-hidden";
