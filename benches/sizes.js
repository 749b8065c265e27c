/** The sizes that the published figures use. */
export const FULL = {
  rankedSide: 2048,
  rankedRadii: [1, 5, 8, 64],
  firstRadii: [1, 5, 12, 50, 200, 500],
  /** The side of the plane in `radius`, `separable` and `trip`: a multiple of 8. */
  side: 4096,
  radii: [1, 2, 5, 8, 12, 16, 32, 64, 128, 256, 1024],
  /** In `separable`, `rgba`, `jpeg` and `vips`. */
  sigmas: [1, 4, 16, 64],
  boxRadii: [1, 5, 16, 64],
  volume: [800, 50, 50],
  steps: 100,
  heatSteps: [100, 1000],
  wideRadius: 64,
  wideSteps: [48, 49, 64, 129],
  choiceSides: [64, 128, 256, 512, 1024, 2048],
  medianRadii: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15],
  photoMedianRadii: [1, 2, 5, 16, 64],
  cpuSide: 2048,
  cpuRadii: [5, 16, 64, 256],
  /** The picture in most suites, and under the slider in `page`. */
  photoMegapixels: 12,
  photoRadii: [1, 2, 5, 8, 16, 64, 256],
  photoSigmas: [1, 4, 8, 16, 32, 64],
  /** The 16:9 picture in `rgba` and `video`: 1920×1080. */
  frameMegapixels: 2.0736,
  /** The CPU's picture in `camera`: 640×480. */
  cameraMegapixels: 0.3072,
  /** The width and height of each crowd in `faces`. */
  crowds: [
    [1280, 720],
    [4000, 3000],
  ],
  /** The width and height of the screenshot in `text`. */
  screenshot: [1920, 1080],
  liveFrames: 3000,
  videoFrames: 120,
  /** Every input in `sweep` has about as many cells as a square of this side. */
  sweepSide: 2048,
  sweepRadii: [1, 2, 4, 5, 6, 8, 9, 12, 16, 32, 64, 128, 256, 512],
  /** Steps, shapes and sample types are swept at each of these radii. */
  sweepAtRadii: [5, 64],
  sweepSteps: [1, 4, 32, 33, 48, 49, 128, 129],
  sweepHeights: [32, 256, 2047, 2048, 16384, 131072],
  sweepDepths: [4, 16, 64, 256, 1024],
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
  heatSteps: [10, 130],
  wideRadius: 8,
  wideSteps: [48, 49],
  choiceSides: [64, 128],
  medianRadii: [1, 5],
  photoMedianRadii: [1, 16],
  cpuSide: 256,
  cpuRadii: [5, 16, 64],
  photoMegapixels: 0.12,
  photoRadii: [1, 16],
  photoSigmas: [1, 8],
  frameMegapixels: 0.0576,
  cameraMegapixels: 0.0768,
  crowds: [[400, 300]],
  screenshot: [640, 120],
  liveFrames: 30,
  videoFrames: 12,
  sweepSide: 128,
  sweepRadii: [1, 2, 16],
  sweepAtRadii: [2],
  sweepSteps: [1, 48, 49],
  sweepHeights: [16, 128],
  sweepDepths: [4, 16],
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
