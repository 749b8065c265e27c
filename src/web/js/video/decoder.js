/** A video's frames as a player shows them: cropped, upright, on black and all of one size. */

/** @import { VideoSample } from "mediabunny" */
/** @import { Video } from "./read.js" */
import { VideoSampleSink } from "mediabunny";
import { penFor } from "../browsers.js";
import { TICK } from "./timeline.js";

/** Up to this many frames ahead, decoding on is quicker than starting again at a key frame. */
const NEAR_FRAMES = 60;
/** A frame whose shape differs from the video's by more than this share gets bars. */
const ASPECT_SLACK = 0.02;

/** @param {number} time @param {unknown} [cause] */
const damage = (time, cause) =>
  new Error(
    `The video could not be decoded after ${time.toFixed(1)} seconds. It may be damaged, or the file has moved.`,
    { cause },
  );

/** Draws a frame over a whole canvas of the video's size. @param {OffscreenCanvasRenderingContext2D} pen @param {VideoSample} sample @param {Video} video */
function draw(pen, sample, { margins: [left, top, right, bottom], pixelAspect }) {
  const [{ width, height }, frame] = [pen.canvas, sample.toVideoFrame()];
  const stored = /** @type {DOMRectReadOnly} */ (frame.visibleRect);
  const [across, down] = [stored.width - left - right, stored.height - top - bottom];
  const box = sample.rotation % 180 ? [height, width] : [width, height];
  const excess = ((across * pixelAspect) / down) * (box[1] / box[0]);
  if (Math.abs(excess - 1) > ASPECT_SLACK) box[excess < 1 ? 0 : 1] *= Math.min(excess, 1 / excess);
  // A canvas measures a frame by the size at which it displays.
  const [x, y] = [frame.displayWidth / stored.width, frame.displayHeight / stored.height];
  pen.resetTransform();
  pen.fillRect(0, 0, width, height);
  pen.setTransform(sample.flip ? -1 : 1, 0, 0, 1, width / 2, height / 2);
  pen.rotate((sample.rotation * Math.PI) / 180);
  pen.drawImage(
    frame,
    x * left,
    y * top,
    x * across,
    y * down,
    -box[0] / 2,
    -box[1] / 2,
    box[0],
    box[1],
  );
  frame.close();
  return pen;
}

/** Gives any frame, and keeps its place for the next. */
export class Decoder {
  #video;
  /** One canvas for pixels that are read, and one for frames that stay with the browser. @type {OffscreenCanvasRenderingContext2D[]} */
  #pens = [];
  /** @type {{ samples: AsyncGenerator<VideoSample, void>, stored: number, sample?: VideoSample } | undefined} */
  #place;

  /** @param {Video} video */
  constructor(video) {
    this.#video = video;
  }

  /** @param {number} index */
  async pixels(index) {
    const [height, width] = this.#video.info.shape;
    return this.#drawn(await this.#sample(index), true).getImageData(0, 0, width, height);
  }

  /** The caller must close it. @param {number} index */
  async frame(index) {
    const [sample, { info, margins }] = [await this.#sample(index), this.#video];
    const { rotation, flip, displayHeight, displayWidth, codedWidth, codedHeight } = sample;
    const sizes = [
      [displayHeight, displayWidth],
      [codedHeight, codedWidth],
    ];
    const isAsShown =
      !rotation &&
      !flip &&
      !margins.some(Boolean) &&
      sizes.every((it) => `${it}` === `${info.shape}`);
    return isAsShown
      ? sample.toVideoFrame()
      : new VideoFrame(this.#drawn(sample, false).canvas, { timestamp: 0 });
  }

  /** Whether a frame can be decoded. One that cannot is stood in for by the next, or at the end by the last. @param {number} index */
  async has(index) {
    const { stamps, frames } = this.#video;
    return Math.abs((await this.#sample(index)).timestamp - stamps[frames[index].stored]) < TICK;
  }

  /** @param {VideoSample} sample @param {boolean} willReadFrequently */
  #drawn(sample, willReadFrequently) {
    const [height, width] = this.#video.info.shape;
    this.#pens[Number(willReadFrequently)] ??= penFor(width, height, {
      alpha: false,
      willReadFrequently,
    });
    return draw(this.#pens[Number(willReadFrequently)], sample, this.#video);
  }

  /** The sample is closed when the next is asked for. @param {number} index */
  async #sample(index) {
    const { track, stamps, frames } = this.#video;
    const { stored, time } = frames[index];
    const ahead = stored - (this.#place?.stored ?? Infinity);
    if (ahead < 0 || ahead > NEAR_FRAMES) await this.close();
    this.#place ??= { samples: new VideoSampleSink(track).samples(stamps[stored]), stored };
    const place = this.#place;
    place.stored = stored;
    try {
      while (!place.sample || place.sample.timestamp < stamps[stored] - TICK) {
        const { value } = await place.samples.next();
        if (!value) break;
        place.sample?.close();
        place.sample = value;
      }
      if (place.sample) return place.sample;
    } catch (cause) {
      await this.close();
      throw damage(time, cause);
    }
    throw damage(time);
  }

  async close() {
    const place = this.#place;
    this.#place = undefined;
    place?.sample?.close();
    await place?.samples.return();
  }
}
