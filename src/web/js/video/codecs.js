/** Video codecs: their names, which to save in, and at what rate. */

/** @import { OutputFormat, Quality, VideoCodec } from "mediabunny" */
import { getFirstEncodableVideoCodec } from "mediabunny";

/** By mediabunny's name for a codec, or else a container's. @type {[RegExp, string][]} */
const NAMES = [
  [/^avc$/, "H.264"],
  [/^hevc$/, "HEVC (H.265)"],
  [/^prores$/, "ProRes"],
  [/^mp4v$/, "MPEG-4 Part 2"],
  [/^(ms\0|ima4)/, "ADPCM"],
  [/^sa(mr|wb)$/, "AMR"],
  [/[^ -~]|^$/, "an unknown codec"],
];
/** The most widely played first. VP8 has no way to name its colours, so they would shift. @type {VideoCodec[]} */
const WRITTEN = ["avc", "vp9", "av1"];

/** @param {string} codec */
export const nameOf = (codec) => NAMES.find(([it]) => it.test(codec))?.[1] ?? codec.toUpperCase();

/** A saved video may take this many times the original's bytes, within limits for each pixel of a frame. A tiny clip gets more. */
const BITS = { timesTheOriginal: 1.5, leastPerPixel: 0.01, mostPerPixel: 1, least: 96_000 };

/** The bits for a video of so many pixels in all. @param {number} pixels @param {number} originalBytes */
export function bitsFor(pixels, originalBytes) {
  const wanted = Math.min(8 * BITS.timesTheOriginal * originalBytes, BITS.mostPerPixel * pixels);
  return Math.max(wanted, BITS.leastPerPixel * pixels, BITS.least);
}

/**
 * For each codec: where its string has the level, in what base, and the pixels a second that each level
 * allows, in thousands.
 * @type {[RegExp, number, Record<number, number>][]}
 */
const LEVELS = [
  [
    /(^avc1\.....)(..)/,
    16,
    {
      10: 380,
      11: 768,
      12: 1536,
      13: 3041,
      21: 5068,
      22: 5184,
      30: 10368,
      31: 27648,
      32: 55296,
      40: 62914,
      42: 133693,
      50: 150994,
      51: 251658,
      52: 530841,
    },
  ],
  [
    /(^vp09\...\.)(..)/,
    10,
    {
      10: 829,
      11: 2764,
      20: 4608,
      21: 9216,
      30: 20736,
      31: 36864,
      40: 83558,
      41: 160432,
      50: 311951,
      51: 588251,
      52: 1176502,
    },
  ],
];

/** Without the rate an encoder spends its bits on 30 frames a second, and mediabunny's level suits one frame. @param {VideoEncoderConfig} config @param {number} rate */
export function setFrameRate(config, rate) {
  const needed = (Math.ceil(config.width / 16) * Math.ceil(config.height / 16) * 256 * rate) / 1000;
  config.framerate = rate;
  for (const [place, base, limits] of LEVELS) {
    const levels = Object.keys(limits).map(Number);
    const enough = levels.find((it) => limits[it] >= needed) ?? Math.max(...levels);
    config.codec = config.codec.replace(
      place,
      (_, start, level) =>
        start + Math.max(Number.parseInt(level, base), enough).toString(base).padStart(2, "0"),
    );
  }
}

/** What to tell somebody whose browser lacks a codec. @param {string} codec */
export function cannotDecode(codec) {
  const advice =
    codec === "hevc"
      ? "Open it in Safari, or convert it to H.264 first. An iPhone records H.264 if Settings, Camera, Formats is set to Most Compatible."
      : "Try another browser, or convert it to 8-bit H.264 first.";
  return `This browser cannot decode this video, which is ${nameOf(codec)}. ${advice}`;
}

/**
 * The video's own codec if that can be written, and else the most widely played.
 * @param {string} own
 * @param {OutputFormat} format
 * @param {{ width: number, height: number, quality: Quality }} picture
 */
export async function chooseCodec(own, format, picture) {
  const held = WRITTEN.filter((codec) => format.getSupportedVideoCodecs().includes(codec));
  const codec = await getFirstEncodableVideoCodec(
    [...held.filter((it) => it === own), ...held],
    picture,
  );
  if (codec) return codec;
  throw new Error(
    `This browser cannot encode ${picture.width}×${picture.height} pixels as ${held.map(nameOf).join(" or ")}. Try another browser, or a smaller video.`,
  );
}
