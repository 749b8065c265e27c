// What the page says. Each message has a subject, some fields of the state, and leaves as soon as
// one of them changes.

/** @import { Notice } from "./notices.js" */
/** @import { State } from "./state.js" */

import { holds, keysOf, snapshot, state, update, watch } from "./state.js";

/** The errors: of a typed value, of the frame on screen, and of the last task. */
export const ALERTS = /** @type {const} */ (["field", "frame", "task"]);

/**
 * Who speaks. `outcome` is how the last action ended.
 * @typedef {typeof ALERTS[number] | "outcome" | "link" | "address" | "engine" | "file" | "filter" | "work" | "store" | "clipboard"} Voice
 * @typedef {Notice & { voice: Voice, subject: Partial<State> }} Message
 */

/** @param {(message: Message) => boolean} isGone */
export function dismiss(isGone) {
  if (state.messages.some(isGone)) update({ messages: state.messages.filter((it) => !isGone(it)) });
}

/**
 * Replaces all that a voice has said.
 * @param {Voice} voice
 * @param {(string | Notice)[]} texts
 * @param {readonly (keyof State)[]} about
 */
export function say(voice, texts, about = keysOf("file")) {
  if (!texts.length) return dismiss((message) => message.voice === voice);
  const subject = snapshot(about);
  const others = state.messages.filter((message) => message.voice !== voice);
  const notices = texts.map((text) => (typeof text === "string" ? { text } : text));
  update({ messages: [...others, ...notices.map((notice) => ({ ...notice, voice, subject }))] });
}

watch([...keysOf("file", "zip", "result"), "ranges"], () =>
  dismiss(({ subject }) => !holds(subject)),
);
