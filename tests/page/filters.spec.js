// Filters, edges, kernels and arrays, and the links that reproduce them.

import { expect, test } from "./app.js";
import {
  box,
  expectPixels,
  file,
  filtered,
  gaussian,
  manhattan,
  noise,
  npyFile,
  pixel,
  pngFile,
  readNpy,
} from "./pictures.js";

const image = noise(48, 32);
const weightsOf = (rows) => (dx, dy) => rows[dy + (rows.length >> 1)][dx + (rows[0].length >> 1)];

test("applies each filter, edge rule and size per axis", async ({ app, page }) => {
  await app.start(image, "radius=4");
  await app.unfold("Filter");
  await expect(page.getByRole("img", { name: "The weights, drawn as 9 by 9" })).toBeVisible();

  await app.field("Filter").selectOption("gaussian");
  await expect(app.field("Sigma")).toHaveValue("1");
  await app.field("Sigma").fill("1.4");
  await expect(app.radius).toHaveValue("6");
  expectPixels(await app.saved(), filtered(image, gaussian(1.4), 6));

  await app.field("Filter").selectOption("disc");
  await app.field("Edges").selectOption("wrap");
  const disc = (dx, dy) => Number(dx * dx + dy * dy <= 36);
  expectPixels(await app.saved(), filtered(image, disc, 6, "wrap"));

  await app.field("Filter").selectOption("box");
  await app.field("Size per axis").check();
  await app.field("Vertical").fill("0");
  await app.radius.fill("3");
  await app.field("Steps").fill("2");
  const once = filtered(image, box, [0, 3], "wrap");
  expectPixels(await app.saved(), filtered(once, box, [0, 3], "wrap"));
});

test("reads presets and pasted kernels, and names a faulty row", async ({ app }) => {
  await app.start(image);
  await app.unfold("Filter");
  await app.button("Sharpen").click();
  const sharpen = weightsOf([
    [0, -1, 0],
    [-1, 5, -1],
    [0, -1, 0],
  ]);
  expectPixels(await app.saved(), filtered(image, sharpen, 1, "nearest"));
  await expect(app.radius).toBeDisabled();

  await app.field("Edges").selectOption("renormalize");
  await expect(app.alert).toContainText("negative");
  await app.field("Edges").selectOption("nearest");

  await app.field("Kernel").fill("1 2 1\n2 4\n1 2 1");
  await expect(app.alert).toContainText(/row 2/i);
  await app.field("Kernel").fill("[1/4, 0, 3/4]");
  await expect(app.alert).toBeEmpty();
  expectPixels(await app.saved(), filtered(image, weightsOf([[1, 0, 3]]), [0, 1], "nearest"));
});

test("blurs in linear light, and gives PGM for PGM", async ({ app }) => {
  await app.start(file("pair.pgm", "P2 2 1 255 0 255\n"), "filter=box&radius=1&edge=nearest");
  await app.unfold("Filter");
  await app.field("Linear light").check();
  const { name, bytes } = await app.download();
  expect(name).toBe("pair-blurred.pgm");
  expect(bytes.toString("latin1")).toMatch(/^P5\s/);
  expect([...bytes.subarray(-2)]).toEqual([156, 213]);
});

test("a link reproduces the settings", async ({ app, page }) => {
  await app.start(image);
  await app.unfold("Filter");
  await app.field("Filter").selectOption("gaussian");
  await app.field("Size per axis").check();
  await app.field("Horizontal").fill("0.7");
  await app.field("Edges").selectOption("mirror");
  await app.field("Steps").fill("2");
  await app.field("Greyscale").check();
  await expect(page).toHaveURL(
    /\?v=1&filter=gaussian&sigma=1\.25,0\.7&edge=mirror&steps=2&grey=1$/,
  );
  const first = await app.saved();

  await page.reload();
  await app.upload(pngFile(image));
  expectPixels(await app.saved(), first, { levels: 0 });
});

