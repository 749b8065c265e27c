// Seeded sequences of the page's actions. After each, the saved file must be what is on screen, and
// a region that was drawn to hide must have uncovered nothing.

import { expect, test } from "./app.js";
import { dice, expectPixels, picture, pixel, pngFile } from "./pictures.js";

const [WIDTH, HEIGHT] = [200, 140];
const STEPS = 45;

/** Red and green are opposite checkerboards, which any effect that hides makes equal. Blue is noise. */
function chequered(roll) {
  return picture(WIDTH, HEIGHT, (x, y) => [...((x + y) % 2 ? [28, 228] : [228, 28]), roll(256)]);
}

/** How much of the original shows at a pixel, from 0 to 1. */
function exposure(image, x, y) {
  const [red, green] = pixel(image, x, y);
  return Math.abs(red - green) / 200;
}

function expectNoneUncovered(before, after) {
  const uncovered = [];
  for (let y = 0; y < HEIGHT; y++) {
    for (let x = 0; x < WIDTH; x++) {
      if (exposure(after, x, y) > exposure(before, x, y) + 0.05) uncovered.push([x, y]);
    }
  }
  expect(uncovered.slice(0, 5), "uncovered pixels").toEqual([]);
}

/** The actions, by name. One that draws to hide returns true. */
function actionsOn(app, roll, centre) {
  const { page } = app;
  const any = (...choices) => choices[roll(choices.length)];
  const anywhere = () => ({
    x: centre.x - WIDTH / 2 + roll(WIDTH),
    y: centre.y - HEIGHT / 2 + roll(HEIGHT),
  });
  let last = anywhere();
  /** Half of all presses land next to where the last one ended. */
  const start = () => any(anywhere(), { x: last.x + roll(7) - 3, y: last.y + roll(7) - 3 });
  const ifShown = async (control, use) => (await control.isVisible()) && void (await use(control));

  async function drag(key) {
    const from = start();
    last = anywhere();
    const isOnHandle = await page.evaluate(
      ({ x, y }) => document.elementFromPoint(x, y).matches(".handle"),
      from,
    );
    await app.trace(from, ...any([], [anywhere()]), last);
    if (key) await app.press(key);
    await app.lift();
    const isDrawing = (await app.stage.getAttribute("data-tool")) !== "move" && !isOnHandle;
    return isDrawing && app.field("Hide parts").isChecked();
  }

  return {
    drag,
    "drag on": drag,
    "drag again": drag,
    "drag once more": drag,
    "give up a drag": () => drag(any("Escape", "Control+z")),
    click: () => app.trace(start()).then(app.lift),
    tool: () => app.press(any("r", "r", "e", "b", "v")),
    effect: () => app.press(any("l", "p", "s")),
    job: () =>
      app.field(any("Hide parts", "Hide parts", "Keep a part sharp", "Blur it all")).click(),
    history: () => app.press(any("Control+z", "Control+z", "Control+y")),
    key: () => app.stage.press(any("n", "Enter", "ArrowLeft", "Delete", "Control+a", "Control+d")),
    number: () =>
      ifShown(any(app.radius, app.field("Feather"), app.field("Brush width")), async (field) => {
        await field.selectText();
        await field.pressSequentially(any("1", "24", "40", "9000", "2.5", "-1"));
      }),
    toggle: () => ifShown(page.getByLabel(any("Invert", "Grow the blur")), (box) => box.click()),
    open: () => app.upload(pngFile(chequered(roll))),
  };
}

for (const [seed, tag] of [
  [11, ""],
  [12, ""],
  [13, "@gpu-only"],
]) {
  test(`random actions, seed ${seed} ${tag}`, async ({ app, page }) => {
    const roll = dice(seed);
    page.on("dialog", (dialog) => (roll(3) ? dialog.dismiss() : dialog.accept()));
    const image = chequered(roll);
    await app.start(image);
    await app.button("Rectangle").click();
    const actions = Object.entries(actionsOn(app, roll, await app.pointAt(image, 100, 70)));

    async function check() {
      if ((await app.button("Compare").getAttribute("aria-pressed")) === "true") {
        await app.button("Compare").click();
      }
      await page.evaluate(() => {
        for (const id of ["zoom-fit", "zoom-actual"]) document.getElementById(id).click();
      });
      const shown = await app.shown(image);
      const saved = await app.saved();
      expectPixels(saved, shown, { levels: 0 });
      return saved;
    }

    let before = await check();
    let drawings = 0;
    for (let step = 0; step < STEPS; step++) {
      const [name, act] = actions[roll(actions.length)];
      await test.step(`${step}: ${name}`, async () => {
        const drewToHide = (await act()) === true;
        const after = await check();
        if (drewToHide) expectNoneUncovered(before, after);
        drawings += drewToHide;
        before = after;
      });
    }
    expect(drawings).toBeGreaterThan(3);
  });
}
