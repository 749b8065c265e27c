// Number fields and their sliders. A field never holds one value while another is in force.

/** @import { State } from "../state.js" */

import { formatCount } from "../format.js";
import { checkpoint } from "../history.js";
import { say } from "../messages.js";
import { holds, keysOf, snapshot, state } from "../state.js";

/** @typedef {{ name: string, whole?: boolean, least?: number, most?: number }} NumberRule */

/** All that typing a number can change. */
const typedFields = () => snapshot([...keysOf("edit"), "contents"]);

/** A slider moves in ones up to about this value, and in ever larger steps above it. */
const KNEE = 20;

/** @param {number} value @param {NumberRule} rule */
function faultIn(value, { name, whole = false, least = 0, most = Infinity }) {
  if (Number.isNaN(value)) return `${name} must be a number.`;
  if (value < 0 && least === 0) return `${name} cannot be negative.`;
  if (value < least) return `${name} must be at least ${least}.`;
  if (whole && !Number.isInteger(value)) return `${name} must be a whole number, not ${value}.`;
  if (value > most) return `${name} can be at most ${formatCount(most)}.`;
  return "";
}

/**
 * Applies a number as it is typed. If it turns out bad, what its first digits did is taken back:
 * a refused 9000 does not leave 900.
 * @param {HTMLInputElement} field
 * @param {() => NumberRule} rule
 * @param {(value: number) => void} accept
 * @param {() => void} [clear] For a field that is automatic when it is empty.
 * @returns {(value?: number | null, otherwise?: string) => void} Shows the value in force, or a word for why there is none.
 */
export function numberField(field, rule, accept, clear) {
  /** The number being typed, with the state around it. @type {{ text: string, takeBack: () => void, after: Partial<State> } | undefined} */
  let typed;
  let isApplying = false;
  let inForce = "";

  const refuse = () => {
    const fault = faultIn(field.valueAsNumber, rule());
    say("field", [`${fault} It stays ${inForce || "automatic"}.`]);
  };

  field.addEventListener("input", () => {
    const text = field.value;
    const last = typed && holds(typed.after) ? typed : undefined;
    const goesOn = last && (text.startsWith(last.text) || last.text.startsWith(text));
    const takeBack = goesOn ? last.takeBack : checkpoint(state.files);
    const isGood = !faultIn(field.valueAsNumber, rule());
    isApplying = true;
    if (isGood) accept(field.valueAsNumber);
    else if (clear && !text && !field.validity.badInput) clear();
    else takeBack();
    isApplying = false;
    typed = { text, takeBack, after: typedFields() };
    field.ariaInvalid = isGood || !text ? null : "true";
    if (field.ariaInvalid) refuse();
    else say("field", []);
  });

  /** An emptied field may stay so, since its placeholder shows the value. */
  function finish() {
    if (field.validity.badInput) refuse();
    if (field.ariaInvalid || field.validity.badInput) field.value = inForce;
    field.ariaInvalid = null;
    typed = undefined;
  }
  field.addEventListener("blur", finish);
  field.addEventListener("keydown", ({ key }) => key === "Enter" && finish());
  // On iOS a button leaves the focus where it is.
  addEventListener("click", ({ target }) => typed && target !== field && finish(), true);

  return (value, otherwise = "Auto") => {
    const text = String(value ?? "");
    field.placeholder = text || otherwise;
    if (text !== inForce && !isApplying) {
      Object.assign(field, { value: text, ariaInvalid: null });
      // The visitor may be about to type, and a 2 must not land behind a 32 that has just come.
      if (document.activeElement === field) field.select();
    }
    inForce = text;
  };
}

/**
 * A number field with a slider, for a length in whole pixels.
 * @param {HTMLInputElement} field
 * @param {HTMLInputElement} slider
 * @param {() => NumberRule & { sliderEnd: number }} rule
 * @param {(value: number, slid?: Event) => void} accept
 * @param {() => void} [clear] As for `numberField`.
 * @returns {(value?: number, otherwise?: string) => void}
 */
export function sliderField(field, slider, rule, accept, clear) {
  const placeOf = (/** @type {number} */ value) => KNEE * Math.asinh(value / KNEE);
  const showField = numberField(field, rule, accept, clear);
  slider.addEventListener("input", (event) => {
    const value = Math.round(KNEE * Math.sinh(slider.valueAsNumber / KNEE));
    accept(Math.min(value, rule().sliderEnd), event);
  });
  return (value, otherwise) => {
    const { least = 0, sliderEnd } = rule();
    const end = Math.ceil(placeOf(sliderEnd));
    field.min = slider.min = String(least);
    slider.max = String(end);
    slider.value = String(value === sliderEnd ? end : placeOf(value ?? 0));
    slider.ariaValueText = value === undefined ? (otherwise ?? "Auto") : `${value} pixels`;
    showField(value, otherwise);
  };
}
