// The controls that only a clip has: play, the timeline, and a region's start and end.

import { selectedRegions, setSpan } from "../edits.js";
import { canFollow, followSelected } from "../follow.js";
import { formatClock, formatCount, formatFrame } from "../format.js";
import { goTo, togglePlaying } from "../playback.js";
import { state, update, watch } from "../state.js";
import { byId, inputById, make, setText } from "./dom.js";

const slider = inputById("frame");
const overTime = inputById("over-time");

const spanControls = byId("span-controls");

// A wide screen has room for these under the timeline, and a narrow one in the panel.
const [isWide, inPanel] = [matchMedia("(width > 1160px)"), spanControls.parentElement];
const placeSpanControls = () => (isWide.matches ? byId("timeline") : inPanel)?.append(spanControls);
isWide.addEventListener("change", placeSpanControls);
placeSpanControls();

byId("play").onclick = togglePlaying;
byId("follow").onclick = followSelected;
byId("span-start").onclick = () => setSpan("first");
byId("span-end").onclick = () => setSpan("last");
slider.oninput = () => goTo(slider.valueAsNumber);
overTime.onchange = () => update({ resizesOverTime: overTime.checked });

watch(["picture", "resizesOverTime"], () => {
  byId("timeline").hidden = !state.picture?.info.times;
  overTime.checked = state.resizesOverTime;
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

watch(["picture", "regions", "selected", "tool"], () => {
  const times = state.picture?.info.times;
  const [region] = times ? selectedRegions() : [];
  // A click that only switches a face needs none of these.
  spanControls.classList.toggle("idle", !region || (state.tool === "faces" && !state.picked));
  spanControls.hidden = !times;
  byId("span-start").hidden = byId("span-end").hidden = Boolean(region?.invert);
  byId("follow").hidden = !canFollow();
  byId("span").replaceChildren();
  if (!times) return;
  const final = times.length - 1;
  /** @type {(className: string, from: number, to: number) => HTMLElement} */
  const mark = (className, from, to) => {
    const element = make("i", { className });
    Object.assign(element.style, {
      left: `${(100 * from) / (final || 1)}%`,
      width: `${(100 * (to - from)) / (final || 1)}%`,
    });
    return element;
  };
  // A hidden face's doubts do no harm.
  const doubts = state.regions.flatMap(({ motion, face, off }) =>
    face?.id === undefined || off ? (motion?.doubts ?? []) : [],
  );
  byId("span").append(...doubts.map(([from, to]) => mark("doubt", from, to)));
  if (!region)
    return setText(
      byId("span-note"),
      "Pick a region to follow it, or to give it a start and an end.",
    );
  const {
    first = 0,
    last = final,
    keys = [],
  } = { ...region.motion, ...(region.invert && { first: 0, last: final }) };
  const end = Math.min(last, final);
  // What was followed has a key in every frame, and marks for those would say nothing.
  const marks = region.motion?.doubts ? [] : keys.map(({ frame }) => mark("key", frame, frame));
  byId("span").prepend(mark("bar", first, end), ...marks);
  const advice = region.motion?.doubts
    ? "Moving it holds for this frame only."
    : `${canFollow() ? "Press Follow, or move" : "Move"} it in another frame to make it travel.`;
  setText(
    byId("span-note"),
    `From ${formatFrame(state.picture?.info, first)} to ${formatFrame(state.picture?.info, end)}. ${advice}`,
  );
});
