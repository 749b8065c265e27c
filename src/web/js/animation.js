/** A GIF, APNG or WebP as a clip's reel. All of its frames are in memory. */

/** @import { Opened } from "./calls.js" */
/** @import { Reel } from "./clip.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Queue } from "./queue.js" */
import { within } from "./convert.js";
import { toJson } from "./options.js";

/** Browsers show a frame that has next to no delay for this many seconds. */
const USUAL_DELAY = 0.1;
/** The filtering's share of the progress of a save. */
const FILTER_SHARE = 0.4;

/**
 * @param {api.Engine} engine
 * @param {Queue} queue
 * @param {number} id The first frame, whose profile and coding the saved file gets.
 * @param {api.PictureInfo} info
 * @param {NonNullable<Opened["animation"]>} animation
 * @returns {Reel}
 */
export function animationReel(engine, queue, id, info, { timing, frames }) {
  const [[height, width], { channels }] = [info.shape, info];
  let duration = 0;
  const times = Array.from(timing.subarray(1), (delay) => {
    const start = duration;
    duration += delay > 0.01 ? delay : USUAL_DELAY;
    return start;
  });
  /** @param {number} index */
  const pixels = async (index) => ({ data: frames[index], width, height, channels });

  return {
    info: { ...info, times, duration, sound: false },
    pixels,
    async write(editOf, note, saving, control) {
      const { bytes: job, format } = await queue.run(control.signal, (core) =>
        core.planSave(id, toJson(saving)),
      );
      if (!["gif", "png", "webp"].includes(format)) {
        throw new Error(`An animation can be saved as gif, png or webp, but not as ${format}.`);
      }
      /** @type {Uint8Array<ArrayBuffer>[]} */
      const results = [];
      for (const index of frames.keys()) {
        const picture = await engine.open(await pixels(index), { signal: control.signal });
        try {
          note(await picture.filter({ ...editOf(index), signal: control.signal }));
          results.push(/** @type {Uint8Array<ArrayBuffer>} */ ((await picture.read()).data));
        } finally {
          await picture.close();
        }
        control.onProgress?.((FILTER_SHARE * (index + 1)) / frames.length);
      }
      return queue.run(control.signal, async (core) => {
        const parts = [job, results[0], new Uint8Array(timing.slice().buffer), ...results.slice(1)];
        const [header, bytes] = await queue.codecs.run(parts, within(control, FILTER_SHARE, 1));
        return { ...core.finishSave(id, header), bytes, format };
      });
    },
    close() {
      frames = [];
      return queue.free((core) => core.close(id));
    },
  };
}
