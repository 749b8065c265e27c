// The main job: open a picture, blur it, verify it, save it.

import { expect, test } from "./app.js";
import {
  box,
  expectPixels,
  file,
  filtered,
  manhattan,
  noise,
  picture,
  pixel,
  pngFile,
  readPng,
} from "./pictures.js";

const image = noise();

test("uploads, blurs, verifies and downloads @gpu @hardware", async ({ app, page }) => {
  await app.visit();
  // No step waits for the one before it, as a quick visitor would not.
  await page.locator("input[type=file]").setInputFiles(pngFile(image));
  await app.radius.fill("3");
  await page.getByRole("button", { name: "Verify" }).click();
  await expect(app.status).toContainText("Verified on all 6,144 pixels");
  await expect(page.locator("#verdict")).toContainText(
    /Largest error[\d.e-]+RMS error[\d.e-]+Tolerance[\d.]+/,
  );
  await expect(page.getByRole("img", { name: "Map of the difference" })).toBeVisible();
  await app.expectBackend();

  const { name, bytes } = await app.download();
  expect(name).toBe("noise-blurred.png");
  expectPixels(readPng(bytes), filtered(image, manhattan, 3));
  await expect(app.alert).toBeEmpty();

  await app.radius.fill("0");
  await expect(app.status).not.toContainText("Verified");
  expectPixels(await app.saved(), image, { levels: 0 });
});

test("the first screen invites a picture, and a click says why it runs on the CPU", async ({
  app,
  page,
}) => {
  await app.visit();
  await app.expectBackend();
  const driverTalk = page.getByText(/On the CPU.*(WebGPU|adapter)/);
  await expect(driverTalk).toBeHidden();
  await app.unfold("How it ran");
  await expect(driverTalk).toBeVisible();
  const shown = await app.shown({ width: 400, height: 300 });
  expect(new Set(new Uint32Array(Uint8Array.from(shown.data).buffer)).size).toBeGreaterThan(1000);
  for (const name of [/radius/i, /verify/i, /download/i]) {
    const named = page.getByLabel(name).or(page.getByRole("button", { name }));
    await expect(named).toHaveCount(1);
  }

  await expect(app.button("Download")).not.toHaveClass(/primary/);
  const choosing = page.waitForEvent("filechooser");
  await app.button("Choose a picture").click();
  await (await choosing).setFiles(pngFile(image));
  await expect(app.button("Choose a picture")).toBeHidden();
  await expect(app.button("Download")).toHaveClass(/primary/);
});

test("the radius suits the picture's size until the visitor or a link chooses one", async ({
  app,
  page,
}) => {
  const wide = noise(1600, 4);
  await app.start(wide, "filter=box");
  await expect(app.radius).toHaveValue("20");
  expectPixels(await app.saved(), filtered(wide, box, 20));
  await expect(page).toHaveURL(/v=1&filter=box&radius=auto$/);
  await page.reload();
  await app.upload(pngFile(noise(800, 4)));
  await expect(app.radius).toHaveValue("10");

  await app.radius.fill("5");
  await app.upload(pngFile(wide));
  expectPixels(await app.saved(), filtered(wide, box, 5));
  // Release 0.1.0 left a radius of 5 out of its links.
  await app.start(wide, "v=1&filter=box");
  expectPixels(await app.saved(), filtered(wide, box, 5));
});

test("the slider moves in ones at its low end, and ends at 500", async ({ app }) => {
  await app.start(image);
  await app.field("Size").press("Home");
  for (let radius = 1; radius <= 10; radius++) {
    await app.press("ArrowRight");
    await expect(app.radius).toHaveValue(String(radius));
  }
  expect(Number(await app.field("Size").getAttribute("max"))).toBeLessThan(100);
  await app.press("End");
  await expect(app.radius).toHaveValue("500");
});

