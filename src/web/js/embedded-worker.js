/** A pool's worker under `embedded.js`. The worker has no files beside it, so it asks its parent for them. */

import "./cpu-worker.js";
import { embedded } from "./assets.js";

embedded.bytesOf = (name) =>
  new Promise((resolve, reject) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) =>
      data ? resolve(data) : reject(new Error(`${name} is missing`));
    postMessage(name, { transfer: [port2] });
  });
