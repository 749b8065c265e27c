import type {
  AdapterId,
  AxesOption,
  Backend,
  DetectorOptions,
  EngineOptions,
  Format,
  FramesOption,
  ImageOptions,
  Region,
  SaveOptions,
  StencilOptions,
  View,
  WarningCode,
} from "./spec.js";

// The options' types are written from their definitions in Rust when the package is built.
export * from "./spec.js";

/** An instance of a class that the host may have. A project needs no DOM library for these types. */
export type Host<Name extends string, Otherwise, Scope = typeof globalThis> =
  Scope extends Record<Name, { prototype: infer Instance }> ? Instance : Otherwise;

/** Loads the wasm module. Call it once, before anything else; later calls do nothing. */
export default function init(source?: WasmSource | { module_or_path: WasmSource }): Promise<void>;

/** Where the wasm is, for hosts that move it. By default it is found beside this module. */
export type WasmSource =
  | string
  | Host<"URL", never>
  | Host<"Response", never>
  | ArrayBuffer
  | ArrayBufferView<ArrayBuffer>
  | Host<
      "Module",
      object,
      typeof globalThis extends { WebAssembly: infer Scope } ? Scope : unknown
    >;

/** What a browser can take pixels from. */
export type BrowserSource =
  | Host<"Blob", never>
  | Host<"ImageBitmap", never>
  | Host<"ImageData", never>
  | Host<"VideoFrame", never>
  | Host<"OffscreenCanvas", never>
  | Host<"HTMLCanvasElement", never>
  | Host<"HTMLImageElement", never>
  | Host<"HTMLVideoElement", never>
  | Host<"SVGImageElement", never>;

/** Blurs by a Gaussian of this sigma, or by any options. It needs neither `init` nor an engine. */
export function blur(
  source: BrowserSource,
  options: number | (ImageOptions & FrameOptions & DetectorOptions & Control),
): Promise<Host<"ImageBitmap", unknown>>;

export interface FrameOptions {
  /** Lays the source on black first. Without alpha, the filter is quicker. */
  opaque?: boolean;
}

export type FloatArray = Float32Array | Float64Array;

type WideArray = Float64Array | Int32Array | Uint32Array | BigInt64Array | BigUint64Array;

export type NumberArray =
  WideArray | Float32Array | Int8Array | Uint8Array | Uint8ClampedArray | Int16Array | Uint16Array;

/** The floats that such an array is filtered in, and that its result has. */
export type FloatsFor<T> = T extends WideArray ? Float64Array : Float32Array;

export interface AdapterInfo {
  id: AdapterId;
  name: string;
  /** Whether the adapter is emulated on the CPU. */
  software: boolean;
  features: string[];
  limits: Record<string, number>;
}

export interface Devices {
  /** The distinct adapters that the browser offers. */
  gpus: AdapterInfo[];
  /** The most workers that an engine uses. */
  cpu: { threads: number };
}

export interface Control {
  /** Cancels the call, which then rejects with the signal's reason. */
  signal?: Host<"AbortSignal", { readonly aborted: boolean }>;
  /** Called with the share done, from 0 to 1. */
  onProgress?: (done: number) => void;
}

/** Wall-clock milliseconds of one call. A stage that did not happen is 0. Where stages overlap, each has the time spent waiting for it. */
export interface Timings {
  decode: number;
  compile: number;
  upload: number;
  kernel: number;
  readback: number;
  encode: number;
  total: number;
}

/** What did not go as the caller may expect. Show the sentences to whoever shares the result. */
export interface Warnings {
  /** Sentences for people. Their wording may change in any release. */
  warnings: string[];
  /** For each sentence, at the same place, a stable code for programs. */
  warningCodes: WarningCode[];
}

export interface Report extends Warnings {
  /** What really ran. */
  backend: Backend;
  /** The passes that ran, such as `direct` or `fft 1024×1024`. */
  algorithm: string;
  timings: Timings;
  /** With the option `faces`: those that were found and hidden. */
  faces?: FaceRegion[];
  /** For a clip, `faces` has those of one frame, and this has all. */
  tracks?: Track[];
  /** With the options of these names: the boxes that were hidden. */
  text?: TextRegion[];
  secrets?: TextRegion[];
}

