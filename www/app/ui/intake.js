// The ways in: the invitation, the file input, dropping, pasting and the samples.

/** @import { Sample } from "../state.js" */

import { openFiles, openSample } from "../batch.js";
import { isOwn } from "../files.js";
import { droppedFiles } from "../folders.js";
import { state, watch } from "../state.js";
import { byId, inputById, setText, takesText } from "./dom.js";

const chooser = inputById("file");
const dropSign = byId("drop");

/** Whether the files that are being chosen will join the open ones. */
let adds = false;

/** Asks for files. @param {boolean} toAdd */
export function chooseFiles(toAdd) {
  chooser.click();
  adds = toAdd;
}

chooser.onclick = chooser.oncancel = () => {
  adds = false;
};
byId("invite-open").onclick = () => chooseFiles(false);
byId("add").onclick = () => chooseFiles(true);
watch(["picture", "regions", "isBatch"], () => {
  const isWaiting = !state.picture || state.picture.source.content === "harbour";
  byId("invite").hidden = !isWaiting || state.regions.length > 0;
  byId("add").hidden = !isOwn(state.file);
  setText(dropSign, state.isBatch ? "Drop to add to the batch" : "Drop to open");
  byId("open").classList.toggle("primary", isWaiting);
  byId("download").classList.toggle("primary", !isWaiting);
});

chooser.onchange = () => {
  const files = [...(chooser.files ?? [])];
  // Otherwise choosing the same file again would do nothing.
  chooser.value = "";
  if (files.length) openFiles({ files }, adds);
  adds = false;
};

for (const button of byId("samples").querySelectorAll("button")) {
  button.onclick = () => openSample(/** @type {Sample} */ (button.dataset.sample));
}

/** @param {Event} event @param {DataTransfer | null} transfer */
function receive(event, transfer) {
  if (!transfer?.files.length) return;
  event.preventDefault();
  openFiles(droppedFiles(transfer), state.isBatch);
}

addEventListener("paste", (event) => {
  // A spreadsheet puts both text and a picture of the cells on the clipboard.
  const isText = takesText(event.target) && event.clipboardData?.types.includes("text/plain");
  if (!isText) receive(event, event.clipboardData);
});

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  dropSign.hidden = false;
});

addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) dropSign.hidden = true;
});

addEventListener("drop", (event) => {
  dropSign.hidden = true;
  receive(event, event.dataTransfer);
});
