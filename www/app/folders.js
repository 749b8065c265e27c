// The files of a drop, with those inside its folders.

/** The files to take from a folder, which may also hold thumbnail caches, sidecars and clips. */
const PICTURE_NAME = /\.(avif|bmp|gif|hei[cf]|jfif|jpe?g|npy|p[abgnp]m|png|tiff?|webp)$/i;

const byName = new Intl.Collator("en", { numeric: true }).compare;

/**
 * Must be called while the drop is being handled, since the transfer is empty afterwards.
 * @param {DataTransfer} transfer
 * @returns {Promise<{ files: File[], skipped: number }>} `skipped` leaves out hidden files.
 */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const dropped = items.map((item) => ({ file: item.getAsFile(), entry: item.webkitGetAsEntry() }));
  /** @type {File[]} */
  const files = [];
  let skipped = 0;

  /** @param {FileSystemEntry} folder */
  async function walk(folder) {
    for (const entry of await entriesOf(/** @type {FileSystemDirectoryEntry} */ (folder))) {
      if (entry.name.startsWith(".")) continue;
      if (entry.isDirectory) await walk(entry);
      else if (!PICTURE_NAME.test(entry.name)) skipped++;
      else {
        const own = /** @type {FileSystemFileEntry} */ (entry);
        await new Promise(own.file.bind(own)).then(
          (file) => files.push(file),
          () => skipped++,
        );
      }
    }
  }

  for (const { file, entry } of dropped) {
    if (entry?.isDirectory) await walk(entry);
    else if (file) files.push(file);
  }
  return { files, skipped };
}

/** A reader gives its entries about a hundred at a time. @param {FileSystemDirectoryEntry} folder */
async function entriesOf(folder) {
  const reader = folder.createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise(reader.readEntries.bind(reader));
    if (!some.length) return entries.sort((a, b) => byName(a.name, b.name));
    entries.push(...some);
  }
}
