// Every type of release 0.1.0, used as a program of that time would. It must compile unchanged in
// every later release.

import type * as gpublur from "gpublur";
import init, {
  blur,
  Engine,
  limits,
  type Picture,
  parseKernel,
  regionSize,
  verify,
  weights,
} from "gpublur";
import * as slim from "gpublur/slim";
import type * as video from "gpublur/video";
import { filterVideo, openVideo } from "gpublur/video";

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

["motion", "unsharp", "median", "minimum", "maximum"] satisfies gpublur.Filter[];
["propagate", "ignore"] satisfies gpublur.Nan[];
"gif" satisfies gpublur.Format;
[
  { filter: "unsharp", sigma: [1, 2], amount: 2, edge: "constant", cval: 1, nan: "ignore" },
  { filter: "motion", length: 3, angle: 45 },
  { kernel: "1 2 1", normalize: false },
  { kernel: [1, 2] },
  { kernel: [[[1]]] },
] satisfies gpublur.StencilOptions[];
[
  { shape: "rectangle", x: 0, y: 0, width: 1, height: 1, angle: 5, effect: "blur", graded: true },
  { shape: "strokes", strokes: [{ points: [[0, 0]], width: 1 }] },
  { shape: "mask", data: new Uint8Array(1), width: 1, height: 1 },
] satisfies gpublur.Region[];
[
  { light: "stored", overlap: "later", clearInvisible: false },
  { overlap: "strongest" },
] satisfies gpublur.ImageOptions[];
({ quality: "keep", lossy: true, maxSide: 1600 }) satisfies gpublur.SaveOptions;
// @ts-expect-error
({ filter: "mean" }) satisfies gpublur.StencilOptions;

for (const faceWeights of [
  "faces.bin",
  new URL("file:///faces.bin"),
  new Uint8Array(),
  new ArrayBuffer(0),
]) {
  const own: gpublur.FaceWeightsOption = { faceWeights };
  await Engine.create({ ...own, backend: "serial", ranking: engine.ranking });
}
[engine.backend, engine.ranking, ...engine.warnings] satisfies string[];
const { id, name, software, features, limits: most } = (await Engine.devices()).gpus[0];
[id, name, ...features] satisfies string[];
const { wasm, gpu, gpuWorking } = await engine.memory();
[
  wasm,
  gpu,
  gpuWorking,
  most.maxBufferSize,
  (await Engine.devices()).cpu.threads,
] satisfies number[];
await engine.prepare();

const counts: gpublur.NumberArray = new Uint16Array(1);
(await engine.filterArray(counts, [1], { out: new Float32Array(1) })).data satisfies Float32Array;
(await engine.filterArray(new BigInt64Array(1), [1])).data satisfies Float64Array;
new Float64Array() satisfies gpublur.FloatsFor<Int32Array>;
const hiding: gpublur.FacesOption = { faces: { effect: "pixelate", block: 9, feather: 1 } };
const report = await engine.filterImageData(pixels, { ...hiding, out: new ImageData(1, 1) });
report.faces satisfies gpublur.FaceRegion[] | undefined;
report.tracks satisfies gpublur.Track[] | undefined;
const frames: gpublur.FramesOption = { frames: "first" };
const file = await engine.filterFile(new Blob(), { ...frames, faces: true });
new Blob([file.bytes], { type: file.mediaType });
[file.format, file.extension, file.backend, file.algorithm, ...file.warnings] satisfies string[];
const { decode, compile, upload, kernel, readback, encode, total } = file.timings;
[decode, compile, upload, kernel, readback, encode, total] satisfies number[];

