/** Decodes, filters and encodes every frame of a video, as a stream. */

/** @import { StreamTargetChunk } from "mediabunny" */
/** @import { Control } from "../gpublur.js" */
/** @import { VideoSaveOptions } from "../video.js" */
/** @import { Video } from "./read.js" */
import {
  MkvOutputFormat,
  MovOutputFormat,
  Mp4OutputFormat,
  Output,
  Quality,
  StreamTarget,
  VideoSample,
  VideoSampleSource,
  WebMOutputFormat,
} from "mediabunny";
import { joinWarnings, warning } from "../warnings.js";
import { chooseCodec, nameOf } from "./codecs.js";
import { isUpright, samplesOf, TICK, uprighter } from "./decoder.js";
import { IS_FIREFOX, nameBt709, toBt709 } from "./firefox.js";
import { addSounds } from "./sound.js";

/** @typedef {(source: VideoFrame | OffscreenCanvas, index: number) => Promise<VideoFrame>} Filter The source is taken at once. */

const FORMATS = {
  mp4: Mp4OutputFormat,
  mov: MovOutputFormat,
  webm: WebMOutputFormat,
  mkv: MkvOutputFormat,
};
/** The largest file that is made in memory. */
const MOST_BLOB_BYTES = 2e9;
/** The frames between the decoder and the encoder. */
const FRAMES_IN_FLIGHT = 3;
/** A browser's encoder needs more bits than the one that made the file. These are for each pixel of a frame. */
const BITS = { least: 0.1, most: 1, timesTheOriginal: 1.5 };
/** A tiny picture needs more bits for each pixel. */
const LEAST_BITRATE = 500_000;

/** @param {VideoSaveOptions} options */
export function checkSaving({ format, sound, to, ...rest }) {
  const [key] = Object.keys(rest);
  if (key)
    throw new Error(
      `Unknown key "${key}" in the options of a video. It takes format, sound and to.`,
    );
  if (format != null && !Object.hasOwn(FORMATS, format)) {
    throw new Error(
      `A video's format must be ${Object.keys(FORMATS).join(", ")}, not "${format}".`,
    );
  }
  if (typeof (sound ?? true) !== "boolean")
    throw new Error("The option sound must be true or false.");
  if (to != null && typeof to.getWriter !== "function") {
    throw new Error("The option to must be a writable stream, as from createWritable().");
  }
  return { format, sound, to };
}

