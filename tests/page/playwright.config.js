import { defineConfig } from "@playwright/test";
import { findChromium, SOFTWARE_GPU } from "../../scripts/chromium.js";

const chromium = (flags) => ({
  executablePath: findChromium(),
  args: ["--disable-quic", ...flags],
});

export default defineConfig({
  outputDir: "../../test-results",
  reporter: "list",
  forbidOnly: true,
  workers: 2,
  fullyParallel: true,
  // Only a hang should reach these, however busy the machine is.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1100, height: 760 },
    serviceWorkers: "block",
    screenshot: "only-on-failure",
  },
  projects: [
    {
      name: "no-webgpu",
      grepInvert: /@gpu-only|@hardware-only|@firefox/,
      use: { backend: "cpu", launchOptions: chromium(["--disable-gpu"]) },
    },
    {
      name: "webgpu",
      grep: /@gpu/,
      // The software adapter takes every core, so two of these at once only slow each other.
      workers: 1,
      use: { backend: "gpu", launchOptions: chromium(SOFTWARE_GPU) },
    },
    {
      name: "hardware",
      grep: /@hardware/,
      // So that the two do not share the adapter. To run it alone, pass --no-deps.
      dependencies: ["webgpu"],
      workers: 1,
      use: { backend: "gpu", playsHardware: true, launchOptions: chromium(SOFTWARE_GPU) },
    },
    { name: "firefox", grep: /@firefox/, workers: 1 },
  ],
});
