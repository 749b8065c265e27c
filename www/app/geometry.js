// The shapes of regions, in pixels of the picture.

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {{ x: number, y: number, width: number, height: number }} Box
 * @typedef {{ points: Point[], width: number }} Stroke
 * @typedef {Box & { angle?: number, feather?: number }} Figure `angle` turns the box about its centre. A face's ellipse has the soft edge that suits a blur of it.
 * @typedef {({ shape: "rectangle" | "ellipse" } & Figure) | { shape: "strokes", strokes: Stroke[] }} Shape
 */

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Point[]} points @returns {Box} */
export function boxAround(points) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    [left, right] = [Math.min(left, x), Math.max(right, x)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** @type {(box: Box, margin?: number) => Point[]} */
const cornersOf = ({ x, y, width, height }, margin = 0) => [
  [x - margin, y - margin],
  [x + width + margin, y + height + margin],
];

/** The box around all of the outlines, before they are turned. @param {Shape[]} outlines @returns {Box} */
export function boundsOf(...outlines) {
  return boxAround(
    outlines.flatMap((outline) =>
      outline.shape === "strokes"
        ? outline.strokes.flatMap(({ points, width }) => cornersOf(boxAround(points), width / 2))
        : cornersOf(outline),
    ),
  );
}

/**
 * The shape, moved and stretched to new bounds. A box lands on whole pixels, so that none is only
 * partly hidden, and a stroke keeps its width.
 * @param {Shape} outline
 * @param {Box} box
 * @returns {Shape}
 */
export function withBounds(outline, box) {
  if (outline.shape !== "strokes") {
    const [[x, y], [right, bottom]] = cornersOf(box).map((corner) => corner.map(Math.round));
    const [width, height] = [right - x, bottom - y].map((side) => Math.max(1, side));
    return { ...outline, x, y, width, height };
  }
  const path = boxAround(outline.strokes.flatMap((stroke) => stroke.points));
  const old = boundsOf(outline);
  /** @type {(at: number, start: "x" | "y", side: "width" | "height") => number} */
  const place = (at, start, side) => {
    const share = path[side] ? (at - path[start]) / path[side] : 0;
    const length = Math.max(0, path[side] + box[side] - old[side]);
    return path[start] + box[start] - old[start] + share * length;
  };
  const strokes = outline.strokes.map(({ points, width }) => ({
    points: points.map(
      ([x, y]) => /** @type {Point} */ ([place(x, "x", "width"), place(y, "y", "height")]),
    ),
    width,
  }));
  return { shape: "strokes", strokes };
}

/** @param {Shape} outline @param {Point} offset */
export function movedBy(outline, [dx, dy]) {
  const box = boundsOf(outline);
  return withBounds(outline, { ...box, x: box.x + dx, y: box.y + dy });
}

/** @param {Shape} outline */
export const angleOf = (outline) => ("angle" in outline && outline.angle) || 0;

/** @param {Box} box @returns {Point} */
export const centreOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

/** An offset, turned clockwise. @param {Point} offset @param {number} degrees @returns {Point} */
export function turned([dx, dy], degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((of) => of((degrees * Math.PI) / 180));
  return [dx * cos - dy * sin, dx * sin + dy * cos];
}

/** The shape, turned clockwise about its centre. Strokes have no angle. @param {Shape} outline @param {number} degrees @returns {Shape} */
export function turnedBy(outline, degrees) {
  return outline.shape === "strokes" ? outline : { ...outline, angle: angleOf(outline) + degrees };
}

/**
 * The shape with its sides moved along its own axes. The sides that stay put do so on the picture too.
 * @param {Shape} outline
 * @param {[Point, Point]} corners Where the top left and the bottom right go, as shares of its box.
 */
export function stretched(outline, corners) {
  const old = boundsOf(outline);
  const box = boxAround(corners.map(([x, y]) => [(x - 0.5) * old.width, (y - 0.5) * old.height]));
  const [[x, y], [dx, dy]] = [centreOf(old), turned(centreOf(box), angleOf(outline))];
  return withBounds(outline, { ...box, x: x + dx - box.width / 2, y: y + dy - box.height / 2 });
}

/** @typedef {[from: Point, to: Point]} Segment */

/** A dot is one segment of no length. @type {(stroke: Stroke) => Segment[]} */
const segmentsOf = ({ points }) => points.map((point, at) => [points[at - 1] ?? point, point]);

/** @param {Point} point @param {Segment} segment */
function fromSegment(point, [[x, y], [toX, toY]]) {
  const [dx, dy] = [toX - x, toY - y];
  const along = ((point[0] - x) * dx + (point[1] - y) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.min(Math.max(along, 0), 1);
  return distance(point, [x + share * dx, y + share * dy]);
}

/** Whether the ends of `a` lie on opposite sides of the line through `b`. @param {Segment} a @param {Segment} b */
function straddles(a, [[x, y], [toX, toY]]) {
  const [first, second] = a.map((end) => (toX - x) * (end[1] - y) - (toY - y) * (end[0] - x));
  return first * second < 0;
}

/** @param {Stroke} a @param {Stroke} b */
export function strokesTouch(a, b) {
  const reach = (a.width + b.width) / 2;
  const others = segmentsOf(b);
  return segmentsOf(a).some((one) =>
    others.some(
      (other) =>
        fromSegment(one[1], other) <= reach ||
        fromSegment(other[1], one) <= reach ||
        (straddles(one, other) && straddles(other, one)),
    ),
  );
}

/** Whether a point is in the shape, or at most `margin` outside. @param {Shape} outline @param {Point} point @param {number} margin */
export function contains(outline, point, margin) {
  if (outline.shape === "strokes") {
    const dot = { points: [point], width: 2 * margin };
    return outline.strokes.some((stroke) => strokesTouch(dot, stroke));
  }
  const [x, y] = centreOf(outline);
  const [dx, dy] = turned([point[0] - x, point[1] - y], -angleOf(outline));
  const across = Math.abs(dx) / (outline.width / 2 + margin);
  const down = Math.abs(dy) / (outline.height / 2 + margin);
  return (outline.shape === "ellipse" ? Math.hypot(across, down) : Math.max(across, down)) <= 1;
}
