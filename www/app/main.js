// Starts the page. Each module of ui/ wires up its own part as it is imported.

import "./ui/array.js";
import "./ui/devices.js";
import "./ui/faces.js";
import "./ui/filter.js";
import "./ui/gestures.js";
import "./ui/intake.js";
import "./ui/jobs.js";
import "./ui/keys.js";
import "./ui/messages.js";
import "./ui/overlay.js";
import "./ui/radius.js";
import "./ui/region.js";
import "./ui/saving.js";
import "./ui/sections.js";
import "./ui/split.js";
import "./ui/strip.js";
import "./ui/text.js";
import "./ui/theme.js";
import "./ui/timeline.js";
import "./ui/timings.js";
import "./ui/toolbar.js";
import "./ui/tracks.js";
import "./ui/values.js";
import "./ui/verdict.js";
import "./ui/wake.js";
import "./ui/weights.js";
import "./ui/work.js";
import { start } from "./batch.js";
import { followLink } from "./link.js";
import { startMeasuring } from "./measure.js";
import { storeForOffline } from "./offline.js";
import { followPreferences } from "./preferences.js";
import { startRendering } from "./render.js";
import { startThumbnails } from "./thumbnails.js";
import { present } from "./ui/stage.js";
import { startWeighing } from "./weigh.js";
import { forgetExpired, startStoring } from "./work/store.js";

followPreferences();
followLink();
startStoring();
startRendering(present);
startWeighing();
startThumbnails();
startMeasuring();

// Storing the page for offline use waits until it is usable, so as not to slow the first visit.
// Private windows may refuse, and the page works without it.
start().then(storeForOffline).catch(console.warn).then(forgetExpired);
