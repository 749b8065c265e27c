// Prints results as Markdown tables, and draws their plot. Exits with 1 if a case failed.
//
//   node benches/report.js [--plot FILE.svg] RESULTS.json...
//
// The files come from the browser, native/ or cuda_peers.py, and may hold one result a line.

import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { goalsOf } from "./report/goals.js";
import { plotOf } from "./report/plot.js";
import { distinct, markdownOf, tablesOf } from "./report/tables.js";

const { values, positionals } = parseArgs({
  options: { plot: { type: "string" } },
  allowPositionals: true,
});

/** @type {import("./types.js").Results[]} */
const results = positionals
  .flatMap((file) => readFileSync(file, "utf8").split("\n"))
  .filter((line) => line.startsWith("{"))
  .map((line) => JSON.parse(line));
if (!results.length) throw new Error("Name at least one file of results.");
const suites = results.flatMap((result) => result.suites);

for (const machine of distinct(results.map((result) => result.machine).filter(Boolean))) {
  console.log(`Measured on ${machine}.\n`);
}
for (const table of [...tablesOf(suites), goalsOf(suites)]) {
  if (table.body.length) console.log(markdownOf(table));
}
if (values.plot) {
  const plot = plotOf(suites);
  if (!plot) throw new Error("The plot needs the results of the radius suite.");
  writeFileSync(values.plot, `${plot}\n`);
}
if (suites.some((suite) => suite.failure || suite.rows.some((row) => row.failure))) {
  process.exitCode = 1;
}
