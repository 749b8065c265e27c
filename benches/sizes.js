/** The sizes that the published figures use. */
export const FULL = {
  rankedSide: 2048,
  rankedRadii: [1, 5, 8, 64],
  firstRadii: [1, 5, 12, 50, 200, 500],
  /** The side of the plane in `radius` and `separable`: a multiple of 8. */
  side: 4096,
  radii: [1, 2, 5, 8, 12, 16, 32, 64, 128, 256, 1024],
  sigmas: [1, 4, 16, 64],
  boxRadii: [1, 5, 16, 64],
  volume: [800, 50, 50],
  steps: 100,
  cpuSide: 2048,
  cpuRadii: [5, 16, 64, 256],
  /** The picture in `first`, `rgba`, `regions` and `cancel`, and under the slider in `page`. */
  photoMegapixels: 12,
  /** The picture that `page` loads, blurs and saves. */
  largeMegapixels: 24,
  /** The backends in `regions` and `cancel`. */
  editBackends: ["gpu", "cpu", "serial"],
  sliderRadius: 500,
  phoneMegapixels: 48,
  phoneRadii: [5, 50, 200, 500],
  megapixels: [10, 25, 50, 100],
  scaleRadius: 256,
  /** Without a GPU, `cpu` still measures loading, saving and wasm memory. */
  scaleBackend: /** @type {"gpu" | "cpu"} */ ("gpu"),
  loads: 200,
  loadMegapixels: 1,
  /** A peer is left out from the radius at which one run would take longer than this. */
  peerLimitMs: 400,
  /** A suite is stopped after this long, and keeps the rows that it has. */
  suiteLimitSeconds: 300,
};

/** @type {typeof FULL} */
export const SMALL = {
  rankedSide: 512,
  rankedRadii: [1, 5],
  firstRadii: [5, 50],
  side: 256,
  radii: [1, 5, 16, 64],
  sigmas: [1, 4],
  boxRadii: [1, 5],
  volume: [40, 20, 20],
  steps: 10,
  cpuSide: 256,
  cpuRadii: [5, 16, 64],
  photoMegapixels: 0.12,
  largeMegapixels: 0.24,
  editBackends: ["gpu", "cpu", "serial"],
  sliderRadius: 20,
  phoneMegapixels: 0.48,
  phoneRadii: [5, 50],
  megapixels: [0.1, 0.4],
  scaleRadius: 32,
  scaleBackend: "gpu",
  loads: 8,
  loadMegapixels: 0.02,
  peerLimitMs: 400,
  suiteLimitSeconds: 300,
};
