// The frames a second that `filterTrack` can hide faces in, or blur the background of.
// It needs Chromium, to make a track of given frames.

import { withEngine } from "../contenders/gpublur.js";
import { compose, detailIn, HIDDEN_DETAIL, pixelsOf, sinkOf } from "../measure/clips.js";

/** The clip's frames. They are played there and back, each four times, so the head crosses in a second. */
const LENGTH = 30;
/** The time between the camera's frames. They come quicker than they can be filtered. */
const PERIOD_MS = 8;
/** Every frame with a number that this divides is kept, and checked afterwards. */
const CHECKED = 29;

/** A frame's top row is black, with a white mark of this width whose place is the frame's index. */
const MARK = 4;

/** @param {import("gpublur").ImageSamples} picture */
function markIn({ data }) {
  const greens = Array.from({ length: LENGTH }, (_, at) => data[4 * (MARK * at + 1) + 1]);
  return greens.indexOf(Math.max(...greens));
}

/** A clip's frames in main memory, as a camera gives them, each with its mark. @param {Blob} blob */
async function framesOf(blob) {
  /** @type {VideoFrame[]} */
  const frames = [];
  for await (const sample of (await sinkOf(blob)).samples()) {
    const frame = sample.toVideoFrame();
    const planes = new Uint8Array(frame.allocationSize());
    await frame.copyTo(planes);
    planes.fill(0, 0, MARK * LENGTH).fill(255, MARK * frames.length, MARK * (frames.length + 1));
    const size = { codedWidth: frame.displayWidth, codedHeight: frame.displayHeight };
    const format = /** @type {VideoPixelFormat} */ (frame.format);
    frames.push(new VideoFrame(planes, { ...size, format, timestamp: 0 }));
    for (const done of [frame, sample]) done.close();
  }
  return frames;
}

/** The time between the frames that come out. @param {import("gpublur").Engine} engine @param {Awaited<ReturnType<typeof compose>>} clip @param {"faces" | "background"} edit @param {number} count */
async function timeTrack(engine, { blob, faceIn, width, height }, edit, count) {
  const { MediaStreamTrackGenerator, MediaStreamTrackProcessor } = /** @type {any} */ (globalThis);
  const [frames, camera] = [await framesOf(blob), new MediaStreamTrackGenerator({ kind: "video" })];
  const track = await engine.filterTrack(camera, { [edit]: true });
  const [writer, reader] = [
    camera.writable.getWriter(),
    new MediaStreamTrackProcessor({ track }).readable.getReader(),
  ];
  /** @param {number} number */
  const indexOf = (number) => Math.abs((Math.floor(number / 4) % (2 * LENGTH - 2)) - LENGTH + 1);
  let [given, started] = [0, 0];
  const playing = setInterval(() => {
    writer.write(frames[indexOf(given++)].clone());
  }, PERIOD_MS);
  const [warming, kept] = [Math.ceil(count / 5), /** @type {VideoFrame[]} */ ([])];
  for (let number = 0; number < warming + count; number++) {
    if (number === warming) started = performance.now();
    const { value } = await reader.read();
    if (number % CHECKED) value.close();
    else kept.push(value);
  }
  const time = performance.now() - started;
  clearInterval(playing);
  await writer.close();
  for (const frame of frames) frame.close();
  const [pictures, endToEnd] = [kept.map(pixelsOf), time / count];
  if (edit === "faces") {
    const error = Math.max(...pictures.map((it) => detailIn(it, faceIn(markIn(it)))));
    const note = "the error is the detail left in the face";
    return { endToEnd, error, tolerance: HIDDEN_DETAIL, note };
  }
  // The mark is blurred here, so the face is looked for along its whole way.
  const way = Array.from({ length: LENGTH }, (_, at) => faceIn(at));
  const corner = { x: width - height / 8, y: height / 40, side: height / 10 };
  const isRight = (/** @type {import("gpublur").ImageSamples} */ it) =>
    detailIn(it, corner) <= HIDDEN_DETAIL && way.some((face) => detailIn(it, face) > HIDDEN_DETAIL);
  const note = "the error counts frames with a sharp corner or a blurred face";
  return { endToEnd, error: pictures.filter((it) => !isRight(it)).length, tolerance: 0, note };
}

/** @type {import("../types.js").Suite} */
export default async function camera(
  { frameMegapixels, cameraMegapixels, liveFrames, editBackends },
  record,
) {
  for (const [backend, megapixels, aspect, count] of /** @type {const} */ ([
    ["gpu", frameMegapixels, 16 / 9, liveFrames / 10],
    ["cpu", cameraMegapixels, 4 / 3, liveFrames / 30],
  ])) {
    if (!editBackends.includes(backend)) continue;
    const clip = await compose(megapixels, LENGTH, aspect);
    for (const x of /** @type {const} */ (["faces", "background"])) {
      const what = { test: "a camera's frame", input: `${clip.width}×${clip.height}`, x };
      await record({ ...what, contender: `gpublur ${backend}` }, () =>
        withEngine({ backend, workers: 2 }, (engine) =>
          timeTrack(engine, clip, x, Math.ceil(count)),
        ),
      );
    }
  }
}
