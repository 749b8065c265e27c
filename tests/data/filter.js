// Filters files for conftest.py. Each line in is a job, and each line out its reports.

import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import init, { Engine } from "../../pkg/gpublur.js";

await init();
const engine = await Engine.create({ backend: "cpu", workers: 0 });

for await (const line of createInterface({ input: process.stdin })) {
  const { inputs, options } = JSON.parse(line);
  const reports = [];
  for (const input of inputs) {
    try {
      const { bytes, warningCodes, removed } = await filtered(readFileSync(input), options);
      writeFileSync(`${input}.out`, bytes);
      reports.push({ input, output: `${input}.out`, warningCodes, removed });
    } catch (error) {
      reports.push({ input, error: error.message });
    }
  }
  console.log(JSON.stringify(reports));
}

/** `filterFile` does not list what was removed, but `open` does. */
async function filtered(bytes, options) {
  const saved = await engine.filterFile(bytes, options);
  const opened = await engine.open(bytes, { frames: options.frames });
  await opened.close();
  return { ...saved, removed: opened.info.removed };
}
