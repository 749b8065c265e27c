// The time to find the lines in a screenshot, and to read them for secrets.

import { canvasFor } from "../contenders/browser-blurs.js";
import { enginesAmong, withEngine, withPicture } from "../contenders/gpublur.js";
import { medianOf, timeOnce } from "../measure/clock.js";

/** Each line's words before its secret, the secret, and the words after it. */
const LINES = [
  ["Thanks for writing. We sent the invoice to ", "ana.kovac@example.org", " this morning."],
  ["The customer says that the export stops half-way, and that trying again does not help."],
  ["Please ring ", "+44 20 7946 0958", " if the parcel has not come by Friday."],
  ["I have passed this on to the team that looks after billing, and will keep you posted."],
  ["The request came from ", "203.0.113.42", " and was refused twice."],
  ["It works once the key is set to ", "sk-9fQ2xV7mK4tZ8bW3nL6c", " in the settings."],
];
const [COLUMN, LINE_HEIGHT] = [960, 24];

/** Columns full of 16-pixel text, and the two ends of each line and each secret. @param {number[]} size */
function screenshot([width, height]) {
  const pen = canvasFor({ width, height });
  pen.fillStyle = "white";
  pen.fillRect(0, 0, width, height);
  Object.assign(pen, { fillStyle: "#222", font: "16px sans-serif", textBaseline: "middle" });
  /** @type {Record<"lines" | "secrets", { y: number, ends: number[] }[]>} */
  const places = { lines: [], secrets: [] };
  for (let x = 16; x < width; x += COLUMN) {
    for (let y = LINE_HEIGHT; y < height - LINE_HEIGHT / 2; y += LINE_HEIGHT) {
      const parts = LINES[places.lines.length % LINES.length];
      const after = (count = 0) => x + pen.measureText(parts.slice(0, count).join("")).width;
      pen.fillText(parts.join(""), x, y);
      places.lines.push({ y, ends: [x + 1, after(3) - 1] });
      if (parts[1]) places.secrets.push({ y, ends: [after(1) + 1, after(2) - 1] });
    }
  }
  return { pixels: pen.getImageData(0, 0, width, height), places };
}

/** @type {import("../types.js").Suite} */
export default async function text(sizes, record) {
  const { pixels, places } = screenshot(sizes.screenshot);
  const engines = enginesAmong(sizes.editBackends.filter((it) => it === "gpu"));
  const twoCores = /** @type {const} */ ([
    "gpublur cpu, two workers",
    { backend: "cpu", workers: 2 },
  ]);
  for (const x of /** @type {const} */ (["lines", "secrets"])) {
    for (const [contender, options] of [...engines, twoCores]) {
      await record({ test: "text", input: sizes.screenshot.join("×"), x, contender }, () =>
        withEngine(options, async (engine) => {
          // A picture remembers its text, so each search gets a new one.
          const search = () =>
            withPicture(engine, pixels, (picture) =>
              timeOnce(() => picture.findText({ read: x === "secrets" })),
            );
          const { ms: first, value } = await search();
          const endToEnd = await medianOf(async () => (await search()).ms);
          const boxes = x === "secrets" ? value.secrets : value.lines.map((it) => it.region);
          const isCovered = (column = 0, row = 0) =>
            boxes.some(
              (it) =>
                Math.abs((column - it.x) / it.width - 0.5) < 0.5 &&
                Math.abs((row - it.y) / it.height - 0.5) < 0.5,
            );
          const missed = places[x].filter(({ y, ends }) => !ends.every((it) => isCovered(it, y)));
          const note = `${boxes.length} boxes for ${places[x].length} ${x}, on the ${value.backend}; the error counts those missed`;
          return { first, endToEnd, error: missed.length, tolerance: 0, note };
        }),
      );
    }
  }
}
