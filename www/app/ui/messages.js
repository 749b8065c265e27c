// The alert, the status line with its notices, and the progress bar.

/** @import { Message } from "../messages.js" */

import { ALERTS, dismiss } from "../messages.js";
import { state, update, watch } from "../state.js";
import { cancelTasks } from "../tasks.js";
import { byId, make, setText } from "./dom.js";

const progress = byId("task-progress", HTMLProgressElement);

/** @param {Message} message */
const isAlert = ({ voice }) => ALERTS.some((alert) => alert === voice);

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
  const notices = messages.filter((message) => !isAlert(message) && !outcome.includes(message));
  for (const [id, group] of Object.entries({ message: outcome, notices })) {
    const texts = group.map(({ text }) => text);
    if (byId(id).textContent === texts.join("")) continue;
    byId(id).replaceChildren(...texts.map((text) => make("p", {}, text)));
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
