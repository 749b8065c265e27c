// The ways in: the invitation, the file input, dropping, pasting and the samples.

/** @import { Sample } from "../state.js" */

import { droppedFiles } from "../folders.js";
import { openFiles, openSample } from "../open.js";
import { state, watch } from "../state.js";
import { byId, inputById, takesText } from "./dom.js";

const chooser = inputById("file");
const dropSign = byId("drop");

byId("invite-open").onclick = () => chooser.click();
watch(["picture", "mode", "tool"], () => {
  const isWaiting = !state.picture || state.picture.source.content === "harbour";
  byId("invite").hidden = !isWaiting || (state.mode !== "all" && state.tool !== "faces");
  byId("open").classList.toggle("primary", isWaiting);
  byId("download").classList.toggle("primary", !isWaiting);
});

chooser.onchange = () => {
  const files = [...(chooser.files ?? [])];
  // Otherwise choosing the same file again would do nothing.
  chooser.value = "";
  if (files.length) openFiles({ files });
};

for (const button of byId("samples").querySelectorAll("button")) {
  button.onclick = () => openSample(/** @type {Sample} */ (button.dataset.sample));
}

/** @param {Event} event @param {DataTransfer | null} transfer */
function receive(event, transfer) {
  if (!transfer?.files.length) return;
  event.preventDefault();
  openFiles(droppedFiles(transfer));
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
