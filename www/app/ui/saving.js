// The Download and Copy buttons, the facts of the open file, and the format to save in.

/** @import { PictureInfo } from "gpublur" */
/** @import { Output } from "../settings.js" */

import { hasUnsavedRegions } from "../edits.js";
import { copy, download, isSaving } from "../save.js";
import { state, update, watch } from "../state.js";
import { byId, inputById, setText, termsOf } from "./dom.js";
import { numberField } from "./fields.js";

const FORMAT_NAMES = {
  png: "PNG",
  jpeg: "JPEG",
  webp: "WebP",
  tiff: "TIFF",
  pnm: "PNM",
  npy: "NumPy",
};
const CHANNEL_NAMES = ["grey", "grey with alpha", "RGB", "RGBA"];

const format = byId("format", HTMLSelectElement);

byId("download").onclick = download;
byId("copy").onclick = copy;
format.onchange = () => {
  const chosen = /** @type {Output["format"]} */ (format.value);
  update({ output: { ...state.output, format: chosen } });
};
const showQuality = numberField(
  inputById("quality"),
  () => ({ name: "The quality", whole: true, least: 1, most: 100 }),
  (quality) => update({ output: { ...state.output, quality } }),
);

/** @param {PictureInfo} info @returns {Record<string, string>} */
function factsOf({ kind, shape, channels, sampleType, removed }) {
  if (kind === "array") return { Shape: shape.join(" × "), Values: sampleType };
  return {
    Size: shape.toReversed().join(" × "),
    Pixels: `${sampleType.replace("uint", "")}-bit ${CHANNEL_NAMES[channels - 1]}`,
    ...(removed.length && { Removed: removed.join(", ") }),
  };
}

watch(["picture", "output", "batch"], () => {
  const { picture, output, batch } = state;
  format.value = output.format;
  showQuality(output.quality);
  byId("download-kind").hidden = !batch.length;
  if (!picture) return;
  const { info, source } = picture;
  const isArray = info.kind === "array";
  const saved = isArray || output.format === "auto" ? info.format : output.format;
  byId("copy").hidden = byId("format-row").hidden = isArray;
  byId("quality-row").hidden = saved !== "jpeg" && !(batch.length && output.format === "auto");
  byId("file-facts").replaceChildren(...termsOf({ Name: source.name, ...factsOf(info) }));
  setText(byId("file-summary"), `Saves as ${FORMAT_NAMES[saved]}`);
  setText(
    byId("file-note"),
    isArray
      ? ""
      : "Saved pictures never hold camera details, a location or a thumbnail. They keep their colour profile.",
  );
});

addEventListener("beforeunload", (event) => {
  if (hasUnsavedRegions() || isSaving()) event.preventDefault();
});
