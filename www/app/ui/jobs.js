// The choice of job, how to begin it, and what is in force from the other jobs.

/** @import { Job } from "../regions.js" */

import { addTiltShift } from "../edits.js";
import { isOwn, wasSearched } from "../files.js";
import { counted } from "../format.js";
import { carriedRegions, chooseJob, removeCarriedRegions, takesRegions } from "../jobs.js";
import { keepsPerson, togglePerson } from "../person.js";
import { hasEverything, isBare } from "../regions.js";
import { state, watch } from "../state.js";
import { hidesEverything, toggleEverything } from "../styles.js";
import { byId, setText } from "./dom.js";
import { passFocusOn } from "./stage.js";

const radios = byId("jobs").querySelectorAll("input");
const note = byId("job-note");

for (const radio of radios) radio.onchange = () => chooseJob(/** @type {Job} */ (radio.value));
passFocusOn(byId("jobs"));
byId("tilt-shift").onclick = addTiltShift;
byId("carried-remove").onclick = removeCarriedRegions;
// The second half of a double click must not take the cover off again.
byId("everything").onclick = ({ detail }) => detail < 2 && toggleEverything();

byId("person").onclick = ({ detail }) => detail < 2 && togglePerson();

watch(["job"], () => byId("carried").parentElement?.scrollTo(0, 0));

watch(["job", "picture", "isBatch"], () => {
  document.body.dataset.job = state.job;
  for (const radio of radios) {
    radio.checked = radio.value === state.job;
    radio.disabled = radio.value !== "soften" && !takesRegions();
  }
  byId("soften-note").hidden = !takesRegions();
  // Whoever brings a picture may have come to hide something in it.
  byId("shortcuts").hidden = !(isOwn(state.file) && takesRegions());
});

for (const shortcut of byId("shortcuts").querySelectorAll("button")) {
  const button = byId(String(shortcut.dataset.presses));
  shortcut.title = button.title;
  shortcut.onclick = () => {
    button.click();
    // The shortcuts leave with Soften.
    byId("stage").focus({ preventScroll: true });
  };
}

/** What to do next, and whether the picture is still as it came. @returns {[string, boolean?]} */
function advice() {
  const { job, tool, regions } = state;
  const draw = tool === "brush" ? "Paint" : tool === "move" ? "Take a tool, and drag" : "Drag";
  const isEmpty = isBare(regions, job);
  const move = tool === "move" ? "" : "Move (V) also resizes and turns.";
  if (job === "background" && keepsPerson()) {
    return ["Brush keeps more sharp, and Eraser less. This is for looks: it hides nobody."];
  }
  if (job === "background") return [isEmpty ? `${draw} over what should stay sharp.` : move];
  if (hidesEverything()) return ["No detail is left that sharpening could bring back."];
  if (tool === "text") {
    const drag = state.file?.text?.lines ? "hide the text inside" : "cover more";
    return [`Click text to hide or keep it, or drag to ${drag}.`, isEmpty];
  }
  const limit = "Faces can be missed.";
  if (tool === "faces") return [`${limit} Click one to hide it, or to leave it visible.`, isEmpty];
  if (isEmpty) return [`Nothing is hidden yet. ${draw} over a part.`, true];
  return [state.file && wasSearched(state.file, "faces") ? limit : move];
}

watch(["job", "tool", "file"], () => {
  const [text, isWarning = false] = advice();
  setText(note, text);
  note.classList.toggle("warning", isWarning);
  byId("person").ariaPressed = String(keepsPerson());
  byId("eraser-tool").hidden = !keepsPerson();
  byId("everything").ariaPressed = String(hidesEverything());
});

watch(["job", "contents"], () => {
  const regions = carriedRegions();
  const parts = regions.filter(({ invert }) => invert).length;
  const hidden = hasEverything(regions)
    ? "“Everything”"
    : counted(regions.length - parts, "region");
  const names = [
    regions.length > parts && `${hidden} from Hide`,
    parts && "the effect from Background",
  ];
  byId("carried").hidden = !regions.length;
  setText(byId("carried-note"), `Still in force: ${names.filter(Boolean).join(", and ")}.`);
});