/** A rectangle around some text, which runs along its width. */
export interface TextRegion {
  shape: "rectangle";
  x: number;
  y: number;
  width: number;
  height: number;
  /** In degrees clockwise. */
  angle?: number;
}

export interface TextLine {
  region: TextRegion;
  /** What was read, often with a wrong letter or two. Only Latin letters are read. */
  text: string;
  /** Their regions together are the line's. A label such as `KEY=` is a word of its own. */
  words: { region: TextRegion; text: string; secret: boolean }[];
}

export interface FoundText extends Warnings {
  /** In rows from the top. Number plates and signs are lines too. */
  lines: TextLine[];
  /** What the option `secrets` hides. Names are not looked for. */
  secrets: TextRegion[];
  backend: Backend;
}

export interface ReadOption {
  /** With `false`, lines are found in about half the time, but have no text, words or secrets. */
  read?: boolean;
}

/** A box that was followed through a clip, as a work file holds it. It stays put between its keys. */
export interface TextTrack {
  first: number;
  last: number;
  keys: { frame: number; outline: TextRegion }[];
}

/** What the options of these names hide in a clip. */
export interface TextTracks {
  text: TextTrack[];
  secrets: TextTrack[];
}

/** An ellipse around a whole head. */
export interface FaceRegion {
  shape: "ellipse";
  x: number;
  y: number;
  width: number;
  height: number;
  /** The head's tilt, in degrees clockwise. */
  angle?: number;
  /** The width of the soft edge that suits a blur of it. */
  feather?: number;
}

export interface MinScoreOption {
  /** The score above which a face counts, as in the option `faces`. Another one needs no new search. */
  minScore?: number;
}

/** A search can miss faces, so somebody should look at the result. */
export interface FoundFaces extends Warnings {
  /** The surest first. */
  regions: FaceRegion[];
  /** How sure the detector is of each, from 0 to 1. */
  scores: number[];
  /** What looks a little like a face. Most of these are none. */
  nearMisses: FaceRegion[];
  /** The score that parts the faces from the near misses. */
  minScore: number;
  backend: Backend;
}

/** A face or a region that was followed through a clip. */
export interface Track<R = FaceRegion> {
  /** The index of the track's first frame. */
  first: number;
  /** A region for the first frame, and for each after it until the track ends. */
  regions: R[];
  /**
   * Spans of frames that somebody should look at, each as its first and its last: where another track
   * takes over from a face's, since it is no longer sure who that is, or where a region's match was lost.
   */
  doubts: [number, number][];
  /** From 0 to 1. A face that recurs scores higher than one that flickers. */
  score: number;
  /** The face where it was clearest. */
  thumbnail: Pixels;
}

/** The `regions` and `scores` are those of the frame that the clip is at. */
export interface FoundTracks extends FoundFaces {
  tracks: Track[];
}

export interface FaceWeightsOption {
  /** The face detector's `faces.bin` as a URL, a path or bytes. By default it is the package's own. */
  faceWeights?: string | Host<"URL", never> | Uint8Array | ArrayBuffer;
}

export interface ModelOptions extends FaceWeightsOption {
  /** The URL or path of a folder that `scripts/models` has written. By default the models are the package's own. */
  models?: string | Host<"URL", never>;
}

export interface SavedFile {
  bytes: Uint8Array<ArrayBuffer>;
  format: Format;
  /** Such as `image/png`. */
  mediaType: string;
  /** Without the dot, such as `jpg` or `pgm`. */
  extension: string;
}

export interface ArrayData<T extends FloatArray = FloatArray> {
  data: T;
  shape: readonly number[];
  /** The names of the axes, unless they are the last of `ZYX`. */
  axes?: string;
  /** Set if NaN marks cells without data. They have no weight, and stay NaN. */
  masked?: boolean;
}

/** An array as `open` takes it. */
export interface ArraySource extends Omit<ArrayData, "data"> {
  data: NumberArray;
}

/** 8-bit RGBA pixels: an `ImageData`, or the same fields where that class is missing. */
export interface Pixels {
  data: Uint8ClampedArray;
  width: number;
  height: number;
}

/** An image with its own depth and channels: interleaved, and alpha not premultiplied. */
export interface ImageSamples {
  data: Uint8Array | Uint16Array;
  width: number;
  height: number;
  channels: number;
  /** As in `PictureInfo`. */
  maxval?: number;
}

