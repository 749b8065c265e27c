// The buttons for the work file and the stored regions.

import { forgetWork, saveWorkFile } from "../work/file.js";
import { byId } from "./dom.js";
import { chooseFiles } from "./intake.js";

byId("work-save").onclick = saveWorkFile;
byId("work-open").onclick = () => chooseFiles(true);
byId("work-forget").onclick = forgetWork;
