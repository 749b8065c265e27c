// Hands a file to the browser, to be saved.

/** Some browsers read the link only after the visitor has picked a folder. */
const LINK_LIFETIME_MS = 60_000;

/** Starts a download. @param {Blob} blob @param {string} name */
export function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFETIME_MS);
}
