// Runs one suite, and posts each row as it comes. A worker of its own gives the suite a fresh wasm
// memory and fresh devices, and can be stopped.

import { messageOf, recorder } from "./measure/record.js";

/** @type {Record<string, () => Promise<{ default: import("./types.js").Suite }>>} */
const SUITES = {
  ranking: () => import("./suites/ranking.js"),
  first: () => import("./suites/first.js"),
  radius: () => import("./suites/radius.js"),
  separable: () => import("./suites/separable.js"),
  volume: () => import("./suites/volume.js"),
  heat: () => import("./suites/heat.js"),
  median: () => import("./suites/median.js"),
  cpuMedian: () => import("./suites/cpu-median.js"),
  sweep: () => import("./suites/sweep.js"),
  trip: () => import("./suites/trip.js"),
  choice: () => import("./suites/choice.js"),
  photo: () => import("./suites/photo.js"),
  jpeg: () => import("./suites/jpeg.js"),
  vips: () => import("./suites/vips.js"),
  cpu: () => import("./suites/cpu.js"),
  rgba: () => import("./suites/rgba.js"),
  regions: () => import("./suites/regions.js"),
  faces: () => import("./suites/faces.js"),
  text: () => import("./suites/text.js"),
  video: () => import("./suites/video.js"),
  cancel: () => import("./suites/cancel.js"),
  memory: () => import("./suites/memory.js"),
  scale: () => import("./suites/scale.js"),
};

addEventListener("message", async ({ data: { suite, sizes } }) => {
  try {
    const { default: run } = await SUITES[suite]();
    await run(
      sizes,
      recorder((row) => postMessage({ row })),
    );
    postMessage({});
  } catch (error) {
    postMessage({ failure: messageOf(error) });
  }
});
