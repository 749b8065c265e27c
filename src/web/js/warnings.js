/**
 * Warnings as reports hold them: sentences, and at the same places their codes. This file uses no wasm,
 * so that `video.js` can share it.
 */

/** @import { WarningCode, Warnings } from "./gpublur.js" */

/** @type {(code: WarningCode, sentence: string) => Warnings} */
export const warning = (code, sentence) => ({ warnings: [sentence], warningCodes: [code] });

/** The warnings of all these reports, in order, and each once. @param {(Warnings | undefined)[]} reports @returns {Warnings} */
export function joinWarnings(...reports) {
  const codes = new Map(
    reports.flatMap(
      (report) => report?.warnings.map((sentence, at) => [sentence, report.warningCodes[at]]) ?? [],
    ),
  );
  return { warnings: [...codes.keys()], warningCodes: [...codes.values()] };
}
