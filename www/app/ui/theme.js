// Light or dark: the system's choice, unless the visitor has asked for the other.

import { prefer, preferences } from "../preferences.js";
import { byId } from "./dom.js";

const button = byId("theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

const { theme } = preferences();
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
  prefer({ theme: chosen });
  show();
};
systemIsDark.onchange = show;
show();
