// Converts between the settings and a link's query. Links are a stored format: docs/formats.md defines it.

/** @import { Job, Style } from "./regions.js" */
/** @import { Device, State } from "./state.js" */

import { FILTER_NAMES, FILTERS, SIGMAS_PER_RADIUS } from "./filters.js";
import { EFFECTS, JOBS } from "./regions.js";
import {
  DEFAULT_OUTPUT,
  DEFAULT_SETTINGS,
  fromAxisSizes,
  LARGEST_AMOUNT,
  LONGEST_SIDE,
  lengthOf,
  OUTPUT_FORMATS,
  sigmaOf,
  USUAL_RADIUS,
} from "./settings.js";

/**
 * What a link holds. An address without any of its parameters names no job.
 * @typedef {Pick<State, "settings" | "output" | "device"> & { job?: Job, effect?: Style["effect"] }} Linked
 */

const VERSION = "1";
/**
 * Characters of a kernel's text. Common servers refuse a request line of 8 KiB, so a longer kernel goes in the
 * fragment, which no server sees. Browsers take an address of a megabyte, and escaping can triple a text.
 */
const LONGEST_KERNEL = { query: 2000, fragment: 300_000 };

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

/** The notice for a parameter that cannot be used. @param {string} name @param {string} reason */
export const ignored = (name, reason) =>
  `The link's ${name} was ignored, and the default is used. ${reason}`;

/** Whether a link must leave out the kernel. @param {Linked["settings"]} settings */
export const isKernelTooLong = ({ filter, kernel }) =>
  filter === "custom" && kernel.length > LONGEST_KERNEL.fragment;

/**
 * A bad value gets its default, and a notice in `faults`.
 * @param {string} search The query and the fragment.
 * @returns {Linked & { faults: string[] }}
 */
export function parseQuery(search) {
  const query = new URLSearchParams(search.replace("#", "&"));
  let isLink = query.has("v") || query.has("kernel") || query.has("radius");
  /** @type {string[]} */
  const faults = [];

  /** @template T @param {string} name @param {Parser<T>} parse */
  function take(name, parse) {
    const text = query.get(name);
    if (text === null) return undefined;
    isLink = true;
    const value = parse(text);
    if (value === undefined) {
      faults.push(ignored(name, `“${text.slice(0, 40)}” is not a valid value.`));
    }
    return value;
  }

  if ((query.get("v") ?? VERSION) !== VERSION) {
    faults.push("The link is from another version of this page, so its settings may differ.");
  }
  const defaults = DEFAULT_SETTINGS;
  const kernel = query.get("kernel");
  const effect = take("effect", (text) => oneOf(...EFFECTS)(text === "solid" ? "fill" : text));
  const job = take("job", oneOf(...JOBS)) ?? (effect && "hide");
  const isAuto = query.get("radius") === "auto";
  const radii = isAuto ? undefined : take("radius", upToThree(whole(0)));
  const sigmas = take("sigma", upToThree(decimal));
  const filter =
    take("filter", oneOf(...FILTER_NAMES)) ??
    (kernel ? "custom" : sigmas ? "gaussian" : defaults.filter);
  const gaussianSizes = FILTERS[filter].hasSigma && sigmas?.map((it) => it * SIGMAS_PER_RADIUS);
  const length = filter === "motion" && take("length", real(1));
  const sizes = gaussianSizes || (length && [(length - 1) / 2]) || radii || [];
  // With a version but no job, a link without a size stands for the usual radius.
  const size = sizes[0] ?? (query.has("v") && !isAuto && !job ? USUAL_RADIUS : null);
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

  return {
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
    effect,
    // This comes last, once every parameter has been looked for.
    job: job ?? (isLink ? "soften" : undefined),
    faults,
  };
}

/** The query with its "?" and any fragment, or nothing if every value is the default. @param {Linked} linked */
export function formatQuery({ settings, output, device, job = "soften", effect }) {
  const query = new URLSearchParams({ v: VERSION });
  /** @param {string} name @param {unknown} value @param {unknown} [usual] */
  const put = (name, value, usual = "") => {
    if (String(value) !== String(usual)) query.set(name, String(value));
  };

  const { filter, size, shares, kernel } = settings;
  const sizes = (shares ?? [1]).map((share) => share * (size ?? 0));
  const fragment = new URLSearchParams();
  put("job", job, "soften");
  if (job !== "soften") put("effect", effect ?? "");
  put("filter", filter, DEFAULT_SETTINGS.filter);
  if (filter === "custom") {
    if (kernel.length <= LONGEST_KERNEL.query) put("kernel", kernel);
    else if (!isKernelTooLong(settings)) fragment.set("kernel", kernel);
  } else if (size === null) put("radius", job === "soften" ? "auto" : "");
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
  return isDefault ? "" : `?${query}${String(fragment) && `#${fragment}`}`.replaceAll("%2C", ",");
}
