// Starts the page. Each module of ui/ wires up its own part as it is imported.

import "./ui/array.js";
import "./ui/batch.js";
import "./ui/devices.js";
import "./ui/faces.js";
import "./ui/filter.js";
import "./ui/gestures.js";
import "./ui/intake.js";
import "./ui/keys.js";
import "./ui/modes.js";
import "./ui/messages.js";
import "./ui/overlay.js";
import "./ui/radius.js";
import "./ui/region.js";
import "./ui/saving.js";
import "./ui/sections.js";
import "./ui/split.js";
import "./ui/theme.js";
import "./ui/timeline.js";
import "./ui/timings.js";
import "./ui/toolbar.js";
import "./ui/tracks.js";
import "./ui/values.js";
import "./ui/verdict.js";
import "./ui/weights.js";
import { followLink } from "./link.js";
import { startMeasuring } from "./measure.js";
import { start } from "./open.js";
import { startRendering } from "./render.js";
import { startThumbnails } from "./thumbnails.js";
import { present } from "./ui/stage.js";
import { startWeighing } from "./weigh.js";

followLink();
startRendering(present);
startWeighing();
startThumbnails();
startMeasuring();

// Storing the page for offline use waits until it is usable, so as not to slow the first visit.
// Private windows may refuse, and the page works without it.
start().then(() => navigator.serviceWorker?.register("service-worker.js").catch(console.warn));
