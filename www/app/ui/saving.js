// The Download, Copy and Share buttons, the facts of the open file, and how it is to be saved.

/** @import { Output } from "../settings.js" */
/** @import { Info } from "../state.js" */

import { isUnsaved } from "../files.js";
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
const sound = inputById("sound");

const canShare = navigator.canShare?.({ files: [new File([], "a.png", { type: "image/png" })] });

/** @param {Partial<Output>} patch */
const change = (patch) => update({ output: { ...state.output, ...patch } });
const isForWeb = () => JSON.stringify(state.output) === JSON.stringify(WEB_OUTPUT);

/** The size and the quality for the web come and go with that format. @param {Output["format"]} chosen */
function chooseFormat(chosen) {
  const { format, quality, maxSide } = state.output;
  if (chosen === "web") return change(WEB_OUTPUT);
  const isLeaving = format === "web";
  change({
    format: chosen,
    quality: isLeaving && quality === WEB_OUTPUT.quality ? null : quality,
    maxSide: isLeaving && maxSide === WEB_OUTPUT.maxSide ? null : maxSide,
  });
}

byId("download").onclick = download;
byId("copy").onclick = copy;
byId("share").onclick = share;
byId("weigh").onclick = weighNow;
byId("for-web").onclick = () => change(isForWeb() ? DEFAULT_OUTPUT : WEB_OUTPUT);
format.onchange = () => chooseFormat(/** @type {Output["format"]} */ (format.value));
sound.onchange = () => update({ sound: sound.checked });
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

watch(["picture", "output", "isBatch", "sound"], () => {
  const { picture, output, isBatch } = state;
  sound.checked = state.sound;
  format.value = output.format;
  showQuality(output.quality);
  showMaxSide(output.maxSide);
  byId("for-web").ariaPressed = String(isForWeb());
  byId("download-kind").hidden = !isBatch;
  if (!picture) return;
  const { info, source } = picture;
  const isArray = info.kind === "array";
  const saved = saveOptions(state, info);
  const staysLossy = output.format === "auto" && info.lossy && !info.times;
  const hasQuality = saved.format === "jpeg" || saved.lossy || staysLossy;
  const isStill = !isArray && !info.times;
  byId("copy").hidden = !isStill;
  // In a batch, these are in force for the other files too.
  for (const id of ["for-web", "format-row", "max-side-row"])
    byId(id).hidden = !isStill && !isBatch;
  byId("size-row").hidden = Boolean(info.times);
  byId("sound-row").hidden = !info.sound && !(isBatch && !state.sound);
  byId("saving").hidden = byId("size-row").hidden && byId("sound-row").hidden;
  byId("share").hidden = !canShare || isArray || isBatch;
  byId("quality-row").hidden =
    !hasQuality && !(isBatch && ["auto", "web", "jpeg", "webp-lossy"].includes(output.format));
  byId("file-facts").replaceChildren(...termsOf({ Name: source.name, ...factsOf(info) }));
  // The section is folded, so its heading names all that is in force there.
  const unusual = [
    !byId("max-side-row").hidden && output.maxSide && `at most ${output.maxSide} px`,
    !byId("quality-row").hidden && output.quality && `quality ${output.quality}`,
  ];
  setText(byId("file-summary"), [nameOf(saved.format), ...unusual.filter(Boolean)].join(", "));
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
  if (state.files.some(isUnsaved) || isSaving()) event.preventDefault();
});
