// Prints the package.json of pkg/: the repository's own, without what only building needs.

import { readFileSync } from "node:fs";

const text = readFileSync(new URL("../package.json", import.meta.url), "utf8");
const { devDependencies, files, scripts, ...shipped } = JSON.parse(text.replaceAll("./pkg/", "./"));
console.log(JSON.stringify(shipped, null, 2));
