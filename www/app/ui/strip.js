// The strip of files when there are several, and the panel's words about them.

/** @import { PageFile } from "../files.js" */
/** @import { Mark } from "../state.js" */

import { removeFile, showFile } from "../batch.js";
import { copyToOtherFiles, isEditable } from "../edits.js";
import { missedSearch, needsReview, unhiddenIn, usesRegions } from "../files.js";
import { counted } from "../format.js";
import { angleOf, centreOf } from "../geometry.js";
import { stillAt } from "../motion.js";
import { inForce, isBare, tally } from "../regions.js";
import { state, watch } from "../state.js";
import { ARRAY_NOTE } from "../zip.js";
import { byId, make, setText } from "./dom.js";

const STATUS_NAMES = { working: "Working", done: "Done", failed: "Failed" };
const MARK = "#5450e0b0";

const strip = byId("batch-files");
const notes = byId("batch-notes");
/** Each file's item and all that it shows, by the file's id. @type {Map<number, { item: HTMLLIElement, shown: unknown[] }>} */
const rows = new Map();

/** The file, with what is hidden in it marked. @param {HTMLCanvasElement} canvas @param {PageFile} file */
function drawThumbnail(canvas, { thumbnail, regions }) {
  const { pixels, scale = 1 } = thumbnail ?? {};
  // Setting the size clears it.
  Object.assign(canvas, { width: pixels?.width ?? 1, height: pixels?.height ?? 1 });
  const pen = pixels && canvas.getContext("2d");
  if (!pen) return;
  pen.putImageData(pixels, 0, 0);
  // The mark is translucent, since it shows where a region is and not how well it hides.
  Object.assign(pen, { fillStyle: MARK, strokeStyle: MARK, lineCap: "round", lineJoin: "round" });
  for (const { outline, invert } of inForce(stillAt(regions, { frame: 0, times: [] }))) {
    if (invert) continue;
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    if (outline.shape === "strokes") {
      for (const { points, width } of outline.strokes) {
        pen.lineWidth = width;
        pen.stroke(new Path2D(`M${points[0]}L${points.join(" ")}`));
      }
    } else {
      const [x, y] = [outline.width / 2, outline.height / 2];
      pen.translate(...centreOf(outline));
      pen.rotate((angleOf(outline) * Math.PI) / 180);
      pen.beginPath();
      pen.roundRect(-x, -y, 2 * x, 2 * y, outline.shape === "ellipse" ? { x, y } : 0);
      pen.fill();
    }
  }
}

/** What is hidden in a file, and whether that is cause for alarm. @param {PageFile} file @returns {[string, boolean]} */
function hiddenIn(file) {
  const { everything, faces, others, sharpParts } = tally(file.regions);
  if (state.job === "background") return [counted(sharpParts, "part"), !sharpParts];
  if (everything) return ["Everything", false];
  if (missedSearch(file)) return ["Not searched", true];
  if (faces) return [counted(faces, "face") + (others ? ` +${others}` : ""), false];
  if (others) return [counted(others, "region"), false];
  return ["Nothing hidden", true];
}

/** The buttons stay for the item's life, so that they keep the focus and a press under way. @param {PageFile} file */
function newItem(file) {
  const show = make(
    "button",
    { type: "button", onclick: () => showFile(file) },
    make("canvas"),
    make("bdi", {}, file.name),
  );
  const remove = make("button", {
    type: "button",
    className: "remove",
    onclick: () => removeFile(file),
  });
  remove.ariaLabel = remove.title = `Remove ${file.name}`;
  return make("li", {}, show, remove, make("div"));
}

