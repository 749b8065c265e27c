// GIF, APNG and WebP with all of their frames. ffmpeg makes them, and the browser's own decoder judges.

import { clipOf, expectAlike, expectGreenFaces, ffmpeg, walk } from "./clips.js";
import { expect, test } from "./library.js";
import { filtered, fixture, manhattan } from "./pictures.js";

const UNEVEN = "settb=1/1000,setpts=N*N*10+N*30";
const PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse";
/** Five frames with a square that moves, on a pattern or on nothing. */
const source = (isClear) =>
  `${isClear ? "color=black@0" : "smptebars=duration=1"}:s=48x32:r=10,format=rgba[back];color=orange:s=9x7:r=10[box];[back][box]overlay=x=3+50*t:y=5+30*t:format=rgb,trim=end_frame=5,${UNEVEN}`;
const make = (isClear, { extension, flags, filters = "null" }) =>
  ffmpeg(
    `-filter_complex ${source(isClear)},${filters} -fps_mode passthrough -enc_time_base 1/1000 ${flags}`,
    extension,
  );

const KINDS = {
  gif: { extension: "gif", filters: PALETTE, flags: "-loop 3" },
  png: { extension: "apng", flags: "-plays 2" },
  webp: { extension: "webp", flags: "-c:v libwebp_anim -lossless 1 -loop 5" },
};

/** Filters a file, and gives it and the result as the browser plays them. */
async function filter(page, backend, file, options) {
  const outcome = await page.evaluate(
    async ([text, backend, options]) => {
      async function played(data) {
        const type = `image/${{ 71: "gif", 137: "png", 82: "webp", 255: "jpeg" }[data[0]]}`;
        const decoder = new ImageDecoder({ data, type });
        await Promise.all([decoder.tracks.ready, decoder.completed]);
        const [{ frameCount, repetitionCount }, frames, delays] = [
          decoder.tracks.selectedTrack,
          [],
          [],
        ];
        for (let frameIndex = 0; frameIndex < frameCount; frameIndex++) {
          const { image } = await decoder.decode({ frameIndex });
          const { displayWidth: width, displayHeight: height } = image;
          const pen = new OffscreenCanvas(width, height).getContext("2d");
          pen.drawImage(image, 0, 0);
          frames.push({
            width,
            height,
            data: new Uint8Array(pen.getImageData(0, 0, width, height).data).toBase64(),
          });
          delays.push(image.duration);
          image.close();
        }
        return { frames, timing: { delays, repetitionCount } };
      }
      const [engine, file] = [await Engine.create({ backend }), Uint8Array.fromBase64(text)];
      const saved = await engine
        .filterFile(file, { frames: "all", ...options })
        .catch((error) => error);
      if (!saved.bytes) return { error: saved.message };
      const { format, warnings, bytes } = saved;
      return {
        format,
        warnings,
        size: bytes.length,
        before: await played(file),
        after: await played(bytes),
      };
    },
    [file.toString("base64"), backend, options],
  );
  for (const frame of [outcome.before, outcome.after].flatMap((it) => it?.frames ?? [])) {
    frame.data = Buffer.from(frame.data, "base64");
  }
  return outcome;
}

for (const [format, kind] of Object.entries(KINDS)) {
  test(`${format} keeps its frames, delays, loops and transparency, as itself and as the others`, async ({
    page,
    backend,
  }) => {
    for (const isClear of [false, true]) {
      const file = make(isClear, kind);
      for (const wanted of [undefined, ...Object.keys(KINDS)]) {
        const { before, after, ...rest } = await filter(page, backend, file, {
          radius: 0,
          format: wanted,
        });
        expect(rest).toMatchObject({ format: wanted ?? format, warnings: [] });
        expect(before.timing.delays.slice(0, 4)).toEqual([40_000, 60_000, 80_000, 100_000]);
        expect(before.frames[4].data[3]).toBe(isClear ? 0 : 255);
        expect(after.timing.repetitionCount).toBe(before.timing.repetitionCount);
        // Only GIF rounds to hundredths of a second.
        const coarse = ({ delays }) =>
          delays.map((it) => (wanted === "gif" ? Math.round(it / 1e4) : it));
        expect(coarse(after.timing)).toEqual(coarse(before.timing));
        expectAlike(after.frames, before.frames, format === "webp" ? 0.5 : 1e-9);
      }
    }
  });

  test(`every frame of a ${format} is blurred${format === "gif" ? " @gpu" : ""}`, async ({
    page,
    backend,
  }) => {
    const { before, after } = await filter(page, backend, make(false, kind), { radius: 3 });
    const expected = before.frames.map((frame) => filtered(frame, manhattan, 3));
    expectAlike(after.frames, expected, format === "gif" ? 3 : 0.5);
  });

  test(`a ${format} that is cut short is refused`, async ({ page, backend }) => {
    const file = make(false, kind);
    expect((await filter(page, backend, file.subarray(0, -30))).error).toMatch(/cut short/);
  });
}

test("a GIF that plays once or for ever still does", async ({ page, backend }) => {
  for (const [loop, repetitionCount] of [
    [-1, 0],
    [0, Infinity],
    [1, 1],
  ]) {
    const { after } = await filter(
      page,
      backend,
      make(false, { ...KINDS.gif, flags: `-loop ${loop}` }),
    );
    expect(after.timing.repetitionCount).toBe(repetitionCount);
  }
});

test("lossy WebP stays lossy, frames scale, and a still format takes one and says so", async ({
  page,
  backend,
}) => {
  const file = fixture("rgba-lossy-several.webp").buffer;
  const kept = await filter(page, backend, file, { radius: 0, quality: "keep" });
  expect(kept.warnings).toEqual([]);
  expect(kept.size).toBeLessThan(2 * file.length);
  expectAlike(kept.after.frames, kept.before.frames, 8);
  const small = await filter(page, backend, make(true, KINDS.png), { maxSide: 24 });
  expect(small.after.frames.map(({ width, height }) => `${width}×${height}`)).toEqual(
    Array(5).fill("24×16"),
  );
  const still = await filter(page, backend, file, { format: "jpeg" });
  expect([still.format, still.after.frames.length]).toEqual(["jpeg", 1]);
  expect(still.warnings.join()).toMatch(/first frame/);
  expect((await filter(page, backend, file, { frames: "every" })).error).toMatch(/first, all/);
});

test("a face is followed through a GIF", async ({ page, backend }) => {
  const frames = walk();
  const file = clipOf(frames, `-filter_complex ${PALETTE}`, "gif");
  const { after } = await filter(page, backend, file, {
    faces: { effect: "fill", color: "#00ff00" },
  });
  expectGreenFaces(after.frames, frames);
});
