export default {
  base: "./",
  appType: "mpa",
  logLevel: "warn",
  // Every script lies beside index.html, so that pages and workers find files by the same path.
  build: { assetsDir: "", target: "esnext", chunkSizeWarningLimit: 1000 },
  // wasm-vips needs SharedArrayBuffer, which a page gets only with these headers.
  preview: {
    headers: {
      "Cross-Origin-Opener-Policy": "same-origin",
      "Cross-Origin-Embedder-Policy": "require-corp",
    },
  },
  worker: { format: "es" },
};
