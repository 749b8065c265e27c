import { withEngine, withPicture } from "../contenders/gpublur.js";
import { Site } from "../contenders/site.js";
import { LEVEL_TOLERANCE, pictureError } from "../measure/check.js";
import { percentile, timeOnce } from "../measure/clock.js";
import { blockPicture, pamFile } from "../measure/inputs.js";
import { manhattan } from "../measure/stencils.js";

/** @import { Engine } from "gpublur" */
/** @import { Recorder, Sizes } from "../types.js" */

/** The radii that a hasty hand passes in one frame. */
const HASTY_STRIDE = 5;
const SAVED_RADIUS = 16;

/**
 * A PNG file, and a check of what the page saves from it.
 * @param {Engine} engine
 * @param {number} megapixels
 */
async function photo(engine, megapixels) {
  const pixels = blockPicture(megapixels, "translucent");
  const { bytes } = await engine.filterFile(pamFile(pixels), { radius: 0, format: "png" });
  return {
    file: new File([bytes], `${megapixels}.png`),
    /** @type {(saved: Blob, radius: number) => Promise<{ error: number, tolerance: number }>} */
    async check(saved, radius) {
      const file = new Uint8Array(await saved.arrayBuffer());
      const { data } = await withPicture(engine, file, (picture) => picture.read("original"));
      const { error } = pictureError(pixels, data, manhattan(radius), "renormalize");
      return { error, tolerance: LEVEL_TOLERANCE };
    },
  };
}

/**
 * Makes one move on every animation frame, whether or not the page has kept up.
 * @template T
 * @param {Site} site
 * @param {T[]} places
 * @param {(place: T) => void} move
 */
async function follow(site, places, move) {
  const before = site.frames.length;
  for (const place of places) {
    await site.nextAnimationFrame();
    move(place);
  }
  await site.untilFrames(before + places.length);
  const delays = site.frames.slice(before).map((frame) => frame.duration);
  const slowest = [...delays.keys()].sort((a, b) => delays[b] - delays[a]).slice(0, 5);
  return {
    median: percentile(delays, 0.5),
    p95: percentile(delays, 0.95),
    worst: percentile(delays, 1),
    note: `slowest at move ${slowest.map((index) => index + 1).join(", ")}`,
  };
}

/**
 * Draws twenty ellipses, and drags the last one round the picture, over the others.
 * @param {Site} site
 * @param {number} moves
 */
async function dragRegion(site, moves) {
  site.click("[data-tool=ellipse]");
  let corner = [0, 0];
  for (let face = 0; face < 20; face++) {
    corner = [0.15 + 0.145 * (face % 5), 0.18 + 0.17 * Math.floor(face / 5)];
    site.point("pointerdown", corner);
    const end = [corner[0] + 0.07, corner[1] + 0.1];
    site.point("pointermove", end);
    site.point("pointerup", end);
    await site.untilSettled();
  }
  const [x, y] = [corner[0] + 0.035, corner[1] + 0.05];
  const path = Array.from({ length: moves }, (_, move) => {
    const turn = 0.2 + (2 * Math.PI * move) / moves;
    return [x + 0.25 * (Math.cos(turn) - 1), y - 0.25 * Math.abs(Math.sin(turn))];
  });
  site.click("[data-tool=move]");
  await new Promise((resolve) => setTimeout(resolve, 100));
  site.point("pointerdown", [x, y]);
  const delays = await follow(site, path, (place) => site.point("pointermove", place));
  site.point("pointerup", path[moves - 1]);
  return delays;
}

/**
 * Watches the main thread, which the frame shares with this page. Browsers report only tasks of
 * 50 ms or more, and some none; the longest wait of a fast timer bounds them all.
 * @template T
 * @param {Site} site
 * @param {() => Promise<T>} run
 */
async function watchMainThread({ realm }, run) {
  // The task that is running is the benchmark's own, and must end first.
  await new Promise((resolve) => setTimeout(resolve));
  /** @type {PerformanceEntry[]} */
  const tasks = [];
  const observer = new realm.PerformanceObserver((list) => tasks.push(...list.getEntries()));
  observer.observe({ type: "longtask" });
  let longestStall = 0;
  let last = performance.now();
  const timer = setInterval(() => {
    longestStall = Math.max(longestStall, performance.now() - last);
    last = performance.now();
  });
  try {
    const value = await run();
    const durations = [...tasks, ...observer.takeRecords()].map((task) => task.duration);
    const reported = PerformanceObserver.supportedEntryTypes.includes("longtask");
    return { value, longestStall, longestTask: reported ? Math.max(0, ...durations) : undefined };
  } finally {
    clearInterval(timer);
    observer.disconnect();
  }
}

/** @type {(sizes: Sizes, record: Recorder, ended: AbortSignal) => Promise<void>} */
export default function page({ photoMegapixels, largeMegapixels, sliderRadius }, record, ended) {
  return withEngine({ backend: "cpu", workers: 0 }, async (engine) => {
    const usual = await photo(engine, photoMegapixels);
    const large = await photo(engine, largeMegapixels);
    const site = await Site.open(ended);
    const contender = "gpublur";

    const first = { test: "first picture", input: "RGBA PNG", contender, x: photoMegapixels };
    await record(first, async () => ({ first: await site.load(usual.file) }));
    const up = Array.from({ length: sliderRadius }, (_, i) => i + 1);
    const input = `radii 1 to ${sliderRadius} on ${photoMegapixels} megapixels of RGBA`;
    /** @param {number[]} radii */
    const slide = async (radii) => ({
      ...(await follow(site, radii, (radius) => site.slideTo(radius))),
      ...(await usual.check(await site.download(), radii[radii.length - 1])),
    });
    const hasty = up.filter((radius) => radius % HASTY_STRIDE === 0).slice(1);
    await record({ test: "first slide", input, contender, x: "up" }, () => slide(hasty));
    for (const [x, radii] of Object.entries({
      up,
      down: up.toReversed().slice(1),
      "up again": up.slice(1),
    })) {
      await record({ test: "slider", input, contender, x }, () => slide(radii));
    }

    const dragged = {
      test: "dragged region",
      input: `${photoMegapixels} megapixels of RGBA`,
      contender,
    };
    await record({ ...dragged, x: "one of 20 faces" }, async () => ({
      ...(await dragRegion(site, sliderRadius)),
      ...(await site.verify()),
    }));
    // The page would bring these regions back in the next run.
    for (const button of ["#region-all", "#region-delete"]) site.click(button);

    const what = { test: "load, blur and save", input: "RGBA PNG", contender, x: largeMegapixels };
    await record(what, async () => {
      const { value, ...longest } = await watchMainThread(site, () =>
        timeOnce(async () => {
          await site.load(large.file);
          await site.showRadius(SAVED_RADIUS);
          return site.download();
        }),
      );
      return { ...longest, endToEnd: value.ms, ...(await large.check(value.value, SAVED_RADIUS)) };
    });
  });
}
