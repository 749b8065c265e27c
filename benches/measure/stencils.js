// The weights of each filter in float64, written apart from the library that they check.

/**
 * @typedef {object} Stencil
 * @property {number[]} radii Along three axes, slowest first; a plane's first is 0.
 * @property {(dz: number, dy: number, dx: number) => number} weight
 */

/** @type {(radius: number, depthRadius?: number) => Stencil} */
export const manhattan = (radius, depthRadius = 0) => ({
  radii: [depthRadius, radius, radius],
  weight: (dz, dy, dx) => (dz || dy || dx ? 1 / (Math.abs(dz) + Math.abs(dy) + Math.abs(dx)) : 5),
});

/** @type {(axes: number[][]) => Stencil} */
function separable([z, y, x]) {
  const radii = [z, y, x].map((taps) => taps.length >> 1);
  const [rz, ry, rx] = radii;
  return { radii, weight: (dz, dy, dx) => z[dz + rz] * y[dy + ry] * x[dx + rx] };
}

/** @type {(sigma: number) => number} */
export const gaussianRadius = (sigma) => Math.floor(4 * sigma + 0.5);

/** @param {number} sigma */
export function gaussian(sigma) {
  const radius = gaussianRadius(sigma);
  const taps = Array.from({ length: 2 * radius + 1 }, (_, i) =>
    Math.exp(-0.5 * ((i - radius) / sigma) ** 2),
  );
  return separable([[1], taps, taps]);
}

/**
 * Several steps come out as one wider stencil. That is exact only for the `reflect` edge.
 * @param {number[]} radii
 */
export function box(radii, steps = 1) {
  return separable(
    radii.map((radius) => {
      const side = 2 * radius + 1;
      let taps = [1];
      for (let step = 0; step < steps; step++) {
        const wider = new Array(taps.length + side - 1).fill(0);
        taps.forEach((tap, i) => {
          for (let j = 0; j < side; j++) wider[i + j] += tap / side;
        });
        taps = wider;
      }
      return taps;
    }),
  );
}

/**
 * The weights of a plane's stencil, row by row and summing to 1, as the peers take them.
 * @param {Stencil} stencil
 */
export function kernelOf({ radii: [, ry, rx], weight }) {
  const width = 2 * rx + 1;
  const weights = Float64Array.from({ length: (2 * ry + 1) * width }, (_, i) =>
    weight(0, Math.floor(i / width) - ry, (i % width) - rx),
  );
  const sum = weights.reduce((total, value) => total + value);
  return Float32Array.from(weights, (value) => value / sum);
}
