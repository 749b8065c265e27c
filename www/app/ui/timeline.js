// The controls that only a clip has: play, the timeline, a region's start and end, and the sound.

import { selectedRegions, setSpan } from "../edits.js";
import { formatClock, formatCount, formatFrame } from "../format.js";
import { goTo, togglePlaying } from "../playback.js";
import { state, update, watch } from "../state.js";
import { byId, inputById, make, setText } from "./dom.js";

/** A followed face has a key in every frame, and marks for those would say nothing. */
const MOST_KEY_MARKS = 60;

const slider = inputById("frame");
const sound = inputById("sound");

byId("play").onclick = togglePlaying;
byId("span-start").onclick = () => setSpan("first");
byId("span-end").onclick = () => setSpan("last");
slider.oninput = () => goTo(slider.valueAsNumber);
sound.onchange = () => update({ sound: sound.checked });

watch(["picture", "sound"], () => {
  const info = state.picture?.info;
  byId("timeline").hidden = !info?.times;
  byId("sound-row").hidden = !info?.sound;
  sound.checked = state.sound;
});

watch(["picture", "frame", "playing"], () => {
  const { times = [0], duration = 0, pages } = state.picture?.info ?? {};
  const clock = formatFrame(state.picture?.info, state.frame);
  Object.assign(slider, { max: times.length - 1, value: state.frame });
  slider.ariaLabel = pages ? "Page" : "Time";
  slider.ariaValueText = `${clock}${pages ? "" : `, frame ${state.frame + 1}`} of ${times.length}`;
  setText(byId("clock"), `${clock} / ${pages ? formatCount(pages.length) : formatClock(duration)}`);
  byId("play").hidden = Boolean(pages);
  byId("play").ariaLabel = state.playing ? "Pause" : "Play";
  byId("play").classList.toggle("playing", state.playing);
});

watch(["picture", "regions", "selected"], () => {
  const times = state.picture?.info.times;
  const [region] = times ? selectedRegions() : [];
  byId("span-row").hidden = !region || region.invert;
  byId("span-note").hidden = !region;
  byId("span").replaceChildren();
  if (!times || !region) return;
  const final = times.length - 1;
  const {
    first = 0,
    last = final,
    keys = [],
  } = { ...region.motion, ...(region.invert && { first: 0, last: final }) };
  /** @type {(className: string, from: number, to: number) => HTMLElement} */
  const mark = (className, from, to) => {
    const element = make("i", { className });
    Object.assign(element.style, {
      left: `${(100 * from) / (final || 1)}%`,
      width: `${(100 * (to - from)) / (final || 1)}%`,
    });
    return element;
  };
  const end = Math.min(last, final);
  const marks =
    keys.length > MOST_KEY_MARKS ? [] : keys.map(({ frame }) => mark("key", frame, frame));
  byId("span").append(mark("bar", first, end), ...marks);
  const advice =
    region.face?.place === undefined
      ? "Move it in another frame, and it travels between the two."
      : "Moving or resizing it holds for this frame only.";
  setText(
    byId("span-note"),
    `From ${formatFrame(state.picture?.info, first)} to ${formatFrame(state.picture?.info, end)}. ${advice}`,
  );
});
