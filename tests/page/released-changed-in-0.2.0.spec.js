// What the changelog lists for links in 0.2.0.

import { test } from "./app.js";
import { expectAnswers } from "./released-links.js";

const LINK = "v=1&filter=custom&kernel=-1+0+1.125";

test("now a link's kernel of a small sum is used as it is", ({ app }) =>
  expectAnswers(app, LINK, "small sum as it is"));

test("upgraded with normalize=1, a link's kernel of a small sum is divided", ({ app }) =>
  expectAnswers(app, `${LINK}&normalize=1`, "small sum divided"));