test("each bad value in a link falls back with a notice", async ({ app }) => {
  await app.visit(
    "filter=<b>swirl&radius=-3&steps=9999999&kernel=1+x&backend=gpu&grey=maybe&edge=wrap",
  );
  for (const name of ["filter", "radius", "steps", "kernel", "backend", "grey"]) {
    await expect(app.status).toContainText(`The link's ${name} was ignored`);
  }
  await expect(app.status).toContainText("<b>swirl");
  await app.upload(pngFile(image));
  expectPixels(await app.saved(), filtered(image, manhattan, 5, "wrap"));
});

test("shows a volume by slices, and filters it in each direction @gpu", async ({ app, page }) => {
  const values = new Float32Array(125);
  values[62] = 27;
  await app.start(npyFile(values, [5, 5, 5]), "filter=box&radius=1&edge=reflect");
  await app.button("Original").focus();
  await page.keyboard.down("Space");
  const centre = async () => pixel(await app.shown({ width: 1, height: 1 }), 0, 0)[0];
  expect(await centre()).toBe(0);
  await page.keyboard.up("Space");
  await app.button("Compare").click();
  await app.field("Slice").fill("2");
  await app.field("Highest value shown").fill("5");
  expect(await centre()).toBe(51);

  for (const [direction, reach, mean] of [
    ["In slices", [0, 1, 1], 3],
    ["Across", [1, 0, 0], 9],
    ["Both", [1, 1, 1], 1],
  ]) {
    await app.field(direction).check();
    const { shape, data } = readNpy((await app.download()).bytes);
    expect(shape).toEqual([5, 5, 5]);
    const errors = data.map((value, index) => {
      const place = [index / 25, (index / 5) % 5, index % 5].map(Math.floor);
      const isReached = place.every((at, axis) => Math.abs(at - 2) <= reach[axis]);
      return Math.abs(value - (isReached ? mean : 0));
    });
    expect(Math.max(...errors)).toBeLessThan(27e-5);
  }
  await app.button("Verify").click();
  await expect(app.status).toContainText("Verified on all 125 values");
});

test("a preset's filter and edge rule do not outstay it", async ({ app }) => {
  await app.start(image);
  await app.unfold("Filter");
  await app.button("Sharpen").click();
  await expect(app.field("Edges")).toHaveValue("nearest");
  await app.field("Filter").selectOption("disc");
  await expect(app.field("Edges")).toHaveValue("auto");

  await app.upload(npyFile(new Float32Array(8), [8]));
  await expect(app.status).toContainText("The disc filter does not suit");
  await expect(app.alert).toBeHidden();
});

test("plots a line, and refuses complex numbers by name", async ({ app }) => {
  await app.start(npyFile(Float32Array.of(0, 0, 3, 0, 0), [5]), "filter=box&radius=1");
  const { data } = await app.shown({ width: 600, height: 400 });
  const isPlotColour = (_, index) => index % 4 === 0 && data[index + 2] > 200 && data[index] < 130;
  expect(data.filter(isPlotColour).length).toBeGreaterThan(300);

  await app.upload(npyFile(new Float32Array(4), [2], "<c8"));
  await expect(app.alert).toContainText(/complex/i);
  const { name, bytes } = await app.download();
  expect(name).toBe("array-blurred.npy");
  expect([...readNpy(bytes).data]).toEqual(
    [0, 1, 1, 1, 0].map((value) => expect.closeTo(value, 4)),
  );
});

test("the cable sample keeps its total, and its settings leave with it", async ({ app }) => {
  await app.start(image, "radius=2");
  await app.unfold("Samples");
  await app.button("Cable, 800×50×50").click();
  await expect(app.field("Slice")).toHaveAttribute("max", "799");
  const smooth = readNpy((await app.download()).bytes);
  await app.radius.fill("0");
  const rough = readNpy((await app.download()).bytes);
  const total = (values) => values.reduce((sum, value) => sum + value, 0);
  const roughness = (values) =>
    total(values.map((value, at) => Math.abs(value - values.at(at - 1))));
  expect(smooth.shape).toEqual([800, 50, 50]);
  expect(total(smooth.data) / total(rough.data)).toBeCloseTo(1, 4);
  expect(roughness(smooth.data)).toBeLessThan(roughness(rough.data) / 3);

  await app.upload(pngFile(image));
  expectPixels(await app.saved(), filtered(image, manhattan, 2));
});
