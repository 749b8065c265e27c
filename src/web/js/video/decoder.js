/** A video's frames, upright and all of one size. */

/** @import { VideoSample } from "mediabunny" */
/** @import { Video } from "./read.js" */
import { VideoSampleSink } from "mediabunny";

/** Times differ by less than this only through rounding, in seconds. */
export const TICK = 1e-5;
/** Up to this many frames ahead, decoding on is quicker than starting again at a key frame. */
const NEAR_FRAMES = 60;

/** The decoded frames from a time on. @param {Video} video @param {number} start */
export async function* samplesOf({ track, info: { times } }, start) {
  let time = start;
  try {
    for await (const sample of new VideoSampleSink(track).samples(
      start,
      times[times.length - 1] + TICK,
    )) {
      time = sample.timestamp;
      if (time < start - TICK) sample.close();
      else yield sample;
    }
  } catch (cause) {
    throw damage(time, cause);
  }
}

/** @param {number} time @param {unknown} [cause] */
const damage = (time, cause) =>
  new Error(
    `The video could not be decoded after ${time.toFixed(1)} seconds. It may be damaged, or the file has moved.`,
    { cause },
  );

/** Whether a frame is as a player shows it. @param {VideoSample} sample @param {Video} video */
export const isUpright = ({ rotation, flip, displayHeight, displayWidth }, { info: { shape } }) =>
  !rotation && !flip && displayHeight === shape[0] && displayWidth === shape[1];

/** A canvas that turns, mirrors and stretches a frame as a player would. @param {Video} video @param {boolean} willReadFrequently */
export function uprighter({ info }, willReadFrequently) {
  const canvas = new OffscreenCanvas(info.shape[1], info.shape[0]);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { alpha: false, willReadFrequently })
  );
  return (/** @type {VideoSample} */ sample) => {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    sample.drawWithFit(pen, { fit: "fill" });
    return pen;
  };
}

/** Gives any frame's pixels, and keeps its place for the next. */
export class Decoder {
  #video;
  #draw;
  /** @type {{ samples: ReturnType<typeof samplesOf>, index: number, sample?: VideoSample } | undefined} */
  #place;

  /** @param {Video} video */
  constructor(video) {
    this.#video = video;
    this.#draw = uprighter(video, true);
  }

  /** @param {number} index */
  async pixels(index) {
    const [height, width] = this.#video.info.shape;
    return this.#draw(await this.#sample(index)).getImageData(0, 0, width, height);
  }

  /** The caller must close it. @param {number} index */
  async frame(index) {
    const sample = await this.#sample(index);
    if (isUpright(sample, this.#video)) return sample.toVideoFrame();
    return new VideoFrame(this.#draw(sample).canvas, { timestamp: 0 });
  }

  /** It lasts until the next is asked for. @param {number} index */
  async #sample(index) {
    const { times } = this.#video.info;
    const ahead = index - (this.#place?.index ?? Infinity);
    if (ahead < 0 || ahead > NEAR_FRAMES) await this.close();
    this.#place ??= { samples: samplesOf(this.#video, times[index]), index };
    const place = this.#place;
    place.index = index;
    try {
      // A frame that the decoder leaves out is stood in for by the next, or at the end by the last.
      while (!place.sample || place.sample.timestamp < times[index] - TICK) {
        const { value } = await place.samples.next();
        if (!value) break;
        place.sample?.close();
        place.sample = value;
      }
      if (!place.sample) throw damage(times[index]);
      return place.sample;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async close() {
    const place = this.#place;
    this.#place = undefined;
    place?.sample?.close();
    await place?.samples.return();
  }
}
