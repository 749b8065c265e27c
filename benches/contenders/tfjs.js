// TensorFlow.js on WebGPU. Its speed depends on the tensor's layout, so every layout that has a
// kernel of its own is timed and the best counts. With several channels it filters the same samples
// as that many smaller planes, and is not charged for cutting the plane up or for the halos.

import "@tensorflow/tfjs-backend-webgpu";
import * as tf from "@tensorflow/tfjs-core";
import { arrayError, PEER_TOLERANCE } from "../measure/check.js";
import { timeDispatch, timeWall } from "../measure/clock.js";
import { scaledByTaps } from "../measure/record.js";
import { kernelOf, manhattan } from "../measure/stencils.js";

/** @import { ArrayData } from "gpublur" */
/** @typedef {{ format: "NHWC" | "NCHW", channels: number, last?: [number, number] }} Layout */

/** Each repeat's output is held until its submission ends. */
const MOST_REPEATS = 8;

/** @type {Layout[]} */
const layouts = [
  { format: "NCHW", channels: 1 },
  { format: "NHWC", channels: 1 },
  { format: "NHWC", channels: 4 },
  { format: "NHWC", channels: 16 },
];

/** @type {(layout: Layout) => string} */
const nameOf = ({ format, channels }) => `${format}×${channels}`;

/**
 * @param {ArrayData} plane
 * @param {number} radius
 * @param {Layout} layout
 */
function describe({ data, shape }, radius, { format, channels }) {
  const side = shape[0] / Math.sqrt(channels);
  const kernel = kernelOf(manhattan(radius));
  const weights = Float32Array.from(
    { length: kernel.length * channels },
    (_, i) => kernel[Math.floor(i / channels)],
  );
  const filter = tf.tensor4d(weights, [2 * radius + 1, 2 * radius + 1, channels, 1]);
  return {
    filter,
    source: { data, shape: [side, side], channels },
    upload: () =>
      tf.tensor4d(data, format === "NCHW" ? [1, channels, side, side] : [1, side, side, channels]),
    /** @param {unknown} input */
    convolve: (input) => tf.depthwiseConv2d(input, filter, 1, "same", format),
  };
}

/** @param {ReturnType<typeof describe>} job */
async function timeKernel({ upload, convolve }) {
  const backend = tf.backend();
  const input = upload();
  /** @type {(repeats: number, pass: GPUComputePassDescriptor) => void} */
  const submit = (repeats, pass) => {
    // The backend records into whichever pass is open, so it is handed the one with timestamps.
    backend.ensureCommandEncoderReady();
    backend.computePassEncoder = backend.commandEncoder.beginComputePass(pass);
    for (let i = 0; i < repeats; i++) convolve(input).dispose();
    backend.endComputePassEncoder();
    backend.submitQueue();
  };
  try {
    // Uploads and compiles outside the timed passes.
    convolve(input).dispose();
    backend.endComputePassEncoder();
    backend.submitQueue();
    return await timeDispatch(backend.device, submit, MOST_REPEATS);
  } finally {
    input.dispose();
  }
}

/**
 * The NCHW kernel keeps a 16×16 tile with its halo, and the weights, in workgroup memory.
 * @param {Layout} layout
 * @param {number} radius
 */
function fits({ format }, radius) {
  const bytes = 4 * ((16 + 2 * radius) ** 2 + (2 * radius + 1) ** 2);
  return format === "NHWC" || bytes <= tf.backend().device.limits.maxComputeWorkgroupStorageSize;
}

/**
 * @param {ArrayData} plane A square.
 * @param {number} radius Greater than in the last call.
 * @param {number} limitMs Layouts that would take longer are passed over, but for the quickest.
 */
export async function timeTensorFlow(plane, radius, limitMs) {
  if (!(await tf.setBackend("webgpu"))) throw new Error("TensorFlow.js could not start WebGPU.");
  tf.env().set("WEBGPU_DEFERRED_SUBMIT_BATCH_SIZE", MOST_REPEATS + 1);
  /** @type {(layout: Layout) => number} */
  const guess = ({ last }) => (last ? scaledByTaps(...last, radius) : 0);
  const usable = layouts.filter((layout) => fits(layout, radius));
  const limit = Math.max(limitMs, Math.min(...usable.map(guess)));
  const timed = [];
  for (const layout of usable.filter((layout) => guess(layout) <= limit)) {
    const job = describe(plane, radius, layout);
    const kernel = await timeKernel(job);
    layout.last = [kernel, radius];
    timed.push({ name: nameOf(layout), job, kernel });
  }
  const [{ job, kernel }] = timed.sort((a, b) => a.kernel - b.kernel);
  const { ms, value } = await timeWall(async () => {
    const input = job.upload();
    const output = job.convolve(input);
    const values = await output.data();
    tf.dispose([input, output]);
    return values;
  });
  tf.dispose(timed.map((each) => each.job.filter));
  return {
    kernel,
    endToEnd: ms,
    error: arrayError(job.source, value, manhattan(radius), "constant"),
    tolerance: PEER_TOLERANCE,
    note: timed.map((each) => `${each.name} ${each.kernel.toPrecision(3)} ms`).join(", "),
  };
}
