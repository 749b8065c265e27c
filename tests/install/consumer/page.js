import * as gpublur from "gpublur";
import { blur } from "./blur.js";

const startWorker = document.querySelector("script[type=importmap]")
  ? () => new Worker("plain-worker.js", { type: "module" })
  : () => new Worker(new URL("./bundled-worker.js", import.meta.url), { type: "module" });

window.blurOn = {
  page: (backend) => blur(gpublur, backend),
  worker: (backend) =>
    new Promise((resolve, reject) => {
      const worker = startWorker();
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(message ?? "The worker did not load."));
      worker.postMessage(backend);
    }),
};
