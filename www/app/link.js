// Keeps the settings in the address. Links are a stored format: docs/page.md defines it.

/** @import { Device } from "./state.js" */

import { engine } from "./engine.js";
import { FILTER_NAMES, FILTERS, SIGMAS_PER_RADIUS } from "./filters.js";
import { say } from "./messages.js";
import {
  DEFAULT_OUTPUT,
  DEFAULT_SETTINGS,
  fromAxisSizes,
  LARGEST_AMOUNT,
  LONGEST_SIDE,
  largestSize,
  lengthOf,
  OUTPUT_FORMATS,
  sigmaOf,
  USUAL_RADIUS,
} from "./settings.js";
import { changeSettings, state, update, watch } from "./state.js";

const VERSION = "1";
/** Safari refuses more than a hundred changes of address in ten seconds. */
const WRITE_DELAY_MS = 150;
/** Common servers refuse a request line of 8 KiB. */
const LONGEST_KERNEL = 2000;
const TOO_LONG = "This kernel is too long for a link, so the page's address does not hold it.";

/** @template T @typedef {(text: string) => T | undefined} Parser */

/** @type {<const T extends string>(...names: T[]) => Parser<T>} */
const oneOf =
  (...names) =>
  (text) =>
    names.find((name) => name === text);

/** @type {(least: number, most?: number) => Parser<number>} */
const whole =
  (least, most = Number.MAX_SAFE_INTEGER) =>
  (text) =>
    /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined;

/** @type {Parser<number>} */
const decimal = (text) => (/^(\d+\.?\d*|\.\d+)(e-\d+)?$/.test(text) ? Number(text) : undefined);

/** @type {(least?: number, most?: number) => Parser<number>} */
const real =
  (least = -3e38, most = 3e38) =>
  (text) =>
    text.trim() && Number(text) >= least && Number(text) <= most ? Number(text) : undefined;

/** @type {<T>(parse: Parser<T>) => Parser<T[]>} */
const upToThree = (parse) => (text) => {
  const items = text.split(",").map(parse);
  return items.length <= 3 && items.every((item) => item !== undefined) ? items : undefined;
};

/** The settings that the link asked for. */
let linked = DEFAULT_SETTINGS;
/** What was wrong with the link. It is said once the engine has checked it too. @type {string[]} */
const faults = [];

/** @param {string} name @param {string} reason */
export function refuse(name, reason) {
  faults.push(`The link's ${name} was ignored, and the default is used. ${reason}`);
}

/** Takes the settings from the address, and from then on writes them back to it. */
export function followLink() {
  read(new URLSearchParams(location.search));
  let timer = 0;
  watch(["settings", "output", "device"], () => {
    clearTimeout(timer);
    timer = window.setTimeout(write, WRITE_DELAY_MS);
  });
}

/**
 * Drops the values of the link that only the running engine can tell are bad, unless the visitor
 * has replaced them by now. Then says all that was wrong with it.
 */
export async function checkLink() {
  const { size, steps, kernel, filter } = linked;
  /** @type {(key: "size" | "steps" | "kernel" | "filter") => void} */
  const drop = (key) => {
    if (state.settings[key] === linked[key]) changeSettings({ [key]: DEFAULT_SETTINGS[key] });
  };
  const most = Math.min(state.limits.radius, largestSize(linked, linked.shares?.length ?? 2));
  if (Math.round(size ?? 0) > most) {
    refuse(FILTERS[filter].hasSigma ? "sigma" : "radius", `No radius is over ${most}.`);
    drop("size");
  }
  if (steps > state.limits.steps) {
    refuse("steps", `The most is ${state.limits.steps}.`);
    drop("steps");
  }
  await engine.call("weights", { kernel }).catch((error) => {
    refuse("kernel", error.message);
    drop("kernel");
    if (filter === "custom") drop("filter");
  });
  say("link", faults, ["settings"]);
}

