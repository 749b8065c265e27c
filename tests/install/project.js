// Empty projects outside the checkout, and what is done in them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const GIT_URL = pathToFileURL(REPOSITORY).href.replace(/\/$/, "");

const MEDIA_TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Runs a command to its end and gives what it printed. A failure carries that too. */
export function run(folder, command, ...args) {
  try {
    return execFileSync(command, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout ?? ""}`);
  }
}

export function emptyFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "gpublur-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A new npm project that has installed gpublur from `source`. */
export function npmProject(source) {
  const folder = emptyFolder();
  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  run(folder, "npm", "install", "--no-audit", "--no-fund", source);
  return folder;
}

/** The path of a tarball of pkg/. */
export function pack() {
  const folder = emptyFolder();
  const [{ filename }] = JSON.parse(run(folder, "npm", "pack", "--json", join(REPOSITORY, "pkg")));
  return join(folder, filename);
}

export function addConsumer(folder) {
  cpSync(new URL("consumer", import.meta.url), folder, { recursive: true });
  return folder;
}

export function assertBlursInNode(folder) {
  const { backend, wrong } = JSON.parse(run(folder, process.execPath, "node.js"));
  assert.deepEqual({ backend, wrong }, { backend: "cpu", wrong: 0 });
}

/** Serves a folder as a plain static host would, with no file rewritten. */
export async function serve(folder) {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    try {
      const body = readFileSync(join(folder, pathname));
      const type = MEDIA_TYPES[extname(pathname)] ?? "application/octet-stream";
      response.writeHead(200, { "content-type": type }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  return `http://127.0.0.1:${server.address().port}/`;
}
