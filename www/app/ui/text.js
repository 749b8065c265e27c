// The buttons Hide text and Hide secrets, and what a click on text takes.

import { hideAll } from "../search.js";
import { state, update, watch } from "../state.js";
import { SECRETS, TEXT } from "../text.js";
import { byId } from "./dom.js";
import { passFocusOn } from "./stage.js";

const units = byId("text-unit");

for (const [finder, textUnit] of /** @type {const} */ ([
  [TEXT, "line"],
  [SECRETS, "word"],
])) {
  byId(`hide-${finder.kind}`).onclick = () => {
    update({ textUnit });
    hideAll(finder);
  };
}
for (const radio of units.querySelectorAll("input")) {
  radio.onchange = () => update({ textUnit: /** @type {"word" | "line"} */ (radio.value) });
  watch(["textUnit"], () => {
    radio.checked = radio.value === state.textUnit;
  });
}
passFocusOn(units);

watch(["file", "tool"], () => {
  const { file, regions, tool } = state;
  byId("text-tool").hidden = !file?.text && !regions.some(({ text }) => text) && tool !== "text";
  units.hidden = tool !== "text" || !file?.text?.lines;
});
