// The alert, the status line with its notices, and the progress bar.

import { state, update, watch } from "../state.js";
import { cancelTasks } from "../tasks.js";
import { byId, make, setText } from "./dom.js";

const progress = byId("task-progress", HTMLProgressElement);

byId("error-close").onclick = () => update({ error: "" });
byId("status-close").onclick = () => update({ message: "", notices: [], verdict: null });
byId("task-cancel").onclick = cancelTasks;

watch(["error"], () => setText(byId("error"), state.error));
watch(["message"], () => setText(byId("message"), state.message));
watch(["notices"], () => {
  byId("notices").replaceChildren(...state.notices.map((notice) => make("p", {}, notice)));
});

watch(["tasks"], () => {
  // The oldest is the one that the engine is working on.
  const [task] = state.tasks;
  byId("task").hidden = !task;
  if (!task) return;
  setText(byId("task-label"), task.label);
  if (task.done === undefined) progress.removeAttribute("value");
  else progress.value = task.done;
});
