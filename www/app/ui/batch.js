// The list of files, when there are several.

/** @import { Mark } from "../state.js" */

import { previewFile } from "../open.js";
import { WAITING } from "../save.js";
import { state, watch } from "../state.js";
import { byId, make, setText } from "./dom.js";

const STATUS_NAMES = { waiting: "", working: "Working", done: "Done", failed: "Failed" };

const list = byId("batch-files");
/** @type {(Mark & { file: File, item: HTMLLIElement })[]} */
const rows = [];

/** @param {File} file @param {Mark} mark */
function makeItem(file, { status, note }) {
  const name = make("bdi", {}, file.name);
  const onclick = () => previewFile(file);
  const button = make("button", { type: "button", className: "quiet", onclick }, name);
  button.append(make("span", { className: status }, STATUS_NAMES[status]));
  return make("li", {}, button, make("p", { className: "note" }, note));
}

watch(["batch", "marks", "picture"], () => {
  for (const { item } of rows.splice(state.batch.length)) item.remove();
  for (const [index, { file, fault }] of state.batch.entries()) {
    /** @type {Mark} */
    const mark = fault ? { status: "failed", note: fault } : (state.marks[index] ?? WAITING);
    const row = rows[index];
    if (row?.file !== file || row.status !== mark.status || row.note !== mark.note) {
      const item = makeItem(file, mark);
      if (row) row.item.replaceWith(item);
      else list.append(item);
      rows[index] = { ...mark, file, item };
    }
    rows[index].item.ariaCurrent = file === state.picture?.file ? "true" : null;
  }
  byId("batch").hidden = !state.batch.length;
  setText(byId("batch-title"), `${state.batch.length} files`);
});

// A batch that ends with failures or warnings points to the list, where they may be out of sight.
watch(["messages"], () => {
  if (state.messages.at(-1)?.voice !== "outcome") return;
  const noted = rows.find(({ status }) => status === "failed") ?? rows.find(({ note }) => note);
  // By then the message has taken its room in the panel.
  requestAnimationFrame(() => noted?.item.scrollIntoView({ block: "nearest" }));
});

watch(["regions"], () => {
  const note = state.regions.length
    ? "The regions cover the same pixels in every file. Pick a file to see them there."
    : "All get these settings, and are saved in one ZIP.";
  setText(byId("batch-note"), note);
});
