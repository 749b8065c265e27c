// Small helpers for finding, making and wiring elements.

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

/** @param {HTMLElement} element @param {import("../geometry.js").Box} box In CSS pixels. */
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

/** @param {EventTarget | null} target */
export const takesText = (target) =>
  target instanceof Element && target.matches("textarea, [type=number], [type=text]");
