/**
 * Firefox's encoders say that their output is BT.709, but convert RGB by BT.601, which turns red to
 * orange. So there they get frames that are converted already.
 */

/** @type {VideoColorSpaceInit} */
const BT709 = { matrix: "bt709", primaries: "bt709", transfer: "bt709", fullRange: false };

/** The frame in BT.709 with 4:2:0 chroma. It closes the one given. @param {VideoFrame} frame */
export async function toBt709(frame) {
  const { displayWidth: width, displayHeight: height, timestamp } = frame;
  const rgb = new Uint8Array(4 * width * height);
  await frame.copyTo(rgb, { format: "RGBX" }).finally(() => frame.close());
  const [pixels, chroma] = [width * height, Math.ceil(width / 2) * Math.ceil(height / 2)];
  const planes = new Uint8ClampedArray(pixels + 2 * chroma);
  for (let at = 0; at < pixels; at++) {
    planes[at] = 16 + 0.18259 * rgb[4 * at] + 0.61423 * rgb[4 * at + 1] + 0.06201 * rgb[4 * at + 2];
  }
  for (let y = 0, to = pixels; y < height; y += 2) {
    for (let x = 0; x < width; x += 2, to++) {
      // An odd side repeats its last pixel.
      const [right, down] = [x + 1 < width ? 4 : 0, y + 1 < height ? 4 * width : 0];
      const mean = (/** @type {number} */ at) =>
        (rgb[at] + rgb[at + right] + rgb[at + down] + rgb[at + right + down]) / 4;
      const first = 4 * (y * width + x);
      const [red, green, blue] = [mean(first), mean(first + 1), mean(first + 2)];
      planes[to] = 128 - 0.10064 * red - 0.33857 * green + 0.43921 * blue;
      planes[to + chroma] = 128 + 0.43921 * red - 0.39894 * green - 0.04027 * blue;
    }
  }
  return new VideoFrame(planes, {
    format: "I420",
    codedWidth: width,
    codedHeight: height,
    timestamp,
    colorSpace: BT709,
  });
}

/** Firefox's VP9 leaves the matrix unnamed: in a key frame, the three bits after the sync code. @param {Uint8Array} keyFrame */
export function nameBt709(keyFrame) {
  const isProfile0 = keyFrame[0] >> 4 === 0b1000;
  if (isProfile0 && keyFrame[4] >> 5 === 0) keyFrame[4] |= 2 << 5;
}
