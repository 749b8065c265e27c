// What every consumer does with the installed library: blur a PGM file, and check each pixel.

const level = (x, y) => (x * 7 + y * 13 + ((x * y) >> 5)) % 256;

/** Sums each row's windows with a running sum, and transposes. */
function sumRows(at, side, radius) {
  const clamp = (i) => Math.min(Math.max(i, 0), side - 1);
  const sums = new Float64Array(side * side);
  for (let y = 0; y < side; y++) {
    let sum = 0;
    for (let x = -radius; x <= radius; x++) sum += at(clamp(x), y);
    for (let x = 0; x < side; x++) {
      sums[x * side + y] = sum;
      sum += at(clamp(x + radius + 1), y) - at(clamp(x - radius), y);
    }
  }
  return sums;
}

function means(side, radius) {
  const rows = sumRows(level, side, radius);
  return sumRows((x, y) => rows[y * side + x], side, radius).map(
    (sum) => sum / (2 * radius + 1) ** 2,
  );
}

/** The engine gets by without its workers, so their answers are counted to show that they load. */
let answers = 0;
if (globalThis.Worker) {
  globalThis.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => data?.bytes && answers++);
    }
  };
}

/** A grey 8×8 JPEG with three luma samples across, which only the second wasm reads. */
const RARE_JPEG = [
  `ffd8 ffdb0043 00${"01".repeat(64)} ffc00011 08 0008 0008 03 013100 021100 031100`,
  `ffc40014 00 01${"00".repeat(15)} 00 ffc40014 10 01${"00".repeat(15)} 00`,
  "ffda000c 03 0100 0200 0300 003f00 003f ffd9",
].join("");

/** The codecs that load on demand: it decodes with one, and encodes with the other. */
async function lazyCodecs(engine) {
  const file = Uint8Array.from(RARE_JPEG.match(/\w\w/g), (hex) => Number.parseInt(hex, 16));
  const { bytes } = await engine.filterFile(file, { radius: 1, format: "webp", lossy: true });
  return new TextDecoder().decode(bytes.subarray(8, 16));
}

/** Uses the other two entry points. */
export async function slimVideo({ default: init, Engine, blur }, { filterVideo, openVideo }) {
  await init();
  const engine = await Engine.create();
  const file = await (await fetch("/clip.webm")).blob();
  const { blob } = await filterVideo(engine, file, { faces: true });
  const { times } = (await openVideo(engine, blob)).info;
  const { width } = await blur(new ImageData(3, 2), 1);
  return { frames: times.length, width };
}

export async function blur({ default: init, Engine }, backend) {
  // The CPU uses its workers only for a large job, and a software GPU is quick only at a small one.
  const side = backend === "gpu" ? 96 : 1280;
  const radius = backend === "cpu" ? 200 : 1;
  const header = new TextEncoder().encode(`P5 ${side} ${side} 255\n`);
  const file = new Uint8Array(header.length + side * side);
  file.set(header);
  for (let i = 0; i < side * side; i++) {
    file[header.length + i] = level(i % side, Math.floor(i / side));
  }
  answers = 0;
  await init();
  const engine = await Engine.create({ backend, workers: 2 });
  const result = await engine.filterFile(file, { filter: "box", radius, edge: "nearest" });
  const lazy = await lazyCodecs(engine);
  // This loads the face detector's weights.
  const { faces } = await engine.filterFile(new TextEncoder().encode("P2 1 1 9 0 "), {
    faces: true,
  });
  await engine.close();
  const pixels = result.bytes.subarray(-side * side);
  const expected = means(side, radius);
  // Half a level of rounding, and the tolerance.
  const right = pixels.filter((value, i) => Math.abs(value - expected[i]) <= 0.5 + 255e-5);
  return {
    backend: result.backend,
    warnings: result.warnings,
    usedWorkers: answers > 0,
    lazy,
    faces,
    wrong: side * side - right.length,
  };
}