/** @param {HTMLLIElement} item @param {PageFile} file @param {Mark | undefined} mark */
function fill(item, file, mark) {
  item.title = `${file.name} ${mark?.note ?? ""}`.trim();
  drawThumbnail(/** @type {HTMLCanvasElement} */ (item.querySelector("canvas")), file);
  const [[hidden, isAlarming], { visible, dismissed }] = [hiddenIn(file), unhiddenIn(file)];
  const isAtWork =
    (state.job !== "soften" || file.regions.length > 0) && !file.fault && !file.isArray;
  /** @type {(className: string, text: string | false | 0) => HTMLElement} */
  const tag = (className, text) => make("span", { className }, (isAtWork && text) || "");
  item.lastElementChild?.replaceChildren(
    make(
      "span",
      { className: `mark ${mark?.status ?? ""}` },
      mark ? STATUS_NAMES[mark.status] : "",
    ),
    visible
      ? tag("attention", `${visible} left visible`)
      : needsReview(file)
        ? tag("attention", "Not looked at")
        : tag("", dismissed && `${dismissed} dismissed`),
    tag(isAlarming ? "count bare" : "count", hidden),
    make("p", { className: "unseen" }, mark?.note ?? ""),
  );
}

/** @param {PageFile} file @returns {Mark | undefined} */
function markOf({ id, fault, isArray }) {
  if (fault) return { status: "failed", note: fault };
  if (isArray && usesRegions()) return { status: "failed", note: ARRAY_NOTE };
  return state.marks.get(id);
}

/** @param {PageFile[]} files */
function describe(files) {
  if (state.job === "soften")
    return `All ${files.length} files get these settings, and are saved in one ZIP.`;
  const good = files.filter(({ fault, isArray }) => !fault && !isArray);
  const counts = {
    "Not looked at": good.filter(needsReview),
    [state.job === "hide" ? "With nothing hidden" : "With no sharp part"]: good.filter((it) =>
      isBare(it.regions, state.job),
    ),
    "With a face left visible": good.filter((file) => unhiddenIn(file).visible),
    "Not searched": good.filter((file) => missedSearch(file)),
  };
  const parts = Object.entries(counts).filter(([, { length }]) => length);
  return [
    `${files.length} files.`,
    ...parts.map(([name, { length }]) => `${name}: ${length}.`),
  ].join(" ");
}

watch(["files", "marks", "file", "job", "wanted"], () => {
  const files = state.isBatch ? state.files : [];
  const ids = new Set(files.map(({ id }) => id));
  for (const [id, { item }] of rows) if (!ids.has(id) && rows.delete(id)) item.remove();
  for (const [index, file] of files.entries()) {
    const mark = markOf(file);
    const shown = [file, mark?.status, mark?.note, state.job, state.wanted];
    const row = rows.get(file.id) ?? { item: newItem(file), shown: [] };
    if (shown.some((it, at) => it !== row.shown[at])) fill(row.item, file, mark);
    if (strip.children[index] !== row.item) strip.insertBefore(row.item, strip.children[index]);
    rows.set(file.id, { ...row, shown });
    row.item.ariaCurrent = file === state.file ? "true" : null;
  }
  byId("batch").hidden = byId("strip").hidden = !files.length;
  setText(byId("batch-note"), describe(files));
  byId("batch-copy").hidden = !inForce(state.regions).some((it) => isEditable(it) && !it.face);

  const texts = files.flatMap((file) =>
    markOf(file)?.note ? `${file.name}: ${markOf(file)?.note}` : [],
  );
  if (notes.textContent !== texts.join("")) {
    notes.replaceChildren(...texts.map((text) => make("p", { className: "note" }, text)));
  }
});

byId("batch-copy").onclick = copyToOtherFiles;

watch(["picture"], () => {
  rows
    .get(state.picture?.fileId ?? -1)
    ?.item.scrollIntoView({ block: "nearest", inline: "center" });
});

// A ZIP that ends with failures or warnings points to them, since they may be out of sight.
watch(["messages"], () => {
  if (state.messages.at(-1)?.voice !== "outcome" || !state.marks.size) return;
  // By then the message has taken its space in the panel.
  requestAnimationFrame(() => notes.firstElementChild?.scrollIntoView({ block: "nearest" }));
});
