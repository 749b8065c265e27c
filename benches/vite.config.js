export default {
  base: "./",
  appType: "mpa",
  logLevel: "warn",
  // Every script lies beside index.html, so that pages and workers find files by the same path.
  build: { assetsDir: "", target: "esnext", chunkSizeWarningLimit: 1000 },
  worker: { format: "es" },
};
