// A composed clip, and the means to encode it and look at its frames.

import * as media from "mediabunny";
import { canvasFor } from "../contenders/browser-blurs.js";
import { photoPicture } from "./inputs.js";

export const RATE = 30;
/** Both encoders then get the least rate that gpublur uses, which is this many bits a pixel. */
export const BITS_PER_PIXEL = 0.1;
/** The most detail that a hidden face has. A bare one has several times as much. */
export const HIDDEN_DETAIL = 8;

/** A head that crosses a photograph as the photograph pans. @param {number} megapixels @param {number} frames @param {number} [aspect] */
export async function compose(megapixels, frames, aspect = 16 / 9) {
  const height = 2 * Math.round(Math.sqrt((megapixels * 1e6) / aspect) / 2);
  const size = { width: 2 * Math.round((aspect * height) / 2), height };
  const file = await fetch(new URL("../../tests/fixtures/faces/head.png", import.meta.url));
  const [head, scene] = await Promise.all(
    [await file.blob(), photoPicture(2 * megapixels)].map((it) => createImageBitmap(it)),
  );
  const pen = canvasFor(size);
  const blob = await encode(size, BITS_PER_PIXEL / 2, async function* () {
    for (let frame = 0; frame < frames; frame++) {
      const share = frame / frames;
      pen.drawImage(scene, -0.1 * size.width * share, 0);
      pen.drawImage(head, 0.7 * size.width * share, height / 4, 0.4 * height, 0.5 * height);
      yield new media.VideoSample(pen.canvas, { timestamp: frame / RATE, duration: 1 / RATE });
    }
  });
  /** The eyes and the nose in a frame. @param {number} frame */
  const faceIn = (frame) => ({
    x: (0.7 * size.width * frame) / frames + 0.12 * height,
    y: 0.45 * height,
    side: 0.15 * height,
  });
  return { blob, ...size, faceIn };
}

/** @param {{ width: number, height: number }} size @param {number} bits For each pixel. @param {() => AsyncIterable<media.VideoSample>} samples */
export async function encode({ width, height }, bits, samples) {
  const quality = new media.Quality({ bitrate: Math.ceil(bits * width * height * RATE) });
  const codec = await media.getFirstEncodableVideoCodec(["avc", "vp9"], { width, height, quality });
  if (!codec) throw new Error("The browser has no encoder.");
  const [source, target] = [
    new media.VideoSampleSource({ codec, quality }),
    new media.BufferTarget(),
  ];
  const output = new media.Output({ format: new media.Mp4OutputFormat(), target });
  output.addVideoTrack(source);
  await output.start();
  for await (const sample of samples()) await source.add(sample).finally(() => sample.close());
  await output.finalize();
  return new Blob([target.buffer ?? ""]);
}

/** @param {Blob} blob */
export async function sinkOf(blob) {
  const input = new media.Input({ source: new media.BlobSource(blob), formats: [media.MP4] });
  return new media.VideoSampleSink(
    /** @type {media.InputVideoTrack} */ (await input.getPrimaryVideoTrack()),
  );
}

/** @param {Blob} blob @param {number} time */
export async function frameAt(blob, time) {
  const sample = /** @type {media.VideoSample} */ (await (await sinkOf(blob)).getSample(time));
  const frame = sample.toVideoFrame();
  sample.close();
  return frame;
}

/** Reads a frame's pixels, and closes the frame. @param {VideoFrame} frame */
export function pixelsOf(frame) {
  const [width, height] = [frame.displayWidth, frame.displayHeight];
  const pen = canvasFor({ width, height });
  pen.drawImage(frame, 0, 0);
  frame.close();
  return {
    data: new Uint8Array(pen.getImageData(0, 0, width, height).data),
    width,
    height,
    channels: 4,
  };
}

/**
 * The steepest step in green between two rows of a square, which a hidden face leaves near 0.
 * @param {import("gpublur").ImageSamples} picture
 * @param {{ x: number, y: number, side: number }} square
 */
export function detailIn({ data, width }, { x, y, side }) {
  let most = 0;
  for (let row = Math.round(y); row < y + side; row++) {
    for (let column = Math.round(x); column < x + side; column++) {
      const at = 4 * (row * width + column) + 1;
      most = Math.max(most, Math.abs(data[at] - data[at + 4 * width]));
    }
  }
  return most;
}
