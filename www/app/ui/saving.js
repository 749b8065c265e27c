// The Download, Copy and Share buttons, the facts of the open file, and how it is to be saved.

/** @import { Output } from "../settings.js" */
/** @import { Info } from "../state.js" */

import { hasUnsavedRegions } from "../edits.js";
import { formatBytes, formatCount } from "../format.js";
import { copy, download, isSaving, share } from "../save.js";
import { DEFAULT_OUTPUT, LONGEST_SIDE, saveOptions, WEB_OUTPUT } from "../settings.js";
import { state, update, watch } from "../state.js";
import { weighNow } from "../weigh.js";
import { byId, inputById, setText, termsOf } from "./dom.js";
import { numberField } from "./fields.js";

/** The others are their format in capitals. @type {Record<string, string>} */
const FORMAT_NAMES = {
  webp: "WebP",
  webm: "WebM",
  npy: "NumPy",
};
const nameOf = (/** @type {string} */ format) => FORMAT_NAMES[format] ?? format.toUpperCase();
const CHANNEL_NAMES = ["grey", "grey with alpha", "RGB", "RGBA"];

const format = byId("format", HTMLSelectElement);

const canShare = navigator.canShare?.({ files: [new File([], "a.png", { type: "image/png" })] });

/** @param {Partial<Output>} patch */
const change = (patch) => update({ output: { ...state.output, ...patch } });
const isForWeb = () => state.output.format === WEB_OUTPUT.format;

byId("download").onclick = download;
byId("copy").onclick = copy;
byId("share").onclick = share;
byId("weigh").onclick = weighNow;
byId("for-web").onclick = () => change(isForWeb() ? DEFAULT_OUTPUT : WEB_OUTPUT);
format.onchange = () => change({ format: /** @type {Output["format"]} */ (format.value) });
const showQuality = numberField(
  inputById("quality"),
  () => ({ name: "The quality", whole: true, least: 1, most: 100 }),
  (quality) => change({ quality }),
  () => change({ quality: null }),
);
const showMaxSide = numberField(
  inputById("max-side"),
  () => ({ name: "The longest side", whole: true, least: 1, most: LONGEST_SIDE }),
  (maxSide) => change({ maxSide }),
  () => change({ maxSide: null }),
);

/** @param {Info} info @returns {Record<string, string>} */
function factsOf({ kind, shape, axes, channels, sampleType, removed, times, pages }) {
  if (kind === "array") return { Shape: `${shape.join(" × ")} (${axes})`, Values: sampleType };
  return {
    Size: shape.toReversed().join(" × "),
    Pixels: `${sampleType.replace("uint", "")}-bit ${CHANNEL_NAMES[channels - 1]}`,
    ...(times && { [pages ? "Pages" : "Frames"]: formatCount(times.length) }),
    ...(removed.length && { Removed: removed.join(", ") }),
  };
}

watch(["picture", "output", "batch"], () => {
  const { picture, output, batch } = state;
  format.value = output.format;
  showQuality(output.quality);
  showMaxSide(output.maxSide);
  byId("for-web").ariaPressed = String(isForWeb());
  byId("download-kind").hidden = !batch.length;
  if (!picture) return;
  const { info, source } = picture;
  const isArray = info.kind === "array";
  const saved = saveOptions(state, info);
  const staysLossy = output.format === "auto" && info.lossy && !info.times;
  const hasQuality = saved.format === "jpeg" || saved.lossy || staysLossy;
  for (const id of ["copy", "for-web", "format-row", "max-side-row"]) {
    byId(id).hidden = isArray || Boolean(info.times);
  }
  byId("size-row").hidden = Boolean(info.times);
  byId("share").hidden = !canShare || isArray || batch.length > 0;
  byId("quality-row").hidden = !hasQuality && !(batch.length && output.format === "auto");
  byId("file-facts").replaceChildren(...termsOf({ Name: source.name, ...factsOf(info) }));
  setText(byId("file-summary"), nameOf(saved.format));
  setText(
    byId("file-note"),
    isArray
      ? ""
      : info.times
        ? `The file keeps its format and every ${info.pages ? "page" : "frame"}, but no location or other tags.`
        : "Saved pictures never hold camera details, a location or a thumbnail. They keep their colours and resolution.",
  );
});

watch(["picture", "output", "fileSize"], () => {
  const { picture, fileSize } = state;
  if (!picture) return;
  const name = nameOf(saveOptions(state, picture.info).format);
  const size = typeof fileSize === "number" ? formatBytes(fileSize) : "…";
  setText(byId("file-size"), `Saves as ${name}, ${size}`);
  byId("file-size").hidden = fileSize === "unknown";
  byId("weigh").hidden = fileSize !== "unknown";
});

addEventListener("beforeunload", (event) => {
  if (hasUnsavedRegions() || isSaving()) event.preventDefault();
});
