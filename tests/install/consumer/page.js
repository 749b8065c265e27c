import * as gpublur from "gpublur";
import { blur, slimVideo } from "./blur.js";

const startWorker = document.querySelector("script[type=importmap]")
  ? () => new Worker("plain-worker.js", { type: "module" })
  : () => new Worker(new URL("./bundled-worker.js", import.meta.url), { type: "module" });

window.slimVideo = async () =>
  slimVideo(await import("gpublur/slim"), await import("gpublur/video"));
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
