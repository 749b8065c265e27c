/** The package's wasm and other files. They lie beside its code, unless `embedded.js` supplies them. */

import { ownFile } from "./runtime.js";

/** @type {{ bytesOf?: (name: string) => Promise<Uint8Array<ArrayBuffer>>, startWorker?: () => Worker }} */
export const embedded = {};

/** @param {URL} url @param {AbortSignal} [signal] */
export async function bytesAt(url, signal) {
  const onDisk = ownFile(url);
  if (onDisk) return onDisk;
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
