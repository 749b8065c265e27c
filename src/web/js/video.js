/** The entry point `gpublur/video`. `video.d.ts` describes it. `scripts/package` bundles mediabunny into it. */

/** @import { FrameSource } from "./clip.js" */
/** @import * as api from "./video.js" */
import { convert } from "./convert.js";
import { Decoder } from "./video/decoder.js";
import { readVideo } from "./video/read.js";
import { checkSaving, writeVideo } from "./video/write.js";
import { joinWarnings, warning } from "./warnings.js";

/** @type {typeof api.openVideo} */
export async function openVideo(engine, file, { signal } = {}) {
  if (typeof engine?.filterFrame !== "function") {
    throw new Error("The first argument must be an engine, from await Engine.create().");
  }
  const video = await readVideo(file, signal);
  const decoder = new Decoder(video);
  /** @type {FrameSource} */
  const source = {
    info: video.info,
    isVideo: true,
    pixels: (index) => decoder.pixels(index),
    frame: (index) => decoder.frame(index),
    async write(editOf, note, saving, control) {
      // A device may have few decoders.
      await decoder.close();
      /** @type {Parameters<typeof writeVideo>[1]} */
      const filter = async (original, index) => {
        const options = { ...editOf(index), opaque: true, signal: control.signal };
        const { frame, ...report } = await engine.filterFrame(original, options);
        note(report);
        return frame;
      };
      return writeVideo(video, filter, saving, control);
    },
    async close() {
      await decoder.close();
      video.input.dispose();
    },
  };
  // `engine.js` looks for this symbol. This file imports no wasm, so that it serves `gpublur/slim` too.
  return /** @type {any} */ (engine).open({ [Symbol.for("gpublur.frameSource")]: source });
}

/** @type {typeof api.filterVideo} */
export async function filterVideo(engine, file, options) {
  const { signal, onProgress, format, sound, to, ...edit } = options ?? {};
  try {
    const saving = checkSaving({ format, sound, to });
    const video = await openVideo(engine, file, { signal });
    const result = await convert(video, edit, saving, { signal, onProgress });
    const { removed } = video.info;
    const notes = removed.length
      ? [warning("metadata-removed", `Removed: ${removed.join(", ")}.`)]
      : [];
    return { ...result, removed, ...joinWarnings(result, ...notes) };
  } catch (error) {
    await to?.abort?.(error).catch(() => {});
    throw error;
  }
}
