// The sweep's plot: time against radius, both on logarithmic scales.

/** @import { Point } from "./points.js" */

import { formatTime } from "../format.js";
import { LINES, RADII } from "./points.js";

/** In CSS pixels. */
const MARGIN = { left: 70, right: 14, top: 10, bottom: 36 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {Point[]} points @param {{ width: number, height: number }} size */
export function plot(points, { width, height }) {
  const powers = points.map(({ ms }) => Math.log10(ms));
  const [low, high] = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(2, ...powers))];
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (/** @type {number} */ radius) =>
    MARGIN.left + ((right - MARGIN.left) * Math.log(radius)) / Math.log(Math.max(...RADII));
  const y = (/** @type {number} */ ms) =>
    bottom - ((bottom - MARGIN.top) * (Math.log10(ms) - low)) / (high - low);

  const levels = Array.from({ length: high - low + 1 }, (_, at) => 10 ** (low + at));
  const axes = [
    ...levels.flatMap((ms) => [
      svg("path", { class: "grid", d: `M${MARGIN.left} ${y(ms)}H${right}` }),
      svg("text", { x: MARGIN.left - 8, y: y(ms) + 4, "text-anchor": "end" }, formatTime(ms)),
    ]),
    ...RADII.map((radius) => svg("text", { x: x(radius), y: bottom + 17 }, String(radius))),
    svg("text", { x: (MARGIN.left + right) / 2, y: height - 2 }, "Radius"),
  ];
  const lines = Object.keys(LINES).flatMap((line) => {
    const own = points.filter((it) => it.line === line);
    const path = svg("polyline", { points: own.map((it) => [x(it.radius), y(it.ms)]).join(" ") });
    const dots = own.map((it) =>
      svg("circle", {
        cx: x(it.radius),
        cy: y(it.ms),
        r: 4,
        class: it.isEstimate ? "estimate" : "",
      }),
    );
    return own.length ? svg("g", { class: line }, path, ...dots) : [];
  });
  const label = "The time of each way against the radius. The table has the same figures.";
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    ...axes,
    ...lines,
  );
}
