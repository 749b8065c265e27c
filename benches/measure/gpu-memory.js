// Counts this thread's GPU buffers from outside the library, so that a short peak is seen too.

export function watchGpuBuffers() {
  const { createBuffer } = GPUDevice.prototype;
  const { destroy } = GPUBuffer.prototype;
  const live = new WeakSet();
  let bytes = 0;
  let peak = 0;
  GPUDevice.prototype.createBuffer = function (descriptor) {
    const buffer = createBuffer.call(this, descriptor);
    live.add(buffer);
    bytes += buffer.size;
    peak = Math.max(peak, bytes);
    return buffer;
  };
  GPUBuffer.prototype.destroy = function () {
    if (live.delete(this)) bytes -= this.size;
    return destroy.call(this);
  };
  return {
    /** Bytes in buffers that were made and not destroyed. */
    now: () => bytes,
    /** The most that `now` has been since the last call. */
    takePeak() {
      const taken = peak;
      peak = bytes;
      return taken;
    },
  };
}