test("the newest slider value wins, and each is timed to its frame @gpu @hardware", async ({
  app,
  page,
}) => {
  await app.start(image);
  const places = [1, 79, 29, 60, 9, 2];
  const radii = [1, 500, 40, 200, 9, 2];
  await app.field("Size").evaluate((slider, values) => {
    for (const value of values) {
      slider.value = value;
      slider.dispatchEvent(new Event("input"));
    }
  }, places);
  await expect(app.radius).toHaveValue("2");
  const timed = () =>
    performance.getEntriesByName("gpublur:frame").map(({ detail }) => detail.radius);
  await expect.poll(() => page.evaluate(timed)).toEqual(radii);
  await app.button("Compare").click();
  await app.button("100%").click();
  expectPixels(await app.shown(image), filtered(image, manhattan, 2));
});

test("takes a radius far beyond the slider and the picture, and greyscale", async ({ app }) => {
  const small = noise(12, 9);
  await app.start(small);
  await app.radius.fill("4096");
  expectPixels(await app.saved(), filtered(small, manhattan, 12));

  await app.radius.fill("0");
  await app.field("Greyscale").check();
  const grey = picture(12, 9, (x, y) => {
    const [red, green, blue] = pixel(small, x, y);
    return Array(3).fill(Math.round(0.2126 * red + 0.7152 * green + 0.0722 * blue));
  });
  expectPixels(await app.saved(), grey);
});

test("opens a dropped picture, a pasted one and one from another frame", async ({ app, page }) => {
  await app.visit("radius=0");
  const ways = [["drop"], ["paste"], ["drop", "from a frame"]];
  for (const [seed, [way, isFromFrame]] of ways.entries()) {
    const sent = noise(8, 8, seed + 1);
    await page.evaluate(
      ([way, isFromFrame, bytes]) => {
        const sender = isFromFrame
          ? document.body.appendChild(document.createElement("iframe")).contentWindow
          : window;
        const data = new DataTransfer();
        data.items.add(new sender.File([Uint8Array.from(bytes)], "sent.png"));
        dispatchEvent(
          way === "drop"
            ? new DragEvent(way, { dataTransfer: data })
            : new ClipboardEvent(way, { clipboardData: data }),
        );
      },
      [way, isFromFrame, [...pngFile(sent).buffer]],
    );
    expectPixels(await app.saved(), sent, { levels: 0 });
  }
});

test("bad input is named, and the last good picture and radius stay", async ({ app }) => {
  await app.start(image, "radius=2");
  for (const [bad, cause] of [
    [file("<i>empty.png", ""), /“<i>empty\.png”.*empty/],
    [file("paper.png", "%PDF-1.7\n1 0 obj\n"), /PDF/],
    [file("half.png", pngFile(image).buffer.subarray(0, 4000)), /cut short|incomplete|truncated/],
    [file("notes.png", "only some words"), /not an? (image|picture)|not.*recogni/i],
  ]) {
    await app.upload(bad);
    await expect(app.alert).toHaveText(cause);
  }
  for (const [radius, cause] of [
    ["-1", /negative/],
    ["2.5", /whole number/],
    ["99999", /at most/],
  ]) {
    await app.radius.fill(radius);
    await expect(app.alert).toHaveText(cause);
  }
  expectPixels(await app.saved(), filtered(image, manhattan, 2));
  await app.radius.fill("2");
  await expect(app.alert).toBeEmpty();
});

test("charts each stage, with the speed-up @gpu", async ({ app, page, backend }) => {
  await app.start(image);
  await app.download();
  const onGpu = backend === "gpu" ? ["Upload", "GPU kernel", "Read-back"] : [];
  for (const stage of ["Decode", "Encode", "CPU", "Serial", ...onGpu]) {
    await expect(page.getByRole("row", { name: stage })).toContainText(/\d m?s.*MP\/s/);
  }
  await expect(page.locator("#adapter")).toContainText(/Median of \d+ runs.*from .* to /);
  await expect(page.locator("#speed-up")).toContainText(
    backend === "gpu" ? /serial speed, and .*× with transfers/ : /× the serial speed/,
  );
  await expect(page.locator("#adapter")).toContainText(backend === "gpu" ? "software" : "the CPU");
});

test("a result with one wrong pixel is not verified", async ({ app, page }) => {
  await app.start(image);
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message, transfer) {
      if (message.method === "verify") message.argument.evidence.result.data[400] ^= 128;
      postMessage.call(this, message, transfer);
    };
  });
  await app.button("Verify").click();
  await expect(app.status).toContainText("The check failed");
  await expect(page.locator("#verdict")).toContainText(/Largest error12[789]/);
});

