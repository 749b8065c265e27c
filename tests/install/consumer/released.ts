// Every type of release 0.1.0, used as a program of that time would. It must compile unchanged in
// every later release.

import type * as gpublur from "gpublur";
import init, { Engine, limits, type Picture, parseKernel, verify, weights } from "gpublur";

const source: gpublur.WasmSource = new URL("https://example.com/core_bg.wasm");
await init(source);
await init({ module_or_path: fetchedResponse() });
declare function fetchedResponse(): Response | BufferSource | WebAssembly.Module;

const ids: gpublur.AdapterId[] = ["high-performance", "low-power", "fallback"];
const settings: gpublur.EngineOptions = { backend: "auto", adapters: ids, workers: 2 };
const engine = await Engine.create(settings);
(await Engine.devices()) satisfies gpublur.Devices;
engine.adapters satisfies gpublur.AdapterInfo[];
(await engine.memory()) satisfies gpublur.Memory;

["gpu", "cpu", "serial"] satisfies gpublur.Backend[];
["manhattan", "gaussian", "box", "disc", "custom"] satisfies gpublur.Filter[];
["renormalize", "nearest", "reflect", "mirror", "wrap", "constant"] satisfies gpublur.Edge[];
["png", "jpeg", "webp", "tiff", "pnm", "npy"] satisfies gpublur.Format[];

interface Extended extends gpublur.StencilOptions {
  name?: string;
}
const stencil: Extended = { radius: [1, 2] as const, sigma: 1, kernel: [[1]] as const, steps: 2 };
const shapes: gpublur.RegionShape[] = [
  { shape: "ellipse", x: 0, y: 0, width: 1, height: 1 },
  { shape: "brush", points: [[0, 0]] as const, width: 1 },
];
const effects: gpublur.RegionEffect[] = [
  { blur: stencil },
  { effect: "pixelate", block: 2 },
  { effect: "fill", color: "#000000" },
];
const region: gpublur.Region = { ...shapes[0], ...effects[0], feather: 1, invert: true };
const options: gpublur.ImageOptions = {
  ...stencil,
  grey: true,
  light: "linear",
  regions: [region],
};
const saving: gpublur.SaveOptions = { format: "jpeg", quality: 80 };
const control: gpublur.Control = { signal: new AbortController().signal, onProgress() {} };
control.signal satisfies AbortSignal | undefined;

const floats: gpublur.FloatArray = new Float32Array(1);
const pixels: gpublur.Pixels = new ImageData(1, 1);
(await engine.filterArray(floats, [1], stencil)) satisfies gpublur.Report;
(await engine.filterImageData(pixels, options)).image satisfies ImageData;
(await engine.filterFile(new Uint8Array(), { ...saving, ...control })) satisfies gpublur.SavedFile;

const picture: Picture = await engine.open({ data: floats, shape: [1] });
picture.info satisfies gpublur.PictureInfo;
(await picture.filter({ ...options, interactive: true })).timings satisfies gpublur.Timings;
const view: gpublur.View = { width: 1, height: 1, x: 0, y: 0, scale: 1, split: 0, range: [0, 1] };
(await picture.draw({ ...view, slice: 0 })) satisfies ImageBitmap;
(await picture.read("original")) satisfies gpublur.ArrayData | gpublur.ImageSamples;
(await picture.measure({ backend: "cpu" })) satisfies gpublur.Measurement;
const evidence: gpublur.Evidence = await picture.evidence();
(await verify(evidence, { full: true })) satisfies gpublur.Verdict;

parseKernel("1") satisfies number[][];
weights(stencil).data satisfies Float64Array;
limits().kernelSide satisfies number;
