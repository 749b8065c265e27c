// The benchmark page: its form, and the results as they come in.

import { messageOf } from "./measure/record.js";
import { plotOf } from "./report/plot.js";
import { markdownOf, tablesOf } from "./report/tables.js";
import { runBench, SUITES } from "./run.js";

/** @import { Results, Table } from "./types.js" */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {Table} table */
function tableElement({ title, head, body }) {
  /** @type {(tag: string, cells: string[]) => HTMLElement} */
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = [row("th", head), ...body.map((cells) => row("td", cells))];
  const table = element("table", {}, element("caption", {}, title), ...rows);
  return element("div", { tabIndex: 0 }, table);
}

/** @param {Results} results */
function show(results) {
  byId("status").textContent = `Running ${results.suites.at(-1)?.suite} on ${results.machine}…`;
  byId("plot").innerHTML = plotOf(results.suites) ?? "";
  const tables = tablesOf(results.suites);
  byId("tables").replaceChildren(...tables.map(tableElement));
  const heading = `gpublur benchmark on ${results.machine}\n\n${navigator.userAgent}\n`;
  byId("report").textContent = [heading, ...tables.map(markdownOf)].join("\n");
  byId("sharing").hidden = false;
}

window.runBench = async (options = {}) => {
  byId("controls").toggleAttribute("disabled", true);
  try {
    const results = await runBench(options, show);
    byId("status").textContent = `Finished on ${results.machine}.`;
    const json = new Blob([JSON.stringify(results)], { type: "application/json" });
    Object.assign(byId("save"), { href: URL.createObjectURL(json), hidden: false });
    return results;
  } finally {
    byId("controls").toggleAttribute("disabled", false);
  }
};

byId("suites").append(
  ...Object.entries(SUITES).map(([value, text]) => {
    const box = { type: "checkbox", name: "suite", value, checked: value === "ranking" };
    return element("label", {}, element("input", box), element("code", {}, value), text);
  }),
);

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const form = new FormData(/** @type {HTMLFormElement} */ (event.target));
  const options = { suites: form.getAll("suite").map(String), small: form.has("small") };
  window.runBench(options).catch((error) => {
    byId("status").textContent = messageOf(error);
  });
});

byId("copy").addEventListener("click", async () => {
  await navigator.clipboard.writeText(byId("report").textContent);
  byId("status").textContent = "The report is on the clipboard.";
});
