// Finding and hiding faces, as in release 0.1.0.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Engine } from "../../pkg/gpublur.js";
import {
  answers,
  assertHidden,
  blockRed,
  fileOf,
  fixture,
  gaussian,
  HEAD,
  inputs,
  meanRed,
  rectangle,
} from "./released-answers.js";
import { assertGives, engine, opened } from "./released-engine.js";

const picture = await engine.open(fixture("faces/head.png"));
const found = await picture.findFaces();
const [face] = found.regions;
const size = Math.max(face.width, face.height) / 4;

test("findFaces keeps its fields, and gives regions", async () => {
  const { regions, scores, nearMisses, backend, warnings } = found;
  assert.deepEqual([regions.length, scores.length, backend, warnings], [1, 1, "cpu", []]);
  assert.ok(face.shape === "ellipse" && scores[0] > 0.5 && Array.isArray(nearMisses));
  await picture.filter({ regions: [{ ...face, effect: "fill" }] });
  assertHidden(await picture.read(), 0);
});

test("faces takes each effect", async () => {
  for (const [faces, red] of [
    [true, meanRed(gaussian(size))],
    [{ effect: "blur", blur: { sigma: 20 } }, meanRed(gaussian(20))],
    [{ effect: "pixelate", block: 30 }, blockRed(face, 30)],
    [{ effect: "fill", color: "#400000" }, 64],
  ]) {
    assert.deepEqual((await picture.filter({ faces })).faces, [face]);
    assertHidden(await picture.read(), red);
  }
  await picture.filter({ faces: { effect: "fill", feather: 1e6 } });
  assert.deepEqual([...(await picture.sample([0]))], [0, 0, 0]);
  await picture.filter({ faces: false, kernel: "0", normalize: false });
  assert.deepEqual([...(await picture.sample([0]))], [0, 0, 0]);
});

test("faces are added to the regions of a one-shot call, and the strongest shows", async () => {
  const weak = { blur: { sigma: 1 } };
  const regions = [{ ...rectangle(60, 60, 80, 80), blur: { sigma: 20 } }];
  const { image, faces } = await engine.filterImageData(HEAD, { faces: weak, regions });
  assertHidden(image, meanRed(gaussian(20)));
  const file = await engine.filterFile(fixture("faces/head.png"), { faces: true });
  assertHidden(await opened(file.bytes), meanRed(gaussian(size)));
  assert.deepEqual([faces, file.faces], [[face], [face]]);
});

test("a picture with no face is unchanged, with a warning", async () => {
  const { bytes, faces, warnings } = await engine.filterFile(fileOf(inputs.grey), { faces: true });
  assert.deepEqual([[...bytes.slice(-30)], faces, warnings.length], [inputs.grey.values, [], 1]);
  assert.match(warnings[0], /No face/);
  await assertGives({ ...answers.rectangle.options[0], faces: true }, "rectangle");
});

// tests/released/faces.rs pins the whole of this file.
test("faceWeights takes version 1 as a URL, a path or bytes", async () => {
  const url = new URL("../../target/faces/faces.bin", import.meta.url);
  const bytes = readFileSync(url);
  assert.equal(bytes.toString("latin1", 0, 16), "gpublur faces 1\n");
  const search = async (faceWeights) => {
    const other = await Engine.create({ faceWeights, workers: 0 });
    const faces = { effect: "fill" };
    return other.filterImageData(HEAD, { faces }).finally(() => other.close());
  };
  for (const source of [url, fileURLToPath(url), bytes]) {
    const { faces, image } = await search(source);
    assert.deepEqual(faces, [face]);
    assertHidden(image, 0);
  }
  await assert.rejects(search(bytes.subarray(0, 99)));
});
