// Installs what is committed, as users of the git URL and of `cargo package` get it. Each of these
// compiles the crate from nothing, so scripts/test leaves them to scripts/check-install.

import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  addConsumer,
  assertBlursInNode,
  emptyFolder,
  GIT_URL,
  npmProject,
  REPOSITORY,
  run,
} from "./project.js";

/** The two Rust projects share their compiled dependencies. */
const target = emptyFolder();

function assertBlursInRust(...source) {
  const folder = emptyFolder();
  run(folder, "cargo", "init", "--name", "consumer", "--vcs", "none");
  run(folder, "cargo", "add", "gpublur", ...source);
  run(folder, "cargo", "add", "pollster");
  copyFileSync(new URL("consumer/main.rs", import.meta.url), join(folder, "src/main.rs"));
  // Of the weights' sum of 11, the far column holds 2.
  const right = [2 / 11, 9 / 11].map((share) => Math.round(255 * share));
  assert.deepEqual(JSON.parse(run(folder, "cargo", "run", "--target-dir", target)), right);
}

test("npm installs it from the git URL", () => {
  assertBlursInNode(addConsumer(npmProject(`git+${GIT_URL}`)));
});

test("cargo builds it as a git dependency", () => assertBlursInRust("--git", GIT_URL));

test("cargo builds it from the file that `cargo package` makes", () => {
  const folder = emptyFolder();
  run(folder, "git", "clone", GIT_URL, ".");
  run(folder, "cargo", "package", "--no-verify", "--target-dir", target);
  const crate = readdirSync(join(target, "package")).find((name) => name.endsWith(".crate"));
  const unpacked = emptyFolder();
  run(unpacked, "tar", "-xzf", join(target, "package", crate), "--strip-components=1");
  assertBlursInRust("--path", unpacked);
});

test("cargo installs the command from the git URL, with the face detector", () => {
  const folder = emptyFolder();
  const flags = ["--features", "cli", "--locked", "--root", folder, "--target-dir", target];
  run(folder, "cargo", "install", "--git", GIT_URL, "gpublur", ...flags);
  const gpublur = (...words) => run(folder, join(folder, "bin/gpublur"), ...words);
  writeFileSync(join(folder, "input.pgm"), "P2 2 1 255 0 255\n");
  assert.match(gpublur("input.pgm", "-o", "output.pgm", "--radius", "5", "--verify"), /verified/);
  // The centre weighs 5, and its one neighbour 1.
  const [left, right] = readFileSync(join(folder, "output.pgm")).subarray(-2);
  assert.ok(Math.abs(left - 255 / 6) <= 0.5 && Math.abs(right - (5 * 255) / 6) <= 0.5);
  const head = join(REPOSITORY, "tests/fixtures/faces/head.png");
  assert.match(gpublur(head, "-o", "hidden.png", "--faces"), /1 face found/);
});
