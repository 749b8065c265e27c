// A plain static host: the site in a sub-folder, with no special headers.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const FOLDER = "/some/folder/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
};

/** Serves `root` on a free port. Change `host.root` to deploy another site, and set
 * `host.intercept` to answer some requests differently. A promise in `host.wasmHold` delays
 * the wasm. */
export async function startHost(root) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, host.url);
    const file = pathname.slice(FOLDER.length) || "index.html";
    const body =
      pathname.startsWith(FOLDER) && (await readFile(join(host.root, file)).catch(() => false));
    host.requests.push({ file, body });
    if (file.endsWith(".wasm")) await host.wasmHold;
    if (host.intercept?.(file, body, response)) return;
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    if (body) response.writeHead(200, { "Content-Type": type }).end(body);
    else response.writeHead(404).end();
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const host = {
    root,
    url: `http://127.0.0.1:${server.address().port}${FOLDER}`,
    requests: [],
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  return host;
}
