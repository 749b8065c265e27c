// The speed and memory that gpublur aims at, each worked out from the rows that it concerns.

import { distinct, formatNumber } from "./tables.js";

/** @import { Figure, Row, SuiteResult, Table } from "../types.js" */
/** @typedef {[aim: string, value: number, sense: "≥" | "≤", bound: number]} Goal */

const CUDA = /^(CuPy|PyTorch|cuFFT)/;
const BROWSER_BLURS = /^(canvas|stackblur|glur)/;

/**
 * Looks up the least figure among some contenders, on the input that gpublur had. NaN if none ran.
 * @param {Row[]} rows
 * @param {string} test
 */
function figuresOf(rows, test) {
  const own = rows.filter((row) => row.test === test && row.contender.startsWith("gpublur"));
  const alike = rows.filter((row) => row.test === test && row.input === own[0]?.input);
  /** @type {(who: string | RegExp, x: Row["x"], figure?: Figure) => number} */
  const best = (who, x, figure = "kernel") => {
    const values = alike
      .filter((row) => (typeof who === "string" ? row.contender === who : who.test(row.contender)))
      .flatMap((row) => (row.x === x && !row.failure ? (row[figure] ?? []) : []));
    return values.length ? Math.min(...values) : Number.NaN;
  };
  const name = own[0]?.contender;
  return {
    xs: own.filter((row) => row.contender === name).map((row) => row.x),
    /** @type {(x: Row["x"], figure?: Figure) => number} */
    own: (x, figure) => best(name ?? "", x, figure),
    /** @type {typeof best} */
    gain: (who, x, figure) => best(who, x, figure) / best(name ?? "", x, figure),
    best,
  };
}

/**
 * The rows of the matching tests, in one list for each test and input.
 * @param {Row[]} rows
 * @param {RegExp} tests
 */
