/** Decodes, filters and encodes every frame of a video, as a stream. */

/** @import { Control } from "../gpublur.js" */
/** @import { VideoSaveOptions } from "../video.js" */
/** @import { Video } from "./read.js" */
import { Output, Quality, StreamTarget, VideoSample, VideoSampleSource } from "mediabunny";
import { IS_FIREFOX, IS_WEBKIT } from "../browsers.js";
import { joinWarnings, warning } from "../warnings.js";
import { bitsFor, chooseCodec, nameOf, setFrameRate } from "./codecs.js";
import { containerFor, FORMATS } from "./containers.js";
import { Decoder } from "./decoder.js";
import { nameBt709, toBt709 } from "./firefox.js";
import { addSounds } from "./sound.js";
import { blobInMemory, streamTo } from "./targets.js";

/** @typedef {(source: VideoFrame, index: number) => Promise<VideoFrame>} Filter The source is taken at once. */

/** The largest file that is made in memory. iOS ends a page at about 1.5 GB, with no error to catch. */
const MOST_BLOB_BYTES = IS_WEBKIT ? 1e9 : 2e9;
/** The frames between the decoder and the encoder. */
const FRAMES_IN_FLIGHT = 3;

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
  const bits = bitsFor(times.length * width * height, times.length * video.frameBytes);
  const [bitrate, bytes] = [Math.ceil(bits / seconds), bits / 8];
  const file = to ? streamTo(to) : blobInMemory();
  const { format, trackName, amendments } = containerFor(name, video.projection);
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
      // A rate in the track's metadata would also move each frame onto a grid.
      onEncoderConfig: (config) => setFrameRate(config, times.length / seconds),
      onEncodedPacket({ type, data }) {
        encoded++;
        if (IS_FIREFOX && codec === "vp9" && type === "key") nameBt709(data);
      },
    });
    output.setMetadataTags({ creationTime: null });
    output.addVideoTrack(encoder, {
      languageCode: await video.track.getLanguageCode(),
      name: trackName,
    });
    const copySound = await addSounds(sound === false ? [] : video.sounds, output, warnings);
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
    for (const chunk of amendments) await file.write(chunk);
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
  /** @type {Promise<VideoSample>[]} */
  const underWay = [];
  const decoder = new Decoder(video);
  try {
    for (const [index, { time, end }] of video.frames.entries()) {
      if (!(await decoder.has(index))) continue;
      const [source, timestamp, duration] = [await decoder.frame(index), time, end - time];
      const result = filter(source, index).then(
        async (frame) =>
          new VideoSample(IS_FIREFOX ? await toBt709(frame) : frame, { timestamp, duration }),
      );
      // A failure is met when its turn comes.
      result.catch(() => {});
      underWay.push(result);
      source.close();
      if (underWay.length >= FRAMES_IN_FLIGHT) yield* underWay.splice(0, 1);
    }
    while (underWay.length) yield* underWay.splice(0, 1);
  } finally {
    for (const result of underWay)
      result.then(
        (sample) => sample.close(),
        () => {},
      );
    await decoder.close();
  }
}
