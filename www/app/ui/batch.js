// The list of files, when there are several.

/** @import { BatchFile } from "../state.js" */

import { previewFile } from "../open.js";
import { state, watch } from "../state.js";
import { byId, make, setText } from "./dom.js";

const STATUS_NAMES = { waiting: "", working: "Working", done: "Done", failed: "Failed" };

const list = byId("batch-files");
/** @type {{ entry: BatchFile, item: HTMLLIElement }[]} */
const rows = [];

/** @param {BatchFile} entry */
function makeItem({ file, status, note }) {
  const name = make("bdi", {}, file.name);
  const onclick = () => previewFile(file);
  const button = make("button", { type: "button", className: "quiet", onclick }, name);
  button.append(make("span", { className: status }, STATUS_NAMES[status]));
  return make("li", {}, button, make("p", { className: "note" }, note));
}

watch(["batch", "picture"], () => {
  for (const { item } of rows.splice(state.batch.length)) item.remove();
  for (const [index, entry] of state.batch.entries()) {
    if (rows[index]?.entry !== entry) {
      const item = makeItem(entry);
      if (rows[index]) rows[index].item.replaceWith(item);
      else list.append(item);
      rows[index] = { entry, item };
    }
    rows[index].item.ariaCurrent = entry.file === state.picture?.source.content ? "true" : null;
  }
  byId("batch").hidden = !state.batch.length;
  setText(byId("batch-title"), `${state.batch.length} files`);
});

// A batch that ends with failures or warnings points to the list, where they may be out of sight.
watch(["message"], () => {
  if (!state.message) return;
  const noted =
    rows.find(({ entry }) => entry.status === "failed") ?? rows.find(({ entry }) => entry.note);
  // By then the message has taken its room in the panel.
  requestAnimationFrame(() => noted?.item.scrollIntoView({ block: "nearest" }));
});

watch(["regions"], () => {
  const note = state.regions.length
    ? "The regions cover the same pixels in every file. Pick a file to see them there."
    : "All get these settings, and are saved in one ZIP.";
  setText(byId("batch-note"), note);
});
