// Installs the Python package in empty environments: from a wheel, and from the git URL.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { emptyFolder, GIT_URL, REPOSITORY, run } from "./project.js";

/** The two builds share their compiled dependencies. */
process.env.CARGO_TARGET_DIR = emptyFolder();

function environment() {
  const folder = emptyFolder();
  run(folder, "python3", "-m", "venv", ".");
  return (...words) => run(folder, join(folder, "bin/python"), ...words);
}

function assertWorks(python) {
  const installed = JSON.parse(python("-m", "pip", "list", "--format=json")).map((it) => it.name);
  const added = installed.filter((name) => !["pip", "setuptools"].includes(name));
  assert.deepEqual(added, ["gpublur", "numpy"]);
  const files = ["install/consumer/manhattan.py", "fixtures/faces/head.png"];
  const found = JSON.parse(python("-I", ...files.map((name) => join(REPOSITORY, "tests", name))));
  assert.ok(found.offTheLoop < 1e-5 && found.offTheReference < 1e-5, JSON.stringify(found));
  assert.deepEqual([found.faces, found.isTyped], [1, true]);
}

test("pip installs it from a wheel, which serves every later Python", () => {
  const [python, wheels] = [environment(), emptyFolder()];
  python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", wheels, REPOSITORY);
  const [wheel] = readdirSync(wheels);
  assert.match(wheel, /-cp311-abi3-/);
  python("-m", "pip", "install", join(wheels, wheel));
  assertWorks(python);
});

test("pip installs it from the git URL", () => {
  const python = environment();
  python("-m", "pip", "install", `git+${GIT_URL}`);
  assertWorks(python);
});
