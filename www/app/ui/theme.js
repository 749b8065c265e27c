// Light or dark: the system's choice, unless the visitor has asked for the other.

import { byId } from "./dom.js";

const STORAGE_KEY = "gpublur.theme";

const button = byId("theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

/** Storage throws where it is blocked, and the choice then lasts for this visit. @param {() => void} use */
function withStorage(use) {
  try {
    use();
  } catch {}
}

/** @type {string | null} */
let chosen = null;
withStorage(() => {
  chosen = localStorage.getItem(STORAGE_KEY);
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
    chosen ? localStorage.setItem(STORAGE_KEY, chosen) : localStorage.removeItem(STORAGE_KEY),
  );
  show();
};
systemIsDark.onchange = show;
show();
