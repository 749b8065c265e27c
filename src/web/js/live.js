/** Filters a camera's track. The new track gets nothing but finished results, so no failure can show an original. */

/** @import * as api from "./gpublur.js" */
/** @import { Frames } from "./frames.js" */
import { ClipSearch } from "./core.js";
import { toFrame } from "./frames.js";
import { classOf, fromRequest, splitControl, toCheckedRequest } from "./options.js";

/** A track gives no sign when it is stopped, so one that has no frames is looked at this often. */
const POLL_MS = 500;

/**
 * The two ends of a track's way. While a frame is filtered, all but the newest of the others are dropped.
 * @typedef {object} Pipe
 * @property {MediaStreamTrack} output
 * @property {() => Promise<VideoFrame | undefined>} next Gives no frame once the input has ended.
 * @property {(frame: VideoFrame) => unknown} send Uses the frame up.
 * @property {() => void} close
 */

/** Chromium's way, which goes on in a hidden tab. @param {MediaStreamTrack} track @returns {Pipe} */
function streamsOf(track) {
  const { MediaStreamTrackProcessor, MediaStreamTrackGenerator } = /** @type {any} */ (globalThis);
  const reader = new MediaStreamTrackProcessor({ track, maxBufferSize: 1 }).readable.getReader();
  const output = new MediaStreamTrackGenerator({ kind: "video" });
  const writer = output.writable.getWriter();
  return {
    output,
    next: async () => (await reader.read()).value,
    send: (frame) => writer.write(frame).catch(() => frame.close()),
    close() {
      for (const closed of [reader.cancel(), writer.close()]) closed.catch(() => {});
    },
  };
}

/** Any browser's way. @param {MediaStreamTrack} track @returns {Pipe} */
function elementsOf(track) {
  const [video, canvas] = [document.createElement("video"), document.createElement("canvas")];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [output] = canvas.captureStream().getVideoTracks();
  Object.assign(video, { muted: true, playsInline: true, srcObject: new MediaStream([track]) });
  const playing = video.play();
  playing.catch(() => {});
  return {
    output,
    async next() {
      await playing;
      let timer;
      const isShown = await new Promise((resolve) => {
        video.requestVideoFrameCallback(() => resolve(true));
        timer = setInterval(
          () => [track, output].some((it) => it.readyState === "ended") && resolve(false),
          POLL_MS,
        );
      });
      clearInterval(timer);
      return isShown ? new VideoFrame(video, { timestamp: 1000 * performance.now() }) : undefined;
    },
    send(frame) {
      const { displayWidth: width, displayHeight: height } = frame;
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
      pen.drawImage(frame, 0, 0);
      frame.close();
    },
    close() {
      video.srcObject = null;
      if (output.readyState === "ended") return;
      output.stop();
      output.dispatchEvent(new Event("ended"));
    },
  };
}

/**
 * @param {Frames} frames
 * @param {MediaStreamTrack} track
 * @param {Parameters<api.Engine["filterTrack"]>[1]} options
 */
export async function filterTrack(frames, track, options) {
  const [{ signal }, { onError = globalThis.reportError, ...rest }] = splitControl(options);
  if (!classOf(track).includes("MediaStreamTrack") || track.kind !== "video") {
    throw new Error("The first argument must be a video track, from a stream's getVideoTracks().");
  }
  if (typeof onError !== "function") throw new Error("The option onError must be a function.");
  if (!globalThis.VideoFrame) throw new Error("filterTrack needs a browser with WebCodecs.");
  const request = toCheckedRequest(rest);
  const edit = { ...fromRequest(request), opaque: true, signal };
  if (request.models?.length) await frames.loadModels(request, { signal });
  if (track.readyState === "ended") throw new Error("The track has ended.");

  const pipe = "MediaStreamTrackGenerator" in globalThis ? streamsOf(track) : elementsOf(track);
  const search = request.searches ? new ClipSearch(request, undefined, true, false) : undefined;
  let [hasFailed, last] = [false, Promise.resolve()];
  signal?.addEventListener("abort", pipe.close);
  /** @param {Error} error */
  function fail(error) {
    if (!hasFailed && !signal?.aborted) queueMicrotask(() => onError(error));
    hasFailed = true;
    pipe.close();
  }
  /** @param {VideoFrame} frame @param {Promise<void>} before Frames leave in order, and none after an error. */
  async function pass(frame, before) {
    const { timestamp } = frame;
    // A track's own times may stand still.
    const filtered = frames.filter(
      frame,
      edit,
      search && { search, time: performance.now() / 1000 },
    );
    frame.close();
    const [earlier, own] = await Promise.allSettled([before, filtered]);
    if (earlier.status === "rejected") throw earlier.reason;
    if (own.status === "rejected") throw own.reason;
    await pipe.send(toFrame(own.value.result, true, { timestamp }));
  }
  async function run() {
    while (!hasFailed && pipe.output.readyState === "live") {
      const frame = await pipe.next();
      if (!frame) break;
      const older = last;
      last = pass(frame, older);
      last.catch(fail);
      // A GPU can start on a frame while the last one is on its way out. On a CPU that only adds delay.
      await (frames.staysOnGpu ? older : last).catch(() => {});
    }
  }
  run()
    .catch(fail)
    .then(() => last.catch(() => {}))
    .then(() => {
      signal?.removeEventListener("abort", pipe.close);
      pipe.close();
      search?.free();
    });
  return pipe.output;
}
