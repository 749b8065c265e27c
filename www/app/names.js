// Names for saved files.

/** With a suffix, a name stays within the 255 bytes that file systems allow. */
const LONGEST_STEM_BYTES = 200;

/**
 * The name for a file's result: one plain name, with no folder in it, that every system accepts.
 * Names in `taken` are avoided, and the new name is added to that set.
 * @param {string} name
 * @param {string} extension
 */
export function resultName(name, extension, taken = new Set()) {
  const plain = name
    .replace(/\.[^./\\]*$/, "")
    .replace(/[\p{Cc}\p{Bidi_Control}/\\:*?"<>|]/gu, "_")
    .replace(/^[. ]+/, "");
  const { read } = new TextEncoder().encodeInto(plain, new Uint8Array(LONGEST_STEM_BYTES));
  const stem = `${plain.slice(0, read) || "picture"}-blurred`;
  for (let copy = 1; ; copy++) {
    const candidate = `${stem}${copy > 1 ? `-${copy}` : ""}.${extension}`;
    // Windows and macOS take names that differ only in case or in accent encoding to be equal.
    const key = candidate.normalize().toLowerCase();
    if (!taken.has(key)) {
      taken.add(key);
      return candidate;
    }
  }
}
