// Regions in a clip: the frames in which each is in force, and where it is in each of them.

/** @import { Box, Shape } from "./geometry.js" */
/** @import { PageRegion, Placement } from "./regions.js" */

import { angleOf, boundsOf, turnedBy, withBounds } from "./geometry.js";

/**
 * @typedef {object} Motion
 * @property {number} first
 * @property {number} last With Infinity, the region stays to the end.
 * @property {{ frame: number, outline: Shape }[]} keys The frames in which the region was placed, in order.
 * @property {[number, number][]} [doubts] For a region that was followed: the spans of frames to look at.
 */

/** @typedef {{ frame: number, times?: number[] }} Moment A still picture has no times. */

/** A sharp part is always in force, since its blurred background would end with it. @param {Partial<PageRegion>} region @param {number} frame */
export const isPresent = ({ motion, invert }, frame) =>
  !motion || invert || (motion.first <= frame && frame <= motion.last);

/** A region's outline is interpolated between its keys, and constant beyond them. @param {Placement} region @param {Moment} moment */
export function outlineAt({ outline, motion }, { frame, times }) {
  if (!motion || !times) return outline;
  const { keys } = motion;
  // A followed face has a key in every frame.
  const direct = keys[frame - keys[0].frame];
  if (direct?.frame === frame) return direct.outline;
  const next =
    frame > keys[keys.length - 1].frame ? keys.length : keys.findIndex((key) => key.frame >= frame);
  const [before, after] = [keys[next - 1], keys[next]];
  if (!before || !after || after.frame === frame) return (after ?? before).outline;
  if (JSON.stringify(before.outline) === JSON.stringify(after.outline)) return before.outline;
  const share =
    (times[frame] - times[before.frame]) / (times[after.frame] - times[before.frame] || 1);
  const [from, to] = [boundsOf(before.outline), boundsOf(after.outline)];
  const at = (/** @type {keyof Box} */ side) => from[side] + share * (to[side] - from[side]);
  // The turn takes the shorter way round.
  const turn = angleOf(after.outline) - angleOf(before.outline);
  const shorter = turn - 360 * Math.round(turn / 360);
  return withBounds(turn ? turnedBy(before.outline, share * shorter) : before.outline, {
    x: at("x"),
    y: at("y"),
    width: at("width"),
    height: at("height"),
  });
}

/** The regions of one frame, without their motion. A region that is absent from the frame is off, and no face. @param {PageRegion[]} regions @param {Moment} moment @returns {PageRegion[]} */
export const stillAt = (regions, moment) =>
  regions.map((region) => {
    if (!region.motion) return region;
    const absence = isPresent(region, moment.frame)
      ? { off: Boolean(region.off) }
      : { off: true, face: undefined };
    return { ...region, outline: outlineAt(region, moment), motion: undefined, ...absence };
  });

/** The motion of a region that is in one place for the whole clip. @param {Shape} outline @param {number} frame @returns {Motion} */
export const stayingAt = (outline, frame) => ({
  first: 0,
  last: Infinity,
  keys: [{ frame, outline }],
});

/** The fields that put a region at an outline. In a clip, they add a key at this frame. @param {Shape} outline @param {Moment} moment @param {Motion} [motion] */
export function placedAt(outline, { frame, times }, motion = stayingAt(outline, frame)) {
  if (!times) return { outline, motion: undefined };
  const keys = [...motion.keys.filter((key) => key.frame !== frame), { frame, outline }];
  return { outline, motion: { ...motion, keys: keys.sort((a, b) => a.frame - b.frame) } };
}

/** The fields that change a region's outline in every frame. @param {Placement} region @param {(outline: Shape) => Shape} change */
export const throughout = ({ outline, motion }, change) => ({
  outline: change(outline),
  motion: motion && {
    ...motion,
    keys: motion.keys.map((key) => ({ ...key, outline: change(key.outline) })),
  },
});

/** @param {import("gpublur").Track<Shape>} track @returns {Motion} */
export const motionOf = ({ first, regions, doubts }) => ({
  first,
  doubts,
  last: first + regions.length - 1,
  keys: regions.map((outline, at) => ({ frame: first + at, outline })),
});