/** @param {Video} video @param {Filter} filter @param {VideoSaveOptions} options @param {Control} control */
export async function writeVideo(video, filter, options, control) {
  const { format: wanted, sound, to } = checkSaving(options);
  const [{ shape, times, duration }, name] = [video.info, wanted ?? video.info.format];
  const [[height, width], seconds] = [shape, duration - times[0] || 1];
  const pixelRate = (width * height * times.length) / seconds;
  const bits = Math.min(
    Math.max((BITS.timesTheOriginal * video.bitrate) / pixelRate, BITS.least),
    BITS.most,
  );
  const bitrate = Math.ceil(Math.max(bits * pixelRate, LEAST_BITRATE));
  const bytes = (bitrate * seconds) / 8;
  const file = to ? streamTo(to) : blobInMemory();
  const format = new FORMATS[name]({ fastStart: false });
  const output = new Output({
    format,
    target: new StreamTarget(new WritableStream({ write: file.write }), {
      chunked: true,
      chunkSize: 2 ** 22,
    }),
  });
  try {
    if (!to && bytes > MOST_BLOB_BYTES) {
      throw new Error(
        `The result would be about ${(bytes / 1e9).toFixed(1)} GB, and the limit in memory is ${MOST_BLOB_BYTES / 1e9} GB. Chrome and Edge on a computer can write it straight to a file. Elsewhere, cut the video into parts.`,
      );
    }
    const quality = new Quality({ bitrate });
    const codec = await chooseCodec(video.codec, format, { width, height, quality });
    const warnings = [];
    if (codec !== video.codec && codec !== "avc" && name !== "webm") {
      warnings.push(
        warning(
          "codec-changed",
          `This browser cannot write H.264 at ${width}×${height}, so the file is ${nameOf(codec)}, which fewer players open.`,
        ),
      );
    }
    let encoded = 0;
    const encoder = new VideoSampleSource({
      codec,
      quality,
      onEncodedPacket({ type, data }) {
        encoded++;
        if (IS_FIREFOX && codec === "vp9" && type === "key") nameBt709(data);
      },
    });
    output.addVideoTrack(encoder);
    const copySound = await addSounds(
      sound === false ? { ...video, sounds: [] } : video,
      output,
      warnings,
    );
    await output.start();
    let frames = 0;
    for await (const sample of filtered(video, filter)) {
      try {
        control.signal?.throwIfAborted();
        await copySound(sample.timestamp);
        await encoder.add(sample);
      } finally {
        sample.close();
      }
      frames++;
      control.onProgress?.(frames / (times.length + 1));
    }
    encoder.close();
    await copySound(Infinity);
    await output.finalize();
    control.signal?.throwIfAborted();
    if (!frames || encoded < frames)
      throw new Error(
        "The browser's encoder lost frames, so nothing was saved. Try another browser.",
      );
    if (frames < times.length)
      warnings.push(
        warning(
          "frames-lost",
          `${times.length - frames} of the ${times.length} frames could not be decoded, and are left out.`,
        ),
      );
    const blob = await file.finish(format.mimeType);
    control.onProgress?.(1);
    return {
      blob,
      format: name,
      mediaType: format.mimeType,
      extension: name,
      frames,
      ...joinWarnings(...warnings),
    };
  } catch (error) {
    if (output.state === "started") await output.cancel().catch(() => {});
    await file.discard(error);
    throw error;
  }
}

/** The results in order, with their originals' times. Several are under way at once. @param {Video} video @param {Filter} filter */
async function* filtered(video, filter) {
  const { times } = video.info;
  /** @type {Promise<VideoSample>[]} */
  const underWay = [];
  let [index, upright] = [0, /** @type {ReturnType<typeof uprighter> | undefined} */ (undefined)];
  try {
    for await (const sample of samplesOf(video, times[0])) {
      const { timestamp, duration } = sample;
      while (times[index + 1] < timestamp + TICK) index++;
      const isAsShown = isUpright(sample, video);
      if (!isAsShown) upright ??= uprighter(video, false);
      const source = !isAsShown && upright ? upright(sample).canvas : sample.toVideoFrame();
      const result = filter(source, index).then(
        async (frame) =>
          new VideoSample(IS_FIREFOX ? await toBt709(frame) : frame, { timestamp, duration }),
      );
      // A failure is met when its turn comes.
      result.catch(() => {});
      underWay.push(result);
      if ("close" in source) source.close();
      sample.close();
      if (underWay.length >= FRAMES_IN_FLIGHT) yield* underWay.splice(0, 1);
    }
    while (underWay.length) yield* underWay.splice(0, 1);
  } finally {
    for (const result of underWay)
      result.then(
        (sample) => sample.close(),
        () => {},
      );
  }
}

/** A file that is kept only if it is whole. @param {WritableStream} stream */
function streamTo(stream) {
  const writer = stream.getWriter();
  return {
    write: (/** @type {StreamTargetChunk} */ chunk) => writer.write(chunk),
    finish: () => writer.close().then(() => undefined),
    discard: (/** @type {unknown} */ reason) => writer.abort(reason).catch(() => {}),
  };
}

/** A browser keeps a blob's parts outside the page's own memory, and joins them without a copy. */
function blobInMemory() {
  let blob = new Blob();
  return {
    write(/** @type {StreamTargetChunk} */ { position, data }) {
      const gap = new Uint8Array(Math.max(0, position - blob.size));
      blob = new Blob([blob.slice(0, position), gap, data, blob.slice(position + data.length)]);
    },
    finish: (/** @type {string} */ type) => new Blob([blob], { type }),
    discard() {},
  };
}
