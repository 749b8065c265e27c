import init, { type Backend, Engine } from "gpublur";
import { blur } from "gpublur/slim";
import { filterVideo } from "gpublur/video";

await init();
const engine = await Engine.create({ backend: "auto" });

const single = await engine.filterArray(new Float32Array(4), [2, 2], { radius: [0, 1] });
const double = await engine.filterArray(new Float64Array(4), [4], { filter: "box" });
const file = await engine.filterFile(new Uint8Array(), { format: "png" });
const { image } = await engine.filterImageData(new ImageData(1, 1), { light: "linear" });
single.data satisfies Float32Array;
double.data satisfies Float64Array;
(await engine.filterArray(new Int16Array(4), [4], { kernel: [1, -1] })).data satisfies Float32Array;
(await engine.filterArray(new Int32Array(4), [4], { filter: "median" }))
  .data satisfies Float64Array;
single.backend satisfies Backend;
image satisfies ImageData;
new Blob([file.bytes], { type: file.mediaType });
(await blur(new Image(), 8)) satisfies ImageBitmap;
(await engine.filterFrame(image, { sigma: 2 })).frame satisfies VideoFrame;
(await filterVideo(engine, new Blob(), { faces: true, regions: () => [] })).blob satisfies Blob;

// @ts-expect-error A result is not `any`.
single.data satisfies string;
// @ts-expect-error There is no such filter.
await engine.filterArray(single.data, [4], { filter: "mean" });
// @ts-expect-error There is no such option.
await engine.filterFile(file.bytes, { raduis: 3 });
// @ts-expect-error There is no such backend.
await Engine.create({ backend: "cuda" });
