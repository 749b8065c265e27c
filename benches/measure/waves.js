// An input whose answer after any number of steps is known without taking them. With the `reflect`
// edge, a symmetric stencil only scales a cosine that has whole half periods across the plane.

/** Half periods down and across, from a wave that outlasts many wide steps to a short one. */
const WAVES = [
  [1, 1],
  [3, 2],
  [17, 40],
];

/**
 * A square plane of values from 0 to 1, after this many steps of the stencil.
 * @param {number} side
 * @param {import("./stencils.js").Stencil} stencil
 * @param {number} steps
 */
export function wavesAfter(side, { radii: [, ry, rx], weight }, steps) {
  const plane = new Float64Array(side * side).fill(0.5);
  for (const wave of WAVES) {
    const [fy, fx] = wave.map((halves) => (Math.PI * halves) / side);
    let [sum, divisor] = [0, 0];
    for (let dy = -ry; dy <= ry; dy++) {
      for (let dx = -rx; dx <= rx; dx++) {
        sum += weight(0, dy, dx) * Math.cos(fy * dy) * Math.cos(fx * dx);
        divisor += weight(0, dy, dx);
      }
    }
    const amplitude = (0.5 / WAVES.length) * (sum / divisor) ** steps;
    const row = Float64Array.from({ length: side }, (_, x) => Math.cos(fx * (x + 0.5)));
    for (let y = 0; y < side; y++) {
      const scale = amplitude * Math.cos(fy * (y + 0.5));
      for (let x = 0; x < side; x++) plane[y * side + x] += scale * row[x];
    }
  }
  return plane;
}
