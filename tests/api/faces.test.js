// Finding faces, and the option that hides them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { PNG } from "pngjs";
import { inAny, portraits, shareOf } from "./portraits.js";
import { assertRefused, assertWorks, Engine, noisyPixels, verify } from "./support.js";

const WEIGHTS = new URL("../../pkg/faces.bin", import.meta.url);
const engine = await Engine.create({ backend: "cpu" });
const pair = portraits(300, 200, [80, 100, 70], [220, 90, 40]);

async function find(source, by = engine, control = undefined) {
  const picture = await by.open(source);
  return picture.findFaces(control).finally(() => picture.close());
}

/** Each face must be hidden but for its box's very corners, and few regions may be false. */
async function assertFound(image, source = image) {
  const { regions, scores } = await find(source);
  assert.ok(scores.filter((score) => score > 0.6).length <= image.faces.length, `${scores}`);
  assert.ok(regions.length <= 1.4 * image.faces.length, `${regions.length} regions`);
  for (const face of image.faces) {
    const share = shareOf(face, inAny(regions));
    assert.ok(share >= 0.95, `${share} of ${face} is covered by ${JSON.stringify(regions)}`);
  }
  assert.ok(scores.every((score, at) => score > 0 && score <= (scores[at - 1] ?? 1)));
  return regions;
}

test("finds a face of any size, from 24 pixels to more than the frame", async () => {
  for (const size of [24, 33, 47, 66, 95, 140, 200, 280, 400, 480, 560]) {
    const [{ height }] = await assertFound(portraits(400, 480, [200, 240, size]));
    assert.ok(height > 1.3 * size && height < 2 * size, `${height} for a face of ${size}`);
  }
  await assertFound(portraits(20, 24, [10, 12, 24]));
  await assertFound(portraits(1300, 1600, [650, 800, 1600]));
});

test("finds every 24-pixel face in a 12-megapixel crowd, across all seams", async () => {
  // The two lines of heads step by less than a face, so some lie on each seam.
  const across = Array.from({ length: 198 }, (_, at) => [30 + 20 * at, 60 + 70 * (at % 4), 24]);
  const down = Array.from({ length: 130 }, (_, at) => [60 + 70 * (at % 4), 380 + 20 * at, 24]);
  await assertFound(portraits(4000, 3000, ...across, ...down));
});

test("finds larger faces once, where four tiles meet", async () => {
  for (const size of [60, 90, 150, 330]) {
    await assertFound(portraits(1300, 1100, [640, 560, size]));
  }
});

test("finds faces that touch the picture's edges or are cut by them", async () => {
  const corners = [25, 475].flatMap((x) => [30, 370].map((y) => [x, y, 60]));
  await assertFound(portraits(500, 400, ...corners));
  await assertFound(
    portraits(500, 400, [10, 200, 80], [490, 200, 80], [250, 20, 80], [250, 380, 80]),
  );
});

test("finds faces that lean, lie on their side or hang, beside an upright one", async () => {
  const heads = [0, 45, 90, 180, 270, 315].map((turn, at) => [100 + 180 * at, 120, 70, turn]);
  await assertFound(portraits(1100, 240, ...heads));
  await assertFound(portraits(300, 200, [80, 100, 24, 90], [200, 100, 24, 270]));
  await assertFound(
    portraits(2400, 1600, [500, 900, 24, 90], [900, 20, 30, 270], [1500, 600, 400, 0]),
  );
});

test("searches the upright picture, whatever the EXIF orientation", async () => {
  const { width, height } = pair;
  for (let orientation = 1; orientation <= 8; orientation++) {
    // From 5 on, stored rows are upright columns. These orientations mirror the upright x and y.
    const isSwapped = orientation > 4;
    const [flipsX, flipsY] = [
      [2, 3, 6, 7],
      [3, 4, 7, 8],
    ].map((all) => all.includes(orientation));
    const stored = isSwapped ? { width: height, height: width } : { width, height };
    const data = Buffer.alloc(pair.data.length);
    for (let at = 0; at < width * height; at++) {
      const place = [at % stored.width, Math.floor(at / stored.width)];
      const [x, y] = isSwapped ? place.reverse() : place;
      const from = 4 * ((flipsY ? height - 1 - y : y) * width + (flipsX ? width - 1 - x : x));
      pair.data.copy(data, 4 * at, from, from + 4);
    }
    const png = PNG.sync.write({ ...stored, data });
    const { bytes } = await engine.filterFile(png, { radius: 0, format: "jpeg" });
    const exif = `ffe10022 457869660000 4d4d002a00000008 0001 0112000300000001000${orientation}0000 00000000`;
    const segment = Buffer.from(exif.replaceAll(" ", ""), "hex");
    await assertFound(pair, Buffer.concat([bytes.subarray(0, 2), segment, bytes.subarray(2)]));
  }
});

