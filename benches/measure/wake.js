// A driver may drop the clock of a GPU that has been waiting for compiles and transfers to a sixth,
// while CUDA always holds it up. So the GPU is made busy just before any WebGPU kernel is timed.

const BUSY_MS = 400;
const SPIN = `
  @group(0) @binding(0) var<storage, read_write> sink: f32;
  @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
    var x = f32(id.x);
    for (var i = 0; i < 20000; i++) { x = x * 0.999 + 1.0; }
    if x < 0.0 { sink = x; }
  }`;

export async function wakeGpu() {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter || adapter.info.isFallbackAdapter) return;
  const device = await adapter.requestDevice();
  const module = device.createShaderModule({ code: SPIN });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE });
  const bindings = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer } }],
  });

  // A submission is always queued behind the running one, and both grow to about 20 ms each.
  let groups = 64;
  let previous = Promise.resolve(undefined);
  for (const end = performance.now() + BUSY_MS; performance.now() < end; ) {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(groups);
    pass.end();
    device.queue.submit([encoder.finish()]);
    const [done, start] = [device.queue.onSubmittedWorkDone(), performance.now()];
    await previous;
    previous = done;
    if (performance.now() - start < 10) groups = Math.min(4 * groups, 65_535);
  }
  await previous;
  device.destroy();
}
