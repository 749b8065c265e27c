/** Guards against faults of particular browsers. This file uses no wasm, so that `video.js` can share it. */

const agent = globalThis.navigator?.userAgent ?? "";
export const IS_FIREFOX = agent.includes("Firefox/");
/** Safari, and every browser on iOS. */
export const IS_WEBKIT = agent.includes("AppleWebKit/") && !agent.includes("Chrome/");

/** A canvas to draw on. @param {number} width @param {number} height @param {CanvasRenderingContext2DSettings} [settings] */
export const penFor = (width, height, settings) =>
  /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d", settings)
  );

let readsTruly = false;

/** Throws if a canvas reads as noise. Some other settings change a few levels slightly, which does no harm. */
export function checkCanvasReads() {
  if (readsTruly) return;
  const pen = penFor(8, 1, { willReadFrequently: true });
  pen.fillRect(0, 0, 8, 1);
  const levels = pen.getImageData(0, 0, 8, 1).data;
  readsTruly = levels.every((level, at) => Math.abs(level - (at % 4 < 3 ? 0 : 255)) < 16);
  if (readsTruly) return;
  throw new Error(
    "This browser scrambles what a page reads from a canvas, as Tor Browser does, and Firefox with privacy.resistFingerprinting. Allow this site to extract canvas data. Photo files open without that.",
  );
}

/** Whether a WebGPU canvas gives an earlier picture than the one just drawn, as in early Safari 26. @param {GPUDevice} device */
export function givesStalePictures(device) {
  const [canvas, pen] = [new OffscreenCanvas(1, 1), penFor(1, 1, { willReadFrequently: true })];
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  context.configure({ device, format: "rgba8unorm" });
  return [0, 1].some((channel) => {
    const [encoder, view] = [
      device.createCommandEncoder(),
      context.getCurrentTexture().createView(),
    ];
    const clearValue = [1 - channel, channel, 0, 1];
    encoder
      .beginRenderPass({
        colorAttachments: [{ view, clearValue, loadOp: "clear", storeOp: "store" }],
      })
      .end();
    device.queue.submit([encoder.finish()]);
    const bitmap = canvas.transferToImageBitmap();
    pen.drawImage(bitmap, 0, 0);
    bitmap.close();
    return pen.getImageData(0, 0, 1, 1).data[channel] < 128;
  });
}
