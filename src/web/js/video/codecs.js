/** Video codecs: their names, and which to save in. */

/** @import { OutputFormat, Quality, VideoCodec } from "mediabunny" */
import { getFirstEncodableVideoCodec } from "mediabunny";

/** @type {Record<string, string>} */
const NAMES = { avc: "H.264", hevc: "HEVC (H.265)", prores: "ProRes", mp4v: "MPEG-4 Part 2" };
/** The most widely played first. VP8 has no way to name its colours, so they would shift. @type {VideoCodec[]} */
const WRITTEN = ["avc", "vp9", "av1"];

/** @param {string} codec */
export const nameOf = (codec) => NAMES[codec] ?? codec.toUpperCase();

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
