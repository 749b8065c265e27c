// The sweep's worker. It times the Manhattan blur of one plane of noise in four ways, and checks each result.

/** @import { Picture } from "gpublur" */
/** @import { Device } from "../state.js" */
/** @import { Line, Point, Setup } from "./points.js" */

import init, { Engine } from "gpublur";
import { seededRandom } from "../worker/random.js";
import { serve } from "../worker/serve.js";
import { serialLoop } from "./loop.js";
import { plainShader } from "./shader.js";

/** @typedef {(input: Float32Array<ArrayBuffer>, side: number, radius: number) => Promise<{ ms: number, output: Float32Array }>} Plain */

/** The plane's side. A software adapter would take minutes over the larger one. */
const SIDES = { hardware: 1024, software: 256 };
/** A plain sum that would take more milliseconds gets a smaller plane. Windows resets a GPU after 2000. */
const LONGEST_MS = 400;
/** The side of each corner that is checked, and the tolerance of an array whose values are at most 1. */
const [CORNER, TOLERANCE] = [12, 1e-5];

/** @type {Float32Array<ArrayBuffer>} */
let plane;
let side = 0;
/** @type {Engine} */
let reference;
/** @type {Partial<Record<Line, (radius: number) => Promise<{ ms: number, output: Float32Array, algorithm: string }>>>} */
const runners = {};

/** A square of a square plane, from its diagonal. @param {Float32Array} from @param {number} start @param {number} length */
function square(from, start, length) {
  const width = Math.sqrt(from.length);
  const at = (/** @type {number} */ index) =>
    (start + Math.floor(index / length)) * width + start + (index % length);
  return Float32Array.from({ length: length * length }, (_, index) => from[at(index)]);
}

/** The terms of a plain sum over a whole plane. Windows are cut at its sides. @param {number} length @param {number} radius */
function tapsIn(length, radius) {
  const reach = Math.min(radius, length - 1);
  return (length * (2 * reach + 1) - reach * (reach + 1)) ** 2;
}

/** @param {Plain} run */
function plainRunner(run) {
  let msPerTap = 0;
  return async (/** @type {number} */ radius) => {
    let length = side;
    while (msPerTap * tapsIn(length, radius) > LONGEST_MS && length > radius + 2 * CORNER) length--;
    const { ms, output } = await run(square(plane, 0, length), length, radius);
    msPerTap = ms / tapsIn(length, radius);
    return { ms: msPerTap * tapsIn(side, radius), output, algorithm: "plain sum" };
  };
}

/** @param {Engine} engine */
async function engineRunner(engine) {
  const picture = /** @type {Picture} */ (await engine.open({ data: plane, shape: [side, side] }));
  return async (/** @type {number} */ radius) => {
    const { backend } = await picture.filter({ radius });
    const {
      median,
      algorithm,
      backend: timed,
    } = await picture.measure({ radius, backend: engine.backend });
    if (backend !== engine.backend || timed !== backend)
      throw new Error("The GPU failed, so the sweep was stopped.");
    return {
      ms: median,
      algorithm,
      output: /** @type {Float32Array} */ ((await picture.read()).data),
    };
  };
}

/** The reference's results for squares of the plane. @type {Map<string, Float32Array>} */
const answers = new Map();

/** The largest error in the first and the last corner of a result. @param {Float32Array} output @param {number} radius */
async function errorOf(output, radius) {
  const [length, reach] = [Math.sqrt(output.length), CORNER + radius];
  let most = 0;
  for (const isLast of [false, true]) {
    const [start, inner] = isLast ? [length - reach, radius] : [0, 0];
    const key = String([start, radius]);
    const right =
      answers.get(key) ??
      (await reference.filterArray(square(plane, start, reach), [reach, reach], { radius })).data;
    answers.set(key, right);
    const found = square(output, start + inner, CORNER);
    most = square(right, inner, CORNER).reduce(
      (most, it, at) => Math.max(most, Math.abs(it - found[at])),
      most,
    );
  }
  return most;
}

/** @param {string} name */
async function fetchOwn(name) {
  const response = await fetch(new URL(`../sweep/${name}`, import.meta.url));
  if (!response.ok) throw new Error(`${name} could not be loaded.`);
  return response;
}

export const methods = {
  /** Takes the page's GPU, or else any that there is. @param {{ device: Device, ranking: string }} choice @returns {Promise<Setup>} */
  async prepare({ device, ranking }) {
    const { gpus, cpu } = await Engine.devices();
    const adapter = gpus.find(({ id }) => id === device.adapters[0]) ?? gpus.at(0);
    side = SIDES[adapter?.software ? "software" : "hardware"];
    plane = Float32Array.from({ length: side * side }, seededRandom(1));
    reference = await Engine.create({ backend: "serial" });
    runners.loop = plainRunner(await serialLoop(await fetchOwn("serial.wasm")));
    runners.cpu = await engineRunner(await Engine.create({ backend: "cpu" }));
    if (adapter) {
      runners.shader = plainRunner(
        await plainShader(await (await fetchOwn("plain.wgsl")).text(), adapter),
      );
      runners.gpu = await engineRunner(
        await Engine.create({ backend: "gpu", adapters: [adapter.id], ranking }),
      );
    }
    return { side, threads: cpu.threads, adapter };
  },

  /** Gives nothing for a line that this browser cannot run. @param {{ line: Line, radius: number }} which @returns {Promise<Point | undefined>} */
  async measure({ line, radius }) {
    const run = await runners[line]?.(radius);
    if (!run) return undefined;
    const error = await errorOf(run.output, radius);
    if (!(error <= TOLERANCE))
      throw new Error(
        `At radius ${radius}, the ${line}'s result is wrong by ${error}, so the sweep was stopped.`,
      );
    return {
      line,
      radius,
      ms: run.ms,
      algorithm: run.algorithm,
      error,
      isEstimate: run.output.length < plane.length,
    };
  },
};

serve(methods, init);