/** An image as `open` takes it. */
export interface ImageSource {
  data: Uint8ClampedArray | Uint8Array | Uint16Array;
  width: number;
  height: number;
  /** 1 (grey), 2 (grey, alpha), 3 (RGB) or 4 (RGBA), which is the default. */
  channels?: number;
  /** As in `PictureInfo`. */
  maxval?: number;
}

/** Bytes held now. `gpuWorking` leaves out the inputs and outputs that `gpu` counts. */
export interface Memory {
  wasm: number;
  gpu: number;
  gpuWorking: number;
}

export type Openable = Uint8Array | ArrayBuffer | ImageSource | ArraySource | BrowserSource;

/** Runs stencils. Calls may overlap: they are served in order. */
export class Engine {
  private constructor();
  static create(options?: EngineOptions & ModelOptions): Promise<Engine>;
  static devices(): Promise<Devices>;
  /** The best backend that the engine has. With `auto`, a small one-shot call still goes to the CPU. */
  readonly backend: Backend;
  /** The adapters in use; none on the CPU. */
  readonly adapters: AdapterInfo[];
  /** Why `auto` did not take a GPU, if it did not. */
  readonly warnings: string[];
  readonly warningCodes: WarningCode[];
  /**
   * What timing has shown of the GPU so far, as text. Keep it for the option `ranking`, or quote it
   * in a bug report, but do not rely on what is in it.
   */
  readonly ranking: string;
  /** The device that `filterTexture` works on; none on the CPU. If it is lost, a later call opens another. */
  readonly device: Host<"GPUDevice", unknown> | undefined;

  /**
   * Integers of 8 and 16 bits give a `Float32Array`, and wider ones a `Float64Array`. Leave `data` alone
   * until the call settles, since it is read where it lies.
   */
  filterArray<T extends NumberArray>(
    data: T,
    shape: readonly number[],
    options?: StencilOptions &
      AxesOption &
      Control & {
        /** An array like the result, which may be `data` itself, to fill and return. It saves fresh memory. */
        out?: FloatsFor<T>;
      },
  ): Promise<Report & { data: FloatsFor<T> }>;
  /** Takes an image or `.npy` file and gives a file. */
  filterFile(
    bytes: Uint8Array | ArrayBuffer | Host<"Blob", never>,
    options?: ImageOptions & DetectorOptions & FramesOption & SaveOptions & Control,
  ): Promise<Report & SavedFile>;
  /** Leave `image` alone until the call settles, since it is read where it lies. */
  filterImageData(
    image: Pixels | (Omit<Pixels, "data"> & { data: Uint8Array }),
    options?: ImageOptions &
      DetectorOptions &
      Control & {
        /** An image of the same size, or `image` itself, to fill and return. */
        out?: Host<"ImageData", Pixels>;
      },
  ): Promise<Report & { image: Host<"ImageData", Pixels> }>;
  /**
   * Gives a frame with the source's timestamp, which the caller must close. The source may be closed
   * as soon as the call is made. On a GPU the pixels stay there, and the kernel's time is not taken.
   */
  filterFrame(
    source: BrowserSource,
    options?: ImageOptions & FrameOptions & DetectorOptions & Control,
  ): Promise<Report & { frame: Host<"VideoFrame", unknown> }>;
  /**
   * Filters a camera's track into a new one, which gets no frame but a finished result. Frames that come
   * too quickly are dropped. The new track ends when it is stopped, with the first or on an abort, or
   * on an error, which goes to `onError`. The first track is never stopped.
   */
  filterTrack(
    track: Host<"MediaStreamTrack", never>,
    options?: ImageOptions &
      DetectorOptions &
      Pick<Control, "signal"> & { onError?: (error: Error) => void },
  ): Promise<Host<"MediaStreamTrack", unknown>>;
  /**
   * Both textures are of `device`, of one size, and `rgba8unorm` or `bgra8unorm` with alpha not
   * premultiplied. The input needs the usage `TEXTURE_BINDING`, and the output `RENDER_ATTACHMENT`.
   */
  filterTexture(
    input: Host<"GPUTexture", unknown>,
    output: Host<"GPUTexture", unknown>,
    options?: ImageOptions & FrameOptions & Pick<DetectorOptions, "background"> & Control,
  ): Promise<Report>;
  /**
   * Keeps a file, pixels or an array, to be filtered many times. An image stays on the GPU. An animation
   * or a set of pages gives a `Clip`, which has all that a `Picture` has. Pass `frames: "all"` to get that as its type.
   */
  open(
    source: Openable,
    options: Control & AxesOption & { frames: "all" | "pages" },
  ): Promise<Picture | Clip>;
  open(source: Openable, options?: Control & AxesOption & FramesOption): Promise<Picture>;
  /**
   * Compiles the small shaders that let a blur at any radius start at once, which the first call
   * would otherwise wait for. Other calls go on meanwhile.
   */
  prepare(): Promise<void>;
  memory(): Promise<Memory>;
  /** Frees the devices, the workers and every picture, once the calls made so far have ended. */
  close(): Promise<void>;
}

