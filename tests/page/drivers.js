// Other people's GPUs, played on the software adapter. Each function runs in the page or a worker.

/** The engine takes other paths on hardware: it compiles ahead, tunes, and draws to a canvas. */
export function asHardware() {
  const hardware = { isFallbackAdapter: false, description: "", vendor: "a", architecture: "b" };
  for (const [key, value] of Object.entries(hardware)) {
    Object.defineProperty(GPUAdapterInfo.prototype, key, { get: () => value });
  }

  // The engine compiles LoopedFft ahead on every device, which takes the software adapter seconds.
  // Few tests launch that shader, so its compile waits for the first launch.
  const isDeferred = ({ compute }) => compute.module.label === "LoopedFft";
  const { createComputePipeline, createComputePipelineAsync } = GPUDevice.prototype;
  GPUDevice.prototype.createComputePipelineAsync = async function (descriptor) {
    return isDeferred(descriptor) ? {} : createComputePipelineAsync.call(this, descriptor);
  };
  GPUDevice.prototype.createComputePipeline = function (descriptor) {
    const compile = () => createComputePipeline.call(this, descriptor);
    return isDeferred(descriptor) ? { label: descriptor.label, compile } : compile();
  };
  const { setPipeline } = GPUComputePassEncoder.prototype;
  GPUComputePassEncoder.prototype.setPipeline = function (pipeline) {
    if (pipeline.compile) pipeline.compiled ??= pipeline.compile();
    return setPipeline.call(this, pipeline.compiled ?? pipeline);
  };
}

/** A driver that never finishes an unrolled FFT. An idle page compiles those ahead for its slider,
 * which would keep the software adapter busy for a minute. */
export function stallingOnFft() {
  const { createComputePipelineAsync } = GPUDevice.prototype;
  GPUDevice.prototype.createComputePipelineAsync = function (descriptor) {
    const isFft = descriptor.compute.module.label.startsWith("Fft");
    return isFft ? new Promise(() => {}) : createComputePipelineAsync.call(this, descriptor);
  };
}

/** Keeps `seen.devices`, and in `seen.launched` the labels of the shaders that have run. */
export function watched() {
  const seen = { devices: 0, launched: [] };
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = function (descriptor) {
    seen.devices++;
    return requestDevice.call(this, descriptor);
  };
  const { setPipeline } = GPUComputePassEncoder.prototype;
  GPUComputePassEncoder.prototype.setPipeline = function (pipeline) {
    if (!seen.launched.includes(pipeline.label)) seen.launched.push(pipeline.label);
    return setPipeline.call(this, pipeline);
  };
  globalThis.seen = seen;
}

/** A driver that compiles the shaders whose label matches as if `old` in them were `fresh`. */
export function miscompiling([label, old, fresh]) {
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function (descriptor) {
    if (!new RegExp(label).test(descriptor.label)) return createShaderModule.call(this, descriptor);
    if (!descriptor.code.includes(old)) throw new Error(`${descriptor.label} has no “${old}”.`);
    const code = descriptor.code.replaceAll(old, fresh);
    return createShaderModule.call(this, { ...descriptor, code });
  };
}

/** A buffer that does not fit is invalid, and the innermost scope for lack of memory gets an error. */
export function withMemory(bytes) {
  const { createBuffer, pushErrorScope, popErrorScope } = GPUDevice.prototype;
  const { destroy } = GPUBuffer.prototype;
  const [sizes, scopes] = [new Map(), []];
  GPUDevice.prototype.createBuffer = function (descriptor) {
    if ([...sizes.values()].reduce((a, b) => a + b, descriptor.size) <= bytes) {
      const buffer = createBuffer.call(this, descriptor);
      sizes.set(buffer, descriptor.size);
      return buffer;
    }
    const error = new GPUOutOfMemoryError("The GPU is full.");
    const scope = scopes.findLast(({ filter }) => filter === "out-of-memory");
    if (scope) scope.error = error;
    else this.dispatchEvent(new GPUUncapturedErrorEvent("uncapturederror", { error }));
    pushErrorScope.call(this, "validation");
    const invalid = createBuffer.call(this, { ...descriptor, usage: 0 });
    popErrorScope.call(this);
    return invalid;
  };
  GPUBuffer.prototype.destroy = function () {
    sizes.delete(this);
    destroy.call(this);
  };
  GPUDevice.prototype.pushErrorScope = function (filter) {
    scopes.push({ filter });
    pushErrorScope.call(this, filter);
  };
  GPUDevice.prototype.popErrorScope = async function () {
    const { error } = scopes.pop();
    const real = await popErrorScope.call(this);
    return error ?? real;
  };
}

/** A browser that rejects a request for a device if it names a limit that matches. */
export function notKnowingLimits(pattern) {
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const unknown = Object.keys(descriptor.requiredLimits).find((name) => name.match(pattern));
    if (unknown) throw new TypeError(`Limit '${unknown}' not recognized.`);
    return requestDevice.call(this, descriptor);
  };
}

/** For `host.intercept`: runs some of these functions at the start of the page's engine worker. */
export const inEngineWorker =
  (...plays) =>
  (file, body, response) =>
    file.endsWith("worker/engine.js") &&
    response
      .writeHead(200, { "Content-Type": "text/javascript" })
      .end(`${plays.map((play) => `(${play})();`).join("")}${body}`);
