// The strip of files when there are several, and the panel's words about them.

/** @import { Card, Mark } from "../state.js" */

import { batchMode, isUnsearched, openIndex } from "../batch.js";
import { copyToOtherFiles } from "../edits.js";
import { counted } from "../format.js";
import { stillAt } from "../motion.js";
import { previewFile } from "../open.js";
import { inForce } from "../regions.js";
import { state, watch } from "../state.js";
import { WAITING } from "../zip.js";
import { byId, make, setText } from "./dom.js";

const STATUS_NAMES = { waiting: "", working: "Working", done: "Done", failed: "Failed" };
const MARK = "#5450e0b0";
const ARRAY_NOTE = "An array takes no regions, so it will be left out of the ZIP.";

const strip = byId("batch-files");
const notes = byId("batch-notes");
/** Each item, and all that it shows. @type {{ item: HTMLLIElement, shown: unknown[] }[]} */
const rows = [];

/** The file, with what is hidden in it marked. @param {HTMLCanvasElement} canvas @param {Card} card */
function drawThumbnail(canvas, { thumbnail, work }) {
  const { pixels, scale = 1 } = thumbnail ?? {};
  // Setting the size clears it.
  Object.assign(canvas, { width: pixels?.width ?? 1, height: pixels?.height ?? 1 });
  const pen = pixels && canvas.getContext("2d");
  if (!pen) return;
  pen.putImageData(pixels, 0, 0);
  pen.scale(scale, scale);
  // The mark is translucent, since it shows where a region is and not how well it hides.
  Object.assign(pen, { fillStyle: MARK, strokeStyle: MARK, lineCap: "round", lineJoin: "round" });
  for (const { outline } of inForce(stillAt(work.regions, { frame: 0, times: [] })).filter(
    ({ invert }) => !invert,
  )) {
    if (outline.shape === "strokes") {
      for (const { points, width } of outline.strokes) {
        pen.lineWidth = width;
        pen.stroke(new Path2D(`M${points[0]}L${points.join(" ")}`));
      }
    } else {
      const { x, y, width, height } = outline;
      pen.beginPath();
      pen.roundRect(
        x,
        y,
        width,
        height,
        outline.shape === "ellipse" ? { x: width / 2, y: height / 2 } : 0,
      );
      pen.fill();
    }
  }
}

/** What is hidden in a file, and whether that is cause for alarm. @param {Card} card @returns {[string, boolean]} */
function hiddenIn({ work }) {
  const regions = inForce(work.regions);
  const faces = regions.filter(({ face }) => face).length;
  if (isUnsearched(work)) return ["Not searched", true];
  if (!regions.length) return ["Nothing hidden", true];
  const others = regions.length - faces;
  return [
    faces ? counted(faces, "face") + (others ? ` +${others}` : "") : counted(others, "region"),
    false,
  ];
}

/** @param {HTMLLIElement} item @param {File} file @param {Card} card @param {Mark} mark @param {boolean} hides */
function fill(item, file, card, { status, note }, hides) {
  // The button stays, so that it keeps the focus and a press under way.
  const button =
    item.querySelector("button") ?? item.appendChild(make("button", { type: "button" }));
  const canvas = button.querySelector("canvas") ?? button.appendChild(make("canvas"));
  const name = button.querySelector("bdi") ?? button.appendChild(make("bdi"));
  setText(name, file.name);
  button.onclick = () => previewFile(file);
  item.title = `${file.name} ${note}`.trim();
  drawThumbnail(canvas, card);
  const [hidden, isBare] = hiddenIn(card);
  const isAtWork = hides && !card.fault && !card.isArray;
  while (button.nextSibling) button.nextSibling.remove();
  item.append(
    make("span", { className: `mark ${status}` }, STATUS_NAMES[status]),
    make("span", { className: "unchecked" }, isAtWork && !card.isSeen ? "Not looked at" : ""),
    make("span", { className: isBare ? "count bare" : "count" }, isAtWork ? hidden : ""),
    make("p", { className: "unseen" }, note),
  );
}

/** @param {number} index @returns {Mark} */
function markOf(index) {
  const { fault, isArray } = state.cards[index];
  if (fault) return { status: "failed", note: fault };
  if (isArray && batchMode() !== "all") return { status: "failed", note: ARRAY_NOTE };
  return state.marks[index] ?? WAITING;
}

watch(["batch", "cards", "marks", "picture", "mode", "batchRegions", "wantsFaces"], () => {
  const { batch, cards } = state;
  const hides = batchMode() !== "all";
  for (const { item } of rows.splice(batch.length)) item.remove();
  for (const [index, file] of batch.entries()) {
    const [card, mark] = [cards[index], markOf(index)];
    const shown = [file, card, mark.status, mark.note, hides, state.wantsFaces];
    rows[index] ??= { item: strip.appendChild(make("li")), shown: [] };
    const row = rows[index];
    if (shown.some((it, at) => it !== row.shown[at])) fill(row.item, file, card, mark, hides);
    row.shown = shown;
    row.item.ariaCurrent = index === openIndex() ? "true" : null;
  }
  byId("batch").hidden = byId("strip").hidden = !batch.length;
  setText(byId("batch-title"), `${batch.length} files`);

  const good = cards.filter(({ fault, isArray }) => !fault && !isArray);
  const unseen = good.filter(({ isSeen }) => !isSeen).length;
  const bare = good.filter(({ work }) => !inForce(work.regions).length).length;
  const unsearched = good.filter(({ work }) => isUnsearched(work)).length;
  const more = unsearched ? ` Not searched for faces: ${unsearched}.` : "";
  const words = hides
    ? `Each has its own regions. Not looked at: ${unseen}. With nothing hidden: ${bare}.${more}`
    : "All get these settings, and are saved in one ZIP.";
  setText(byId("batch-note"), words);
  byId("batch-copy").hidden = !inForce(state.regions).length;

  const texts = batch.flatMap(({ name }, at) =>
    markOf(at).note ? `${name}: ${markOf(at).note}` : [],
  );
  if (notes.textContent !== texts.join("")) {
    notes.replaceChildren(...texts.map((text) => make("p", { className: "note" }, text)));
  }
});

byId("batch-copy").onclick = copyToOtherFiles;

watch(["picture"], () => {
  rows[openIndex()]?.item.scrollIntoView({ block: "nearest", inline: "center" });
});

// A ZIP that ends with failures or warnings points to them, since they may be out of sight.
watch(["messages"], () => {
  if (state.messages.at(-1)?.voice !== "outcome" || !state.marks.length) return;
  // By then the message has taken its space in the panel.
  requestAnimationFrame(() => notes.firstElementChild?.scrollIntoView({ block: "nearest" }));
});
