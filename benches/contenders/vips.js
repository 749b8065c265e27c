// wasm-vips `gaussblur` on one thread, at its default accuracy: integer weights, cut off at a fifth
// of the peak.

/** The library's script is not bundled, since its threads load it by name. */
async function load() {
  if (!globalThis.SharedArrayBuffer) {
    throw new Error("wasm-vips needs SharedArrayBuffer: use scripts/bench, or its --serve.");
  }
  const script = await import(/* @vite-ignore */ new URL("vips-es6.js", location.href).href);
  const vips = await script.default({ dynamicLibraries: [] });
  vips.concurrency(1);
  vips.Cache.max(0);
  return vips;
}

/** @type {ReturnType<typeof load> | undefined} */
let loading;

/**
 * @param {{ data: Uint8Array, width: number, height: number, channels: number }} image
 * @param {number} sigma
 * @returns {Promise<{ data: ArrayLike<number>, note: string }>}
 */
export async function vipsGaussian({ data, width, height, channels }, sigma) {
  loading ??= load();
  const vips = await loading;
  const source = vips.Image.newFromMemory(data, width, height, channels, vips.BandFormat.uchar);
  const blurred = source.gaussblur(sigma);
  try {
    return { data: blurred.writeToMemory(), note: `libvips ${vips.version()}` };
  } finally {
    blurred.delete();
    source.delete();
  }
}
