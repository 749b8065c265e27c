// The types in a project with neither the DOM library nor Node's.

import init, { Engine, type Region, regionSize } from "gpublur";

await init(new Uint8Array());
const engine = await Engine.create();
await engine.open(new ArrayBuffer(0));
await engine.open({ data: new Uint16Array(3), width: 1, height: 1, channels: 3 });
await engine.filterFile(new ArrayBuffer(0), { sigma: 2 });

const mask: Region = { shape: "mask", data: new Uint8Array(1), width: 1, height: 1, graded: true };
const turned: Region = { shape: "ellipse", x: 0, y: 0, width: 2, height: 1, angle: 30 };
const pixels = { data: new Uint8Array(4), width: 1, height: 1 };
const { image } = await engine.filterImageData(pixels, {
  regions: [mask, turned],
  overlap: "strongest",
});
image.data satisfies Uint8ClampedArray;
regionSize(turned, [1, 1]) satisfies number;

// @ts-expect-error A block belongs to a pixelation.
await engine.filterImageData(pixels, { regions: [{ ...turned, effect: "fill", block: 2 }] });
// @ts-expect-error A mask needs its data.
await engine.filterImageData(pixels, { regions: [{ shape: "mask", width: 1, height: 1 }] });