export interface PageInfo {
  kind: "image" | "array";
  /** `[height, width]` for an image. */
  shape: number[];
  /** A letter for each axis of the shape. `Q` is an axis that may or may not be space. */
  axes: string;
  /** Set if an axis is `Q`: a guess for the option `axes`, in which only a picture's plane is space. */
  likelyAxes?: string;
  /** 1 for an array. An even count ends with alpha. */
  channels: number;
  sampleType: "uint8" | "uint16" | "float32" | "float64";
}

export interface PictureInfo extends PageInfo, Warnings {
  /** The format that `save` defaults to. */
  format: Format;
  /** Whether the file has a quality of its own, for `quality: "keep"`: JPEG, HEIC or lossy WebP. */
  lossy: boolean;
  /** The least and greatest finite value of an array; 0 and the top level for an image. */
  range: [number, number];
  /** For an array with 2 to 1,024 channels, counted through the axes `C` and `S`: the range of each. */
  channelRanges?: [number, number][];
  /** Set if the file's top level is not 255 or 65,535. The samples are stretched from it, and saved with it. */
  maxval?: number;
  /** The kinds of metadata in the file, such as `GPS location`, that no output will hold. */
  removed: string[];
  /** Milliseconds that decoding took. */
  decode: number;
}

/** Milliseconds for one run of the filter alone, over warmed repeats. */
export interface Measurement {
  backend: Backend;
  algorithm: string;
  median: number;
  min: number;
  max: number;
  repeats: number;
  /** `estimate` is a serial time scaled up from a part of the picture. */
  clock: "timestamp" | "wall" | "estimate";
}

/** An input and its latest result, kept by an engine. */
export class Picture {
  private constructor();
  readonly info: PictureInfo;
  /**
   * Filters the original, and redoes only the pixels in which the edit differs from the last. A call
   * that fails or is cancelled leaves the last result.
   *
   * With `interactive`, it may return before the GPU is done, with a kernel time of 0; whatever
   * uses the result waits for it.
   */
  filter(
    options?: ImageOptions & DetectorOptions & Control & { interactive?: boolean },
  ): Promise<Report>;
  /** Finds the faces in the original. Later calls need no new search. The detector's weights are loaded on first use. */
  findFaces(options?: MinScoreOption & Control): Promise<FoundFaces>;
  /** Finds and reads the lines of text in the original. Later calls need no new search. */
  findText(options?: ReadOption & Control): Promise<FoundText>;
  /** Draws in sRGB. An image that is on the GPU is drawn there. */
  draw(view: View): Promise<Host<"ImageBitmap", unknown>>;
  /** Copies out the result, or the original. */
  read(which?: "result" | "original", options?: Control): Promise<ArrayData | ImageSamples>;
  /** Like `read`, for some cells only, by their row-major indices. A pixel gives each of its channels. */
  sample(cells: ArrayLike<number>, which?: "result" | "original"): Promise<Float64Array>;
  /** The `color` for a fill that looks like this `#rrggbb` of sRGB, under the picture's colour profile. */
  storedColor(color: string): Promise<string>;
  /**
   * Encodes the result. It is refused if `filter` was called and has never succeeded, and warns if
   * the file holds the original or an earlier result.
   */
  save(options?: SaveOptions & Control): Promise<SavedFile & Warnings & { timings: Timings }>;
  /** Times an edit from scratch, and leaves the result as it is. */
  measure(
    options?: ImageOptions & DetectorOptions & Control & { backend?: Backend },
  ): Promise<Measurement>;
  /** All that `verify` needs, as plain data that can be posted to another worker. */
  evidence(): Promise<Evidence>;
  close(): Promise<void>;
}

