// Runs each `js` sample of the README and the manual against the installed package.
//
// - One that imports from "node:" runs in Node, and any other on a page that has a canvas.
// - One that imports nothing is given the library's exports and an open `engine`.
// - photo.png, photo.jpg, clip.mp4 and clip.gif lie beside it.
// - `// → text` at the end of a line is what that line must log.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchChromium, SOFTWARE_GPU } from "../../scripts/chromium.js";
import { npmProject, pack, REPOSITORY, run, serve } from "../install/project.js";
import { ffmpeg, PATTERN } from "../page/clips.js";

const DOCUMENTS = ["README.md", "docs/javascript.md", "docs/video.md", "docs/warnings.md"];
const PRELUDE = `
  import init, { Engine, limits, parseKernel, verify, weights } from "gpublur";
  await init();
  const engine = await Engine.create();`;
const imports = {
  gpublur: "./node_modules/gpublur/gpublur.js",
  "gpublur/slim": "./node_modules/gpublur/slim/gpublur.js",
  "gpublur/video": "./node_modules/gpublur/video.js",
};
const PAGE = `<!doctype html>
  <script type="importmap">${JSON.stringify({ imports })}</script>
  <link rel="icon" href="data:,">
  <canvas width="320" height="240" style="background: conic-gradient(red, blue, lime)"></canvas>`;

const folder = npmProject(pack());
writeFileSync(join(folder, "index.html"), PAGE);
writeFileSync(join(folder, "clip.mp4"), ffmpeg(`${PATTERN} -pix_fmt yuv420p`, "mp4"));
writeFileSync(join(folder, "clip.gif"), ffmpeg(PATTERN, "gif"));
const url = `${await serve(folder)}index.html`;
const browser = await launchChromium([
  ...SOFTWARE_GPU,
  "--use-fake-device-for-media-stream",
  "--use-fake-ui-for-media-stream",
]);
after(() => browser.close());

const page = await browser.newPage();
await page.goto(url);
for (const name of ["photo.png", "photo.jpg"]) {
  await page.locator("canvas").screenshot({ path: join(folder, name) });
}

async function runOnPage(file) {
  await page.goto(url);
  return page.evaluate(async (file) => {
    const lines = [];
    console.log = (...values) => lines.push(values.join(" "));
    await import(`./${file}`);
    return lines;
  }, file);
}

for (const document of DOCUMENTS) {
  const text = readFileSync(join(REPOSITORY, document), "utf8");
  const samples = [...text.matchAll(/^```(?:js|javascript)\n(.*?)^```/gms)];
  test(`${document} has samples`, () => assert.ok(samples.length > 0));

  for (const { 1: code, index } of samples) {
    const line = text.slice(0, index).split("\n").length;
    test(`${document}, line ${line}`, { timeout: 60_000 }, async () => {
      const file = `${document.replace(/\W/g, "-")}-${line}.js`;
      writeFileSync(join(folder, file), /^import /m.test(code) ? code : `${PRELUDE}{\n${code}}`);
      const logged = code.includes('from "node:')
        ? run(folder, process.execPath, file).split("\n")
        : await runOnPage(file);
      for (const [, promised] of code.matchAll(/\/\/ → (.*)$/gm)) {
        assert.ok(logged.includes(promised), `"${promised}" is not in ${JSON.stringify(logged)}`);
      }
    });
  }
}

test("the camera example shows frames", { timeout: 60_000 }, async () => {
  await page.goto(`${await serve(REPOSITORY)}examples/camera.html`);
  await page.getByText("Hiding faces on the cpu").waitFor();
  const [, green] = await page.locator("video").evaluate(async (video) => {
    // A camera starts with a black frame.
    for (let frame = 0; frame < 3; frame++) {
      await new Promise((shown) => video.requestVideoFrameCallback(shown));
    }
    const pen = new OffscreenCanvas(640, 480).getContext("2d");
    pen.drawImage(video, 0, 0);
    return pen.getImageData(9, 400, 1, 1).data;
  });
  // Chromium's made-up camera is green.
  assert.ok(green > 100);
});