test("finds faces in grey, in 16 bits, in the dark and under an alpha of 0", async () => {
  const { data, width, height } = pair;
  const variant = (Type, channels, level) => {
    const samples = Type.from({ length: width * height * channels }, (_, at) =>
      level(data.subarray(4 * Math.floor(at / channels)), at % channels),
    );
    return assertFound(pair, { data: samples, width, height, channels });
  };
  await variant(Uint8Array, 1, (pixel) => pixel[1]);
  await variant(Uint8Array, 3, (pixel, channel) => pixel[channel] / 6);
  await variant(Uint8Array, 4, (pixel, channel) => (channel < 3 ? pixel[channel] : 0));
  await variant(Uint16Array, 2, (pixel, channel) => 257 * pixel[1 + 2 * channel]);
  await variant(Uint16Array, 3, (pixel, channel) => 256 * pixel[channel]);
});

test("finds none where there is none, in any shape of picture", async () => {
  for (const [width, height] of [
    [640, 480],
    [1, 1],
    [1, 3000],
    [2500, 2],
    [33, 161],
  ]) {
    assert.deepEqual((await find(portraits(width, height))).regions, []);
  }
  assert.deepEqual((await find(noisyPixels(300, 200))).regions, []);
});

test("workers and the calling thread find the same", async () => {
  const alone = await Engine.create({ backend: "cpu", workers: 0 });
  assert.deepEqual(await find(pair, alone), await find(pair));
});

test("the option faces hides them and nothing else, with the effect asked for", async () => {
  const { regions } = await find(pair);
  const solid = { faces: { effect: "fill", color: "#010203" } };
  const { bytes, faces, warnings } = await engine.filterFile(PNG.sync.write(pair), solid);
  assert.deepEqual([faces, warnings], [regions, []]);
  const { data } = PNG.sync.read(Buffer.from(bytes));
  const isRight = (x, y) => {
    const at = 4 * (y * pair.width + x);
    const expected = inAny(regions)(x, y) ? Buffer.of(1, 2, 3) : pair.data.subarray(at, at + 3);
    return expected.equals(data.subarray(at, at + 3));
  };
  assert.equal(shareOf([0, 0, pair.width, pair.height], isRight), 1);
  const { image } = await engine.filterImageData(pair, solid);
  assert.deepEqual(Buffer.from(image.data), data);
});

test("a blur has a soft edge outside the head, unless the caller sets another", async () => {
  const [{ feather, ...head }] = (await find(pair)).regions;
  const hidden = async (options) => (await engine.filterImageData(pair, options)).image.data;
  assert.ok(feather > head.width / 8 && feather < head.width / 4);
  const [soft, hard] = [
    await hidden({ faces: { found: [head] } }),
    await hidden({ regions: [head] }),
  ];
  assert.deepEqual(soft, await hidden({ regions: [{ ...head, feather }] }));
  assert.deepEqual(hard, await hidden({ faces: { found: [head], feather: 0 } }));
  assert.notDeepEqual(soft, hard);
});

test("minScore draws another line among the same faces, with no new search", async () => {
  const picture = await engine.open(pair);
  const usual = await picture.findFaces();
  const [minScore, shares] = [usual.scores[1], []];
  const fewer = await picture.findFaces({ minScore, onProgress: (done) => shares.push(done) });
  assert.deepEqual([usual.minScore, fewer.regions, shares], [0.3, usual.regions.slice(0, 1), [1]]);
  assert.deepEqual(fewer.nearMisses, [usual.regions[1], ...usual.nearMisses]);
  const { faces } = await engine.filterImageData(pair, { faces: { minScore } });
  assert.deepEqual(faces, fewer.regions);
  await assertRefused(picture.findFaces({ minScore: 50 }), /minScore must be from 0 to 1/);
  await assertRefused(picture.filter({ faces: { minScore: "high" } }), /minScore/);
});

