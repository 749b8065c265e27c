// The floor: the same bytes streamed to the GPU and back, with no filter.

import { timeWall } from "../measure/clock.js";

/** The quickest of the sizes and counts that were tried in Chromium. */
const [PIECE_BYTES, PIECES_IN_FLIGHT] = [1 << 20, 16];

/**
 * Each piece goes up straight from the input, and is mapped back while later ones are on their way.
 * @param {ArrayBufferView} data
 * @returns {Promise<import("../types.js").Outcome>}
 */
export async function timeFloor({ buffer, byteOffset, byteLength }) {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("There is no adapter.");
  const device = await adapter.requestDevice();
  const input = new Uint8Array(/** @type {ArrayBuffer} */ (buffer), byteOffset, byteLength);
  const output = new Uint8Array(byteLength);
  const { COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
  const onGpu = device.createBuffer({ size: byteLength, usage: COPY_DST | COPY_SRC });
  const lanes = Array.from({ length: PIECES_IN_FLIGHT }, () =>
    device.createBuffer({ size: PIECE_BYTES, usage: COPY_DST | MAP_READ }),
  );
  /** @type {(staging: GPUBuffer, lane: number) => Promise<void>} */
  const stream = async (staging, lane) => {
    for (let at = lane * PIECE_BYTES; at < byteLength; at += PIECES_IN_FLIGHT * PIECE_BYTES) {
      const length = Math.min(PIECE_BYTES, byteLength - at);
      device.queue.writeBuffer(onGpu, at, input, at, length);
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(onGpu, at, staging, 0, length);
      device.queue.submit([encoder.finish()]);
      await staging.mapAsync(GPUMapMode.READ, 0, length);
      output.set(new Uint8Array(staging.getMappedRange(0, length)), at);
      staging.unmap();
    }
  };
  try {
    const { ms } = await timeWall(() => Promise.all(lanes.map(stream)));
    const error = Number(output.some((byte, i) => byte !== input[i]));
    return { endToEnd: ms, error, tolerance: 0 };
  } finally {
    device.destroy();
  }
}
