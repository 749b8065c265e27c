// The drawing tools, undo and redo, and the buttons that change the view.

/** @import { Tool } from "../regions.js" */

import { canTravel, redo, undo } from "../history.js";
import { chooseTool } from "../jobs.js";
import { state, update, watch } from "../state.js";
import { fit, isPlot, zoomBy, zoomTo } from "../viewport.js";
import { byId, setText } from "./dom.js";
import { stage } from "./stage.js";

export const ZOOM_STEP = Math.SQRT2;

const toolButtons = byId("tools").querySelectorAll("button[data-tool]");
const hold = byId("hold");

/** Chooses a tool, and sends the next keys to the picture. @param {Tool} tool */
export function takeTool(tool) {
  chooseTool(tool);
  stage.focus({ preventScroll: true });
}

export const toggleCompare = () => update({ comparing: !state.comparing });

for (const button of toolButtons) {
  const tool = /** @type {Tool} */ (button.getAttribute("data-tool"));
  button.addEventListener("click", () => takeTool(tool));
  watch(["tool"], () => {
    button.ariaPressed = String(state.tool === tool);
  });
}

byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("compare").onclick = toggleCompare;
byId("zoom-in").onclick = () => zoomBy(ZOOM_STEP);
byId("zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
byId("zoom-fit").onclick = fit;
byId("zoom-actual").onclick = () => zoomTo(1);

const release = () => update({ holding: false });
hold.onpointerdown = () => update({ holding: true });
hold.onkeydown = ({ key }) =>
  key === " " || key === "Enter" ? update({ holding: true }) : undefined;
hold.onpointerup = hold.onpointerleave = hold.onkeyup = hold.onblur = release;
hold.oncontextmenu = (event) => event.preventDefault();
addEventListener("blur", release);

watch(["picture"], () => {
  byId("zoom").hidden = byId("compare").hidden = isPlot();
});

watch(["file", "job"], () => {
  byId("tools").hidden = state.job === "soften" ? !canTravel("undo") : Boolean(state.file?.isArray);
  byId("undo").ariaDisabled = String(!canTravel("undo"));
  byId("redo").ariaDisabled = String(!canTravel("redo"));
});

watch(["comparing", "holding"], () => {
  byId("compare").ariaPressed = String(state.comparing);
  hold.ariaPressed = String(state.holding);
});

watch(["view"], () => setText(byId("zoom-level"), `${Math.round(state.view.scale * 100)}%`));

watch(["tool"], () => {
  stage.dataset.tool = state.tool;
});
