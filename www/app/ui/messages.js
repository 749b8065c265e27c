// The alert, the status line with its notices, and the progress bar.

/** @import { Message } from "../messages.js" */

import { ALERTS, dismiss } from "../messages.js";
import { state, update, watch } from "../state.js";
import { cancelTasks } from "../tasks.js";
import { byId, make, setText } from "./dom.js";

const progress = byId("task-progress", HTMLProgressElement);

/** @param {Message} message */
const isAlert = ({ voice }) => ALERTS.some((alert) => alert === voice);

/** @param {Message} message */
function paragraphOf({ text, code, isWarning }) {
  const paragraph = make("p", { className: isWarning ? "warning" : "" }, text);
  if (code) paragraph.dataset.code = code;
  return paragraph;
}

byId("error-close").onclick = () => dismiss(isAlert);
byId("status-close").onclick = () => {
  dismiss((message) => !isAlert(message));
  update({ verdict: null });
};
byId("task-cancel").onclick = cancelTasks;

watch(["messages"], () => {
  const { messages } = state;
  setText(byId("error"), messages.findLast(isAlert)?.text ?? "");
  const outcome = messages.filter(({ voice }) => voice === "outcome");
  // A save repeats the warnings of the result that it holds.
  const isRepeated = (/** @type {Message} */ { text }) => outcome.some((it) => it.text === text);
  const notices = messages.filter((message) => !isAlert(message) && !isRepeated(message));
  for (const [id, group] of Object.entries({ message: outcome, notices })) {
    if (byId(id).textContent === group.map(({ text }) => text).join("")) continue;
    byId(id).replaceChildren(...group.map(paragraphOf));
    byId("messages").scrollTop = 0;
  }
});

watch(["tasks"], () => {
  // The oldest is the one that the engine is working on.
  const [task] = state.tasks;
  byId("task").hidden = !task;
  if (!task) return;
  setText(byId("task-label"), task.label);
  const seconds = Math.ceil(task.secondsLeft ?? 0);
  setText(
    byId("task-left"),
    !seconds ? "" : seconds < 100 ? `${seconds} s left` : `${Math.round(seconds / 60)} min left`,
  );
  if (task.done === undefined) progress.removeAttribute("value");
  else progress.value = task.done;
});
