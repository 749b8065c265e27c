// Small helpers for finding, making and wiring elements.

import { formatCount } from "../format.js";
import { update } from "../state.js";

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`#${id} is missing.`);
  return /** @type {T} */ (element);
}

/** @param {string} id */
export const inputById = (id) => byId(id, HTMLInputElement);

/**
 * Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** Leaves equal text alone, so that a screen reader does not repeat it. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** The rows of a description list. @param {Record<string, string>} facts */
export function termsOf(facts) {
  return Object.entries(facts).flatMap(([term, text]) => [
    make("dt", {}, term),
    make("dd", {}, text),
  ]);
}

/** @param {HTMLElement} element @param {import("../regions.js").Box} box In CSS pixels. */
export function placeAt({ style }, { x, y, width, height }) {
  Object.assign(style, {
    left: `${x}px`,
    top: `${y}px`,
    width: `${width}px`,
    height: `${height}px`,
  });
}

/** @param {HTMLSelectElement} select */
export const chosenText = (select) => select.selectedOptions[0]?.text ?? "";

/** @typedef {{ name: string, whole?: boolean, least?: number, most?: number }} NumberRule */

/**
 * Passes on the good values typed in a number field, and says what is wrong with the others.
 * @param {HTMLInputElement} field
 * @param {() => NumberRule} rule
 * @param {(value: number) => void} accept
 * @returns {(value: number) => void} Shows a value, without disturbing one that is being typed.
 */
export function numberField(field, rule, accept) {
  let shown = NaN;
  /** @param {Event} event */
  function check(event) {
    const isUnfinished = event.type === "input" && field.value === "";
    if (isUnfinished || (event.type === "change" && field.valueAsNumber === shown)) return;
    const error = faultIn(field.valueAsNumber, rule());
    field.ariaInvalid = error ? "true" : null;
    update({ error });
    if (!error) accept(field.valueAsNumber);
  }
  field.addEventListener("input", check);
  field.addEventListener("change", check);
  return (value) => {
    if (value === shown) return;
    shown = value;
    field.ariaInvalid = null;
    if (field.valueAsNumber !== value) field.value = String(value);
  };
}

/** @param {number} value @param {NumberRule} rule */
function faultIn(value, { name, whole = false, least = 0, most = Infinity }) {
  if (Number.isNaN(value)) return `${name} must be a number.`;
  if (value < 0 && least === 0) return `${name} cannot be negative.`;
  if (value < least) return `${name} must be at least ${least}.`;
  if (whole && !Number.isInteger(value)) return `${name} must be a whole number, not ${value}.`;
  if (value > most) return `${name} can be at most ${formatCount(most)}.`;
  return "";
}
