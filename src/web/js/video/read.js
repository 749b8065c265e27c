/** Opens a video file, and finds all that can be known of it without decoding. */

/** @import { InputVideoTrack } from "mediabunny" */
/** @import { Control } from "../gpublur.js" */
/** @import { VideoFormat, VideoInfo } from "../video.js" */
/** @import { Header, Projection } from "./header.js" */
import { BlobSource, EncodedPacketSink, Input, MATROSKA, MP4, QTFF, WEBM } from "mediabunny";
import { checkCanvasReads } from "../browsers.js";
import { joinWarnings, warning } from "../warnings.js";
import { cannotDecode } from "./codecs.js";
import { readMatroska } from "./matroska.js";
import { readMp4 } from "./mp4.js";
import { playedSounds } from "./sound.js";
import { Refusal, shownFrames, TICK, usualPeriod, WHOLE } from "./timeline.js";

/**
 * @typedef {object} Video
 * @property {Input} input
 * @property {InputVideoTrack} track
 * @property {import("./sound.js").Sound[]} sounds
 * @property {string} codec
 * @property {number[]} stamps The times that the decoder gives the stored frames.
 * @property {import("./timeline.js").Shown[]} frames
 * @property {number} frameBytes The mean of a stored frame.
 * @property {number[]} margins The pixels that are cropped at the left, top, right and bottom.
 * @property {number} pixelAspect A stored pixel's width over its height.
 * @property {Projection} projection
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
/** The seconds that a lone frame lasts, if its file does not say. */
const USUAL_PERIOD = 0.04;
/** The kind of metadata that a tag is, by its name. @type {[RegExp, string][]} */
const TAGS = [
  [/xyz|loci|location|gps/i, "GPS location"],
  [/make|model|mak$|mod$/i, "camera details"],
  [/date|day$|time$/i, "date"],
  [/nam$|title|cmt$|comment|desc|art$|artist|author/i, "title and comments"],
  [/./, "other metadata"],
];

