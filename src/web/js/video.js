/** The entry point `gpublur/video`. `video.d.ts` describes it. `scripts/package` bundles mediabunny into it. */

/** @import { Reel } from "./clip.js" */
/** @import * as api from "./video.js" */
import { convert } from "./convert.js";
import { Decoder } from "./video/decoder.js";
import { readVideo } from "./video/read.js";
import { checkSaving, writeVideo } from "./video/write.js";

/** @type {typeof api.openVideo} */
export async function openVideo(engine, file, { signal } = {}) {
  if (typeof engine?.filterFrame !== "function") {
    throw new Error("The first argument must be an engine, from await Engine.create().");
  }
  const video = await readVideo(file, signal);
  const decoder = new Decoder(video);
  /** @type {Reel} */
  const reel = {
    info: video.info,
    pixels: (index) => decoder.pixels(index),
    async write(editOf, note, saving, control) {
      // A device may have few decoders.
      await decoder.close();
      /** @type {Parameters<typeof writeVideo>[1]} */
      const filter = async (source, index) => {
        const options = { ...editOf(index), opaque: true, signal: control.signal };
        const { frame, ...report } = await engine.filterFrame(source, options);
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
  // Twin: `reelOf` in `engine.js`. This file imports no wasm, so that it serves `gpublur/slim` too.
  return /** @type {any} */ (engine).open({ [Symbol.for("gpublur.reel")]: reel });
}

/** @type {typeof api.filterVideo} */
export async function filterVideo(engine, file, options) {
  const { signal, onProgress, format, sound, to, ...edit } = options ?? {};
  try {
    const saving = checkSaving({ format, sound, to });
    const video = await openVideo(engine, file, { signal });
    const { warnings, ...result } = await convert(video, edit, saving, { signal, onProgress });
    const { removed } = video.info;
    if (removed.length) warnings.push(`Removed: ${removed.join(", ")}.`);
    return { ...result, removed, warnings };
  } catch (error) {
    await to?.abort?.(error).catch(() => {});
    throw error;
  }
}
