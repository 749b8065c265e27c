// Numbers as the page writes them.

const counts = new Intl.NumberFormat("en");
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} count */
export const formatCount = (count) => counts.format(count);

/** Such as "no faces", "1 face" or "2 faces". @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count ? formatCount(count) : "no"} ${noun}${count === 1 ? "" : "s"}`;

/** The first few of some file names, such as “a”, “b” and 3 more. @param {string[]} names */
export function listed(names, most = 3) {
  const rest = names.length > most ? [`${formatCount(names.length - most)} more`] : [];
  return new Intl.ListFormat("en-GB").format([
    ...names.slice(0, most).map((it) => `“${it}”`),
    ...rest,
  ]);
}

/** Any number, to three digits. @param {number} value */
export function formatValue(value) {
  const size = Math.abs(value);
  const plain = size === 0 || (size >= 1e-3 && size < 1e7) || !Number.isFinite(size);
  return plain ? threeDigits.format(value) : value.toExponential(1);
}

/** @param {number} ms */
export function formatTime(ms) {
  if (ms >= 120_000) return `${formatValue(ms / 60_000)} min`;
  return ms >= 1000 ? `${formatValue(ms / 1000)} s` : `${formatValue(ms)} ms`;
}

/** @param {number} pixels @param {number} ms */
export function formatRate(pixels, ms) {
  const megapixels = pixels / 1000 / ms;
  return `${megapixels < 0.01 ? "< 0.01" : formatValue(megapixels)} MP/s`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  const units = ["bytes", "kB", "MB", "GB"];
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), units.length - 1);
  return `${formatValue(bytes / 1000 ** power)} ${units[power]}`;
}

/** Such as 1:05.20. @param {number} seconds */
export function formatClock(seconds) {
  const hundredths = Math.round(100 * Math.max(seconds, 0));
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

/** A frame's time, or a page's number. @param {{ times?: number[], pages?: unknown } | undefined} info @param {number} frame */
export const formatFrame = (info, frame) =>
  info?.pages ? `page ${formatCount(frame + 1)}` : formatClock(info?.times?.[frame] ?? 0);
