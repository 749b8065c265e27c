// JavaScript, Rust, the command and the page give the same pixels and warning codes for each hiding job.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import init, { Engine } from "../../pkg/gpublur.js";
import { expect, test } from "./app.js";
import { ffmpeg, framesOf } from "./clips.js";
import { CASES, SIZE } from "./hiding-cases.js";
import { expectPixels, file, outside, pixel, pngFile } from "./pictures.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** `cargo test` builds the command and the example there. */
const BUILT = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug");

const run = (program, words) =>
  execFileSync(join(BUILT, program), words, { cwd: ROOT, encoding: "utf8", stdio: "pipe" });

const regionOf = ([x, y, right, bottom, sigma]) => ({
  ...{ shape: "rectangle", x, y, width: right - x, height: bottom - y },
  ...(sigma && { blur: { sigma } }),
});

/** Each takes a case with its `input` and `output` paths, and gives the saved bytes and the codes. */
const FRONT_ENDS = {
  async JavaScript({ input, faces, boxes }) {
    await init();
    const engine = await Engine.create();
    const options = { faces, regions: boxes?.map(regionOf) };
    const { bytes, warningCodes } = await engine.filterFile(readFileSync(input), options);
    await engine.close();
    return { bytes, codes: warningCodes };
  },

  Rust({ input, output, faces, boxes = [] }) {
    const words = boxes
      .map(regionOf)
      .map(({ x, y, width, height, blur }) =>
        [x, y, width, height, ...(blur ? [blur.sigma] : [])].join(),
      );
    const printed = run("examples/hide", [input, output, ...(faces ? ["faces"] : []), ...words]);
    return { bytes: readFileSync(output), codes: printed.match(/^\S+/gm) ?? [] };
  },

  command({ input, output, faces, boxes }) {
    const regions = boxes ? ["--regions", JSON.stringify(boxes.map(regionOf))] : [];
    const flags = ["--force", "--json", ...(faces ? ["--faces"] : []), ...regions];
    const { warningCodes } = JSON.parse(run("gpublur", [input, "-o", output, ...flags]));
    return { bytes: readFileSync(output), codes: warningCodes };
  },

  async page({ input, faces, boxes }, app) {
    await app.start(file("input.png", readFileSync(input)));
    if (boxes) await app.use("Rectangle");
    for (const [left, top, right, bottom, sigma] of boxes ?? []) {
      await app.drag(SIZE, [left, top], [right, bottom]);
      if (sigma) await app.strength.fill("20");
    }
    if (faces) {
      await app.use("Hide faces");
      await expect(app.status).toContainText(/Found \w+ face/);
    }
    const { bytes } = await app.download();
    await expect(app.status).toContainText("Saved");
    const notices = app.page.locator("[data-code]");
    return { bytes, codes: await notices.evaluateAll((all) => all.map((it) => it.dataset.code)) };
  },
};

function encode(frames) {
  if (frames.length === 1) return pngFile(frames[0]).buffer;
  const raw = `-f rawvideo -pix_fmt rgba -s ${SIZE.width}x${SIZE.height} -r 10 -i IN -f apng`;
  return ffmpeg(raw, "png", Buffer.concat(frames.map(({ data }) => data)));
}

/** The largest step in colour between neighbours in a box, whatever their alpha. */
function detailIn(frame, [left, top, right, bottom]) {
  let most = 0;
  for (let y = top; y < bottom - 1; y++) {
    for (let x = left; x < right - 1; x++) {
      for (const next of [pixel(frame, x + 1, y), pixel(frame, x, y + 1)]) {
        const steps = pixel(frame, x, y).map((level, at) => Math.abs(level - next[at]));
        most = Math.max(most, ...steps.slice(0, 3));
      }
    }
  }
  return most;
}

for (const job of CASES) {
  test(`every front end agrees on ${job.name}`, async ({ app }, { outputDir }) => {
    mkdirSync(outputDir, { recursive: true });
    const [input, output] = ["input.png", "output.png"].map((name) => join(outputDir, name));
    writeFileSync(input, encode(job.frames));
    let first;
    for (const [name, frontEnd] of Object.entries(FRONT_ENDS)) {
      await test.step(name, async () => {
        const { bytes, codes } = await frontEnd({ ...job, input, output }, app);
        const frames = framesOf(Buffer.from(bytes), SIZE);
        first ??= frames;
        expect([codes, frames.length]).toEqual([job.codes, job.frames.length]);
        for (const [index, frame] of frames.entries()) {
          expectPixels(frame, first[index]);
          for (const secret of job.secrets) {
            expect(detailIn(job.frames[index], secret)).toBeGreaterThan(60);
            expect(detailIn(frame, secret)).toBeLessThanOrEqual(8);
          }
          // A face's ellipse lies right of this strip, and above the lowest rows.
          const hidden = job.codes.includes("no-face") || !job.faces ? [] : [[50, 0, 160, 100]];
          const where = outside(...hidden, ...job.secrets, ...(job.boxes ?? []));
          expectPixels(frame, job.frames[index], { levels: 0, where });
        }
      });
    }
  });
}
