// What a container's header tells a player, and mediabunny leaves out. `src/video/header` reads the same.

/** A part of a track that plays. All times are in seconds. */
export interface Edit {
  /** When it begins in the movie, and how long it lasts there. */
  start: number;
  length: number;
  /** The stamp in the track at which it begins. */
  from: number;
  /** The track's seconds for each of the movie's. At 0, one frame is held. */
  rate: number;
}

/** How a 360° or 3D video is laid out, in Matroska's terms. */
export interface Projection {
  /** 0 is flat, 1 and 11 are side by side, and 3 and 2 one above the other. */
  stereo: number;
  /** Of `kind` 1 for equirectangular, 2 for a cube map and 3 for a mesh. `pose` is yaw, pitch and roll. */
  sphere?: { kind: number; pose: number[]; data: Uint8Array<ArrayBuffer> };
}

export interface Track {
  kind: "picture" | "sound" | "subtitles" | "other";
  isDisabled: boolean;
  /** Whether mediabunny leaves the track out of its lists, which otherwise have the header's order. */
  isUnlisted?: boolean;
  /** Whether the track is one of a group from which a viewer chooses, and was not chosen by default. */
  isAlternative?: boolean;
  isMuted?: boolean;
  edits?: Edit[];
  /** The pixels that are hidden at the left, top, right and bottom, and a pixel's width over its height. */
  crop?: { margins: number[]; pixelAspect: number };
  projection: Projection;
}

export interface Header {
  /** The file for mediabunny to read, without what that would misread. */
  file: Blob;
  tracks: Track[];
  /** Whether the file ends within its own media. */
  isCutShort: boolean;
}
