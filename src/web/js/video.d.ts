import type { Clip, ClipInfo, ClipOptions, Control, Engine, Host, Report } from "./gpublur.js";

export type VideoFormat = "mp4" | "mov" | "webm" | "mkv";
export type VideoInfo = ClipInfo<VideoFormat>;
export type VideoFile = Host<"Blob", never> | Uint8Array | ArrayBuffer;

export interface VideoSaveOptions {
  /** By default the input's. */
  format?: VideoFormat;
  /** With `false`, the sound is left out. Otherwise it is copied untouched. */
  sound?: boolean;
  /**
   * A file to write to, from `createWritable()`, so that the result never lies in memory. It is closed
   * at the end, and aborted after a failure or a cancel.
   */
  to?: Host<"WritableStream", never>;
}

export interface SavedVideo {
  /** Missing only with the option `to`. */
  blob: Host<"Blob", unknown>;
  format: VideoFormat;
  mediaType: string;
  extension: string;
  /** How many were written. */
  frames: number;
}

export type Video = Clip<VideoFormat, VideoSaveOptions, SavedVideo>;

/** Filters every frame of an MP4, MOV, WebM or MKV. `removed` names the metadata that was dropped. */
export function filterVideo(
  engine: Engine,
  file: VideoFile,
  options?: ClipOptions & VideoSaveOptions & Control,
): Promise<Report & SavedVideo & { removed: string[] }>;

/** Keeps a video, to look at its frames and its faces before it is saved. The file is read as it is needed. */
export function openVideo(engine: Engine, file: VideoFile, options?: Control): Promise<Video>;
