// Live frames, and a video file beside encoding it again with no filter.

import { expectBackend, loadLibrary, withEngine } from "../contenders/gpublur.js";
import {
  BITS_PER_PIXEL,
  compose,
  detailIn,
  encode,
  frameAt,
  HIDDEN_DETAIL,
  pixelsOf,
  RATE,
  sinkOf,
} from "../measure/clips.js";
import { timeOnce } from "../measure/clock.js";

/** @import { Engine, ImageOptions } from "gpublur" */

const SIGMA = 16;
/** The RMS error in levels that encoding may add. A frame that was left sharp is further off. */
const ENCODING_LOSS = 4;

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
  const { blob, width, height, faceIn } = await compose(frameMegapixels, videoFrames);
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
        expectBackend(backend, value);
        let error = 0;
        for (let frame = 0; frame < videoFrames; frame += Math.ceil(videoFrames / 8)) {
          const result = pixelsOf(await frameAt(value.blob, (frame + 0.5) / RATE));
          error = Math.max(error, detailIn(result, faceIn(frame)));
        }
        const note = `the error is the detail left in the face; ${Math.round((100 * value.timings.encode) / ms)}% of the time was saving`;
        return { endToEnd: ms / value.frames, error, tolerance: HIDDEN_DETAIL, note };
      });
    });
  }
}
