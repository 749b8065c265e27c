/** A GIF, APNG or WebP as a clip's frame source. All of its frames are in memory. */

/** @import { Opened } from "./calls.js" */
/** @import { FrameSource } from "./clip.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Queue } from "./queue.js" */
import { within } from "./convert.js";
import { toJson } from "./options.js";

/** The filtering's share of the progress of a save. */
const FILTER_SHARE = 0.4;

/**
 * @param {api.Engine} engine
 * @param {Queue} queue
 * @param {number} id The first frame, whose profile, coding and timing the saved file gets.
 * @param {api.ClipInfo} info
 * @param {NonNullable<Opened["frames"]>} frames
 * @returns {FrameSource}
 */
export function animationSource(engine, queue, id, info, frames) {
  const [[height, width], { channels }] = [info.shape, info];
  /** @param {number} index */
  const pixels = async (index) => ({ data: frames[index], width, height, channels });

  return {
    info: { ...info, sound: false },
    isVideo: false,
    pixels,
    async write(editOf, note, saving, control) {
      const plan = await queue.run(control.signal, (core) => core.planSave(id, toJson(saving)));
      /** @type {Uint8Array<ArrayBuffer>[]} */
      const bodies = [];
      for (let index = 0; index < plan.frames; index++) {
        const picture = await engine.open(await pixels(index), { signal: control.signal });
        try {
          note(await picture.filter({ ...editOf(index), signal: control.signal }));
          bodies.push(/** @type {Uint8Array<ArrayBuffer>} */ ((await picture.read()).data));
        } finally {
          await picture.close();
        }
        control.onProgress?.((FILTER_SHARE * (index + 1)) / plan.frames);
      }
      return queue.run(control.signal, async (core) => {
        const request = { message: plan.bytes, bodies };
        const answer = await queue.codecs.run(request, within(control, FILTER_SHARE, 1));
        return {
          ...core.finishSave(id, answer.message),
          bytes: answer.bodies[0],
          format: plan.format,
        };
      });
    },
    close() {
      frames = [];
      return queue.free((core) => core.close(id));
    },
  };
}
