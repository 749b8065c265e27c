// Rows of results as tables of text, for the page and for Markdown alike.

/** @import { Figure, Row, SuiteResult, Table } from "../types.js" */

/**
 * Kernel time is the filter alone, on data that is already in place: between timestamps on a GPU.
 * Wall time is all that a caller waits for.
 * @type {Record<Figure, string>}
 */
const FIGURES = {
  kernel: "kernel time, ms",
  perCell: "kernel time per cell and step, ps",
  resident: "wall time of a call on a resident input, ms",
  frame: "wall time to filter and draw, ms",
  first: "wall time of the first call, ms",
  compile: "wall time compiling and checking in that, ms",
  endToEnd: "wall time end to end, ms",
  load: "wall time loading, ms",
  save: "wall time saving, ms",
  wasm: "wasm memory, MiB",
  gpu: "GPU memory, MiB",
  peak: "peak memory of the process, MiB",
  gpuWorking: "working GPU memory, MiB",
  gpuAtRest: "GPU memory after a rest, MiB",
  median: "median delay, wall ms",
  p95: "95th percentile, wall ms",
  worst: "longest delay, wall ms",
  longestTask: "longest task, wall ms (0: none reached 50)",
  longestStall: "longest gap between timers, wall ms",
  error: "largest error",
  rmsError: "RMS error",
};

/**
 * The columns' meaning, for the tests in which they are not radii.
 * @type {Record<string, string>}
 */
const AXES = {
  gaussian: "σ",
  "picture gaussian": "σ",
  "photo kernel, gaussian": "σ",
  "JPEG to JPEG": "σ",
  "photo gaussian in wasm": "σ",
  "photo gaussian natively": "σ",
  "sweep of steps": "steps",
  "sweep of shape": "shape",
  "sweep of depth": "shape",
  "sweep of sample type": "type",
  "one step": "window",
  "many steps": "steps",
  "heat steps": "steps",
  "mean steps": "steps",
  "wide steps": "steps",
  "whole jobs": "job",
  choice: "side",
  "bitmap, drawn": "σ",
  reloading: "loads",
  memory: "step",
  "first picture": "megapixels",
  size: "megapixels",
  slider: "moved",
  "first slide": "moved",
  "dragged region": "edit",
  regions: "edit",
  faces: "faces",
  text: "search",
  "live frames": "σ",
  "a frame of a video file": "edit",
  cancel: "job",
  "load, blur and save": "megapixels",
};

/** @param {number} value */
export function formatNumber(value) {
  if (value !== 0 && Math.abs(value) < 1e-3) return value.toExponential(1);
  return value >= 100 || Number.isInteger(value) ? value.toFixed(0) : value.toPrecision(3);
}

/** @type {<T>(values: T[]) => T[]} */
export const distinct = (values) => [...new Set(values)];

/**
 * A table for each figure, or a single table where there is only one contender or column.
 * @param {Row[]} rows Of one test and input.
 * @returns {Table[]}
 */
function tablesOfTest(rows) {
  const title = `${rows[0].test}, ${rows[0].input}`;
  const axis = AXES[rows[0].test] ?? "radius";
  const xs = distinct(rows.map((row) => row.x)).sort((a, b) => Number(a) - Number(b) || 0);
  const contenders = distinct(rows.map((row) => row.contender));
  const figures = /** @type {Figure[]} */ (Object.keys(FIGURES)).filter((figure) =>
    rows.some((row) => row[figure] !== undefined),
  );
  /** @type {(contender: string, figure: Figure) => string[]} */
  const cells = (contender, figure) =>
    xs.map((x) => {
      const row = rows.findLast((each) => each.contender === contender && each.x === x);
      if (row?.failure) return "failed";
      return row?.[figure] === undefined ? "" : formatNumber(row[figure]);
    });
  const head = [axis, ...xs.map(String)];

  if (contenders.length === 1) {
    const body = figures.map((figure) => [FIGURES[figure], ...cells(contenders[0], figure)]);
    return [{ title, head, body }];
  }
  if (xs.length === 1) {
    const body = contenders.map((name) => [name, ...figures.flatMap((each) => cells(name, each))]);
    return [{ title, head: [`${xs[0]} ${axis}`, ...figures.map((each) => FIGURES[each])], body }];
  }
  return figures.map((figure) => ({
    title: `${title}: ${FIGURES[figure]}`,
    head,
    body: contenders
      .map((contender) => [contender, ...cells(contender, figure)])
      .filter((line) => line.slice(1).some(Boolean)),
  }));
}

/**
 * @param {string} title
 * @param {SuiteResult[]} suites
 * @param {"failure" | "note"} field
 * @returns {Table}
 */
function remarks(title, suites, field) {
  const body = suites.flatMap((suite) => [
    ...(field === "failure" && suite.failure ? [[suite.suite, "", suite.failure]] : []),
    ...suite.rows
      .filter((row) => row[field])
      .map((row) => [`${row.test} ${row.x}`, row.contender, String(row[field])]),
  ]);
  return { title, head: ["case", "contender", field], body };
}

/** @param {SuiteResult[]} suites */
export function tablesOf(suites) {
  const rows = suites.flatMap((suite) => suite.rows);
  /** @type {(row: Row) => string} */
  const keyOf = (row) => `${row.test} ${row.input}`;
  return [
    remarks("Failures", suites, "failure"),
    ...distinct(rows.map(keyOf)).flatMap((key) =>
      tablesOfTest(rows.filter((row) => keyOf(row) === key)),
    ),
    remarks("What ran", suites, "note"),
  ].filter((table) => table.body.length);
}

/** @param {Table} table */
export function markdownOf({ title, head, body }) {
  const lines = [head, ...body].map((line) => line.map((cell) => cell.replace(/[|\s]+/g, " ")));
  // A long note must not pad out all the others.
  const widths = head.map((_, i) =>
    Math.min(70, Math.max(3, ...lines.map((line) => line[i].length))),
  );
  const [first, ...rest] = lines.map((line) => line.map((cell, i) => cell.padEnd(widths[i])));
  const rule = widths.map((width) => "-".repeat(width));
  const text = [first, rule, ...rest].map((line) => `| ${line.join(" | ")} |`).join("\n");
  return `### ${title}\n\n${text}\n`;
}
