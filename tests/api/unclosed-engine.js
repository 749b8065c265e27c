// The program that process.test.js runs. It filters twice, never closes its engine, and prints what
// happened as the process exits.

import { writeSync } from "node:fs";
import process from "node:process";
import { clearInterval, setInterval } from "node:timers";
import { Worker } from "node:worker_threads";
import init, { Engine } from "../../pkg/gpublur.js";

const { workers, cancels } = JSON.parse(process.env.SETTINGS);
const SIDE = 1024;

const posts = [];
let controller;
const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (...message) {
  posts.push(this);
  postMessage.apply(this, message);
  if (cancels) controller.abort();
};

await init();
const engine = await Engine.create({ backend: "cpu", workers });
// A ramp along the rows, which a symmetric filter leaves as it is away from the sides.
const ramp = Float32Array.from({ length: SIDE * SIDE }, (_, i) => (i % SIDE) / SIDE);
const middle = (SIDE * SIDE + SIDE) / 2;

async function call() {
  controller = new AbortController();
  let timerFired = false;
  // Released, so that only the engine keeps the process alive.
  const timer = setInterval(() => {
    timerFired = true;
  }, 1).unref();
  try {
    const { data, warnings } = await engine.filterArray(ramp, [SIDE, SIDE], {
      radius: 12,
      steps: 30,
      signal: controller.signal,
    });
    const passed = Math.abs(data[middle] - ramp[middle]) < 1e-5 && data[0] > ramp[1];
    return { passed, warnings, timerFired };
  } catch (error) {
    return error.name;
  } finally {
    clearInterval(timer);
  }
}

const calls = [await call(), await call()];
const ended = performance.now();
process.on("exit", () => {
  const lingeredMs = performance.now() - ended;
  const outcome = { calls, jobsPosted: posts.length, threadsUsed: new Set(posts).size, lingeredMs };
  writeSync(1, `${JSON.stringify(outcome)}\n`);
});
