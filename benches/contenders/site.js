// The built page in a frame, worked through its controls as a visitor would.

/** @typedef {Window & typeof globalThis} Realm */

const POLL_MS = 5;

export class Site {
  /**
   * The `gpublur:frame` measures so far: one for each move of the slider that has been shown.
   * @type {PerformanceMeasure[]}
   */
  frames = [];
  /** @type {Blob | undefined} */
  #saved;

  /** @param {AbortSignal} ended Takes the frame away. */
  static async open(ended) {
    const frame = Object.assign(document.createElement("iframe"), {
      src: "site/",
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
      this.frames.push(
        .../** @type {PerformanceMeasure[]} */ (list.getEntriesByName("gpublur:frame")),
      );
    }).observe({ type: "measure" });
    // A saved file is kept for checking, and does not go to the visitor's downloads.
    realm.URL.createObjectURL = (blob) => {
      this.#saved = /** @type {Blob} */ (blob);
      return "";
    };
    realm.HTMLAnchorElement.prototype.click = () => {};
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
   * Chooses a file, and waits until it is on screen.
   * @param {File} file
   */
  async load(file) {
    const transfer = new this.realm.DataTransfer();
    transfer.items.add(file);
    const input = this.#find("input[type=file]");
    input.files = transfer.files;
    input.dispatchEvent(new this.realm.Event("change", { bubbles: true }));
    await this.showRadius(0);
  }

  /** @param {number} radius */
  slideTo(radius) {
    const slider = this.#find("#strength");
    slider.value = String(radius);
    slider.dispatchEvent(new this.realm.Event("input", { bubbles: true }));
  }

  /** @param {number} radius */
  async showRadius(radius) {
    const count = this.frames.length + 1;
    this.slideTo(radius);
    await this.untilFrames(count);
  }

  async download() {
    this.#saved = undefined;
    this.#find("#download").click();
    await this.#until(() => this.#saved);
    return /** @type {Blob} */ (/** @type {unknown} */ (this.#saved));
  }
}
