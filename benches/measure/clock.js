// Warmed medians, by the wall clock and by the GPU's own.

import { wakeGpu } from "./wake.js";

/** How long one case may go on repeating. */
const BUDGET_MS = 500;
/** A single warmed sample as long as this is enough. */
const TOO_SLOW_TO_REPEAT_MS = 1000;
/** The length of a timed submission: far above the 0.1 ms to which browsers round timestamps. */
const BATCH_MS = 20;

/**
 * @param {number[]} values
 * @param {number} share From 0 to 1.
 */
export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.max(Math.ceil(share * values.length) - 1, 0)];
}

/**
 * @template T
 * @param {() => T | Promise<T>} run
 */
export async function timeOnce(run) {
  const start = performance.now();
  const value = await run();
  return { ms: performance.now() - start, value };
}

/**
 * The median of up to 15 samples.
 * @param {() => Promise<number>} sample
 */
export async function medianOf(sample) {
  const start = performance.now();
  const samples = [await sample()];
  if (samples[0] > TOO_SLOW_TO_REPEAT_MS) return samples[0];
  do samples.push(await sample());
  while (samples.length < 15 && performance.now() - start < BUDGET_MS);
  return percentile(samples, 0.5);
}

/**
 * @template T
 * @param {() => T | Promise<T>} run
 * @returns {Promise<{ ms: number, value: T }>} The median time, and the last run's value.
 */
export async function timeWall(run) {
  let last = await timeOnce(run);
  const ms = await medianOf(async () => {
    last = await timeOnce(run);
    return last.ms;
  });
  return { ms, value: last.value };
}

/**
 * Milliseconds for one dispatch, from many in one pass between two timestamps.
 * @param {GPUDevice} device
 * @param {(repeats: number, pass: GPUComputePassDescriptor) => void} submit Submits one such pass.
 */
export async function timeDispatch(device, submit, mostRepeats = 500) {
  const stopwatch = device.features.has("timestamp-query") ? new Stopwatch(device) : undefined;
  /** @param {number} repeats */
  const batch = async (repeats) => {
    const wall = await timeOnce(() => {
      submit(repeats, { timestampWrites: stopwatch?.writes });
      return device.queue.onSubmittedWorkDone();
    });
    const stamped = (await stopwatch?.read()) ?? 0;
    return (stamped > 0 ? stamped : wall.ms) / repeats;
  };
  device.pushErrorScope("validation");
  try {
    await batch(1);
    await wakeGpu();
    const repeats = Math.min(Math.ceil(BATCH_MS / (await batch(1))), mostRepeats);
    return await medianOf(() => batch(repeats));
  } finally {
    stopwatch?.destroy();
    await throwScopeError(device);
  }
}

/** @param {GPUDevice} device */
async function throwScopeError(device) {
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
}

/**
 * @param {GPUDevice} device
 * @param {GPUBuffer} buffer
 */
export async function readBuffer(device, buffer) {
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const staging = device.createBuffer({ size: buffer.size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}

class Stopwatch {
  /** @param {GPUDevice} device */
  constructor(device) {
    this.device = device;
    const querySet = device.createQuerySet({ type: "timestamp", count: 2 });
    this.writes = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    this.resolved = device.createBuffer({ size: 16, usage });
  }

  async read() {
    const encoder = this.device.createCommandEncoder();
    encoder.resolveQuerySet(this.writes.querySet, 0, 2, this.resolved, 0);
    this.device.queue.submit([encoder.finish()]);
    const [start, end] = new BigUint64Array(await readBuffer(this.device, this.resolved));
    return Number(end - start) / 1e6;
  }

  destroy() {
    this.writes.querySet.destroy();
    this.resolved.destroy();
  }
}
