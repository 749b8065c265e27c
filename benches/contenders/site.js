// The built page in a frame, worked through its controls as a visitor would.

/** @typedef {Window & typeof globalThis} Realm */

const POLL_MS = 5;
/** Shapes the slider's curve. Must equal `KNEE` in `www/app/ui/fields.js`. */
const SLIDER_KNEE = 20;

export class Site {
  /**
   * The page's measures so far: one for each move of the slider or a region that has been shown.
   * @type {PerformanceMeasure[]}
   */
  frames = [];
  /** @type {Blob | undefined} */
  #saved;

  /** @param {AbortSignal} ended Takes the frame away. */
  static async open(ended) {
    const frame = Object.assign(document.createElement("iframe"), {
      src: "site/?job=soften",
      title: "gpublur",
    });
    ended.addEventListener("abort", () => frame.remove());
    await new Promise((resolve) => {
      frame.onload = resolve;
      document.body.append(frame);
    });
    return new Site(/** @type {Realm} */ (frame.contentWindow), ended);
  }

  /**
   * @param {Realm} realm
   * @param {AbortSignal} ended
   */
  constructor(realm, ended) {
    this.realm = realm;
    this.ended = ended;
    new realm.PerformanceObserver((list) => {
      this.frames.push(.../** @type {PerformanceMeasure[]} */ (list.getEntries()));
    }).observe({ type: "measure" });
    // A saved file is kept for checking, and does not go to the visitor's downloads.
    realm.URL.createObjectURL = (blob) => {
      this.#saved = /** @type {Blob} */ (blob);
      return "";
    };
    realm.HTMLAnchorElement.prototype.click = () => {};
    // The pointer is simulated, so it cannot be captured.
    realm.Element.prototype.setPointerCapture = () => {};
    realm.confirm = () => true;
  }

  /** @param {string} selector */
  #find(selector) {
    const found = this.realm.document.querySelector(selector);
    if (!found) throw new Error(`The page has no ${selector}.`);
    return /** @type {HTMLInputElement} */ (found);
  }

  /** @param {() => unknown} isDone */
  async #until(isDone) {
    while (!isDone()) {
      this.ended.throwIfAborted();
      const alert = this.#find("[role=alert]").textContent.trim();
      if (alert) throw new Error(`The page says: ${alert}`);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  /** @returns {Promise<number>} */
  nextAnimationFrame() {
    return new Promise((resolve) => this.realm.requestAnimationFrame(resolve));
  }

  /** @param {number} count */
  untilFrames(count) {
    return this.#until(() => this.frames.length >= count);
  }

  /**
   * Chooses a file, and waits until it is on screen. Returns the milliseconds since its decoding.
   * @param {File} file
   */
  async load(file) {
    this.click("#jobs [value=soften]");
    const transfer = new this.realm.DataTransfer();
    transfer.items.add(file);
    const input = this.#find("input[type=file]");
    input.files = transfer.files;
    input.dispatchEvent(new this.realm.Event("change", { bubbles: true }));
    await this.untilSettled();
    await this.nextAnimationFrame();
    const { performance } = this.realm;
    return (
      performance.now() - Number(performance.getEntriesByName("gpublur:opened").at(-1)?.startTime)
    );
  }

  /** @param {number} radius */
  slideTo(radius) {
    const slider = this.#find("#radius-slider");
    // A hand skips radii at the slider's high end. This method stops at each.
    slider.step = "any";
    slider.value = String(SLIDER_KNEE * Math.asinh(radius / SLIDER_KNEE));
    slider.dispatchEvent(new this.realm.Event("input", { bubbles: true }));
  }

  /** @param {number} radius */
  async showRadius(radius) {
    const count = this.frames.length + 1;
    this.slideTo(radius);
    await this.untilFrames(count);
  }

  /** @param {string} selector */
  click(selector) {
    this.#find(selector).click();
  }

  /**
   * Acts with the mouse on whatever is at a point, given as shares of the stage.
   * @param {"pointerdown" | "pointermove" | "pointerup"} type
   * @param {number[]} point
   */
  point(type, [x, y]) {
    const stage = this.#find("#stage");
    const { left, top, width, height } = stage.getBoundingClientRect();
    const [clientX, clientY] = [left + x * width, top + y * height];
    const target = type === "pointerdown" && this.realm.document.elementFromPoint(clientX, clientY);
    const event = new this.realm.PointerEvent(type, { clientX, clientY, bubbles: true });
    (target || stage).dispatchEvent(event);
  }

  untilSettled() {
    return this.#until(() => this.#find("#stage").ariaBusy === "false");
  }

  /** The verdict of the page's own Verify. */
  async verify() {
    this.click("#verify");
    await this.#until(() => this.#find("#outcome").textContent);
    const [, error, , tolerance] = this.#find("#verdict-figures").querySelectorAll("dd");
    return { error: Number(error.textContent), tolerance: Number(tolerance.textContent) };
  }

  async download() {
    this.#saved = undefined;
    this.click("#download");
    await this.#until(() => this.#saved);
    return /** @type {Blob} */ (/** @type {unknown} */ (this.#saved));
  }
}
