// The Verify button, and what the check found.

import { formatCount, formatValue } from "../format.js";
import { state, watch } from "../state.js";
import { verify } from "../verify.js";
import { byId, setText, termsOf } from "./dom.js";

const section = byId("verdict");
const outcome = byId("outcome");
const map = byId("difference", HTMLCanvasElement);

byId("verify").onclick = () => verify(false);
byId("verify-all").onclick = () => {
  byId("verify").focus();
  verify(true);
};

watch(["verdict"], () => {
  const { verdict } = state;
  section.hidden = !verdict;
  if (!verdict) return setText(outcome, "");

  const { passed, maxError, rmsError, tolerance, checked, total, difference } = verdict;
  const isImage = state.picture?.info.kind === "image";
  const [things, unit] = isImage ? ["pixels", "In levels. "] : ["values", ""];
  const isSample = checked < total;
  const extent = isSample
    ? `a sample of ${formatCount(checked)} of the ${formatCount(total)} ${things}`
    : `all ${formatCount(total)} ${things}`;
  // Green beside a face that still shows would read as an all-clear.
  const isOfHiding = state.job !== "soften" || state.regions.length > 0;
  const limit = isOfHiding
    ? " That checks the arithmetic, not privacy: it cannot tell what still shows."
    : "";
  outcome.className = !passed ? "failed" : isOfHiding ? "" : "passed";
  setText(
    outcome,
    passed ? `Verified on ${extent}.${limit}` : "The check failed: the result is wrong.",
  );

  byId("verdict-figures").replaceChildren(
    ...termsOf({
      Verdict: passed ? "Passed" : "Failed",
      "Largest error": formatValue(maxError),
      "RMS error": formatValue(rmsError),
      Tolerance: formatValue(tolerance),
    }),
  );
  const gaps = isSample ? ", and blank unchecked" : "";
  setText(byId("verdict-note"), `${unit}Black is equal, green within tolerance, red wrong${gaps}.`);
  byId("verify-all").hidden = !isSample;
  setText(byId("verify-all"), `Check all ${things}`);

  const { data, width, height } = difference;
  Object.assign(map, { width, height });
  map
    .getContext("2d")
    ?.putImageData(new ImageData(new Uint8ClampedArray(data), width, height), 0, 0);
  section.scrollIntoView({ block: "nearest" });
});
