// Links. tests/page/released.spec.js pins the pictures that they give.

import assert from "node:assert/strict";
import { test } from "node:test";
import { formatQuery, isKernelTooLong, parseQuery } from "../../www/app/query.js";
import { DEFAULT_SETTINGS } from "../../www/app/settings.js";

test("a link is written as it was read", () => {
  for (const search of [
    "",
    "?v=1&job=hide&effect=fill",
    "?v=1&job=background&effect=blur&radius=3",
    `?v=1&filter=custom&steps=2#kernel=${"1,".repeat(1001)}`,
    "?v=1&filter=box&radius=auto",
    "?v=1&filter=box&radius=1,0,3&edge=wrap",
    "?v=1&filter=gaussian&sigma=1.25,0.7&edge=mirror&steps=2&grey=1",
    "?v=1&filter=motion&length=7&angle=-30&light=linear",
    "?v=1&filter=unsharp&sigma=2&amount=0.5",
    "?v=1&filter=custom&kernel=-9+10&normalize=1",
    "?v=1&filter=custom&kernel=2+2&normalize=0&edge=constant&cval=-5&nan=ignore",
    "?v=1&radius=3&format=web&quality=80&maxSide=1600&backend=gpu&adapters=low-power,fallback",
  ]) {
    const { faults, ...linked } = parseQuery(search);
    assert.deepEqual([formatQuery(linked), faults], [search, []]);
  }
});

test("a sigma or a kernel implies its filter, and adapters imply the GPU", () => {
  assert.equal(parseQuery("sigma=2").settings.filter, "gaussian");
  assert.equal(parseQuery("kernel=1").settings.filter, "custom");
  assert.equal(parseQuery("adapters=fallback").device.backend, "gpu");
});

test("a link without a job is for Soften, and an address without a link names none", () => {
  const links = ["v=1", "sigma=2", "backend=cpu", "effect=solid", "utm_source=a", ""];
  const jobs = links.map((link) => parseQuery(link).job);
  assert.deepEqual(jobs, ["soften", "soften", "soften", "hide", undefined, undefined]);
});

test("a bad value gets its default and a notice, and spares the other values", () => {
  const rest = parseQuery("light=linear");
  for (const [name, text] of Object.entries({
    job: "erase",
    effect: "swirl",
    filter: "swirl",
    radius: "1,2,3,4",
    sigma: "-1",
    steps: "0",
    amount: "1001",
    angle: " ",
    cval: "1e39",
    edge: "Wrap",
    grey: "maybe",
    format: "gif",
    quality: "101",
    maxSide: "1.5",
    adapters: "any",
  })) {
    const notice = `The link's ${name} was ignored, and the default is used. “${text}” is not a valid value.`;
    assert.deepEqual(parseQuery(`${name}=${text}&light=linear`), { ...rest, faults: [notice] });
  }
});

test("a link from another version says so", () => {
  assert.match(parseQuery("v=2").faults.join(), /another version/);
});

test("a kernel too long for a link is left out, and the receiver is told", () => {
  const settings = { ...DEFAULT_SETTINGS, filter: "custom", kernel: "1 ".repeat(150_001) };
  assert.ok(isKernelTooLong(settings));
  const search = formatQuery({ ...parseQuery(""), settings });
  assert.equal(search, "?v=1&filter=custom");
  assert.match(parseQuery(search).faults.join(), /does not hold its kernel/);
});
