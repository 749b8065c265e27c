// Chromium plays the faults that are known of Safari, and that WebKitGTK cannot show.

import { asHardware } from "./drivers.js";
import { expect, test } from "./library.js";

test.use({
  userAgent: "Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 Version/26.0 Safari/605.1.15",
});

for (const isStale of [true, false]) {
  test(`a WebGPU canvas is used only if it is not stale: ${isStale} @hardware-only`, async ({
    page,
  }) => {
    await page.evaluate(asHardware);
    const { reds, taken } = await page.evaluate(async (isStale) => {
      const { transferToImageBitmap } = OffscreenCanvas.prototype;
      let taken = 0;
      OffscreenCanvas.prototype.transferToImageBitmap = function () {
        const [earlier, latest] = [this.kept, transferToImageBitmap.call(this)];
        this.kept = structuredClone(latest);
        taken++;
        return (isStale && earlier) || latest;
      };
      const engine = await Engine.create({ backend: "gpu" });
      const [picture, pen, reds] = [
        await engine.open(photo(8, 8)),
        new OffscreenCanvas(8, 8).getContext("2d"),
        [],
      ];
      for (const color of ["#100000", "#200000"]) {
        const regions = [
          { shape: "rectangle", x: 0, y: 0, width: 8, height: 8, effect: "fill", color },
        ];
        await picture.filter({ regions });
        const { frame } = await engine.filterFrame(photo(8, 8), { regions });
        for (const shown of [await picture.draw({ width: 8, height: 8 }), frame]) {
          pen.drawImage(shown, 0, 0);
          shown.close();
          reds.push(pen.getImageData(4, 4, 1, 1).data[0]);
        }
      }
      return { reds, taken };
    }, isStale);
    expect([reds, taken]).toEqual([[16, 16, 32, 32], isStale ? 2 : 6]);
  });
}

test("an opaque frame lies on black, though a canvas ignores alpha: false", async ({ page }) => {
  const pixel = await page.evaluate(async () => {
    const { getContext } = OffscreenCanvas.prototype;
    OffscreenCanvas.prototype.getContext = function (kind) {
      return getContext.call(this, kind);
    };
    const faint = new ImageData(new Uint8ClampedArray([250, 250, 250, 51]), 1);
    const { frame } = await (await Engine.create()).filterFrame(faint, { radius: 0, opaque: true });
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.fillStyle = "red";
    pen.fillRect(0, 0, 1, 1);
    pen.drawImage(frame, 0, 0);
    return [...pen.getImageData(0, 0, 1, 1).data];
  });
  expect(pixel).toEqual([50, 50, 50, 255]);
});
