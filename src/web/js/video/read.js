/** Opens a video file, and finds all that can be known of it without decoding. */

/** @import { InputAudioTrack, InputVideoTrack } from "mediabunny" */
/** @import { Control } from "../gpublur.js" */
/** @import { VideoFormat, VideoInfo } from "../video.js" */
import { BlobSource, EncodedPacketSink, Input, MATROSKA, MP4, QTFF, WEBM } from "mediabunny";
import { joinWarnings, warning } from "../warnings.js";
import { cannotDecode } from "./codecs.js";
import { trimsOf } from "./trims.js";

/**
 * @typedef {object} Video
 * @property {Input} input
 * @property {InputVideoTrack} track
 * @property {InputAudioTrack[]} sounds
 * @property {(track: { id: number }) => number} endOf The second from which a trim hides a track.
 * @property {string} codec
 * @property {number} bitrate Of the picture, in bits a second.
 * @property {VideoInfo} info
 */

/** @type {Map<import("mediabunny").InputFormat, VideoFormat>} */
const FORMATS = new Map(
  /** @type {const} */ ([
    [MP4, "mp4"],
    [QTFF, "mov"],
    [WEBM, "webm"],
    [MATROSKA, "mkv"],
  ]),
);
const CUT_SHORT = "The video is cut short or damaged. Download or copy it again.";
/** A file's header may promise this many seconds more than it holds, without anything being lost. */
const SLACK_SECONDS = 0.25;
/** The kind of metadata that a tag is, by its name. @type {[RegExp, string][]} */
const TAGS = [
  [/xyz|loci|location|gps/i, "GPS location"],
  [/make|model|mak$|mod$/i, "camera details"],
  [/date|day$|time$/i, "date"],
  [/nam$|title|cmt$|comment|desc|art$|artist|author/i, "title and comments"],
  [/./, "other metadata"],
];

/** An error of ours, which needs no more explaining. */
class Refusal extends Error {}

