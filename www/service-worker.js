// Keeps the page for offline use. All but index.html and the manifest lies in a folder named by its
// content, so whichever index.html is served, its script, workers and wasm belong together.

/**
 * Filled in by scripts/site.js. `later` are the files that a first visit does not wait for, and `models` those
 * that are stored once they have been used.
 * @type {{ version: string, files: string[], later: string[], models: string[], policy: string }}
 */
const BUILD = { version: "", files: [], later: [], models: [], policy: "" };

/**
 * The few service worker types used here, which TypeScript's DOM library lacks.
 * @typedef {Event & { waitUntil(work: Promise<unknown>): void }} LifeEvent
 * @typedef {Event & { request: Request, respondWith(answer: Promise<Response>): void }} FetchEvent
 * @type {{ skipWaiting(): Promise<void>, clients: { claim(): Promise<void> },
 *   oninstall(event: LifeEvent): void, onactivate(event: LifeEvent): void,
 *   onmessage(event: LifeEvent): void, onfetch(event: FetchEvent): void }}
 */
const scope = /** @type {never} */ (self);

const HOME = new URL("./", location.href).href;
/** Copies in other folders of the same origin have caches of their own. */
const PREFIX = `gpublur ${HOME} `;
const CACHE = PREFIX + BUILD.version;
const NETWORK_PATIENCE_MS = 3000;

scope.oninstall = (event) => event.waitUntil(install());
scope.onactivate = (event) => event.waitUntil(activate());
// The page sends a message once it is idle.
scope.onmessage = (event) => event.waitUntil(storeTheRest());
scope.onfetch = (event) => {
  const path = event.request.url.split(/[?#]/)[0];
  if (path === HOME || path === `${HOME}index.html`) event.respondWith(page(event.request));
  else if (path.startsWith(`${HOME}app-`)) event.respondWith(asset(event.request));
  else if (BUILD.files.includes(path.slice(HOME.length))) event.respondWith(stored(path));
};

async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll(
    BUILD.files.map((file) => {
      return new Request(file, { cache: file.startsWith("app-") ? "force-cache" : "no-cache" });
    }),
  );
  await scope.skipWaiting();
}

/** Keeps one older version, for tabs that are still open and have yet to start a worker. */
async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await scope.clients.claim();
}

/** One file at a time, so that little of the connection is taken from the visitor. */
async function storeTheRest() {
  for (const file of BUILD.later) await asset(new Request(file));
  // A model that was used before a deploy must work offline after it too.
  for (const name of (await caches.keys()).filter((it) => it.startsWith(PREFIX))) {
    const urls = (await (await caches.open(name)).keys()).map(({ url }) => url);
    const wasUsed = (/** @type {string} */ file) =>
      urls.some((url) => url.endsWith(file.slice(file.lastIndexOf("/"))));
    for (const file of BUILD.models.filter(wasUsed)) await asset(new Request(file));
  }
}

/** @param {string} url */
async function stored(url) {
  return (await caches.match(url, { cacheName: CACHE, ignoreVary: true })) ?? fetch(url);
}

/**
 * The network comes first, so that a new deploy shows on the next visit. The stored page stands in
 * unless the whole of the fresh one arrives in time.
 * @param {Request} request
 */
async function page(request) {
  async function fetchWhole() {
    const response = await fetch(request.url, { cache: "no-cache", redirect: "manual" });
    await response.clone().arrayBuffer();
    return response;
  }
  /** @type {Promise<undefined>} */
  const timeUp = new Promise((resolve) => setTimeout(resolve, NETWORK_PATIENCE_MS));
  const fresh = await Promise.race([fetchWhole(), timeUp]).catch(() => undefined);
  return fresh && fresh.status < 400 ? fresh : stored(HOME);
}

/**
 * A worker takes its policy from its own response and not from the page, so it is added here.
 * @param {Request} request
 */
async function asset(request) {
  const response = (await caches.match(request, { ignoreVary: true })) ?? (await keep(request));
  if (request.destination !== "worker" || !response.ok) return response;
  const headers = new Headers(response.headers);
  headers.set("Content-Security-Policy", BUILD.policy);
  return new Response(response.body, { headers });
}

/** Fetches a file that was not stored ahead, such as a heavy codec, and stores it. @param {Request} request */
async function keep(request) {
  const response = await fetch(request);
  // Storage may be full or forbidden, and the file is of use all the same.
  if (response.ok && BUILD.files.length) {
    await caches
      .open(CACHE)
      .then((cache) => cache.put(request, response.clone()))
      .catch(console.warn);
  }
  return response;
}
