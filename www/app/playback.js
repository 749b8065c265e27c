// Steps through a clip's frames. There is no sound, and frames are skipped to keep time.

import { fullRanges, infoAt } from "./axes.js";
import { state, update, watch } from "./state.js";
import { fittedView } from "./viewport.js";

/** Shows a frame without waiting for a shader to compile. @param {number} frame */
function show(frame) {
  update({ frame, interactive: true, ...forPage(frame) });
}

/** What else changes with the frame, if that is a page of another size or type. @param {number} frame */
function forPage(frame) {
  const { picture: last } = state;
  const [from, to] = [state.frame, frame].map((it) => JSON.stringify(last?.info.pages?.[it]));
  if (!last || from === to) return {};
  const ofFile = last.ofFile ?? last.info;
  const picture = { ...last, ofFile, info: infoAt(ofFile, frame) };
  return {
    picture,
    ranges: fullRanges(picture.info),
    view: fittedView(state.stage, picture),
    place: picture.info.shape.map(() => 0),
  };
}

/** Stops, and goes to a frame. @param {number} frame */
export function goTo(frame) {
  const times = state.picture?.info.times;
  if (!times || state.pressing) return;
  update({ playing: false, gesture: undefined });
  show(Math.min(Math.max(frame, 0), times.length - 1));
}

let nextTick = 0;

export function togglePlaying() {
  const { times, duration = 0, pages } = state.picture?.info ?? {};
  if (!times || pages) return;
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

// A drag is of one frame.
watch(["pressing"], () => state.pressing && update({ playing: false }));
