// The controls of the filter, beyond its radius.

/** @import { Settings } from "../settings.js" */

import { usualShares } from "../axes.js";
import { FILTER_NAMES, FILTERS, SIGMAS_PER_RADIUS, serves } from "../filters.js";
import {
  axisSizes,
  canRenormalize,
  fromAxisSizes,
  KERNEL_PRESETS,
  LARGEST_AMOUNT,
  largestSize,
  lengthOf,
  sigmaOf,
  sized,
} from "../settings.js";
import { changeSettings, state, watch } from "../state.js";
import { byId, chosenText, inputById, setText } from "./dom.js";
import { numberField } from "./fields.js";

/** A kernel that is being typed is ragged most of the time, so it is read after a pause. */
const TYPING_PAUSE_MS = 400;

const filter = byId("filter", HTMLSelectElement);
const edge = byId("edge", HTMLSelectElement);
const kernel = byId("kernel", HTMLTextAreaElement);
const grey = inputById("grey");
const light = inputById("light");
const normalize = inputById("normalize");
const nan = inputById("nan");
const perAxis = inputById("per-axis");

filter.append(...FILTER_NAMES.map((name) => new Option(FILTERS[name].label, name)));

const usual = () => usualShares(state.picture?.info);
const axisCount = () => usual().length;
const sizedSettings = () => sized(state.settings, state.picture?.info);
const hasSigma = () => Boolean(FILTERS[state.settings.filter].hasSigma);
const sigmaRule = () => ({ name: "Sigma", most: state.limits.radius / SIGMAS_PER_RADIUS });

/** The edge rule that a preset replaced, which choosing another filter restores. @type {Settings["edge"] | undefined} */
let edgeBeforePreset;

filter.onchange = () => {
  const chosen = { ...state.settings, filter: /** @type {Settings["filter"]} */ (filter.value) };
  changeSettings({
    filter: chosen.filter,
    size: chosen.size && Math.min(chosen.size, largestSize(chosen, usual())),
    edge: edgeBeforePreset ?? chosen.edge,
  });
  edgeBeforePreset = undefined;
};
edge.onchange = () => {
  edgeBeforePreset = undefined;
  changeSettings({ edge: /** @type {Settings["edge"]} */ (edge.value) });
};
grey.onchange = () => changeSettings({ grey: grey.checked });
light.onchange = () => changeSettings({ light: light.checked ? "linear" : "stored" });
normalize.onchange = () => changeSettings({ normalize: normalize.checked });
nan.onchange = () => changeSettings({ nan: nan.checked ? "ignore" : "propagate" });
perAxis.onchange = () =>
  changeSettings({
    size: sizedSettings().size,
    shares: perAxis.checked ? usual() : null,
  });

const showSigma = numberField(inputById("sigma"), sigmaRule, (sigma) =>
  changeSettings({ size: sigma * SIGMAS_PER_RADIUS }),
);
const showLength = numberField(
  inputById("length"),
  () => ({ name: "The length", least: 1, most: lengthOf(largestSize(state.settings, [1, 1])) }),
  (length) => changeSettings({ size: (length - 1) / 2 }),
);

/** @type {Record<"steps" | "amount" | "angle" | "cval", () => import("./fields.js").NumberRule>} */
const RULES = {
  steps: () => ({ name: "The number of steps", whole: true, least: 1, most: state.limits.steps }),
  amount: () => ({ name: "The amount", most: LARGEST_AMOUNT }),
  angle: () => ({ name: "The angle", least: -Infinity }),
  cval: () => {
    const info = state.picture?.info;
    const level = info?.kind === "image" && {
      whole: true,
      least: 0,
      most: info.maxval ?? info.range[1],
    };
    return { name: "The value outside", least: -Infinity, ...level };
  },
};
for (const key of /** @type {(keyof typeof RULES)[]} */ (Object.keys(RULES))) {
  const show = numberField(inputById(key), RULES[key], (value) => changeSettings({ [key]: value }));
  watch(["settings"], () => show(state.settings[key]));
}

