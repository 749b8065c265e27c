// Saves a video through the package, or through the command that the check `native` builds.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { test as plain } from "@playwright/test";
import { asHardware } from "./drivers.js";
import { expect, test as inBrowser } from "./library.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const COMMAND = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/gpublur");

export const H264 = "-pix_fmt yuv420p -crf 10";
export const GREEN = { effect: "fill", color: "#00ff00" };
/** What two lossy codecs do to a pattern this small and sharp, in levels. A wrong frame differs by more. */
export const LOSS = 7;

export function expectTimes(actual, expected) {
  expect(actual.length).toBe(expected.length);
  for (const [at, time] of expected.entries())
    expect(Math.abs(actual[at] - time)).toBeLessThan(0.0011);
}

/** The command in a folder of its own. `run` gives its lines of JSON. */
export const shell = async ({ browserName: _ }, use) => {
  const folder = mkdtempSync(join(tmpdir(), "gpublur-shell-"));
  await use({
    write: (name, bytes) => writeFileSync(join(folder, name), bytes),
    read: (name) => readFileSync(join(folder, name)),
    run(...words) {
      const ended = spawnSync(COMMAND, [...words, "--json", "--force", "--backend=cpu"], {
        cwd: folder,
        encoding: "utf8",
      });
      if (!ended.stdout) throw ended.error ?? new Error(ended.stderr);
      return ended.stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    },
  });
  rmSync(folder, { recursive: true });
};

function extensionOf(file) {
  const head = file.toString("latin1", 0, 48);
  if (head.includes("ftyp")) return head.includes("ftypqt") ? "mov" : "mp4";
  return head.includes("webm") ? "webm" : "mkv";
}

/** In each, the fixture `filter` gives the report with the saved file as `bytes`, or else an `error`. */
export const FRONT_ENDS = {
  package: inBrowser.extend({
    filter: async ({ page, backend }, use) => {
      if (backend === "gpu") await page.evaluate(asHardware);
      await page.evaluate(async (backend) => {
        Object.assign(globalThis, await import("./video.js"));
        globalThis.engine = await Engine.create({ backend });
        globalThis.blobOf = (text) => new Blob([Uint8Array.fromBase64(text)]);
      }, backend);
      await use(async (file, options = { radius: 0 }) => {
        const { text, ...result } = await page.evaluate(
          ([text, options]) =>
            filterVideo(engine, blobOf(text), options).then(
              async ({ blob, tracks, ...rest }) => ({
                ...rest,
                tracks: tracks?.length,
                text: (await blob.bytes()).toBase64(),
              }),
              (error) => ({ error: error.message }),
            ),
          [file.toString("base64"), options],
        );
        return { ...result, bytes: text && Buffer.from(text, "base64") };
      });
    },
  }),

  command: plain.extend({
    backend: ["cpu", { option: true }],
    shell,
    filter: ({ shell }, use) =>
      use(async (file, options = { radius: 0 }) => {
        const [name, flags] = [`in.${extensionOf(file)}`, Object.entries(options)];
        shell.write(name, file);
        const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
        const [{ error, output, faces, ...report }] = shell.run(
          name,
          "-oout/",
          ...flags.map(([key, value]) => `--${key}=${text(value)}`),
        );
        if (error) return { error };
        return {
          ...report,
          tracks: faces?.length,
          extension: output.split(".").at(-1),
          bytes: shell.read(output),
        };
      }),
  }),
};
