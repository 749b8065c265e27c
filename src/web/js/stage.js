/** The two ends of a frame's way over the GPU: a texture that it is copied to, and a canvas that shows its result. */

/** @import { Snapshot } from "./sources.js" */

const FORMAT = "rgba8unorm";

/** @param {GPUDevice} device @param {{ width: number, height: number }} size */
export function textureFor(device, { width, height }) {
  const { COPY_DST, RENDER_ATTACHMENT, TEXTURE_BINDING } = GPUTextureUsage;
  const usage = COPY_DST | RENDER_ATTACHMENT | TEXTURE_BINDING;
  return device.createTexture({ size: [width, height], format: FORMAT, usage });
}

/** @param {GPUDevice} device @param {Snapshot} snapshot @param {GPUTexture} texture */
export async function upload(device, snapshot, texture) {
  const copy = (/** @type {Snapshot} */ source) =>
    device.queue.copyExternalImageToTexture({ source }, { texture }, [
      texture.width,
      texture.height,
    ]);
  try {
    copy(snapshot);
  } catch {
    // Firefox takes no VideoFrame here.
    const bitmap = await createImageBitmap(snapshot);
    copy(bitmap);
    bitmap.close();
  }
  return texture;
}

export class Stage {
  #device;
  #texture;
  #canvas;

  /** @param {GPUDevice} device @param {{ width: number, height: number }} size */
  constructor(device, size) {
    this.#device = device;
    this.#texture = textureFor(device, size);
    this.#canvas = new OffscreenCanvas(size.width, size.height);
  }

  /** @param {{ width: number, height: number }} size */
  fits({ width, height }) {
    return this.#texture.width === width && this.#texture.height === height;
  }

  /** @param {Snapshot} snapshot */
  take(snapshot) {
    return upload(this.#device, snapshot, this.#texture);
  }

  /** @param {(output: GPUTexture, premultiplies: boolean) => void} draw */
  show(draw) {
    const context = /** @type {GPUCanvasContext} */ (this.#canvas.getContext("webgpu"));
    let output;
    try {
      output = context.getCurrentTexture();
    } catch {
      // This is needed once, but Firefox forgets it whenever a picture is taken from the canvas.
      context.configure({ device: this.#device, format: FORMAT, alphaMode: "premultiplied" });
      output = context.getCurrentTexture();
    }
    draw(output, true);
    return this.#canvas.transferToImageBitmap();
  }

  close() {
    this.#texture.destroy();
  }
}
