/** The calls that need no engine. @import * as api from "./gpublur.js" */

import * as core from "./core.js";
import { checkLoaded } from "./init.js";
import { toImageData, toNumbers } from "./numbers.js";
import {
  checkText,
  classOf,
  refuseKeys,
  splitControl,
  toJson,
  toRequest,
  watched,
} from "./options.js";

/** @type {typeof api.verify} */
export async function verify(evidence, settings) {
  checkLoaded();
  if (!evidence?.original?.data || !evidence.result?.data) {
    throw new Error("The evidence needs an original and a result, as picture.evidence() gives.");
  }
  const { original, result, options, seams } = evidence;
  const [control, { full, ...unknown }] = splitControl(settings);
  refuseKeys(unknown);
  const { verdict, width, height, bytes } = await watched(control, (watch) =>
    core.verify(
      toNumbers(original),
      toNumbers(result),
      toRequest(options ?? {}),
      toJson(seams),
      Boolean(full),
      watch,
    ),
  );
  return {
    ...verdict,
    // JSON has turned infinity into null.
    maxError: verdict.maxError ?? Infinity,
    rmsError: verdict.rmsError ?? Infinity,
    difference: toImageData(bytes.buffer, width, height),
  };
}

/** @type {typeof api.parseKernel} */
export function parseKernel(text) {
  checkLoaded();
  if (typeof text !== "string") throw new Error(`The kernel must be text, not ${classOf(text)}.`);
  checkText(text);
  return core.parseKernel(text);
}

/** @type {typeof api.weights} */
export function weights(options) {
  checkLoaded();
  const { bytes, shape, divided } = core.weights(toRequest(options ?? {}));
  return { data: new Float64Array(bytes.buffer), shape, ...(divided !== undefined && { divided }) };
}

/** @type {typeof api.regionSize} */
export function regionSize(region, shape) {
  checkLoaded();
  return core.regionSize(toRequest({ regions: [region] }), toJson(shape));
}

/** @type {typeof api.limits} */
export function limits() {
  checkLoaded();
  return core.limits();
}
