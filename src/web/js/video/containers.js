/** The containers that can be written. */

/** @import { StreamTargetChunk } from "mediabunny" */
/** @import { VideoFormat } from "../video.js" */
/** @import { Projection } from "./header.js" */
import { MkvOutputFormat, MovOutputFormat, Mp4OutputFormat, WebMOutputFormat } from "mediabunny";
import { matroskaWithProjection, placeholderFor } from "./matroska.js";
import { mp4WithProjection } from "./mp4.js";

export const FORMATS = {
  mp4: Mp4OutputFormat,
  mov: MovOutputFormat,
  webm: WebMOutputFormat,
  mkv: MkvOutputFormat,
};

/**
 * mediabunny writes no projection, so a 360° or 3D video's header is written again.
 * @param {VideoFormat} name
 * @param {Projection} projection
 */
export function containerFor(name, projection) {
  const isFlat = !projection.stereo && !projection.sphere;
  /** What to write over the finished file. @type {StreamTargetChunk[]} */
  const amendments = [];
  const format = new FORMATS[name]({
    // The header then ends the file, and can grow.
    fastStart: false,
    onMoov(moov, position) {
      if (!isFlat)
        amendments.push({
          type: "write",
          position,
          data: mp4WithProjection(moov.slice(), projection),
        });
    },
    onSegmentHeader(segment, position) {
      if (isFlat) return;
      const { offset, data } = matroskaWithProjection(segment.slice(), projection);
      amendments.push({ type: "write", position: position + offset, data });
    },
  });
  const trackName =
    !isFlat && (name === "webm" || name === "mkv") ? placeholderFor(projection) : undefined;
  return { format, trackName, amendments };
}
