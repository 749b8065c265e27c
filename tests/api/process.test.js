// The package in a process of its own: it uses threads, lets timers fire, and exits by itself.
// To test Bun or Deno, set RUNTIME to the command that runs a script: `bun` or `deno run -A`.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const SCRIPT = new URL("./unclosed-engine.js", import.meta.url);
const RUNTIME = process.env.RUNTIME?.split(" ") ?? [process.execPath];

/** Runs the script to its end, and gives what it printed. */
async function outcomeOf([command, ...words], settings = {}) {
  const env = { ...process.env, SETTINGS: JSON.stringify(settings) };
  // With this variable, a child takes itself for a part of this test run.
  delete env.NODE_TEST_CONTEXT;
  const { stdout } = await promisify(execFile)(command, words, { env, timeout: 120_000 });
  const outcome = JSON.parse(stdout.match(/\{"calls".*\}/)[0]);
  // An idle worker that held the process would do so for 15 s.
  assert.ok(outcome.lingeredMs < 10_000, `It stayed for ${outcome.lingeredMs} ms.`);
  return outcome;
}

const run = (settings) => outcomeOf([...RUNTIME, fileURLToPath(SCRIPT)], settings);

/** Both calls were right, and a timer fired during each. */
function assertCalls({ calls }) {
  const good = { passed: true, warnings: [], timerFired: true };
  assert.deepEqual(calls, [good, good]);
}

test("threads do the work, and keep the process alive only while they do", async () => {
  const outcome = await run({ workers: 2 });
  assertCalls(outcome);
  assert.ok(outcome.jobsPosted >= 2);
  assert.ok(outcome.threadsUsed <= 2, "The second call started threads of its own.");
});

test("timers fire during a job on the calling thread", async () => {
  const outcome = await run({ workers: 0 });
  assertCalls(outcome);
  assert.equal(outcome.jobsPosted, 0);
});

test("a process exits after a cancelled job", async () => {
  assert.deepEqual((await run({ workers: 2, cancels: true })).calls, ["AbortError", "AbortError"]);
});

for (const flags of [
  ["--input-type=module", "-e", `import "${SCRIPT}";`],
  ["-e", `import("${SCRIPT}");`],
  ["--test", fileURLToPath(SCRIPT)],
]) {
  test(`threads start under node ${flags[0]}`, async () => {
    const outcome = await outcomeOf([process.execPath, ...flags], { workers: 2 });
    assertCalls(outcome);
    assert.ok(outcome.jobsPosted >= 2);
  });
}
