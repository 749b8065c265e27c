// What the sweep of radii measures, and what is said of its figures.

import { formatValue } from "../format.js";

export const RADII = [1, 2, 4, 8, 16, 32, 64];

/** The lines of the plot. */
export const LINES = {
  loop: "Serial loop",
  shader: "Plain shader",
  cpu: "CPU backend",
  gpu: "Tuned GPU path",
};

/**
 * @typedef {keyof typeof LINES} Line
 * @typedef {object} Point
 * @property {Line} line
 * @property {number} radius
 * @property {number} ms For the whole plane.
 * @property {boolean} isEstimate Whether a smaller plane was timed.
 * @property {string} algorithm
 * @property {number} error The largest difference from the reference, on values from 0 to 1.
 */

/** @typedef {{ side: number, threads: number, adapter?: import("gpublur").AdapterInfo }} Setup */

/** @param {Setup} setup @param {Point[]} points */
export function toCsv({ side, threads, adapter }, points) {
  // A spreadsheet would run a name that begins like a formula.
  const quoted = (/** @type {string} */ text) =>
    `"${text.replace(/^[=+\-@\s]/, "'$&").replaceAll('"', '""')}"`;
  const gpu = `${adapter?.name || "GPU"}${adapter?.software ? " (software)" : ""}`;
  const devices = { loop: "CPU, 1 thread", cpu: `CPU, up to ${threads} threads`, shader: gpu, gpu };
  const rows = points.map(({ line, radius, ms, isEstimate, algorithm, error }) =>
    [
      LINES[line],
      radius,
      Number(ms.toPrecision(4)),
      isEstimate,
      quoted(algorithm),
      error.toExponential(1),
      side,
      side,
      quoted(devices[line]),
    ].join(),
  );
  return [
    "line,radius,milliseconds,estimated,algorithm,largest_error,width,height,device",
    ...rows,
    "",
  ].join("\r\n");
}

/** Parts the speed-up at the largest radius into what the hardware gives and what the code does. @param {Point[]} points */
export function lesson(points) {
  const radius = Math.max(...points.map((it) => it.radius));
  const [loop, shader, cpu, gpu] = Object.keys(LINES).map((line) =>
    points.find((it) => it.line === line && it.radius === radius),
  );
  /** @type {(point: Point, base: Point) => string} */
  const gain = (point, base) => `${formatValue(base.ms / point.ms)}×`;
  if (!loop || !cpu) return "";
  const ofGpu =
    shader && gpu
      ? `the same sum on the GPU runs at ${gain(shader, loop)} the loop's speed. That is the hardware. The tuned path (${gpu.algorithm}) runs at ${gain(gpu, shader)} the plain shader's speed. That is the algorithm. With no GPU at all, `
      : "";
  const fft = cpu.algorithm.includes("fft")
    ? " An FFT's work hardly grows with the radius, and the plain sum's grows with its square."
    : "";
  return `At radius ${radius}, ${ofGpu}the CPU backend (${cpu.algorithm}) runs at ${gain(cpu, loop)} the loop's speed.${fft}`;
}
