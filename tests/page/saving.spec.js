// The size of a saved file, its colours, and the share sheet.

import { crc32 } from "node:zlib";
import { expect, PHONE, test } from "./app.js";
import {
  expectPixels,
  file,
  filtered,
  fixture,
  manhattan,
  noise,
  picture,
  pixel,
  pngFile,
  readPng,
} from "./pictures.js";

/** The size and the middle pixel of a file, as the browser itself shows it. */
function seenByBrowser(page, bytes) {
  return page.evaluate(
    async (bytes) => {
      const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const { width, height } = bitmap;
      const context = new OffscreenCanvas(width, height).getContext("2d");
      context.drawImage(bitmap, 0, 0);
      return {
        width,
        height,
        middle: [...context.getImageData(width >> 1, height >> 1, 1, 1).data],
      };
    },
    [...bytes],
  );
}

/** Downloads, and checks the size that was shown before. */
async function downloadAsShown(app, format) {
  const label = app.page.locator("#file-size");
  await expect(label).toHaveText(new RegExp(`^Saves as ${format}, \\d`));
  const [, number, unit] = (await label.textContent()).match(/([\d.]+) (\w+)$/);
  const saved = await app.download();
  expect(Number(number) * { bytes: 1, kB: 1e3, MB: 1e6 }[unit]).toBe(
    Number(saved.bytes.length.toPrecision(3)),
  );
  return saved;
}

test("a lossy picture is saved in kind, at about its own size, which is shown first", async ({
  app,
}) => {
  for (const [format, name, code] of [
    ["jpeg", "JPEG", "JFIF"],
    ["webp-lossy", "WebP", "VP8 "],
  ]) {
    await app.start(noise(200, 160), `radius=0&format=${format}&quality=50`);
    const original = await downloadAsShown(app, name);
    await app.start(file(original.name, original.bytes), "radius=0");
    const { bytes } = await downloadAsShown(app, name);
    expect(bytes.includes(code)).toBe(true);
    expect(Math.abs(bytes.length / original.bytes.length - 1)).toBeLessThan(0.2);

    await app.unfold("File");
    await app.field("Quality").fill("95");
    expect((await downloadAsShown(app, name)).bytes.length).toBeGreaterThan(1.3 * bytes.length);
    await app.field("Quality").fill("");
    expect((await downloadAsShown(app, name)).bytes).toEqual(bytes);
  }
});

test("one click makes a small file for the web, and another takes that back", async ({
  app,
  page,
}) => {
  const opaque = picture(2000, 100, (x) => [x % 256, 90, 200]);
  await app.start(
    file(
      "wide.ppm",
      Buffer.concat([Buffer.from("P6 2000 100 255\n"), opaque.data.filter((_, at) => at % 4 < 3)]),
    ),
  );
  await app.button("For the web").click();
  expect(await seenByBrowser(page, (await downloadAsShown(app, "JPEG")).bytes)).toMatchObject({
    width: 1600,
    height: 80,
  });
  await expect(page).toHaveURL(/format=web&quality=80&maxSide=1600/);

  await page.reload();
  await app.upload(pngFile(picture(40, 30, () => [0, 0, 0, 100])));
  expect(await seenByBrowser(page, (await downloadAsShown(app, "WebP")).bytes)).toEqual({
    width: 40,
    height: 30,
    middle: [0, 0, 0, 100],
  });
  await app.button("For the web").click();
  await downloadAsShown(app, "PNG");
});

test("a PNG's colour chunks look as in the browser, on screen and saved @gpu", async ({
  app,
  page,
}) => {
  const numbers = (...all) => all.flatMap((it) => [it >> 24, it >> 16, it >> 8, it]);
  const chunk = ([name, data]) => {
    const body = Buffer.concat([Buffer.from(name), Buffer.from(data)]);
    return Buffer.from([...numbers(data.length), ...body, ...numbers(crc32(body))]);
  };
  await app.start(noise(8, 8), "radius=0");
  await app.unfold("File");
  for (const { colour = [140, 117, 85], ...chunks } of [
    { cICP: [12, 13, 0, 1] },
    { cICP: [9, 16, 0, 1] },
    // HLG's gamma acts on brightness, which a profile's curves match only for grey.
    { cICP: [9, 18, 0, 1], colour: [120, 120, 120] },
    { cICP: [1, 1, 0, 1] },
    { gAMA: numbers(100_000) },
    { gAMA: numbers(55_000), cHRM: numbers(31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000) },
  ]) {
    const plain = pngFile(picture(32, 32, () => colour)).buffer;
    const tagged = Buffer.concat([
      plain.subarray(0, 33),
      ...Object.entries(chunks).map(chunk),
      plain.subarray(33),
    ]);
    const { middle } = await seenByBrowser(page, tagged);
    const expectAlike = (found, where) => {
      const worst = Math.max(...found.map((level, part) => Math.abs(level - middle[part])));
      expect
        .soft(worst, `${JSON.stringify(chunks)} ${where}: ${found}, not ${middle}`)
        .toBeLessThan(4);
    };
    await app.upload(file("tagged.png", tagged));
    expectAlike(pixel(await app.shown({ width: 64, height: 64 }), 50, 10), "on screen");
    for (const format of ["png", "jpeg", "webp"]) {
      await app.field("Format").selectOption(format);
      expectAlike((await seenByBrowser(page, (await app.download()).bytes)).middle, format);
    }
  }
});

test("grey, RGB and deep pictures come back whole from the GPU @gpu", async ({ app }) => {
  // Each is several of the pieces that are read back at a time.
  for (const [kind, channels, top] of [
    ["P5", 1, 255],
    ["P6", 3, 255],
    ["P6", 3, 65_535],
  ]) {
    const length = 700 * 500 * channels * (top > 255 ? 2 : 1);
    const bytes = Buffer.concat([
      Buffer.from(`${kind}\n700 500\n${top}\n`),
      Buffer.alloc(length, noise(101, 7).data),
    ]);
    await app.start(file("levels.pnm", bytes), "radius=0");
    expect((await app.download()).bytes.equals(bytes)).toBe(true);
  }
});

test("AVIF is opened by the browser, unless it is cut short", async ({ app }) => {
  const avif = fixture("unread.avif");
  await app.start(avif);
  await expect(app.status).toContainText("The browser decoded this picture");
  await app.upload(file("cut.avif", avif.buffer.subarray(0, -9)));
  await expect(app.alert).toContainText("cut short");
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("the file goes to the share sheet, at a second tap if the first has expired", async ({
    app,
    page,
  }) => {
    await page.addInitScript(() => {
      let taps = 0;
      navigator.canShare = () => true;
      navigator.share = async ({ files: [file] }) => {
        if (taps++ === 0) throw new DOMException("", "NotAllowedError");
        window.shared = { name: file.name, type: file.type, bytes: [...(await file.bytes())] };
      };
    });
    const image = noise();
    await app.start(image, "radius=2");
    await app.button("Share").tap();
    await expect(app.status).toContainText("Press Share again");
    await app.button("Share").tap();
    await expect(app.status).toContainText("Shared noise-blurred.png");
    const { bytes, ...about } = await page.evaluate(() => window.shared);
    expect(about).toEqual({ name: "noise-blurred.png", type: "image/png" });
    expectPixels(readPng(bytes), filtered(image, manhattan, 2));
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  });
});
