// Kernel time against radius as an SVG picture, both axes logarithmic.

import { distinct } from "./tables.js";

const [WIDTH, HEIGHT] = [840, 440];
const AREA = { left: 64, right: 640, top: 48, bottom: 384 };
/** Colours that colour-blind readers can tell apart. */
const COLOURS = ["#d55e00", "#777", "#e69f00", "#cc79a7", "#0072b2", "#009e73", "#56b4e9"];

/** @type {(from: number, to: number, start: number, end: number) => (value: number) => number} */
const logScale = (from, to, start, end) => (value) =>
  Math.round(10 * (start + ((end - start) * Math.log(value / from)) / Math.log(to / from))) / 10;

/** @type {(x: number, y: number, anchor: string, words: string | number) => string} */
const text = (x, y, anchor, words) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${words}</text>`;

/**
 * @param {import("../types.js").SuiteResult[]} suites
 * @returns {string | undefined} Nothing, until there are two radii to join.
 */
export function plotOf(suites) {
  const timed = suites
    .flatMap((suite) => suite.rows)
    .filter((row) => row.test === "manhattan" && !row.failure && Number(row.kernel) > 0);
  const points = timed
    .filter((row) => row.input === timed[0].input)
    .map(({ contender, x, kernel }) => ({ contender, radius: Number(x), ms: Number(kernel) }));
  const radii = distinct(points.map((point) => point.radius)).filter((radius) => radius > 0);
  if (radii.length < 2) return undefined;

  const powers = points.map((point) => Math.floor(Math.log10(point.ms)));
  const [least, most] = [Math.min(...powers), Math.max(...powers) + 1];
  const x = logScale(Math.min(...radii), Math.max(...radii), AREA.left, AREA.right);
  const y = logScale(10 ** least, 10 ** most, AREA.bottom, AREA.top);
  const decades = Array.from({ length: most - least + 1 }, (_, i) => Number(`1e${least + i}`));

  const grid = [
    ...decades.flatMap((ms) => [
      `<path d="M${AREA.left} ${y(ms)}H${AREA.right}" stroke="#ddd"/>`,
      text(AREA.left - 8, y(ms) + 4, "end", ms),
    ]),
    ...radii.map((radius) => text(x(radius), AREA.bottom + 20, "middle", radius)),
  ];
  const lines = distinct(points.map((point) => point.contender)).flatMap((contender, i) => {
    const own = points.filter((point) => point.contender === contender);
    const paint = `fill="none" stroke="${COLOURS[i % COLOURS.length]}" stroke-width="${i ? 2 : 4}"`;
    const legend = AREA.top + 8 + 24 * i;
    // The copy has no radius, and is drawn as a floor under the rest.
    const course = own[0].radius
      ? `d="M${own.map(({ radius, ms }) => `${x(radius)} ${y(ms)}`).join("L")}"`
      : `d="M${AREA.left} ${y(own[0].ms)}H${AREA.right}" stroke-dasharray="6 4"`;
    return [
      `<path ${course} ${paint}/>`,
      `<path d="M${AREA.right + 24} ${legend}h24" ${paint}/>`,
      text(AREA.right + 56, legend + 4, "start", contender),
    ];
  });
  const title = `Kernel time in milliseconds, manhattan weights, ${timed[0].input}`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}"`,
    `viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13" role="img">`,
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" rx="8" fill="#fff"/>`,
    text(AREA.left, 28, "start", title),
    text((AREA.left + AREA.right) / 2, HEIGHT - 12, "middle", "radius"),
    ...grid,
    ...lines,
    "</svg>",
  ].join("\n");
}
