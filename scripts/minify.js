import { build } from "rolldown";

/**
 * A module with all that it imports, as the text of one minified file.
 * @param {string} input
 * @param {"esm" | "cjs"} [format]
 */
export async function minified(input, format = "esm") {
  const { output } = await build({
    input,
    tsconfig: false,
    write: false,
    output: { format, exports: "named", minify: true, comments: false },
  });
  if (output.length > 1) throw new Error(`${input} must make one file.`);
  return output[0].code;
}
