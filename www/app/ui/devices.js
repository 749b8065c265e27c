// The list of what the filter can run on.

/** @import { AdapterInfo, Devices } from "gpublur" */
/** @import { Device } from "../state.js" */

import { engine } from "../engine.js";
import { formatCount } from "../format.js";
import { chooseDevice } from "../open.js";
import { state, watch } from "../state.js";
import { showError } from "../tasks.js";
import { byId, make, setText, termsOf } from "./dom.js";

const section = byId("devices", HTMLDetailsElement);
/** @type {{ device: Device, radio: HTMLInputElement }[]} */
let choices = [];

/** @param {AdapterInfo} adapter */
export function adapterName({ name, software }) {
  return `${name || "GPU"}${software ? " (software, emulated on the CPU)" : ""}`;
}

/** @param {Device} device @param {string} name @param {string} note */
function choice(device, name, note) {
  const radio = make("input", { type: "radio", name: "device" });
  radio.onchange = () => chooseDevice(device).then(showChosen);
  choices.push({ device, radio });
  return make(
    "label",
    { className: "choice" },
    radio,
    make("span", {}, name, make("small", {}, note)),
  );
}

/** @param {AdapterInfo} adapter */
function gpuChoice(adapter) {
  const limits = Object.entries(adapter.limits).map(([name, limit]) => [name, formatCount(limit)]);
  return [
    choice(
      { backend: "gpu", adapters: [adapter.id] },
      adapterName(adapter),
      `The ${adapter.id} adapter`,
    ),
    make(
      "details",
      {},
      make("summary", {}, "Features and limits"),
      make("p", { className: "note" }, adapter.features.join(", ") || "No optional features."),
      make("dl", {}, ...termsOf(Object.fromEntries(limits))),
    ),
  ];
}

/** @param {Devices} devices */
function showDevices({ gpus, cpu }) {
  choices = [];
  const hardware = gpus.filter((adapter) => !adapter.software).map((adapter) => adapter.id);
  byId("device-list").replaceChildren(
    choice({ backend: "auto", adapters: [] }, "Automatic", "A hardware GPU, or else the CPU"),
    ...gpus.flatMap(gpuChoice),
    ...(hardware.length > 1
      ? [choice({ backend: "gpu", adapters: hardware }, "All GPUs", "Splits the rows between them")]
      : []),
    choice({ backend: "cpu", adapters: [] }, "CPU", `SIMD, on up to ${cpu.threads} threads`),
    choice({ backend: "serial", adapters: [] }, "Serial reference", "The plain definition; slow"),
    make("p", { className: "note" }, gpus.length ? "" : "This browser offers no WebGPU adapter."),
  );
  showChosen();
  section.scrollIntoView({ block: "nearest" });
}

function showChosen() {
  const { backend, adapters } = state.device;
  // A link may ask for a GPU without naming one.
  const chosen = choices.find(
    ({ device }) =>
      device.backend === backend && (!adapters.length || `${device.adapters}` === `${adapters}`),
  );
  for (const each of choices) each.radio.checked = each === chosen;
}

section.addEventListener("toggle", () => {
  if (section.open && !choices.length)
    engine.call("devices", undefined).then(showDevices, showError);
});

watch(["device", "engine"], () => {
  showChosen();
  const { backend, adapters = [] } = state.engine ?? {};
  const gpu = adapters.some((adapter) => adapter.software) ? "Software GPU" : "GPU";
  setText(byId("device-summary"), backend ? { gpu, cpu: "CPU", serial: "Serial" }[backend] : "");
});
