// The worker that hashes files. It reads them piece by piece, since a video may not fit in memory.

/** @import { Context } from "./serve.js" */

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { serve } from "./serve.js";

const PIECE_BYTES = 4 << 20;

export const methods = {
  /** @param {Blob} file @param {Context} context */
  async sha256(file, { control }) {
    const hash = sha256.create();
    for (let start = 0; start < file.size; start += PIECE_BYTES) {
      control.signal.throwIfAborted();
      hash.update(new Uint8Array(await file.slice(start, start + PIECE_BYTES).arrayBuffer()));
    }
    return bytesToHex(hash.digest());
  },
};

serve(methods, async () => {});
