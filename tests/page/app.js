// The fixtures of the page's tests, and the page as a visitor works it.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";
import { asHardware, inEngineWorker, stallingOnFft } from "./drivers.js";
import { pngFile, readPng } from "./pictures.js";
import { startHost } from "./server.js";

export { expect };

export const SITE =
  process.env.GPUBLUR_SITE ?? fileURLToPath(new URL("../../dist", import.meta.url));

/** The page shows no pixel larger than this. */
const LARGEST_SCALE = 64;

export const PHONE = {
  viewport: { width: 375, height: 667 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};

export class App {
  constructor(page, host, backend, hasTouch) {
    Object.assign(this, { page, host, url: host.url, backend, hasTouch });
    this.downloads = [];
    page.on("download", (download) => this.downloads.push(download));
    this.stage = page.getByRole("application", { name: "Picture" });
    this.radius = page.getByLabel("Radius");
    this.strength = page.getByLabel("Strength");
    this.status = page.getByRole("status");
    this.alert = page.getByRole("alert");
    this.regions = page.getByRole("button", { name: /^Region \d/ });
  }

  button = (name) => this.page.getByRole("button", { name, exact: true });
  field = (name) => this.page.getByLabel(name, { exact: true });
  unfold = (name) => this.page.locator("summary", { hasText: new RegExp(`^${name}`) }).click();
  settled = () => expect(this.stage).toHaveAttribute("aria-busy", "false");

  /** Left alone, the page prefers the CPU to a software adapter, so the GPU is asked for. */
  async visit(query = "") {
    const search = [query, this.backend === "gpu" && "backend=gpu"].filter(Boolean).join("&");
    await this.page.goto(search ? `${this.url}?${search}` : this.url);
  }

  async upload(files) {
    await this.page.locator("input[type=file]").setInputFiles(files);
    await this.settled();
  }

  /** Visits the page, and chooses files before the wasm arrives. So the sample, which costs more
   * than most tests, is never drawn. */
  async open(files, query) {
    let sendWasm;
    this.host.wasmHold = new Promise((resolve) => {
      sendWasm = resolve;
    });
    await this.visit(query);
    await this.page.locator("input[type=file]").setInputFiles(files);
    sendWasm();
    await this.settled();
  }

  /** Visits the page and opens a picture, on the backend under test. */
  async start(image, query) {
    await this.open(image.buffer ? image : pngFile(image), query);
    await this.expectBackend();
  }

  expectBackend() {
    const summary = this.page.locator("#timings-summary");
    return expect(summary).toHaveText(this.backend === "gpu" ? /^GPU/ : /^CPU/);
  }

  async download(press = () => this.page.getByRole("button", { name: "Download" }).click()) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), press()]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  async saved() {
    return readPng((await this.download()).bytes);
  }

  /** Where a point of the picture is on the screen, while the picture is fitted. */
  async pointAt(image, x, y) {
    const stage = await this.stage.boundingBox();
    const margins = 0.04 * Math.min(stage.width, stage.height);
    const scale = Math.min(
      (stage.width - margins) / image.width,
      (stage.height - margins) / image.height,
      LARGEST_SCALE,
    );
    return {
      x: stage.x + stage.width / 2 + (x - image.width / 2) * scale,
      y: stage.y + stage.height / 2 + (y - image.height / 2) * scale,
    };
  }

  /** Puts down, moves or lifts fingers, at points of the screen. */
  async touch(type, ...touchPoints) {
    this.fingers ??= await this.page.context().newCDPSession(this.page);
    // A finger that lifts in motion is a fling, and Chromium spends the next tap on stopping it.
    if (type === "touchEnd") await this.page.waitForTimeout(200);
    await this.fingers.send("Input.dispatchTouchEvent", { type, touchPoints });
  }

  /** Presses the mouse or a finger, and takes it through points of the screen. */
  async trace(...points) {
    for (const [index, point] of points.entries()) {
      if (this.hasTouch) await this.touch(index ? "touchMove" : "touchStart", point);
      else {
        await this.page.mouse.move(point.x, point.y, { steps: index ? 3 : 1 });
        if (!index) await this.page.mouse.down();
      }
    }
  }

  lift = () => (this.hasTouch ? this.touch("touchEnd") : this.page.mouse.up());

  /** Begins a drag through points of the fitted picture. */
  async hold(image, ...points) {
    await this.trace(...(await Promise.all(points.map((point) => this.pointAt(image, ...point)))));
  }

  /** With one point, it is a click. */
  async drag(image, ...points) {
    await this.hold(image, ...points);
    await this.lift();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Keeps the engine's calls of one method waiting, after `passing` of them. Returns what lets them go. */
  async stall(method, passing = 0) {
    const release = await this.page.evaluateHandle(
      ([method, passing]) => {
        const { postMessage } = Worker.prototype;
        const waiting = [];
        Worker.prototype.postMessage = function (...call) {
          const send = () => postMessage.apply(this, call);
          if (call[0].method === method && passing-- <= 0) waiting.push(send);
          else send();
        };
        return () => {
          Worker.prototype.postMessage = postMessage;
          for (const send of waiting) send();
        };
      },
      [method, passing],
    );
    return () => release.evaluate((run) => run());
  }

  /** The bytes of every download so far, once there are this many. */
  async allDownloads(count) {
    await expect.poll(() => this.downloads.length).toBe(count);
    return Promise.all(this.downloads.map(async (download) => readFile(await download.path())));
  }

  /** Goes to a job: Soften, Hide or Background. */
  job = (name) => this.page.getByRole("radio", { name, exact: true }).click();

  /** Presses a button of Hide, or of Background if that is the job. */
  async use(name) {
    if (await this.field("Soften").isChecked()) await this.job("Hide");
    await this.button(name).click();
  }

  async draw(tool, image, [left, top, right, bottom]) {
    await this.use(tool);
    await this.drag(image, [left, top], [right, bottom]);
  }

  /** A screenshot of the stage's middle, without what floats over the picture. */
  async shown({ width, height }) {
    await this.settled();
    const stage = await this.stage.boundingBox();
    const x = stage.x + Math.round((stage.width - width) / 2);
    const y = stage.y + Math.round((stage.height - height) / 2);
    const hide = (hidden) => {
      for (const id of ["split", "overlay", "task"])
        document.getElementById(id).style.visibility = hidden;
    };
    await this.page.evaluate(hide, "hidden");
    const bytes = await this.page.screenshot({ clip: { x, y, width, height }, caret: "initial" });
    await this.page.evaluate(hide, "");
    return readPng(bytes);
  }
}

export const test = base.extend({
  backend: ["cpu", { option: true }],

  playsHardware: [false, { option: true }],

  host: async ({ playsHardware }, use) => {
    const host = await startHost(SITE);
    if (playsHardware) host.intercept = inEngineWorker(asHardware, stallingOnFft);
    await use(host);
    host.stop();
  },

  app: async ({ page, host, backend, hasTouch }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    await use(new App(page, host, backend, hasTouch));
    expect(faults).toEqual([]);
  },
});
