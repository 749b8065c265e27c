// Light or dark: the system's choice, unless the visitor has asked for the other.

import { recall, store } from "../storage.js";
import { byId } from "./dom.js";

const STORAGE_KEY = "gpublur.preferences";
const VERSION = 1;

const button = byId("theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

const { theme } = recall(STORAGE_KEY);
/** @type {string | null} */
let chosen = theme === "light" || theme === "dark" ? theme : null;

const isDark = () => (chosen ?? systemTheme()) === "dark";

function show() {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  button.ariaPressed = String(isDark());
}

button.onclick = () => {
  const other = isDark() ? "light" : "dark";
  chosen = other === systemTheme() ? null : other;
  store(STORAGE_KEY, { v: VERSION, theme: chosen });
  show();
};
systemIsDark.onchange = show;
show();
