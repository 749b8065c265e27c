// The choice of job and of tool. A job decides which controls show and which regions they edit.
// Regions stay in force in every job, so a look at another job uncovers nothing.

/** @import { Job, Tool } from "./regions.js" */

import { counted } from "./format.js";
import { recordEach } from "./history.js";
import { say } from "./messages.js";
import { warning } from "./notices.js";
import { jobOf } from "./regions.js";
import { state, update } from "./state.js";

/** @type {Record<Job, Tool>} */
export const FIRST_TOOLS = { soften: "move", hide: "rectangle", background: "ellipse" };

/** Whether a tool corrects what a search found. @param {Tool} tool */
export const isOfSearch = (tool) => tool === "faces" || tool === "text";

/** A lone array can only be softened. */
export const takesRegions = () => state.isBatch || !state.file?.isArray;

/** The fields that change with the job. The divider would hide what is drawn on its left. @param {Job} job */
export const entering = (job) => ({
  job,
  tool: FIRST_TOOLS[job],
  selected: [],
  gesture: undefined,
  comparing: job === "soften" && !state.regions.length,
});

/** @param {Job} job */
export function chooseJob(job) {
  if (job !== state.job && (job === "soften" || takesRegions())) update(entering(job));
}

/** A drawing tool leads from Soften to Hide. @param {Tool} tool */
export function chooseTool(tool) {
  if (tool === "move") update({ tool, picked: true, gesture: undefined });
  else if (takesRegions()) {
    update({ ...entering(state.job === "soften" || isOfSearch(tool) ? "hide" : state.job), tool });
  }
}

/** The regions of every file that are in force, but belong to other jobs. */
export const carriedRegions = () =>
  state.files.flatMap(({ regions }) => regions.filter((it) => jobOf(it) !== state.job && !it.off));

export function removeCarriedRegions() {
  const count = counted(carriedRegions().length, "region");
  recordEach(
    ({ regions }) => {
      const own = regions.filter((region) => jobOf(region) === state.job);
      return own.length < regions.length && own;
    },
    { selected: [] },
  );
  say("outcome", [
    warning(`Removed ${count}${state.isBatch ? " from all files" : ""}. Undo takes that back.`),
  ]);
}
