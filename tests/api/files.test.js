// Files in JavaScript: the options for saving, the codecs that load on demand, and a codec's
// isolation from the engine. src/file/tests has the formats themselves.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { PNG } from "pngjs";
import {
  assertRefused,
  assertWorks,
  Engine,
  fixture,
  noisyPixels,
  parseKernel,
} from "./support.js";

/** The tag of Display P3's red primary, which a rebuilt profile has as it was. */
const P3 = fixture("display-p3.icc");
const P3_RED = P3.subarray(P3.readUint32BE(P3.indexOf("rXYZ") + 4)).subarray(0, 20);

const UNCHANGED = { radius: 0 };

/** What a script prints in a process of its own, with `engine` from the package in `folder`. */
function printed(folder, workers, script, flags = []) {
  const source = `
    import { readFileSync } from "node:fs";
    import init, { Engine } from "${new URL("gpublur.js", folder)}";
    const fixture = (name) => readFileSync(new URL(name, "${new URL("../fixtures/files/", import.meta.url)}"));
    await init();
    const engine = await Engine.create({ workers: ${workers} });
    ${script}`;
  const words = [...flags, "--input-type=module", "--eval", source];
  return execFileSync(process.execPath, words, { encoding: "utf8" }).trim().split("\n");
}

/** Asserts that a file holds the fixtures' pattern, to within a lossy format's error. */
async function assertPattern(engine, bytes) {
  const png = await engine.filterFile(bytes, { ...UNCHANGED, format: "png" });
  const { data, width, height } = PNG.sync.read(Buffer.from(png.bytes));
  assert.deepEqual([width, height], [19, 11]);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    for (const [part, level] of [20 + 8 * x, 30 + 12 * y, 200 - 4 * x - 5 * y].entries()) {
      assert.ok(Math.abs(data[4 * pixel + part] - level) <= 14, `at ${x}, ${y}`);
    }
  }
}

for (const workers of [0, 1]) {
  describe(`with ${workers} workers`, async () => {
    const engine = await Engine.create({ workers });

    test("HEIC opens upright, and saves as a JPEG with its profile", async () => {
      const picture = await engine.open(fixture("rgb-lossy-tagged.heic"));
      const { format, lossy, removed, warnings } = picture.info;
      assert.deepEqual(
        [format, lossy, removed, warnings],
        ["jpeg", true, ["EXIF data", "GPS location"], []],
      );
      const { bytes } = await picture.save();
      assert.ok(Buffer.from(bytes).includes(P3_RED));
      await assertPattern(engine, bytes);
    });

    test("a JPEG with three samples across opens", () =>
      assertPattern(engine, fixture("rgb-lossy-3x1.jpg")));

    test("a cut AVIF or HEIC is called cut short", async () => {
      for (const name of ["unread.avif", "rgba-lossy.heic"]) {
        await assertRefused(
          engine.open(fixture(name).subarray(0, -9)),
          /(AVIF|HEIC) file is cut short/,
        );
      }
    });

    test("WebP is lossy on request, with its profile, and then stays so", async () => {
      const { bytes } = await engine.filterFile(fixture("rgb-p3.png"), {
        ...UNCHANGED,
        format: "webp",
        lossy: true,
      });
      await assertPattern(engine, bytes);
      assert.ok(!("ImageData" in globalThis));
      for (const [options, isLossy] of [
        [{ quality: "keep" }, true],
        [{ quality: "keep", lossy: false }, false],
        [{}, true],
        [{ quality: 70 }, true],
      ]) {
        const again = await engine.filterFile(bytes, { ...UNCHANGED, ...options });
        const file = Buffer.from(again.bytes);
        assert.deepEqual(
          [file.includes("VP8 "), again.warnings.length],
          [isLossy, isLossy ? 0 : 1],
        );
        assert.ok(file.includes(P3_RED));
      }
    });

    test("resolution and a JPEG's tables outlast an edit, and maxSide scales it down", async () => {
      const file = fixture("rgb-lossy-dpi.jpg");
      const kept = await engine.filterFile(file, { radius: 1, quality: "keep" });
      // The JFIF segment's unit and densities, and both tables.
      assert.deepEqual(Buffer.from(kept.bytes.subarray(13, 158)), file.subarray(13, 158));
      const small = await engine.filterFile(file, { format: "png", maxSide: 7 });
      const { width, height } = PNG.sync.read(Buffer.from(small.bytes));
      assert.deepEqual([width, height], [7, 4]);
      await assertRefused(engine.filterFile(file, { maxSide: 0 }), /maxSide.*at least 1/);
      await assertRefused(engine.filterFile(file, { quality: "same" }), /1 to 100, or keep/);
    });

    test("opening and saving report progress, and can be cancelled", async () => {
      const picture = await engine.open(noisyPixels(500, 400));
      const { bytes } = await picture.save();
      for (const call of [
        (control) => picture.save(control),
        (control) => engine.open(bytes, control),
      ]) {
        const shares = [];
        await call({ onProgress: (done) => shares.push(done) });
        assert.ok(shares.length > 10 && shares.at(-1) === 1);
        assert.deepEqual(
          shares,
          [...new Set(shares)].sort((a, b) => a - b),
        );

        const controller = new AbortController();
        const cancelled = call({ signal: controller.signal, onProgress: () => controller.abort() });
        await assert.rejects(cancelled, { name: "AbortError" });
        const fault = new Error("in onProgress");
        await assert.rejects(call({ onProgress: () => assert.fail(fault) }), fault);
      }
      assert.deepEqual((await picture.save()).bytes, bytes);
    });

    test("the caller may reuse a file's array at once", async () => {
      const bytes = new Uint8Array(fixture("rgb-lossy-tagged.heic"));
      const opening = engine.open(bytes.buffer);
      bytes.fill(0);
      assert.deepEqual((await opening).info.shape, [11, 19]);
    });

    test("a codec that traps fails alone", () => {
      // The picture fits in 256 MiB of wasm, but the WebP encoder's copies of it do not.
      const script = `
        const small = await engine.open(fixture("rgb.png"));
        const side = 8000;
        const large = await engine.open({ data: new Uint8Array(side * side), width: side, height: side, channels: 1 });
        console.log(await large.save({ format: "webp" }).catch((error) => error.message));
        await small.filter({ radius: 1 });
        console.log((await small.save()).extension, (await large.save({ format: "pnm" })).bytes.length);`;
      const lines = printed(new URL("../../pkg/", import.meta.url), workers, script, [
        "--wasm-max-mem-pages=4096",
      ]);
      assert.match(lines[0], /codec failed on it, or ran out of memory/);
      assert.equal(lines[1], "png 64000017");
    });
  });
}

