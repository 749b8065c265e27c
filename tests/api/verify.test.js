// Verify passes what is right, and fails what is wrong in a single place.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertRefused, Engine, noise, noisyPixels, verify } from "./support.js";

const engine = await Engine.create({ backend: "cpu" });

async function evidenceOf(source, options) {
  const picture = await engine.open(source);
  await picture.filter(options);
  const evidence = structuredClone(await picture.evidence());
  const { passed, checked, total } = await verify(evidence);
  assert.deepEqual([passed, checked], [true, total]);
  return evidence;
}

/** The pixels that a verdict's picture shows in red. */
function redPixels({ difference: { data, width, height } }) {
  return [...Array(width * height).keys()].filter((pixel) => data[4 * pixel] === 255);
}

for (const [name, spoil, isBounded] of [
  ["an element a little off", (value) => value + 3e-5, true],
  ["a NaN", () => NaN, false],
  ["an infinity", () => Infinity, false],
]) {
  test(`${name} fails`, async () => {
    const evidence = await evidenceOf({ data: noise(35), shape: [5, 7] }, { radius: 2 });
    evidence.result.data[17] = spoil(evidence.result.data[17]);
    const verdict = await verify(evidence);
    assert.equal(verdict.passed, false);
    assert.ok(verdict.maxError > verdict.tolerance);
    assert.equal(Number.isFinite(verdict.maxError), isBounded);
    assert.deepEqual(redPixels(verdict), [17]);
  });
}

test("a number where a NaN belongs fails", async () => {
  const data = noise(9).fill(NaN, 4, 5);
  const evidence = await evidenceOf({ data, shape: [9] }, { radius: 1 });
  evidence.result.data[3] = 0.5;
  assert.equal((await verify(evidence)).maxError, Infinity);
});

test("one wrong pixel fails, inside a region or outside it", async () => {
  const regions = [{ shape: "rectangle", x: 0, y: 0, width: 4, height: 4 }];
  for (const [options, pixel] of [
    [{ radius: 3 }, 62],
    [{ regions }, 10],
    [{ regions }, 62],
  ]) {
    const evidence = await evidenceOf(noisyPixels(9, 7), options);
    evidence.result.data[4 * pixel + 1] ^= 4;
    const verdict = await verify(evidence);
    assert.deepEqual([verdict.passed, redPixels(verdict)], [false, [pixel]]);
  }
});

test("float64 is held to 1e-12, whatever made it", async () => {
  const evidence = await evidenceOf({ data: Float64Array.from(noise(9)), shape: [9] });
  evidence.result.data[0] += 1e-9;
  assert.equal((await verify(evidence)).passed, false);
  assert.equal((await verify({ ...evidence, backend: "gpu" })).passed, false);
});

test("bad evidence is refused, and a check can be cancelled", async () => {
  const evidence = await evidenceOf({ data: noise(6), shape: [2, 3] });
  await assertRefused(verify(), /evidence/);
  await assertRefused(verify({ ...evidence, result: { data: noise(6), shape: [3, 2] } }), /shape/);
  await assertRefused(verify(evidence, { ful: true }), /Unknown key "ful"/);
  await assert.rejects(verify(evidence, { signal: AbortSignal.abort() }), { name: "AbortError" });
});
