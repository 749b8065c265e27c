// The drawing tools, undo and redo, and the buttons that change the view.

/** @import { Tool } from "../regions.js" */

import { redo, undo } from "../edits.js";
import { isAiming, state, update, watch } from "../state.js";
import { fit, isPlot, zoomBy, zoomTo } from "../viewport.js";
import { byId, setText } from "./dom.js";
import { stage } from "./stage.js";

export const ZOOM_STEP = Math.SQRT2;

const toolButtons = byId("tools").querySelectorAll("button[data-tool]");
const hold = byId("hold");
const hint = byId("hint");

/** @param {Tool} tool */
export function chooseTool(tool) {
  if (state.picture?.info.kind !== "image") return;
  if (tool === "move") return update({ tool });
  // The divider would hide regions drawn on its left.
  update({ tool, comparing: false });
  stage.focus();
}

export function toggleCompare() {
  update({ comparing: !state.comparing, tool: isAiming() ? "move" : state.tool });
}

for (const button of toolButtons) {
  const tool = /** @type {Tool} */ (button.getAttribute("data-tool"));
  button.addEventListener("click", () => chooseTool(tool));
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
  byId("tools").hidden = state.picture?.info.kind === "array";
  byId("zoom").hidden = byId("compare").hidden = isPlot();
});

watch(["undo", "redo"], () => {
  byId("undo").ariaDisabled = String(!state.undo.length);
  byId("redo").ariaDisabled = String(!state.redo.length);
});

watch(["comparing", "holding"], () => {
  byId("compare").ariaPressed = String(state.comparing);
  hold.ariaPressed = String(state.holding);
});

watch(["view"], () => setText(byId("zoom-level"), `${Math.round(state.view.scale * 100)}%`));

watch(["tool", "regions", "error"], () => {
  stage.dataset.tool = state.tool;
  hint.hidden = !isAiming() || state.error !== "";
  const byKey = matchMedia("(pointer: coarse)").matches ? "" : ", or press Enter";
  setText(hint, `Drag over what you want to hide${byKey}`);
});
