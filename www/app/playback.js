// Steps through a clip's frames. There is no sound, and frames are skipped to keep time.

import { DRAWING_LABEL } from "./render.js";
import { state, update, watch } from "./state.js";

/** Shows a frame without waiting for a shader to compile. @param {number} frame */
const show = (frame) => update({ frame, interactive: true });

/** Stops, and goes to a frame. @param {number} frame */
export function goTo(frame) {
  const times = state.picture?.info.times;
  if (!times || state.pressing) return;
  update({ playing: false, gesture: undefined });
  show(Math.min(Math.max(frame, 0), times.length - 1));
}

let nextTick = 0;

export function togglePlaying() {
  const { times, duration = 0 } = state.picture?.info ?? {};
  if (!times) return;
  update({ playing: !state.playing, gesture: undefined });
  const [started, offset] = [performance.now(), times[state.frame] - times[0]];
  cancelAnimationFrame(nextTick);
  const tick = () => {
    if (!state.playing) return;
    const time =
      times[0] + ((offset + (performance.now() - started) / 1000) % (duration - times[0] || 1));
    // The outlines follow the state, so they must not run ahead of the picture.
    if (!state.drawing) show(times.findLastIndex((start) => start <= time));
    nextTick = requestAnimationFrame(tick);
  };
  tick();
}

// A drag and a check are of one frame, and a save or a search has the engine to itself.
watch(["pressing", "tasks"], () => {
  if (state.pressing || state.tasks.some(({ label }) => label !== DRAWING_LABEL))
    update({ playing: false });
});