test("faces are blurred beside other regions, which cannot uncover them, and verified", async () => {
  const picture = await engine.open(pair);
  const weak = { shape: "rectangle", x: 0, y: 0, width: 300, height: 200, blur: { sigma: 0.5 } };
  const { faces } = await picture.filter({ faces: true, regions: [weak] });
  const evidence = await picture.evidence();
  assert.deepEqual(evidence.options, { regions: [weak], faces: { found: faces } });
  assert.ok((await verify(evidence)).passed);
});

test("with no face the picture is unchanged, with a warning", async () => {
  const noisy = noisyPixels(40, 30);
  noisy.data = noisy.data.map((level, at) => (at % 4 === 3 ? level | 1 : level));
  const { image, faces, warnings } = await engine.filterImageData(noisy, { faces: true });
  assert.deepEqual([image.data, faces], [noisy.data, []]);
  assert.match(warnings.join(), /No face was found/);
});

test("a stencil beside faces is their blur, unless they have an effect of their own", async () => {
  const hidden = (options) => engine.filterImageData(pair, options);
  const own = await hidden({ faces: { blur: { sigma: 9 } } });
  assert.notDeepEqual(own.image, (await hidden({ faces: true })).image);
  for (const stencil of [{ sigma: 9 }, { radius: 36 }]) {
    const { image, warningCodes } = await hidden({ faces: true, ...stencil });
    assert.deepEqual([image, warningCodes], [own.image, []]);
  }
  assert.deepEqual((await hidden({ faces: true, sigma: 1 })).warningCodes, ["weak-effect"]);
  const { image, warnings, warningCodes } = await hidden({
    faces: { blur: { sigma: 9 } },
    sigma: 1,
  });
  assert.deepEqual([image, warningCodes], [own.image, ["unused-option"]]);
  assert.match(warnings.join(), /sigma is not applied/);
});

test("faces that were found before are hidden with no search", async () => {
  const { regions } = await find(pair);
  const without = await Engine.create({ faceWeights: new Uint8Array(1) });
  const { image, faces } = await without.filterImageData(pair, { faces: { found: regions } });
  assert.deepEqual(
    [image, faces],
    [(await engine.filterImageData(pair, { faces: true })).image, regions],
  );
});

test("refuses what cannot be meant", async () => {
  for (const [faces, cause] of [
    ["yes", /true or an effect/],
    [{ x: 1 }, /Unknown key "x" in the faces/],
    [
      { found: [{ shape: "ellipse", x: 0, y: 0, width: 9, height: 9, effect: "fill" }] },
      /"effect"/,
    ],
    [{ effect: "erase" }, /erase/],
    [{ effect: "pixelate", block: 0 }, /block/],
  ]) {
    await assertRefused(engine.filterImageData(pair, { faces }), cause);
  }
  await assertRefused(find({ data: new Float32Array(4), shape: [2, 2] }), /not arrays/);
  await assertRefused(find(pair, engine, { threshold: 1 }), /Unknown key "threshold"/);
  await assertRefused(Engine.create({ faceWeights: 3 }), /faceWeights/);
});

test("a search reports its progress, and can be cancelled", async () => {
  const [shares, stop] = [[], new AbortController()];
  await find(pair, engine, { onProgress: (done) => shares.push(done) });
  assert.ok(shares.length > 3 && shares.every((done, at) => done > (shares[at - 1] ?? 0)));
  assert.equal(shares.at(-1), 1);
  const control = { signal: stop.signal, onProgress: () => stop.abort() };
  await assert.rejects(find(pair, engine, control), { name: "AbortError" });
  await assertFound(pair);
});

test("the weights can be named as a path, a URL or bytes, and a failed load is tried again", async (t) => {
  const answers = [
    [404, ""],
    [200, "<!doctype html>"],
    [200, ""],
    [200, readFileSync(WEIGHTS)],
  ];
  const server = createServer((_, response) => {
    const [status, body] = answers.shift();
    response.writeHead(status, { Connection: "close" }).end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/faces.bin`;
  const served = await Engine.create({ faceWeights: url });
  for (const cause of [
    /404/,
    /not the face detector's file/,
    /lacks the face detector's weights/,
  ]) {
    await assertRefused(find(pair, served), new RegExp(`${cause.source}.*scripts/face-weights`));
    await assertWorks(served);
  }
  const named = [WEIGHTS, fileURLToPath(WEIGHTS), readFileSync(WEIGHTS)];
  const others = await Promise.all(named.map((faceWeights) => Engine.create({ faceWeights })));
  const { regions } = await find(pair);
  for (const each of [served, served, ...others]) {
    assert.deepEqual((await find(pair, each)).regions, regions);
  }
});
