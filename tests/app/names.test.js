// The names of saved files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { resultName } from "../../www/app/names.js";

test("a name holds no folder, and nothing that a system refuses", () => {
  for (const [name, expected] of [
    ["a.b.jpeg", "a.b-blurred.png"],
    ["../up.png", "_up-blurred.png"],
    ["a:b\u202e?.png", "a_b__-blurred.png"],
    [".png", "picture-blurred.png"],
    [`${"猫".repeat(100)}.png`, `${"猫".repeat(66)}-blurred.png`],
  ]) {
    assert.equal(resultName(name, "png"), expected);
  }
});

test("names that differ only in case or in accent encoding are numbered", () => {
  const taken = new Set();
  assert.deepEqual(
    ["\u00e9", "\u00c9", "e\u0301"].map((name) => resultName(name, "png", taken)),
    ["\u00e9-blurred.png", "\u00c9-blurred-2.png", "e\u0301-blurred-3.png"],
  );
});
