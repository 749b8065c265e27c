// Holds a link of the page to the answers of tests/released/answers.py.

import { answers, assertAnswer, fileOf, inputs, valuesIn } from "../api/released-answers.js";
import { file } from "./pictures.js";

/** Opens an answer's input in the page as it is, and gives the download. */
export async function downloadFor(app, name) {
  const { input } = answers[name];
  await app.upload(file(input, fileOf(inputs[input])));
  return app.download();
}

/** The link must leave the format as it is. */
export async function expectAnswers(app, link, ...names) {
  await app.visit(link);
  for (const name of names) {
    const { bytes } = await downloadFor(app, name);
    assertAnswer(valuesIn(bytes, inputs[answers[name].input]), name);
  }
}