test("a long check takes a sample, and the full one can be cancelled", async ({ app, page }) => {
  await app.start(noise(700, 500), "radius=400");
  await app.button("Verify").click();
  await expect(app.status).toContainText(/Verified on a sample of [\d,]+ of the 350,000 pixels/);
  await expect(page.getByRole("row", { name: "Serial" })).toContainText("≈");

  await app.button("Check all pixels").click();
  await expect(page.getByRole("progressbar")).toHaveAttribute("value");
  await app.button("Cancel").click();
  await expect(app.status).toHaveText("Cancelled.");
  await expect(page.getByRole("progressbar")).toBeHidden();
  await expect
    .poll(() => page.workers().some((worker) => worker.url().endsWith("worker/verify.js")))
    .toBe(false);
});

test("a long blur shows progress and can be cancelled", async ({ app, page }) => {
  const large = noise(600, 400);
  await app.start(large, "filter=box&radius=1");
  await app.unfold("Filter");
  await app.field("Steps").fill("100000");
  await expect(page.getByRole("progressbar", { name: "Blurring" })).toBeVisible();
  await app.button("Cancel").click();
  await expect(app.status).toContainText("does not show these settings");
  await app.field("Steps").fill("1");
  expectPixels(
    await app.saved(),
    filtered(large, () => 1, 1),
  );
});

test("recovers from a worker that crashes, and from one that vanishes @gpu", async ({
  app,
  page,
}) => {
  await app.start(image, "radius=2");
  const crash = () =>
    void setTimeout(() => reportError(new WebAssembly.RuntimeError("unreachable")));
  const vanish = () => void setTimeout(() => self.close());
  for (const fault of [crash, vanish]) {
    const worker = page.workers().findLast((each) => each.url().endsWith("/worker/engine.js"));
    await worker.evaluate(fault);
    await expect(app.status).toContainText("restarted");
    expectPixels(await app.saved(), filtered(image, manhattan, 2));
    await app.button("Dismiss the notices").click();
  }
});

test("lists the devices, and runs on the one chosen @gpu-only", async ({ app, page }) => {
  await page.goto(app.url);
  await app.upload(pngFile(image));
  const ran = page.locator("#timings-summary");
  await expect(ran).toHaveText(/^CPU/);
  await app.unfold("Device");
  await page.getByText("Features and limits").first().click();
  await expect(page.locator("#device-list")).toContainText(/max_?buffer_?size/i);

  for (const [choice, label, link] of [
    [/software/, /^GPU/, /backend=gpu&adapters=/],
    [/^Serial/, /^Serial/, /backend=serial/],
  ]) {
    await page.getByRole("radio", { name: choice }).first().check();
    await expect(ran).toHaveText(label);
    await expect(page).toHaveURL(link);
    expectPixels(await app.saved(), filtered(image, manhattan, 5));
  }
});

test("the GPU's ranking is kept for the next visit @hardware-only", async ({ app, page }) => {
  const kept = () => page.evaluate(() => JSON.parse(localStorage["gpublur.ranking"]));
  await app.start(noise());
  let radius = 0;
  await expect(async () => {
    await app.radius.fill(String(++radius));
    await app.settled();
    // A change interrupts the timing, so on a busy machine the pauses must grow.
    await page.waitForTimeout(5000 * radius);
    expect((await kept()).ranking).toContain('"speed"');
  }).toPass();

  const item = await kept();
  expect(item.v).toBe(1);
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...call) {
      if (call[0].method === "start") globalThis.handedOver = call[0].argument.ranking;
      postMessage.apply(this, call);
    };
  });
  for (const [browser, isKept] of [
    [item.browser, true],
    ["an older browser", false],
  ]) {
    await page.goto(`${app.url}manifest.webmanifest`);
    const text = JSON.stringify({ ...item, browser });
    await page.evaluate((text) => localStorage.setItem("gpublur.ranking", text), text);
    await app.start(noise());
    expect(await page.evaluate(() => handedOver)).toBe(isKept ? item.ranking : "");
  }
});