/** @param {URLSearchParams} query */
function read(query) {
  /** @template T @param {string} name @param {Parser<T>} parse */
  function take(name, parse) {
    const text = query.get(name);
    if (text === null) return undefined;
    const value = parse(text);
    if (value === undefined) refuse(name, `“${text.slice(0, 40)}” is not a valid value.`);
    return value;
  }

  if ((query.get("v") ?? VERSION) !== VERSION) {
    faults.push("The link is from another version of this page, so its settings may differ.");
  }
  const defaults = DEFAULT_SETTINGS;
  const kernel = query.get("kernel");
  const isAuto = query.get("radius") === "auto";
  const radii = isAuto ? undefined : take("radius", upToThree(whole(0)));
  const sigmas = take("sigma", upToThree(decimal));
  const filter =
    take("filter", oneOf(...FILTER_NAMES)) ??
    (kernel ? "custom" : sigmas ? "gaussian" : defaults.filter);
  const gaussianSizes = FILTERS[filter].hasSigma && sigmas?.map((it) => it * SIGMAS_PER_RADIUS);
  const length = filter === "motion" && take("length", real(1));
  const sizes = gaussianSizes || (length && [(length - 1) / 2]) || radii || [];
  // A link that the page wrote has a version, and without a size it stands for the usual radius.
  const size = sizes[0] ?? (query.has("v") && !isAuto ? USUAL_RADIUS : null);
  if (filter === "custom" && kernel === null) {
    faults.push(
      "The link does not hold its kernel, which was too long for it. This is the default kernel: ask the sender for theirs, and paste it under Filter.",
    );
  }
  const edge = take(
    "edge",
    oneOf("renormalize", "nearest", "reflect", "mirror", "wrap", "constant"),
  );
  const normalize = take("normalize", oneOf("0", "1"));
  const adapters = take("adapters", upToThree(oneOf("high-performance", "low-power", "fallback")));
  /** @type {Device["backend"]} */
  const backend =
    take("backend", oneOf("auto", "gpu", "cpu", "serial")) ?? (adapters ? "gpu" : "auto");

  update({
    settings: {
      filter,
      ...(sizes.length > 1 ? fromAxisSizes(sizes) : { size, shares: null }),
      kernel: kernel ?? defaults.kernel,
      normalize: normalize ? normalize === "1" : defaults.normalize,
      amount: take("amount", real(0, LARGEST_AMOUNT)) ?? defaults.amount,
      angle: take("angle", real()) ?? defaults.angle,
      edge: edge ?? defaults.edge,
      cval: take("cval", real()) ?? defaults.cval,
      nan: take("nan", oneOf("propagate", "ignore")) ?? defaults.nan,
      steps: take("steps", whole(1)) ?? defaults.steps,
      grey: take("grey", oneOf("0", "1")) === "1",
      light: take("light", oneOf("stored", "linear")) ?? defaults.light,
    },
    output: {
      format: take("format", oneOf(...OUTPUT_FORMATS)) ?? DEFAULT_OUTPUT.format,
      quality: take("quality", whole(1, 100)) ?? DEFAULT_OUTPUT.quality,
      maxSide: take("maxSide", whole(1, LONGEST_SIDE)) ?? DEFAULT_OUTPUT.maxSide,
    },
    device: { backend, adapters: (backend === "gpu" && adapters) || [] },
  });
  linked = state.settings;
}

function write() {
  const { settings, output, device } = state;
  const query = new URLSearchParams({ v: VERSION });
  /** @param {string} name @param {unknown} value @param {unknown} [usual] */
  const put = (name, value, usual = "") => {
    if (String(value) !== String(usual)) query.set(name, String(value));
  };

  const { filter, size, shares, kernel } = settings;
  const sizes = (shares ?? [1]).map((share) => share * (size ?? 0));
  put("filter", filter, DEFAULT_SETTINGS.filter);
  if (filter === "custom") {
    if (kernel.length <= LONGEST_KERNEL) put("kernel", kernel);
    else say("address", [TOO_LONG], ["settings"]);
  } else if (size === null) put("radius", "auto");
  else if (FILTERS[filter].hasSigma) put("sigma", sizes.map(sigmaOf));
  else if (filter === "motion") put("length", lengthOf(size));
  else put("radius", sizes.map(Math.round));
  if (settings.normalize !== null) put("normalize", Number(settings.normalize));
  for (const key of /** @type {const} */ (["amount", "angle", "edge", "cval", "nan", "steps"])) {
    put(key, settings[key], DEFAULT_SETTINGS[key]);
  }
  put("grey", Number(settings.grey), 0);
  put("light", settings.light, DEFAULT_SETTINGS.light);
  put("format", output.format, DEFAULT_OUTPUT.format);
  put("quality", output.quality, DEFAULT_OUTPUT.quality);
  put("maxSide", output.maxSide, DEFAULT_OUTPUT.maxSide);
  put("backend", device.backend, "auto");
  put("adapters", device.adapters);

  const isDefault = String(query) === `v=${VERSION}&radius=auto`;
  const search = isDefault ? "" : `?${query}`.replaceAll("%2C", ",");
  history.replaceState(null, "", location.pathname + search);
}