export interface ClipInfo<F = Format> extends Omit<PictureInfo, "format"> {
  format: F;
  /** The second at which each frame begins. */
  times: number[];
  /** The second at which the last one ends. */
  duration: number;
  sound: boolean;
  /** Set for a file of pages, which may differ. `times` then counts them, and the rest is about the first. */
  pages?: PageInfo[];
}

export type ClipOptions = Omit<ImageOptions, "regions"> &
  DetectorOptions & {
    /** A function gives each frame its own. Where it gives none, the frame stays as it is. */
    regions?: readonly Region[] | ((time: number, index: number) => readonly Region[]);
  };

/** An animation, a video or a set of pages. `draw`, `read`, `sample`, `measure` and `evidence` are of the frame that it is at. */
export interface Clip<F = Format, Saving = SaveOptions, Saved = SavedFile>
  extends Pick<
    Picture,
    "draw" | "read" | "sample" | "storedColor" | "measure" | "evidence" | "close"
  > {
  readonly info: ClipInfo<F>;
  /** Goes to a frame, counted from 0. */
  seek(index: number): Promise<void>;
  /** Sets the edit of every frame, and reports on the one that the clip is at. */
  filter(options?: ClipOptions & Control & { interactive?: boolean }): Promise<Report>;
  /** Searches every frame, and follows the faces. Later calls need no new search. */
  findFaces(options?: MinScoreOption & Control): Promise<FoundTracks>;
  /** Searches every frame, and follows the lines and the secrets. The rest is of the frame that the clip is at. */
  findText(options?: ReadOption & Control): Promise<FoundText & { tracks: TextTracks }>;
  /**
   * Follows a rectangle or an ellipse both ways from a frame, by default the one that the clip is at.
   * The track has the region for every frame, moved, resized and a little larger.
   */
  follow<R extends Region & { shape: "rectangle" | "ellipse" }>(
    region: R,
    options?: { frame?: number } & Control,
  ): Promise<Track<R>>;
  /** Filters and encodes every frame. Like a picture's, it is refused if no filter has succeeded. */
  save(options?: Saving & Control): Promise<Saved & Warnings & { timings: Timings }>;
}

export interface Evidence {
  original: ArrayData | ImageSamples;
  result: ArrayData | ImageSamples;
  options: ImageOptions & DetectorOptions;
  /** What made the result. */
  backend?: Backend;
  /** For each axis, the indices at which tiles met. A sample looks on both sides of them. */
  seams?: number[][];
}

export interface Verdict {
  passed: boolean;
  /** In levels for an image. Infinite where a NaN or an infinity is out of place. */
  maxError: number;
  rmsError: number;
  tolerance: number;
  /** Pixels or elements compared, out of `total`. Fewer means that a sample was checked. */
  checked: number;
  total: number;
  /** Milliseconds that the reference took for the whole picture; an estimate after a sample. */
  serial: number;
  /** At most 512 pixels a side: black is equal, green within tolerance, red wrong, clear unchecked. */
  difference: Pixels;
}

/**
 * Compares a result with the serial reference, on the calling thread. Unless `full` is set, it
 * checks a sample where the whole would take more than a few seconds.
 */
export function verify(
  evidence: Evidence,
  options?: Control & { full?: boolean },
): Promise<Verdict>;

/** Reads a kernel of one or two axes as people type or paste it. Throws an `Error` that names the faulty row. */
export function parseKernel(text: string): number[][];

/**
 * A stencil's weights over two axes, thinned to at most 129 a side. Only those of `unsharp` are divided
 * by their sum. A rank filter gives ones, and a kernel of three axes its middle slice. For a kernel,
 * `divided` tells whether the filter divides it by its sum.
 */
export function weights(options?: StencilOptions): ArrayData<Float64Array> & { divided?: boolean };

/** The sigma or the block that a region gets by default, on a picture of this `info.shape`. */
export function regionSize(region: Region, shape: readonly number[]): number;

/** The largest inputs that are accepted. */
export function limits(): {
  pixels: number;
  dataBytes: number;
  axes: number;
  fileBytes: number;
  fileSide: number;
  frames: number;
  tiffStrips: number;
  radius: number;
  steps: number;
  kernelSide: number;
  kernelText: number;
  medianWindow: number;
  regions: number;
  brushPoints: number;
};
