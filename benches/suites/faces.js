// The time to find the faces in a crowd. deface_peer.py times deface on the same picture.

import { canvasFor } from "../contenders/browser-blurs.js";
import { enginesAmong, withEngine, withPicture } from "../contenders/gpublur.js";
import { medianOf, timeOnce } from "../measure/clock.js";

/** The heads stand in a grid of squares, and their faces have these heights in turn. */
const SQUARE = 400;
const FACE_HEIGHTS = [24, 32, 48, 64, 96, 160];
/** The centre and the height of the face in head.png. */
const FACE = { x: 95, y: 120, height: 110 };

/** Must draw the same picture as `crowd` in deface_peer.py. @param {number[]} size */
async function crowd([width, height]) {
  const file = await fetch(new URL("../../tests/fixtures/faces/head.png", import.meta.url));
  const head = await createImageBitmap(await file.blob());
  const context = canvasFor({ width, height });
  Object.assign(context, { fillStyle: "#beb4ac", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, width, height);
  const faces = [];
  for (let y = SQUARE / 2; y < height - 90; y += SQUARE) {
    for (let x = SQUARE / 2; x < width - 90; x += SQUARE) {
      /** @type {number} */
      const size = FACE_HEIGHTS[faces.length % FACE_HEIGHTS.length];
      const scale = size / FACE.height;
      context.setTransform(scale, 0, 0, scale, x, y);
      context.drawImage(head, -FACE.x, -FACE.y);
      faces.push({ x, y, size });
    }
  }
  return { pixels: context.getImageData(0, 0, width, height), faces };
}

/** Whether an ellipse of about the right size holds brow and chin. @type {(region: import("gpublur").FaceRegion, face: { x: number, y: number, size: number }) => boolean} */
function covers({ x, y, width, height }, face) {
  const holds = (/** @type {number} */ row) =>
    Math.hypot((face.x - x) / width - 0.5, (row - y) / height - 0.5) <= 0.5;
  return height < 2.5 * face.size && holds(face.y - face.size / 2) && holds(face.y + face.size / 2);
}

/** @type {import("../types.js").Suite} */
export default async function faces({ crowds, editBackends }, record) {
  const engines = enginesAmong(editBackends.filter((it) => it !== "serial"));
  const twoCores = /** @type {const} */ ([
    "gpublur cpu, two workers",
    { backend: "cpu", workers: 2 },
  ]);
  for (const size of crowds) {
    const { pixels, faces } = await crowd(size);
    const what = { test: "faces", input: size.join("×"), x: faces.length };
    for (const [contender, options] of [...engines, twoCores]) {
      await record({ ...what, contender }, () =>
        withEngine(options, async (engine) => {
          // A picture remembers its faces, so each search gets a new one. One that is drawn is on the GPU.
          const search = (/** @type {boolean} */ isDrawn) =>
            withPicture(engine, pixels, async (picture) => {
              if (isDrawn) (await picture.draw({ width: 1, height: 1 })).close();
              return timeOnce(() => picture.findFaces());
            });
          const { ms: first, value } = await search(false);
          const resident = await medianOf(async () => (await search(true)).ms);
          const endToEnd = await medianOf(async () => (await search(false)).ms);
          const missed = faces.filter((face) => !value.regions.some((it) => covers(it, face)));
          const note = `${value.regions.length} regions, on the ${value.backend}; the error counts missed faces`;
          return { first, resident, endToEnd, error: missed.length, tolerance: 0, note };
        }),
      );
    }
  }
}
