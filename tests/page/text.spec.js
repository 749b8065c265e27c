// Hide text, Hide secrets and Keep the person sharp. tests/models/prepare.py draws the ticket.

import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { shareOf } from "../api/portraits.js";
import { expect, PHONE, test } from "./app.js";
import { expectPixels, file, pixel, readPng } from "./pictures.js";

const made = (name) => readFileSync(new URL(`../../target/test-models/${name}`, import.meta.url));
const TICKET = file("ticket.png", made("ticket.png"));
const ticket = readPng(TICKET.buffer);
const words = JSON.parse(made("ticket.json"));
const secrets = words.filter((it) => it.is_secret);

const isHidden = (saved, { box }) =>
  shareOf(box.map(Math.round), (x, y) => `${pixel(saved, x, y)}` === "0,0,0,255") === 1;
const centreOf = ({ box: [left, top, right, bottom] }) => [(left + right) / 2, (top + bottom) / 2];
const rowOf = (word) => words.filter((it) => Math.abs(centreOf(it)[1] - centreOf(word)[1]) < 8);
const modelsFrom = (host) => host.requests.flatMap(({ file }) => file.match(/\w+\.bin$/) ?? []);

function expectSecretsHidden(saved) {
  expect(secrets.filter((it) => !isHidden(saved, it))).toEqual([]);
  const others = words.filter((it) => !it.is_secret);
  expect(others.filter((it) => isHidden(saved, it)).length).toBeLessThan(others.length / 10);
}

async function search(app, button) {
  await app.button(button).click();
  await expect(app.status).toContainText(/Found \d+ /);
  await app.settled();
}

test("paste, Hide secrets and copy hide a ticket's 18 secrets, and nothing leaves or is stored", async ({
  app,
  page,
  host,
  context,
}) => {
  const [urls, logged] = [[], []];
  context.on("request", (request) => urls.push(request.url()));
  context.on("console", (message) => logged.push(message.text()));
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.visit();
  await app.expectBackend();
  await page.evaluate(async (text) => {
    const png = new Blob([Uint8Array.fromBase64(text)], { type: "image/png" });
    await navigator.clipboard.write([new ClipboardItem({ "image/png": png })]);
  }, TICKET.buffer.toString("base64"));
  expect(modelsFrom(host)).toEqual([]);

  await app.press("Control+v");
  await app.button("Hide secrets").click();
  // The copy waits for the search.
  await app.press("Control+c");

  await expect(app.status).toContainText("Copied");
  const copied = await page.evaluate(async () => {
    const [item] = await navigator.clipboard.read();
    return (await (await item.getType("image/png")).bytes()).toBase64();
  });
  expect(secrets).toHaveLength(18);
  expectSecretsHidden(readPng(Buffer.from(copied, "base64")));
  expect([...new Set(modelsFrom(host))]).toEqual(["text.bin"]);
  const origin = new URL(host.url).origin;
  expect(urls.filter((url) => !url.replace("blob:", "").startsWith(origin))).toEqual([]);

  await app.unfold("Work");
  const work = await app.download(() => app.button("Save a work file").click());
  const stored = JSON.stringify(await context.storageState({ indexedDB: true }));
  expect(stored).toContain("rectangle");
  expect([work.bytes, stored, logged, await page.content()].join()).not.toMatch(/billing|ghp_/);
});

test("a click hides or keeps a word or a line, a drag hides what it touches, and a work file keeps that", async ({
  app,
  page,
}) => {
  await app.start(TICKET);
  await search(app, "Hide secrets");
  await expect(app.status).toContainText("Names are not looked for");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  const [first] = rowOf(secrets[1]);
  await app.drag(ticket, centreOf(secrets[0]));
  await app.drag(ticket, centreOf(first));
  await app.field("A line").check();
  await app.drag(ticket, centreOf(secrets[3]));
  const dragged = rowOf(secrets[6]);
  await app.drag(ticket, [4, dragged[0].box[1]], [800, dragged[0].box[3]]);
  const saved = await app.saved();
  const hidden = (some) => some.map((it) => isHidden(saved, it));
  expect(hidden([secrets[0], first, rowOf(secrets[1])[1], secrets[1]])).toEqual([
    false,
    true,
    false,
    true,
  ]);
  expect(hidden([...rowOf(secrets[3]), ...dragged])).not.toContain(false);

  await app.unfold("Work");
  const work = await app.download(() => app.button("Save a work file").click());
  await app.button("Forget all stored regions").click();
  await app.open([file(work.name, work.bytes), TICKET]);
  expectPixels(await app.saved(), saved, { levels: 0 });
});

test.describe("on a phone, with the service worker", () => {
  test.use({ ...PHONE, serviceWorkers: "allow" });

  test("Hide text covers every word, and once it was used works offline", async ({
    app,
    page,
    host,
  }) => {
    await app.visit();
    await page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
    await app.start(TICKET);
    await expect(app.button("Hide text")).toBeInViewport({ ratio: 1 });
    await search(app, "Hide text");
    await app.button("Undo").click();
    host.stop();
    await app.visit();
    await app.upload(TICKET);
    await search(app, "Hide text");
    const saved = await app.saved();
    expect(words.filter((it) => !isHidden(saved, it))).toEqual([]);
  });
});

test("a build without a model does not show its buttons", async ({ app, host }) => {
  host.intercept = (name, body, response) =>
    name === "index.html" &&
    response
      .writeHead(200, { "Content-Type": "text/html" })
      .end(`${body}`.replace('data-lacks=""', 'data-lacks="text.bin person.bin"'));
  await app.start(TICKET, "job=hide");
  await expect(app.button("Hide faces")).toBeVisible();
  for (const name of ["Hide text", "Hide secrets"]) await expect(app.button(name)).toBeHidden();
  await app.job("Background");
  await expect(app.button("Keep the person sharp")).toBeHidden();
});

test("one click keeps the person sharp, brush and eraser mend that, and it passes Verify @gpu", async ({
  app,
}) => {
  const portrait = file(
    "head.png",
    readFileSync(new URL("../fixtures/faces/head.png", import.meta.url)),
  );
  const head = readPng(portrait.buffer);
  const sameIn = (saved, box) =>
    shareOf(box, (x, y) => `${pixel(saved, x, y)}` === `${pixel(head, x, y)}`);
  const [eyes, mouth, corner] = [
    [70, 100, 120, 104],
    [70, 145, 120, 165],
    [8, 18, 20, 22],
  ];
  await app.start(portrait);
  await app.job("Background");
  await app.button("Keep the person sharp").click();
  const found = await app.saved();
  expect([sameIn(found, eyes), sameIn(found, mouth)]).toEqual([1, 1]);
  expect(sameIn(found, corner)).toBeLessThan(0.5);

  await app.drag(head, [4, 20], [24, 20]);
  await app.draw("Eraser", head, [65, 102, 125, 102]);
  const mended = await app.saved();
  expect(sameIn(mended, eyes)).toBeLessThan(0.2);
  expect([sameIn(mended, mouth), sameIn(mended, corner)]).toEqual([1, 1]);
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified");
});