/** @param {unknown} file @param {Control["signal"]} signal @returns {Promise<Video>} */
export async function readVideo(file, signal) {
  if (typeof VideoDecoder !== "function" || typeof VideoEncoder !== "function") {
    throw new Error(
      "Video needs WebCodecs, which takes a recent browser and a page served over HTTPS.",
    );
  }
  const isBytes = ArrayBuffer.isView(file) || file instanceof ArrayBuffer;
  const blob = /** @type {Blob} */ (isBytes ? new Blob([/** @type {BlobPart} */ (file)]) : file);
  if (typeof blob?.slice !== "function" || typeof blob.size !== "number") {
    throw new Error("A video must be given as a Blob, a File or bytes.");
  }
  signal?.throwIfAborted();
  const input = new Input({ source: new BlobSource(blob), formats: [...FORMATS.keys()] });
  const stop = () => input.dispose();
  signal?.addEventListener("abort", stop);
  try {
    return await describe(input, blob);
  } catch (cause) {
    input.dispose();
    signal?.throwIfAborted();
    throw new Error(cause instanceof Refusal ? cause.message : CUT_SHORT, { cause });
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}

/** @param {Input} input @param {Blob} file @returns {Promise<Video>} */
async function describe(input, file) {
  const started = performance.now();
  if (!(await input.canRead()))
    throw new Refusal("The file is not an MP4, MOV, WebM or MKV video.");
  const [track, tracks] = [await input.getPrimaryVideoTrack(), await input.getTracks()];
  if (!track) throw new Refusal(tracks.length ? "The file has sound, but no picture." : CUT_SHORT);
  const codec = (await track.getCodec()) ?? String(await track.getInternalCodecId());
  const format = /** @type {VideoFormat} */ (FORMATS.get(await input.getFormat()));
  const trims = format === "mp4" || format === "mov" ? await trimsOf(file) : undefined;
  /** @type {Video["endOf"]} */
  const endOf = ({ id }) => {
    const trim = trims?.get(id);
    return trim?.parts === 1 ? trim.end : Infinity;
  };
  const { times, end, bytes, isWhole } = await listFrames(track, endOf(track));
  if (!times.length) throw new Refusal(CUT_SHORT);
  if (!(await track.canDecode())) throw new Refusal(cannotDecode(codec));

  if (!(await new EncodedPacketSink(track).getFirstKeyPacket({ verifyKeyPackets: true }))) {
    throw new Refusal(
      "The video has no frame that this browser can start from, as happens when it is cut without encoding. Export it again.",
    );
  }

  const warnings = [];
  if ([...(trims?.values() ?? [])].some(({ parts }) => parts > 1)) {
    warnings.push(
      warning(
        "edits-undone",
        "The file was edited without encoding. Parts that were cut out of it will show again, so play it through.",
      ),
    );
  }
  const promised = (await input.getDurationFromMetadata()) ?? 0;
  if (!isWhole || promised > (await input.computeDuration()) + SLACK_SECONDS) {
    warnings.push(
      warning(
        "frames-lost",
        `The file is cut short: it holds ${end.toFixed(1)} of ${promised.toFixed(1)} seconds.`,
      ),
    );
  }
  if (await track.hasHighDynamicRange()) {
    warnings.push(
      warning(
        "colors-changed",
        "The video is HDR or has a wide gamut. It is converted to 8-bit SDR, so it may look duller.",
      ),
    );
  }
  if (await track.canBeTransparent())
    warnings.push(warning("transparency-lost", "Any transparent parts of the video become black."));
  await guessMatrix(track);

  const sounds = await input.getAudioTracks();
  const removed = await tagsOf(input);
  if (tracks.length > sounds.length + 1) removed.push("other tracks");
  // Pixels that are not square are made so. Most encoders need even sides.
  const { num, den } = await track.getPixelAspectRatio();
  const sides = [await track.getDisplayHeight(), await track.getDisplayWidth()];
  /** @type {VideoInfo} */
  const info = {
    kind: "image",
    shape: sides.map((side) => (num === den ? side : side + (side % 2))),
    axes: "YX",
    channels: 3,
    sampleType: "uint8",
    format,
    lossy: true,
    range: [0, 255],
    removed,
    ...joinWarnings(...warnings),
    decode: performance.now() - started,
    times,
    duration: end,
    sound: sounds.length > 0,
  };
  return { input, track, sounds, endOf, codec, bitrate: (8 * bytes) / (end - times[0] || 1), info };
}

/** The times of the frames that the file holds and shows, when the last ends, and their bytes. @param {InputVideoTrack} track @param {number} trimmedAt */
async function listFrames(track, trimmedAt) {
  const sink = new EncodedPacketSink(track);
  /** @param {boolean} metadataOnly */
  async function list(metadataOnly) {
    const found = { times: /** @type {number[]} */ ([]), end: 0, bytes: 0, isWhole: metadataOnly };
    for await (const packet of sink.packets(undefined, undefined, { metadataOnly })) {
      // A trimmed file keeps frames beyond its ends, which no player shows.
      if (packet.timestamp < -1e-6 || packet.timestamp > trimmedAt - 1e-6) continue;
      found.times.push(packet.timestamp);
      found.end = Math.max(found.end, packet.timestamp + packet.duration);
      found.bytes += packet.byteLength;
    }
    return found;
  }
  // An MP4's index may list frames that the file has lost. Only then is all of it read.
  const listed = await list(true);
  const last = listed.times.at(-1);
  const found = last === undefined || (await sink.getPacket(last)) ? listed : await list(false);
  found.times.sort((a, b) => a - b);
  return found;
}

/** Players take a small video that does not name its colours for BT.601, and mediabunny for BT.709. @param {InputVideoTrack} track */
async function guessMatrix(track) {
  const config = /** @type {VideoDecoderConfig} */ (await track.getDecoderConfig());
  const { codedWidth = 0, codedHeight = 0, colorSpace } = config;
  if (
    colorSpace?.matrix ||
    Math.max(codedWidth, codedHeight) >= 1280 ||
    Math.min(codedWidth, codedHeight) > 576
  )
    return;
  track.getDecoderConfig = async () => ({
    ...config,
    colorSpace: { ...colorSpace, matrix: "smpte170m" },
  });
}

/** @param {Input} input */
async function tagsOf(input) {
  const { raw = {}, images = [], ...known } = await input.getMetadataTags();
  const kinds = Object.keys({ ...raw, ...known }).map(
    (name) => TAGS.find(([pattern]) => pattern.test(name))?.[1],
  );
  const named = TAGS.map(([, kind]) => kind).filter((kind) => kinds.includes(kind));
  return images.length ? [...named, "embedded thumbnail"] : named;
}