function seriesOf(rows, tests) {
  /** @type {(row: Row) => string} */
  const keyOf = (row) => `${row.test} ${row.input}`;
  const keys = distinct(rows.filter((row) => tests.test(row.test)).map(keyOf));
  return keys.map((key) => rows.filter((row) => keyOf(row) === key));
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* planeGoals(rows) {
  const { own, gain, best } = figuresOf(rows, "manhattan");
  yield ["radius 1, kernel time over a copy's", own(1) / best("copy", 0), "≤", 1.3];
  yield ["radius 5, kernel time over a copy's", own(5) / best("copy", 0), "≤", 2.5];
  yield ["radius 1024, kernel time over radius 256's", own(1024) / own(256), "≤", 3];
  const bounds = { 1: 1, 2: 1, 5: 10, 8: 1, 12: 3, 16: 3, 32: 3, 64: 3, 128: 2, 256: 2, 1024: 1.5 };
  for (const [r, bound] of Object.entries(bounds)) {
    yield [
      `radius ${r}, kernel speed over the best CUDA peer's`,
      gain(CUDA, Number(r)),
      "≥",
      bound,
    ];
  }
  for (const r of [1, 5, 16, 64]) {
    yield [`radius ${r}, kernel speed over TensorFlow.js's`, gain("TensorFlow.js", r), "≥", 5];
  }
  for (const test of ["gaussian", "box"]) {
    const { xs, gain } = figuresOf(rows, test);
    for (const x of xs) {
      yield [`${test} ${x}, kernel speed over CuPy's`, gain(CUDA, x), "≥", 3];
      yield [`${test} ${x}, kernel speed over manhattan's`, gain(/manhattan/, x), "≥", 1];
    }
  }
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* volumeGoals(rows) {
  yield [
    "3×3×3 step, kernel speed over CuPy's",
    figuresOf(rows, "one step").gain(CUDA, "3×3×3"),
    "≥",
    5,
  ];
  const { xs, gain } = figuresOf(rows, "many steps");
  const speed = gain("serial reference", xs[0], "endToEnd");
  yield [`${xs[0]} steps with transfers, wall speed over the serial reference's`, speed, "≥", 50];
  const heat = figuresOf(rows, "heat steps");
  for (const x of heat.xs) {
    yield [`${x} heat steps, kernel speed over CuPy's`, heat.gain(CUDA, x), "≥", 5];
  }
  const mean = figuresOf(rows, "mean steps");
  yield ["1000 steps in float64, kernel speed over CuPy's", mean.gain(CUDA, 1000), "≥", 3];
  yield [
    "1000 steps in float64, wall speed over CuPy's",
    mean.gain(CUDA, 1000, "endToEnd"),
    "≥",
    1,
  ];
  const { own } = figuresOf(rows, "wide steps");
  yield ["49 wide steps, wall time over 48's", own(49, "endToEnd") / own(48, "endToEnd"), "≤", 2];
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* medianGoals(rows) {
  for (const r of [1, 2, 5, 8]) {
    const speed = figuresOf(rows, "median").gain(CUDA, r);
    yield [`median, radius ${r}, kernel speed over CuPy's`, speed, "≥", 5];
  }
  for (const r of [16, 64]) {
    const speed = figuresOf(rows, "photo median").gain("OpenCV", r);
    yield [`photo median, radius ${r}, kernel speed over OpenCV's`, speed, "≥", 20];
  }
  for (const test of ["median on the CPU", "photo median on the CPU"]) {
    const { xs, gain } = figuresOf(rows, test);
    for (const x of xs) {
      yield [
        `${test}, radius ${x}, wall speed over OpenCV.js's`,
        gain("OpenCV.js", x, "endToEnd"),
        "≥",
        1,
      ];
    }
  }
  const { xs, own } = figuresOf(rows, "median");
  for (const r of xs.map(Number).filter((r) => xs.includes(r - 1))) {
    yield [
      `median, radius ${r}, kernel time over radius ${r - 1}'s`,
      own(r) / own(r - 1),
      "≤",
      2.5,
    ];
  }
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* wholeJobGoals(rows) {
  for (const series of seriesOf(rows, /^(whole jobs|choice)$/)) {
    const { xs, best } = figuresOf(series, series[0].test);
    for (const x of xs) {
      const [own, what] = [best("gpublur auto", x, "endToEnd"), `${series[0].input}, ${x}`];
      yield [
        `${what}, the default's wall time over the better backend's`,
        own / best(/[cg]pu$/, x, "endToEnd"),
        "≤",
        1.2,
      ];
      yield [
        `${what}, wall speed over the best script's`,
        best(/^(CuPy|OpenCV)/, x, "endToEnd") / own,
        "≥",
        1,
      ];
      yield [`${what}, peak MiB`, best("gpublur auto", x, "peak"), "≤", 6e8 / 2 ** 20];
    }
  }
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* cpuGoals(rows) {
  const { xs, gain } = figuresOf(rows, "manhattan on the CPU");
  for (const x of xs) {
    const speed = gain("OpenCV.js", x, "endToEnd");
    yield [`CPU, radius ${x}, wall speed over OpenCV.js's`, speed, "≥", 2];
  }
  const speed = gain("serial reference", 5, "endToEnd");
  yield ["CPU, radius 5, wall speed over the serial reference's", speed, "≥", 8];
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* cpuPhotoGoals(rows) {
  const wasm = figuresOf(rows, "photo gaussian in wasm");
  const native = figuresOf(rows, "photo gaussian natively");
  /** @type {(sigma: Row["x"]) => number} */
  const bound = (sigma) => (Number(sigma) >= 16 ? 3 : 1);
  for (const x of wasm.xs) {
    const alone = wasm.best("gpublur cpu, one thread", x, "endToEnd");
    const speed = wasm.best("wasm-vips", x, "endToEnd") / alone;
    yield [`one wasm thread, σ ${x}, wall speed over wasm-vips's`, speed, "≥", bound(x)];
    const shared = alone / wasm.best("gpublur cpu", x, "endToEnd");
    yield [`all workers, σ ${x}, wall speed over one thread's (for 16 cores)`, shared, "≥", 6];
  }
  for (const x of native.xs) {
    const speed = native.gain(/^libblur/, x, "endToEnd");
    yield [`native CPU, σ ${x}, wall speed over libblur's`, speed, "≥", bound(x)];
  }
}

/**
 * Names each pair of neighbours that are more than twice apart, or else the furthest pair.
 * @type {(rows: Row[]) => Generator<Goal>}
 */
function* sweepGoals(rows) {
  for (const series of seriesOf(rows, /^sweep/)) {
    const timed = series.filter((row) => !row.failure);
    const pairs = timed.slice(1).map(({ test, input, x, perCell }, i) => {
      const ratio = Number(perCell) / Number(timed[i].perCell);
      const aim = `${test}, ${input}: kernel cost from ${timed[i].x} to ${x}`;
      return { aim, apart: Math.max(ratio, 1 / ratio) };
    });
    const furthest = Math.max(...pairs.map(({ apart }) => apart));
    for (const { aim, apart } of pairs) {
      if (apart > 2 || apart === furthest) yield [aim, apart, "≤", 2];
    }
  }
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* tripGoals(rows) {
  const { xs, best } = figuresOf(rows, "round trip");
  /** @param {string | RegExp} who */
  const time = (who) => best(who, xs[0], "endToEnd");
  yield [
    "round trip with out, wall time over the floor",
    time("gpublur with out") / time("floor"),
    "≤",
    1.3,
  ];
  yield [
    "round trip natively, wall speed over CuPy's",
    time(CUDA) / time("gpublur natively"),
    "≥",
    1,
  ];
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* photoKernelGoals(rows) {
  const { xs, own, best } = figuresOf(rows, "photo kernel, manhattan");
  const copy = best("copy", 0);
  yield ["photo, radius 1, kernel time over a copy's", own(1) / copy, "≤", 1.6];
  yield ["photo, radius 5, kernel time over a copy's", own(5) / copy, "≤", 6];
  for (const x of xs) {
    const ratio = own(x) / best("gpublur, three planes", x);
    yield [`photo, radius ${x}, kernel time over three planes'`, ratio, "≤", 1.1];
  }
  const gaussian = figuresOf(rows, "photo kernel, gaussian");
  for (const x of gaussian.xs.filter((sigma) => Number(sigma) >= 8)) {
    yield [`photo, σ ${x}, kernel time over a copy's`, gaussian.own(x) / copy, "≤", 8];
  }
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* pictureGoals(rows) {
  for (const series of seriesOf(rows, /^picture gaussian$/)) {
    const { xs, gain, best } = figuresOf(series, series[0].test);
    for (const x of xs) {
      const what = `${series[0].input}, σ ${x}`;
      const resident = gain(BROWSER_BLURS, x, "resident");
      yield [`${what}, resident wall speed over the best`, resident, "≥", 1];
      yield [`${what}, wall speed over the best`, gain(BROWSER_BLURS, x, "endToEnd"), "≥", 1];
      yield [
        `${what}, ImageData wall speed over canvas's`,
        gain(/^canvas/, x, "endToEnd"),
        "≥",
        1.5,
      ];
      const overFloor = best("gpublur with out", x, "endToEnd") / best("floor", x, "endToEnd");
      yield [`${what}, wall time with out over the floor`, overFloor, "≤", 1.3];
      yield [`${what}, least peer error over own`, gain(BROWSER_BLURS, x, "error"), "≥", 1];
    }
  }
  const bitmap = figuresOf(rows, "bitmap, drawn");
  for (const x of bitmap.xs) {
    yield [
      `a bitmap, σ ${x}, wall time over canvas's`,
      1 / bitmap.gain(/^canvas/, x, "endToEnd"),
      "≤",
      1.5,
    ];
  }
  const { xs, gain } = figuresOf(rows, "JPEG to JPEG");
  for (const x of xs) {
    yield [`JPEG to JPEG, σ ${x}, wall speed over canvas's`, gain("canvas", x, "endToEnd"), "≥", 1];
  }
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* regionGoals(rows) {
  const { best } = figuresOf(rows, "regions");
  for (const x of ["one face", "one of 20 faces", "background"]) {
    const ratio = best("gpublur gpu", x, "frame") / best("gpublur gpu", "whole picture", "frame");
    yield [`GPU frame for ${x}, wall time over the whole picture's`, ratio, "≤", 2];
  }
  for (const who of ["gpublur cpu", "gpublur cpu, one thread"]) {
    const ratio = best(who, "one of 20 faces", "resident") / best(who, "all 20 faces", "resident");
    yield [`${who}, moving one of 20 faces, wall time over blurring all`, ratio, "≤", 0.2];
  }
  const delays = rows.flatMap((row) => (row.test === "cancel" ? (row.worst ?? []) : []));
  if (delays.length) yield ["longest wait for a cancel in ms", Math.max(...delays), "≤", 200];
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* scaleGoals(rows) {
  const { xs, own } = figuresOf(rows, "size");
  const sizes = xs.map(Number);
  for (const x of sizes) {
    yield [`${x} megapixels, working GPU MiB`, own(x, "gpuWorking"), "≤", 512];
    yield [`${x} megapixels, wasm MiB`, own(x, "wasm"), "≤", (12e6 * x) / 2 ** 20 + 256];
  }
  const [first, last] = [Math.min(...sizes), Math.max(...sizes)];
  for (const figure of /** @type {const} */ (["kernel", "endToEnd", "wasm"])) {
    const growth = own(last, figure) / own(first, figure);
    yield [`growth of ${figure} from ${first} to ${last} megapixels`, growth, "≤", last / first];
  }
  const loads = figuresOf(rows, "reloading");
  const [half, , all] = loads.xs.slice(-3);
  for (const figure of /** @type {const} */ (["wasm", "gpu"])) {
    const growth = loads.own(all, figure) - loads.own(half, figure);
    yield [`growth of ${figure} MiB from load ${half} to load ${all}`, growth, "≤", 16];
  }
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* firstGoals(rows) {
  const { xs, own } = figuresOf(rows, "first call");
  for (const x of xs) {
    yield [
      `radius ${x}, first call's wall time over a warm one`,
      own(x, "first") / own(x, "endToEnd"),
      "≤",
      4,
    ];
  }
  const picture = figuresOf(rows, "first picture");
  yield ["first picture, ms after its decoding", picture.own(picture.xs[0], "first"), "≤", 300];
  const slider = figuresOf(rows, "first slide");
  yield ["first slide, 95th percentile in ms", slider.own(slider.xs[0], "p95"), "≤", 50];
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* detectorGoals(rows) {
  /** @type {(input: string, contender: string, figure: Figure) => number} */
  const time = (input, contender, figure) =>
    rows.find((it) => it.test === "faces" && it.input === input && it.contender === contender)?.[
      figure
    ] ?? Number.NaN;
  yield ["faces at 720p on a GPU, ms", time("1280×720", "gpublur gpu", "resident"), "≤", 15];
  yield ["faces in 12 MP on a GPU, ms", time("4000×3000", "gpublur gpu", "resident"), "≤", 60];
  yield [
    "faces in 12 MP on two workers, ms",
    time("4000×3000", "gpublur cpu, two workers", "resident"),
    "≤",
    3000,
  ];
  for (const [x, onCpu] of /** @type {const} */ ([
    ["faces", 15],
    ["background", 20],
  ])) {
    const rate = (/** @type {string} */ who) =>
      1000 /
      figuresOf(
        rows.filter((it) => it.contender === who),
        "a camera's frame",
      ).own(x, "endToEnd");
    yield [`a camera's frames a second on a GPU, ${x}`, rate("gpublur gpu"), "≥", 60];
    yield [`a camera's frames a second on two workers, ${x}`, rate("gpublur cpu"), "≥", onCpu];
  }
  const secrets = (/** @type {string} */ who) =>
    figuresOf(rows, "text").best(who, "secrets", "endToEnd");
  yield ["a screenshot's secrets on a GPU, ms", secrets("gpublur gpu"), "≤", 200];
  yield [
    "a screenshot's secrets on two workers, ms",
    secrets("gpublur cpu, two workers"),
    "≤",
    2500,
  ];
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* videoGoals(rows) {
  const live = figuresOf(rows, "live frames").best("gpublur gpu", 16, "endToEnd");
  yield ["live frames a second", 1000 / live, "≥", 120];
  const { best } = figuresOf(rows, "a frame of a video file");
  const share =
    best("encoding again", "no filter", "endToEnd") / best("gpublur gpu", "σ 16", "endToEnd");
  yield ["a blurred video, wall speed over encoding it again", share, "≥", 0.8];
  const withFaces =
    best("gpublur gpu", "faces", "endToEnd") / best("encoding again", "no filter", "endToEnd");
  yield ["a video with faces, wall time over encoding it again", withFaces, "≤", 1.5];
}

/** @type {(rows: Row[]) => Generator<Goal>} */
function* pageGoals(rows) {
  for (const test of ["slider", "dragged region"]) {
    const { xs, own } = figuresOf(rows, test);
    for (const x of xs) yield [`${test}, ${x}, 95th percentile in ms`, own(x, "p95"), "≤", 20];
  }
  const { xs, own } = figuresOf(rows, "load, blur and save");
  yield [`${xs[0]} megapixels, longest task in ms`, own(xs[0], "longestTask"), "≤", 100];
}

/**
 * The goals that these results bear on. They are set for the full sizes on a real GPU.
 * @param {SuiteResult[]} suites
 * @returns {Table}
 */
export function goalsOf(suites) {
  const rows = suites.flatMap((suite) => suite.rows);
  const body = [
    planeGoals,
    volumeGoals,
    medianGoals,
    wholeJobGoals,
    sweepGoals,
    tripGoals,
    photoKernelGoals,
    pictureGoals,
    cpuGoals,
    cpuPhotoGoals,
    regionGoals,
    detectorGoals,
    videoGoals,
    scaleGoals,
    firstGoals,
    pageGoals,
  ]
    .flatMap((goals) => [...goals(rows)])
    .filter(([, value]) => !Number.isNaN(value))
    .map(([aim, value, sense, bound]) => [
      aim,
      formatNumber(value),
      `${sense} ${formatNumber(bound)}`,
      (sense === "≥" ? value >= bound : value <= bound) ? "met" : "MISSED",
    ]);
  return { title: "Goals", head: ["figure", "measured", "goal", "verdict"], body };
}
