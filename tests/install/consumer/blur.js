// What every consumer does with the installed library: blur a PGM file, and check each pixel.

const SIDE = 1280;

const level = (x, y) => (x * 7 + y * 13 + ((x * y) >> 5)) % 256;
const clamp = (i) => Math.min(Math.max(i, 0), SIDE - 1);

/** Sums each row's windows with a running sum, and transposes. */
function sumRows(at, radius) {
  const sums = new Float64Array(SIDE * SIDE);
  for (let y = 0; y < SIDE; y++) {
    let sum = 0;
    for (let x = -radius; x <= radius; x++) sum += at(clamp(x), y);
    for (let x = 0; x < SIDE; x++) {
      sums[x * SIDE + y] = sum;
      sum += at(clamp(x + radius + 1), y) - at(clamp(x - radius), y);
    }
  }
  return sums;
}

function means(radius) {
  const rows = sumRows(level, radius);
  return sumRows((x, y) => rows[y * SIDE + x], radius).map((sum) => sum / (2 * radius + 1) ** 2);
}

/** The engine gets by without its workers, so their answers are counted to show that they load. */
let answers = 0;
if (globalThis.Worker) {
  globalThis.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => data && answers++);
    }
  };
}

export async function blur({ default: init, Engine }, backend) {
  const header = new TextEncoder().encode(`P5 ${SIDE} ${SIDE} 255\n`);
  const file = new Uint8Array(header.length + SIDE * SIDE);
  file.set(header);
  for (let i = 0; i < SIDE * SIDE; i++) {
    file[header.length + i] = level(i % SIDE, Math.floor(i / SIDE));
  }
  // The CPU uses its workers only for a large job, and a software GPU is quick only at a small one.
  const radius = backend === "cpu" ? 200 : 1;
  answers = 0;
  await init();
  const engine = await Engine.create({ backend, workers: 2 });
  const result = await engine.filterFile(file, { filter: "box", radius, edge: "nearest" });
  await engine.close();
  const pixels = result.bytes.subarray(-SIDE * SIDE);
  const expected = means(radius);
  // Half a level of rounding, and the tolerance.
  const right = pixels.filter((value, i) => Math.abs(value - expected[i]) <= 0.5 + 255e-5);
  return {
    backend: result.backend,
    warnings: result.warnings,
    usedWorkers: answers > 0,
    wrong: SIDE * SIDE - right.length,
  };
}
