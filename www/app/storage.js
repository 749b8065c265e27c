// The page's items in localStorage. Each is a stored format, which docs/formats.md defines.
// Storage throws where it is blocked or full, and an item then lasts only for this visit.

/** An item's fields; none if it is missing or damaged. @param {string} key */
export function recall(key) {
  try {
    return /** @type {Record<string, unknown>} */ ({ ...JSON.parse(localStorage[key]) });
  } catch {
    return {};
  }
}

/** @param {string} key @param {{ v: number } & Record<string, unknown>} item */
export function store(key, item) {
  try {
    localStorage.setItem(key, JSON.stringify(item));
  } catch {}
}
