// Live frames, and a video file beside encoding it again with no filter.

import * as media from "mediabunny";
import { canvasFor } from "../contenders/browser-blurs.js";
import { expectBackend, loadLibrary, withEngine } from "../contenders/gpublur.js";
import { timeOnce } from "../measure/clock.js";
import { photoPicture } from "../measure/inputs.js";

/** @import { Engine, ImageOptions } from "gpublur" */

const SIGMA = 16;
const RATE = 30;
/** Both encoders then get the least rate that gpublur uses, which is this many bits a pixel. */
const BITS_PER_PIXEL = 0.1;
/** The RMS error in levels that encoding may add. A frame that was left sharp is further off. */
const ENCODING_LOSS = 4;

/** A head that crosses a photograph as the photograph pans. @param {number} megapixels @param {number} frames */
async function compose(megapixels, frames) {
  const height = 2 * Math.round(Math.sqrt((megapixels * 9e6) / 16) / 2);
  const size = { width: 2 * Math.round((8 * height) / 9), height };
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
  return { blob, ...size };
}

/** @param {{ width: number, height: number }} size @param {number} bits For each pixel. @param {() => AsyncIterable<media.VideoSample>} samples */
async function encode({ width, height }, bits, samples) {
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
async function sinkOf(blob) {
  const input = new media.Input({ source: new media.BlobSource(blob), formats: [media.MP4] });
  return new media.VideoSampleSink(
    /** @type {media.InputVideoTrack} */ (await input.getPrimaryVideoTrack()),
  );
}

/** @param {Blob} blob @param {number} time */
async function frameAt(blob, time) {
  const sample = /** @type {media.VideoSample} */ (await (await sinkOf(blob)).getSample(time));
  const frame = sample.toVideoFrame();
  sample.close();
  return frame;
}

/** Reads a frame's pixels, and closes the frame. @param {VideoFrame} frame */
function pixelsOf(frame) {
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

/** A frame as a camera gives it, and its pixels, in grey so that every decoder agrees on the colours. @param {import("gpublur").ImageSamples} picture */
function cameraFrame({ data, width, height }) {
  const planes = new Uint8Array(1.5 * width * height).map((_, at) => data[4 * at + 1] ?? 128);
  const colorSpace = /** @type {const} */ ({
    fullRange: true,
    matrix: "bt709",
    primaries: "bt709",
    transfer: "iec61966-2-1",
  });
  const source = new VideoFrame(planes, {
    format: "I420",
    codedWidth: width,
    codedHeight: height,
    timestamp: 0,
    colorSpace,
  });
  return {
    source,
    original: {
      data: data.map((_, at) => (at % 4 < 3 ? planes[at >> 2] : 255)),
      width,
      height,
      channels: 4,
    },
  };
}

/** Each frame is awaited before the next is given. @param {Engine} engine @param {import("gpublur").ImageSamples} picture @param {number} count */
async function timeLive(engine, picture, count) {
  const { source, original } = cameraFrame(picture);
  const options = { sigma: SIGMA };
  /** @param {number} frames */
  async function run(frames) {
    for (let done = 1; done < frames; done++)
      (await engine.filterFrame(source, options)).frame.close();
    const last = await engine.filterFrame(source, options);
    await engine.device?.queue.onSubmittedWorkDone();
    return last;
  }
  const { backend } = engine;
  (await run(Math.ceil(count / 10))).frame.close();
  const before = await engine.memory();
  const { ms, value } = await timeOnce(() => run(count));
  const after = await engine.memory();
  expectBackend(backend, value);
  const { maxError, tolerance } = await (await loadLibrary()).verify({
    original,
    result: pixelsOf(value.frame),
    options,
  });
  source.close();
  const [wasm, gpu] = /** @type {const} */ (["wasm", "gpu"]).map(
    (kind) => (after[kind] - before[kind]) / 2 ** 20,
  );
  const note = `${value.algorithm}; the memory is the growth over ${count} frames. ${value.warnings.join(" ")}`;
  return { endToEnd: ms / count, wasm, gpu, error: maxError, tolerance, note };
}

/** @type {import("../types.js").Suite} */
export default async function video(
  { frameMegapixels, liveFrames, videoFrames, editBackends },
  record,
) {
  /** @type {typeof import("gpublur/video")} */
  const { filterVideo } = await import(
    /* @vite-ignore */ new URL("gpublur/video.js", location.href).href
  );
  const { blob, width, height } = await compose(frameMegapixels, videoFrames);
  const [input, middle] = [`${width}×${height}`, videoFrames / 2 / RATE];
  const original = pixelsOf(await frameAt(blob, middle));
  /** @type {Record<string, ImageOptions>} A blurred frame is quicker to encode, so a small region is timed too. */
  const edits = {
    [`σ ${SIGMA}`]: { sigma: SIGMA },
    "one region": {
      regions: [
        { shape: "ellipse", x: width / 3, y: height / 4, width: height / 3, height: height / 2 },
      ],
    },
  };
  const what = { test: "a frame of a video file", input };
  await record({ ...what, contender: "encoding again", x: "no filter" }, async () => {
    const sink = await sinkOf(blob);
    const { ms } = await timeOnce(() =>
      encode({ width, height }, BITS_PER_PIXEL, () => sink.samples()),
    );
    return { endToEnd: ms / videoFrames };
  });
  for (const backend of /** @type {const} */ (["gpu", "cpu"]).filter((it) =>
    editBackends.includes(it),
  )) {
    const contender = `gpublur ${backend}`;
    await withEngine({ backend }, async (engine) => {
      const count = backend === "gpu" ? liveFrames : Math.ceil(liveFrames / 30);
      await record({ test: "live frames", input, contender, x: SIGMA }, () =>
        timeLive(engine, original, count),
      );
      for (const [x, options] of Object.entries(edits)) {
        await record({ ...what, contender, x }, async () => {
          const { ms, value } = await timeOnce(() => filterVideo(engine, blob, options));
          expectBackend(backend, value);
          const result = pixelsOf(await frameAt(value.blob, middle));
          const { rmsError } = await (await loadLibrary()).verify({ original, result, options });
          return {
            endToEnd: ms / value.frames,
            error: rmsError,
            tolerance: ENCODING_LOSS,
            note: "the error is RMS",
          };
        });
      }
      await record({ ...what, contender, x: "faces" }, async () => {
        const { ms, value } = await timeOnce(() => filterVideo(engine, blob, { faces: true }));
        const longest = Math.max(0, ...(value.tracks ?? []).map(({ regions }) => regions.length));
        const note = "the error counts frames without the face's track";
        return { endToEnd: ms / value.frames, error: videoFrames - longest, tolerance: 0, note };
      });
    });
  }
}