/** @param {unknown} file @param {Control["signal"]} signal @returns {Promise<Video>} */
export async function readVideo(file, signal) {
  if (typeof VideoDecoder !== "function" || typeof VideoEncoder !== "function") {
    throw new Error(
      "Video needs WebCodecs, which takes a recent browser and a page served over HTTPS. Tor Browser, and Firefox with privacy.resistFingerprinting, switch it off.",
    );
  }
  const isBytes = ArrayBuffer.isView(file) || file instanceof ArrayBuffer;
  const blob = /** @type {Blob} */ (isBytes ? new Blob([/** @type {BlobPart} */ (file)]) : file);
  if (typeof blob?.slice !== "function" || typeof blob.size !== "number") {
    throw new Error("A video must be given as a Blob, a File or bytes.");
  }
  signal?.throwIfAborted();
  checkCanvasReads();
  /** @type {Input | undefined} */
  let input;
  const stop = () => input?.dispose();
  signal?.addEventListener("abort", stop);
  try {
    const started = performance.now();
    const isMatroska = (await blob.slice(0, 2).text()) === "\x1aE";
    const header = await (isMatroska ? readMatroska : readMp4)(blob);
    signal?.throwIfAborted();
    input = new Input({ source: new BlobSource(header.file), formats: [...FORMATS.keys()] });
    return await describe(input, header, started);
  } catch (cause) {
    stop();
    signal?.throwIfAborted();
    throw new Error(cause instanceof Refusal ? cause.message : CUT_SHORT, { cause });
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}

/** @param {Input} input @param {Header} header @param {number} started @returns {Promise<Video>} */
async function describe(input, header, started) {
  if (!(await input.canRead()))
    throw new Refusal("The file is not an MP4, MOV, WebM or MKV video.");
  // The command takes the same picture: the first that a player shows by default.
  const [tracks, owns] = [
    await input.getVideoTracks(),
    header.tracks.filter((it) => it.kind === "picture" && !it.isUnlisted),
  ];
  const dispositions = await Promise.all(tracks.map((it) => it.getDisposition()));
  const chosen = Math.max(
    0,
    dispositions.findIndex((it) => it.default),
  );
  const [track, own] = [tracks.at(chosen), owns.at(chosen)];
  if (!track || !own)
    throw new Refusal(header.tracks.length ? "The file has sound, but no picture." : CUT_SHORT);
  const codec = (await track.getCodec()) ?? String(await track.getInternalCodecId());
  const { stamps, end, bytes } = await listStored(track, codec, header.isCutShort);
  const frames = shownFrames(stamps, end, own.edits ?? WHOLE);
  if (!frames.length) throw new Refusal(CUT_SHORT);
  if (!(await track.canDecode())) throw new Refusal(cannotDecode(codec));

  if (!(await new EncodedPacketSink(track).getFirstKeyPacket({ verifyKeyPackets: true }))) {
    throw new Refusal(
      "The video has no frame that this browser can start from, as happens when it is cut without encoding. Export it again.",
    );
  }

  const [warnings, duration] = [[joinWarnings()], frames[frames.length - 1].end];
  if (header.isCutShort) {
    warnings.push(
      warning("frames-lost", `The file is cut short: it holds ${duration.toFixed(1)} seconds.`),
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

  const sounds = await playedSounds(await input.getAudioTracks(), header, warnings);
  const removed = await tagsOf(input);
  const others = header.tracks.filter((it) => it !== own && it.kind !== "sound");
  if (others.some(({ kind }) => kind === "subtitles")) removed.push("subtitles");
  if (others.some(({ kind }) => kind !== "subtitles")) removed.push("other tracks");

  const { num, den } = await track.getPixelAspectRatio();
  const { margins, pixelAspect } = own.crop ?? { margins: [0, 0, 0, 0], pixelAspect: num / den };
  const shape = [
    ((await track.getCodedHeight()) - margins[1] - margins[3]) / Math.min(pixelAspect, 1),
    ((await track.getCodedWidth()) - margins[0] - margins[2]) * Math.max(pixelAspect, 1),
    // Pixels that are not square are made so. Most encoders need even sides.
  ].map((side) => (pixelAspect === 1 ? side : 2 * Math.ceil(Math.round(side) / 2)));
  if (!shape.every((side) => side > 0)) throw new Refusal(CUT_SHORT);
  /** @type {VideoInfo} */
  const info = {
    kind: "image",
    shape: (await track.getRotation()) % 180 ? shape.reverse() : shape,
    axes: "YX",
    channels: 3,
    sampleType: "uint8",
    format: /** @type {VideoFormat} */ (FORMATS.get(await input.getFormat())),
    lossy: true,
    range: [0, 255],
    removed,
    ...joinWarnings(...warnings),
    decode: performance.now() - started,
    times: frames.map(({ time }) => time),
    duration,
    sound: sounds.length > 0,
  };
  const [{ projection }, frameBytes] = [own, bytes / stamps.length];
  return {
    input,
    track,
    sounds,
    codec,
    stamps,
    frames,
    frameBytes,
    margins,
    pixelAspect,
    projection,
    info,
  };
}

/** The rising stamps of the frames that the file holds, when the last ends, and their bytes. @param {InputVideoTrack} track @param {string} codec @param {boolean} isCutShort */
async function listStored(track, codec, isCutShort) {
  // An index may list frames that the file has lost, and VP8 has packets that show nothing: hidden
  // frames, and those before its first key frame.
  const metadataOnly = !isCutShort && codec !== "vp8";
  /** @type {number[]} */
  const all = [];
  let [bytes, last] = [0, { timestamp: -Infinity, duration: 0 }];
  for await (const packet of new EncodedPacketSink(track).packets(undefined, undefined, {
    metadataOnly,
  })) {
    bytes += packet.byteLength;
    if (codec === "vp8" && (!(packet.data[0] & 0x10) || (!all.length && packet.data[0] & 1)))
      continue;
    all.push(packet.timestamp);
    if (packet.timestamp >= last.timestamp) last = packet;
  }
  const stamps = all.sort((a, b) => a - b).filter((stamp, at) => !(stamp - all[at - 1] < 2 * TICK));
  return {
    stamps,
    bytes,
    end: last.timestamp + (last.duration || (usualPeriod(stamps) ?? USUAL_PERIOD)),
  };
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