const samples: gpublur.ImageSource = { data: new Uint16Array(1), width: 1, height: 1, channels: 1 };
const array: gpublur.ArraySource = { data: counts, shape: [1] };
for (const source of [samples, array, new ImageData(1, 1)]) {
  (await engine.open(source, control)) satisfies Picture;
}
const anything: gpublur.Openable[] = [new Uint8Array(), new ArrayBuffer(0), new Blob(), samples];
(await engine.open(anything[0], { frames: "first" })) satisfies Picture;
const { info } = picture;
[info.kind, info.sampleType, info.format, ...info.removed, ...info.warnings] satisfies string[];
[info.channels, info.decode, ...info.shape, ...info.range] satisfies number[];
await picture.draw({ width: 1, height: 1, levels: [0, 1] });
(await picture.sample([0], "result")) satisfies Float64Array;
(await picture.save({ ...saving, ...control })) satisfies gpublur.SavedFile & {
  warnings: string[];
};
const found: gpublur.FoundFaces = await picture.findFaces(control);
await picture.filter({ regions: [...found.regions, ...found.nearMisses], faces: false });
const measured = await picture.measure({ ...options, ...control });
[measured.median, measured.min, measured.max, measured.repeats, ...found.scores] satisfies number[];
const verdict = await verify(evidence, control);
const { maxError, rmsError, tolerance, checked, serial } = verdict;
[maxError, rmsError, tolerance, checked, verdict.total, serial] satisfies number[];
verdict.difference satisfies gpublur.Pixels;
[software, info.lossy, verdict.passed] satisfies boolean[];
regionSize(region, info.shape) satisfies number;
limits() satisfies Record<
  | "pixels"
  | "dataBytes"
  | "fileBytes"
  | "fileSide"
  | "frames"
  | "tiffStrips"
  | "radius"
  | "steps"
  | "kernelText"
  | "medianWindow"
  | "regions"
  | "brushPoints",
  number
>;

const byFrame: gpublur.ClipOptions = { regions: (time, index) => (time > index ? [region] : []) };
const animation = await engine.open(new Blob(), { frames: "all" });
if ("seek" in animation) {
  const clip: gpublur.Clip = animation;
  const { times, duration, sound }: gpublur.ClipInfo = clip.info;
  await clip.seek(sound ? times.length : duration);
  await clip.filter({ ...byFrame, interactive: true });
  (await clip.save({ format: "gif" })).bytes satisfies Uint8Array;
}

const videoFile: video.VideoFile = new Blob();
["mp4", "mov", "webm", "mkv"] satisfies video.VideoFormat[];
const writing: video.VideoSaveOptions = { format: "mp4", sound: false, to: new WritableStream() };
const filtered = await filterVideo(engine, videoFile, {
  ...byFrame,
  ...hiding,
  ...writing,
  ...control,
});
filtered satisfies gpublur.Report & { blob: Blob; frames: number; removed: string[] };
const film: video.Video = await openVideo(engine, new Uint8Array(), control);
film.info satisfies video.VideoInfo;
const { tracks }: gpublur.FoundTracks = await film.findFaces();
tracks[0] satisfies {
  first: number;
  regions: gpublur.Region[];
  score: number;
  thumbnail: gpublur.Pixels;
};
await Promise.all([film.draw(view), film.read(), film.measure(), verify(await film.evidence())]);
(await film.save(writing)) satisfies video.SavedVideo;

declare const drawable:
  | HTMLImageElement
  | HTMLVideoElement
  | HTMLCanvasElement
  | OffscreenCanvas
  | ImageBitmap
  | VideoFrame;
drawable satisfies gpublur.BrowserSource;
const live: gpublur.FrameOptions = { opaque: true };
(await blur(drawable, 8)) satisfies ImageBitmap;
(await slim.blur(new Blob(), { ...options, ...live, ...hiding, ...control })) satisfies ImageBitmap;
(await engine.filterFrame(drawable, { ...options, ...live })).frame satisfies VideoFrame;
engine.device satisfies gpublur.Host<"GPUDevice", unknown> | undefined;
declare const texture: gpublur.Host<"GPUTexture", unknown>;
(await engine.filterTexture(texture, texture, { sigma: 4, ...live })) satisfies gpublur.Report;
slim.Engine satisfies typeof Engine;
await Promise.all([film.close(), picture.close(), engine.close()]);
