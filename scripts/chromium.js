// Finds and starts the installed Chromium. Run as a command, it prints where that is.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/** Flags that make WebGPU run on Chromium's software adapter, canvases included. */
export const SOFTWARE_GPU = [
  "--enable-unsafe-webgpu",
  "--enable-unsafe-swiftshader",
  "--enable-features=Vulkan",
  "--use-angle=swiftshader",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  // Painting the page through a software adapter takes seconds.
  "--disable-gpu-rasterization",
];

/** Flags that give headless Chromium the real GPU, with timestamps that are not rounded. */
export const HARDWARE_GPU = [
  "--enable-unsafe-webgpu",
  "--enable-webgpu-developer-features",
  "--enable-gpu",
  "--ignore-gpu-blocklist",
  ...(process.platform === "linux"
    ? ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"]
    : []),
];

/** Chromium heeds only the last `--disable-features`, so this list repeats Playwright's own. */
const UNUSED_FEATURES = [
  // Each window would load two hidden pages for its address bar, which takes a second.
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "SpareRendererForSitePerProcess",
  // Playwright's: features that go online unasked, and features that disturb automation.
  "AimEnabled",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PreconnectToSearch",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "PaintHolding",
  "ThirdPartyStoragePartitioning",
];

/** Flags for every launch. */
export const COMMON_FLAGS = ["--disable-quic", `--disable-features=${UNUSED_FEATURES}`];

/** The browser that the variable CHROMIUM names, else the first on PATH. */
export function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM || [...onPath, MAC_CHROME].find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH. Install it, or name it in CHROMIUM.");
  return found;
}

/** @param {string[]} flags */
export async function launchChromium(flags) {
  const { chromium } = await import("@playwright/test");
  return chromium.launch({
    executablePath: findChromium(),
    chromiumSandbox: process.getuid?.() !== 0,
    args: [...COMMON_FLAGS, ...flags],
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(findChromium());