// The fields stand for the axes that can be filtered, and hold sigmas for a Gaussian and else radii.
for (const [place, field] of byId("axes").querySelectorAll("input").entries()) {
  const axis = () => place - 3 + axisCount();
  const sizes = () => axisSizes(sizedSettings(), usual());
  const show = numberField(
    field,
    () => (hasSigma() ? sigmaRule() : { name: "A radius", whole: true, most: state.limits.radius }),
    (value) =>
      changeSettings(
        fromAxisSizes(sizes().with(axis(), value * (hasSigma() ? SIGMAS_PER_RADIUS : 1))),
      ),
  );
  watch(["picture", "settings"], () => {
    /** @type {HTMLElement} */ (field.parentElement).hidden =
      axis() < 0 || (place === 0 && Boolean(FILTERS[state.settings.filter].isFlat));
    if (axis() >= 0) show((hasSigma() ? sigmaOf : Math.round)(sizes()[axis()]));
  });
}

let typing = 0;
/** The kernel that the field last agreed with. Text typed since is left alone. */
let shownKernel = "";

/** A bad kernel becomes the setting too, so that saving refuses it and does not use an older one. */
function readKernel() {
  clearTimeout(typing);
  if (kernel.value === shownKernel) return;
  shownKernel = kernel.value;
  changeSettings({ kernel: shownKernel });
}

kernel.onchange = readKernel;
kernel.oninput = () => {
  clearTimeout(typing);
  typing = window.setTimeout(readKernel, TYPING_PAUSE_MS);
};

for (const button of byId("presets").querySelectorAll("button")) {
  button.onclick = () => {
    kernel.value =
      KERNEL_PRESETS[/** @type {keyof typeof KERNEL_PRESETS} */ (button.dataset.preset)];
    edgeBeforePreset ??= state.settings.edge;
    changeSettings({ filter: "custom", kernel: kernel.value, normalize: null, edge: "nearest" });
  };
}

watch(["messages"], () => {
  kernel.ariaInvalid = state.messages.some(({ voice }) => voice === "frame") ? "true" : null;
});

watch(["picture", "settings", "isBatch"], () => {
  const { settings, picture, isBatch } = state;
  const [isCustom, isMotion] = ["custom", "motion"].map((name) => settings.filter === name);
  filter.value = settings.filter;
  edge.value =
    settings.edge === "renormalize" && !canRenormalize(settings) ? "auto" : settings.edge;
  grey.checked = settings.grey;
  light.checked = settings.light === "linear";
  perAxis.checked = settings.shares?.length === axisCount();
  showSigma(sigmaOf(sizedSettings().size));
  showLength(lengthOf(sizedSettings().size));
  // Until the visitor chooses, `weights.js` shows what the library does.
  if (settings.normalize !== null) normalize.checked = settings.normalize;
  nan.checked = settings.nan === "ignore";
  edge.options[1].disabled = !canRenormalize(settings);
  if (settings.kernel !== shownKernel) kernel.value = shownKernel = settings.kernel;
  for (const [index, name] of FILTER_NAMES.entries()) {
    filter.options[index].disabled = !serves(name, axisCount());
  }

  byId("sigma-row").hidden = !hasSigma();
  byId("amount-row").hidden = settings.filter !== "unsharp";
  byId("length-row").hidden = byId("angle-row").hidden = !isMotion;
  byId("presets").hidden = axisCount() === 1;
  byId("heat").hidden = String(usual()) !== "1,1,1";
  kernel.hidden = byId("normalize-row").hidden = !isCustom;
  byId("cval-row").hidden = settings.edge !== "constant";
  byId("nan-row").hidden = picture?.info.kind !== "array";
  byId("per-axis-row").hidden = isCustom || isMotion || axisCount() === 1;
  byId("axes").hidden = isCustom || isMotion || !perAxis.checked;
  byId("grey-row").hidden = byId("light-row").hidden = picture?.info.kind === "array" && !isBatch;
  setText(byId("filter-note"), FILTERS[settings.filter].note);
  // The section is folded, so its heading names all that is in force there.
  const unusual = [
    settings.steps > 1 && `${settings.steps} steps`,
    edge.value !== "auto" && edge.value,
    !byId("axes").hidden && "per axis",
    !byId("nan-row").hidden && nan.checked && "NaN ignored",
    !byId("light-row").hidden && light.checked && "linear",
  ];
  setText(byId("filter-summary"), [chosenText(filter), ...unusual.filter(Boolean)].join(", "));
});
