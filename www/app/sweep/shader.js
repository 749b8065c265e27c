// Runs the example's plain shader, through WebGPU itself.

/** @import { Plain } from "./worker.js" */

/** The side of the shader's workgroup. */
const GROUP = 16;
/**
 * Launches are repeated until one submission takes this many milliseconds. That brings an idle GPU up to its
 * full clock. The wall clock needs longer, since Firefox reports finished work only every 100 ms.
 */
const LEAST_MS = { timestamp: 200, wall: 400 };
const MOST_REPEATS = 20_000;

/** @param {string} code @param {import("gpublur").AdapterInfo} chosen @returns {Promise<Plain>} */
export async function plainShader(code, { id }) {
  const adapter = await navigator.gpu.requestAdapter(
    id === "fallback"
      ? { forceFallbackAdapter: true }
      : { powerPreference: id === "low-power" ? id : "high-performance" },
  );
  if (!adapter) throw new Error("The browser no longer offers the GPU.");
  const hasTimestamps = adapter.features.has("timestamp-query");
  const device = await adapter.requestDevice({
    requiredFeatures: hasTimestamps ? ["timestamp-query"] : [],
  });
  const module = device.createShaderModule({ code });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;
  const querySet = hasTimestamps
    ? device.createQuerySet({ type: "timestamp", count: 2 })
    : undefined;
  const times = device.createBuffer({ size: 16, usage: QUERY_RESOLVE | COPY_SRC });

  /** @param {GPUBuffer} buffer */
  async function read(buffer) {
    const readable = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, readable, 0, buffer.size);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(GPUMapMode.READ);
    const bytes = readable.getMappedRange().slice(0);
    readable.destroy();
    return bytes;
  }

  /** The milliseconds of one submission. @param {GPUBindGroup} group @param {number} side @param {number} repeats */
  async function launch(group, side, repeats) {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass({
      timestampWrites: querySet && {
        querySet,
        beginningOfPassWriteIndex: 0,
        endOfPassWriteIndex: 1,
      },
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    const groups = Math.ceil(side / GROUP);
    for (let turn = 0; turn < repeats; turn++) pass.dispatchWorkgroups(groups, groups);
    pass.end();
    if (querySet) encoder.resolveQuerySet(querySet, 0, 2, times, 0);
    const start = performance.now();
    device.queue.submit([encoder.finish()]);
    const [begun, ended] = new BigInt64Array(await read(times));
    // Some browsers give timestamps that are zero, or out of order.
    const clock = ended > begun ? "timestamp" : "wall";
    const ms = clock === "wall" ? performance.now() - start : Number(ended - begun) / 1e6;
    return { ms, least: LEAST_MS[clock] };
  }

  return async (input, side, radius) => {
    const buffers = [
      device.createBuffer({ size: 16, usage: UNIFORM | COPY_DST }),
      device.createBuffer({ size: input.byteLength, usage: STORAGE | COPY_DST }),
      device.createBuffer({ size: input.byteLength, usage: STORAGE | COPY_SRC }),
    ];
    device.queue.writeBuffer(buffers[0], 0, Int32Array.of(side, side, radius));
    device.queue.writeBuffer(buffers[1], 0, input);
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    let repeats = 1;
    let run = await launch(group, side, repeats);
    while (run.ms < run.least && repeats < MOST_REPEATS) {
      const factor = Math.min(Math.ceil((1.5 * run.least) / run.ms), 50);
      repeats = Math.min(repeats * factor, MOST_REPEATS);
      run = await launch(group, side, repeats);
    }
    // The run that ended the search may have found the GPU idle, and so at a low clock.
    const ms = Math.min(run.ms, (await launch(group, side, repeats)).ms) / repeats;
    const output = new Float32Array(await read(buffers[2]));
    for (const buffer of buffers) buffer.destroy();
    return { ms, output };
  };
}
