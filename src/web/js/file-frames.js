/** An animation's frames or a file's pages as a clip's frame source. All of them are in memory. */

/** @import { FrameSource } from "./clip.js" */
/** @import * as api from "./gpublur.js" */
/** @import { Queue } from "./queue.js" */
import * as calls from "./calls.js";
import { within } from "./convert.js";
import { fromNumbers } from "./numbers.js";
import { toJson, toRequest } from "./options.js";
import { Picture } from "./picture.js";

/** The filtering's share of the progress of a save. */
const FILTER_SHARE = 0.4;

/**
 * @param {Queue} queue
 * @param {number} id The first frame, which knows all about the others but their samples.
 * @param {api.ClipInfo} info
 * @param {NonNullable<calls.Opened["frames"]>} frames
 * @returns {FrameSource}
 */
export function fileFrames(queue, id, info, frames) {
  return {
    info: { ...info, sound: false },
    isVideo: false,
    async pixels(index) {
      const { shape, channels, sampleType } = info.pages?.[index] ?? info;
      return fromNumbers({ shape, channels, sampleType, bytes: frames[index] });
    },
    open: (index) =>
      queue.run(undefined, (core) => {
        const frame = core.openFrame(id, index, frames[index]);
        return new Picture(queue, frame.id, frame.info);
      }),
    async write(editOf, note, saving, control) {
      const { signal } = control;
      const plan = await queue.run(signal, (core) => core.planSave(id, toJson(saving)));
      /** @type {typeof frames} */
      const bodies = [];
      for (let index = 0; index < plan.frames; index++) {
        const request = toRequest(editOf(index));
        await queue.run(signal, async (core) => {
          const frame = core.openFrame(id, index, frames[index]).id;
          try {
            note(await calls.filter(core, frame, request, { signal }));
            bodies.push(await calls.addToSave(core, id, frame, control));
          } finally {
            core.close(frame);
          }
        });
        control.onProgress?.((FILTER_SHARE * (index + 1)) / plan.frames);
      }
      const encoding = within(control, FILTER_SHARE, 1);
      const file = await queue.run(signal, (core) =>
        calls.encode(core, queue.codecs, id, bodies, encoding),
      );
      return { ...file, format: plan.format };
    },
    close() {
      frames = [];
      return queue.free((core) => core.close(id));
    },
  };
}
