// Follow: tracks the selected region through a clip.

/** @import { TaskControl } from "./tasks.js" */

import { outlineOf, selectedRegions } from "./edits.js";
import { recipeOf } from "./engine.js";
import { counted, formatFrame } from "./format.js";
import { boundsOf, withBounds } from "./geometry.js";
import { record } from "./history.js";
import { withWorker } from "./lanes.js";
import { say } from "./messages.js";
import { motionOf } from "./motion.js";
import { goTo } from "./playback.js";
import { state, watch } from "./state.js";
import { prerequisite, requested } from "./tasks.js";

/** @type {AbortController | undefined} */
let running;

watch(["picture"], () => running?.abort());

/** Whether one region is selected that can be followed from the frame on screen. */
export function canFollow() {
  const { times, pages } = state.picture?.info ?? {};
  const [region, other] = selectedRegions();
  return Boolean(times && !pages && region && !other && region.face?.id === undefined);
}

export async function followSelected() {
  if (running || !canFollow()) return;
  const [[region], { frame }] = [selectedRegions(), state];
  const outline = outlineOf(region);
  /** @param {TaskControl} control */
  async function action(control) {
    const asked = await requested("followed", control);
    const box = { shape: /** @type {const} */ ("rectangle"), ...boundsOf(outline) };
    const track = await withWorker(asked, (it) =>
      it.call("follow", { ...recipeOf(asked), box, frame }, control),
    );
    // Its effect may have changed meanwhile.
    const index = state.regions.findIndex(
      (it) => it.outline === region.outline && it.motion === region.motion,
    );
    if (index < 0)
      throw new Error("The region was moved while it was followed. Press Follow again.");
    const regions = track.regions.map((place) => withBounds(outline, place));
    const { first = 0, last = Infinity } = region.motion ?? {};
    const motion = { ...motionOf({ ...track, regions }), first, last };
    record({ regions: state.regions.with(index, { ...state.regions[index], motion }) });

    const [lost] = track.doubts;
    if (!lost) return say("outcome", ["Followed it through the clip. Play it through to check."]);
    goTo(lost[0]);
    say("outcome", [
      `Lost it in ${counted(track.doubts.length, "place")}, first at ${formatFrame(state.picture?.info, lost[0])}. The timeline marks where. A wider cover holds there, so check that it is enough.`,
    ]);
  }
  running = new AbortController();
  await prerequisite("Following", action, {
    failure: "the region was not followed",
    stop: running,
  });
  running = undefined;
}
