// The two plain WebGPU kernels: a copy, and the stencil as two loops.

import { arrayError, PEER_TOLERANCE } from "../measure/check.js";
import { readBuffer, timeDispatch, timeWall } from "../measure/clock.js";
import { manhattan } from "../measure/stencils.js";
import COPY from "./copy.wgsl?raw";
import TWO_LOOPS from "./two-loops.wgsl?raw";

/** @typedef {{ data: Float32Array<ArrayBuffer>, shape: readonly number[] }} Plane */

async function openDevice() {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("This browser offers no WebGPU adapter.");
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  return adapter.requestDevice({
    requiredFeatures: adapter.features.has("timestamp-query") ? ["timestamp-query"] : [],
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
  });
}

/** @type {Promise<GPUDevice> | undefined} */
let opened;

/**
 * @param {{ data: ArrayBufferView<ArrayBuffer> }} source
 * @param {{ code: string, constants?: Record<string, number>, groups: [number, number] }} shader
 */
async function timeShader({ data }, { code, constants, groups }) {
  opened ??= openDevice();
  const device = await opened;
  const pipeline = await device.createComputePipelineAsync({
    layout: "auto",
    compute: { module: device.createShaderModule({ code }), constants },
  });
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const buffers = [0, 1].map(() => device.createBuffer({ size: data.byteLength, usage }));
  const bindings = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
  });
  /** @type {(repeats: number, descriptor: GPUComputePassDescriptor) => void} */
  const submit = (repeats, descriptor) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass(descriptor);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    for (let i = 0; i < repeats; i++) pass.dispatchWorkgroups(...groups);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
  try {
    const { ms, value } = await timeWall(async () => {
      device.queue.writeBuffer(buffers[0], 0, data);
      submit(1, {});
      return new Float32Array(await readBuffer(device, buffers[1]));
    });
    return { kernel: await timeDispatch(device, submit), endToEnd: ms, result: value };
  } finally {
    for (const buffer of buffers) buffer.destroy();
  }
}

/** @param {{ data: ArrayBufferView<ArrayBuffer> }} source A multiple of 16 bytes. */
export async function timeCopy({ data }) {
  const words = new Uint32Array(data.buffer);
  const count = Math.ceil(words.length / 1024);
  const rows = Math.ceil(count / 32768);
  const { result, ...times } = await timeShader(
    { data },
    { code: COPY, groups: [Math.ceil(count / rows), rows] },
  );
  const isSame = new Uint32Array(result.buffer).every((word, i) => word === words[i]);
  return { ...times, error: isSame ? 0 : 1, tolerance: 0 };
}

/**
 * @param {Plane} plane A square.
 * @param {number} radius
 */
export async function timeTwoLoops(plane, radius) {
  const [side] = plane.shape;
  const { result, ...times } = await timeShader(plane, {
    code: TWO_LOOPS,
    constants: { SIDE: side, RADIUS: radius },
    groups: [Math.ceil(side / 32), Math.ceil(side / 8)],
  });
  const error = arrayError(plane, result, manhattan(radius), "renormalize");
  return { ...times, error, tolerance: PEER_TOLERANCE };
}
