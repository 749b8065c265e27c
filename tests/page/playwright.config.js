import { defineConfig } from "@playwright/test";
import { COMMON_FLAGS, findChromium, SOFTWARE_GPU } from "../../scripts/chromium.js";

const chromium = (flags) => ({
  executablePath: findChromium(),
  args: [...COMMON_FLAGS, ...flags],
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
  // The projects that keep to one worker come first, so that the others run beside them.
  projects: [
    {
      name: "hardware",
      grep: /@hardware/,
      // The engine times its shaders here, and two such tests at once would disturb each other.
      workers: 1,
      use: { backend: "gpu", playsHardware: true, launchOptions: chromium(SOFTWARE_GPU) },
    },
    { name: "firefox", grep: /@firefox/, workers: 1 },
    // WebKitGTK is for Linux alone.
    ...(process.platform === "linux" ? [{ name: "webkit", grep: /@webkit/, workers: 1 }] : []),
    {
      name: "webgpu",
      grep: /@gpu/,
      // Compositing on the software adapter doubles a test's cost. Only hardware draws to a canvas.
      use: {
        backend: "gpu",
        launchOptions: chromium([...SOFTWARE_GPU, "--disable-gpu-compositing"]),
      },
    },
    {
      name: "no-webgpu",
      grepInvert: /@gpu-only|@hardware-only|@firefox|@webkit/,
      use: { backend: "cpu", launchOptions: chromium(["--disable-gpu"]) },
    },
  ],
});
