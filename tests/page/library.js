// The fixture of the tests that use the package in an empty page.

import { fileURLToPath } from "node:url";
import { test as base, expect } from "./app.js";
import { startHost } from "./server.js";

export { expect };

export const PACKAGE = fileURLToPath(new URL("../../pkg", import.meta.url));

/** Runs in the page, and leaves there the package and the means to compare with the reference. */
export async function load() {
  const { default: init, Engine, verify } = await import("./gpublur.js");
  await init();
  const serial = await Engine.create({ backend: "serial" });
  Object.assign(globalThis, {
    Engine,
    verify,
    noise: (length) => Float32Array.from({ length }, (_, i) => Math.abs(Math.sin(i * i))),
    /** The backend that ran, and whether it kept the tolerance. */
    async check(engine, ...job) {
      const { data, backend, warnings } = await engine.filterArray(...job);
      const expected = (await serial.filterArray(...job)).data;
      const isRight = expected.every((value, i) => Math.abs(value - data[i]) <= 1e-5);
      return { backend, isRight, warnings };
    },
    photo(width, height) {
      const image = new ImageData(width, height);
      const { data } = image;
      for (let i = 0; i < data.length; i++) {
        data[i] = i % 4 === 3 ? 255 : (Math.imul(i, i + 12_345) >>> 9) & 255;
      }
      return image;
    },
    /** The same for an image, which is held to the reference by Verify. */
    async checkImage(engine, original, options) {
      const { image, backend, warnings } = await engine.filterImageData(original, options);
      const { passed } = await verify({ original, result: image, options });
      return { backend, isRight: passed, warnings };
    },
  });
}

export const test = base.extend({
  page: async ({ page }, use) => {
    const host = await startHost(PACKAGE);
    await page.route(host.url, (route) => route.fulfill({ contentType: "text/html", body: "" }));
    await page.goto(host.url);
    await page.evaluate(load);
    await use(page);
    host.stop();
  },
});
