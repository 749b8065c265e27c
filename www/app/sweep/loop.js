// Runs the example's serial loop, which `serial_exports.rs` has made a wasm module.

/** @import { Plain } from "./worker.js" */

/** A coarse clock needs about this many milliseconds of work. */
const LEAST_MS = 50;

/** @param {Response} wasm @returns {Promise<Plain>} */
export async function serialLoop(wasm) {
  const { instance } = await WebAssembly.instantiate(await wasm.arrayBuffer());
  const { memory, reserve, blur } =
    /** @type {{ memory: WebAssembly.Memory, reserve(cells: number): number, blur(width: number, radius: number): void }} */ (
      instance.exports
    );
  /** @type {Plain} */
  async function run(input, side, radius) {
    const address = reserve(input.length);
    new Float32Array(memory.buffer, address).set(input);
    let [start, repeats] = [performance.now(), 0];
    for (; performance.now() - start < LEAST_MS; repeats++) blur(side, radius);
    const ms = (performance.now() - start) / repeats;
    return {
      ms,
      output: new Float32Array(memory.buffer, address + input.byteLength, input.length).slice(),
    };
  }
  // A browser optimises wasm only once it has run for a while.
  for (let turn = 0; turn < 3; turn++) await run(new Float32Array(32 * 32), 32, 4);
  return run;
}
