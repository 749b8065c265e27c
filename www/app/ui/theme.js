// Light or dark: the system's choice, unless the visitor has asked for the other.

import { byId } from "./dom.js";

/** A stored format: docs/page.md defines it. */
const STORAGE_KEY = "gpublur.preferences";
const VERSION = 1;

const button = byId("theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

/** Storage throws where it is blocked or damaged, and the choice then lasts for this visit. @param {() => void} use */
function withStorage(use) {
  try {
    use();
  } catch {}
}

/** @type {string | null} */
let chosen = null;
withStorage(() => {
  const { theme } = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}");
  if (theme === "light" || theme === "dark") chosen = theme;
});

const isDark = () => (chosen ?? systemTheme()) === "dark";

function show() {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  button.ariaPressed = String(isDark());
}

button.onclick = () => {
  const other = isDark() ? "light" : "dark";
  chosen = other === systemTheme() ? null : other;
  withStorage(() =>
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ v: VERSION, theme: chosen })),
  );
  show();
};
systemIsDark.onchange = show;
show();