test("a worker that answers after it was stopped is not used again", async () => {
  const engine = await Engine.create({ workers: 1 });
  const picture = await engine.open(noisyPixels(800, 800));
  await picture.save({ format: "jpeg" });
  const controller = new AbortController();
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (job, transfer) {
    postMessage.call(this, job, transfer);
    if (job.request) controller.abort();
  };
  await assert.rejects(picture.save({ format: "jpeg", signal: controller.signal }));
  Worker.prototype.postMessage = postMessage;
  // The answer and the end of its grace both wait for this thread, and timers come first.
  await new Promise(setImmediate);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
  await new Promise((resolve) => setTimeout(resolve, 50));
  assert.deepEqual((await engine.open(fixture("rgb.png"))).info.shape, [11, 19]);
});

test("a program that moves only the main wasm has the common formats, and is told of the others", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "gpublur-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const filter = (path) => !/heavy|webp_enc|cpu-worker/.test(path);
  cpSync(new URL("../../pkg/", import.meta.url), folder, { recursive: true, filter });
  const script = `
    for (const name of ["rgb.png", "rgb-lossy.jpg", "rgb-palette.gif", "rgb.bmp", "rgb.ppm", "cube.npy"]) {
      console.log((await engine.filterFile(fixture(name), { lossy: false })).extension);
    }
    for (const name of ["rgba-lossy.heic", "rgb-lzw.tif", "rgb.webp"]) {
      console.log(await engine.open(fixture(name)).catch((error) => error.message));
    }
    console.log(await engine.filterFile(fixture("rgb.png"), { format: "webp", lossy: true }).catch((error) => error.message));`;
  const lines = printed(pathToFileURL(`${folder}/`), 1, script);
  assert.deepEqual(lines.slice(0, -4), ["png", "jpg", "png", "png", "ppm", "npy"]);
  for (const line of lines.slice(-4)) assert.match(line, /codec for this file could not be loaded/);
});

test("a kernel's text past the limit is refused before it reaches wasm", async () => {
  const engine = await Engine.create();
  const kernel = "1\n".repeat(40e6);
  assert.throws(() => parseKernel(kernel), /80 MB; the limit is 32 MB/);
  await assertRefused(
    engine.filterArray(new Float32Array(1), [1, 1], { kernel }),
    /the limit is 32 MB/,
  );
  await assertWorks(engine);
});

test("a picture gives its own levels for a colour of sRGB", async () => {
  const engine = await Engine.create();
  const picture = await engine.open(fixture("rgb-p3.png"));
  assert.equal(await picture.storedColor("#FF0000"), "#ea3323");
  await assert.rejects(picture.storedColor("red"), /#rrggbb/);
  await engine.close();
});
