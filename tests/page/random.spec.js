// Seeded sequences of the page's actions, on a picture, a clip and a batch. After each action the saved
// file must be what is on screen, and every frame must have kept what the action promises.
// To try other sequences, set GPUBLUR_SEED to a number.

import { unzipSync } from "fflate";
import { expect, test } from "./app.js";
import { clipOf, framesOf } from "./clips.js";
import { dice, expectPixels, file, picture, pixel, pngFile, readPng } from "./pictures.js";

const SIZE = { width: 200, height: 140 };
const STEPS = 45;

/** Red and green are opposite checkerboards, which any effect that hides makes equal. Blue is noise. */
function chequered(roll) {
  return picture(SIZE.width, SIZE.height, (x, y) => [
    ...((x + y) % 2 ? [28, 228] : [228, 28]),
    roll(256),
  ]);
}

/** How much of the original shows at a pixel, from 0 to 1. */
function exposure(image, x, y) {
  const [red, green] = pixel(image, x, y);
  return Math.abs(red - green) / 200;
}

/** The sum of the steps in blue between neighbours. A larger blur or block leaves less of it. */
function detail({ data, width }) {
  let sum = 0;
  for (let at = 4 * width + 6; at < data.length; at += 4) {
    sum += Math.abs(data[at] - data[at - 4]) + Math.abs(data[at] - data[at - 4 * width]);
  }
  return sum;
}

/** What an action can promise of a frame, given as it was before and is after. */
const PROMISES = {
  uncoversNothing(before, after) {
    const uncovered = [];
    for (let y = 0; y < SIZE.height; y++) {
      for (let x = 0; x < SIZE.width; x++) {
        if (exposure(after, x, y) > exposure(before, x, y) + 0.05) uncovered.push([x, y]);
      }
    }
    expect(uncovered.slice(0, 5), "uncovered pixels").toEqual([]);
  },
  // The few large blocks of a small region have chance means, and so does the step at a region's rim.
  weakensNothing: (before, after) => expect(detail(after)).toBeLessThan(detail(before) + 600),
  changesNothing: (before, after) => expectPixels(after, before),
};

/** The actions, by name. Each may return the name of its promise. */
function actionsOn(app, roll, { kind, files, newFile }) {
  const { page } = app;
  const any = (...choices) => choices[roll(choices.length)];
  const anywhere = () => ({
    x: roll(SIZE.width) - SIZE.width / 2,
    y: roll(SIZE.height) - SIZE.height / 2,
  });
  let last = anywhere();
  /** Half of all presses land next to where the last one ended. */
  const start = () => any(anywhere(), { x: last.x + roll(7) - 3, y: last.y + roll(7) - 3 });
  const ifShown = async (control, use) => (await control.isVisible()) && void (await use(control));
  const job = () => page.locator("#jobs label:has(:checked)").textContent();

  /** The points are from the middle of the picture, which is at 100%. */
  async function trace(...points) {
    const { x, y } = await app.pointAt(SIZE, SIZE.width / 2, SIZE.height / 2);
    await app.trace(...points.map((point) => ({ x: x + point.x, y: y + point.y })));
  }

  async function drag(key) {
    const from = start();
    last = anywhere();
    await trace(from, ...any([], [anywhere()]), last);
    if (key) await app.press(key);
    await app.lift();
    const isDrawing = (await app.stage.getAttribute("data-tool")) !== "move";
    return isDrawing && !key && (await job()) === "Hide" && "uncoversNothing";
  }

  /** Loads the page again, and opens these files in the same job. */
  async function comeBack(chosen) {
    const name = await job();
    await app.open(chosen, "radius=1");
    await app.job(name);
    return "changesNothing";
  }

  async function strengthen() {
    if (!(await app.strength.isVisible())) return undefined;
    const [value, most] = await app.strength.evaluate((it) => [it.valueAsNumber, Number(it.max)]);
    await app.strength.fill(String(Math.min(2 * value, most)));
    return "weakensNothing";
  }

  return {
    drag: () => drag(),
    "drag on": () => drag(),
    "drag again": () => drag(),
    "drag once more": () => drag(),
    "give up a drag": () => drag(any("Escape", "Control+z")),
    click: () => trace(start()).then(app.lift),
    tool: () => app.stage.press(any("r", "r", "e", "b", "v")),
    effect: () => app.stage.press(any("l", "l", "p", "p", "s")),
    job: () => app.job(any("Hide", "Hide", "Hide", "Background", "Soften")),
    history: () => app.stage.press(any("Control+z", "Control+z", "Control+y")),
    key: () =>
      app.stage.press(
        any("n", "Enter", "ArrowLeft", "Shift+ArrowDown", "Delete", "Control+a", "Control+d"),
      ),
    number: () =>
      ifShown(
        any(app.radius, ...["Feather", "Brush width", "Turn, in degrees"].map(app.field)),
        async (field) => {
          await field.selectText();
          await field.pressSequentially(any("1", "24", "40", "9000", "2.5", "-1"));
          await app.press("Enter");
        },
      ),
    toggle: () =>
      ifShown(any(page.getByLabel("Grow the blur"), app.button("Everything")), (it) => it.click()),
    weaken: () => ifShown(app.strength, (slider) => slider.fill("50")),
    strengthen,
    "strengthen all": () => app.stage.press("Control+a").then(strengthen),
    reload: async () => (await job()) !== "Soften" && comeBack(files),
    async "work file"() {
      if ((await job()) === "Soften") return undefined;
      await app.unfold("Work");
      const { name, bytes } = await app.download(() => app.button("Save a work file").click());
      await app.button("Forget all stored regions").click();
      await expect(app.status).toContainText(/Forgot|Nothing is stored/);
      return comeBack([...files, file(name, bytes)]);
    },
    ...{
      picture: { open: () => app.upload(files.fill(newFile())) },
      clip: {
        seek: () => app.field("Time").fill(String(roll(3))),
        async "grow over time"() {
          await app.stage.press("n");
          await ifShown(app.field("Resize over time"), (it) => it.check());
          await app.field("Time").fill(String(roll(3)));
          for (const key of ["Right", "Down"]) await app.stage.press(`Control+Shift+Arrow${key}`);
        },
        span: () => ifShown(app.button(any("Start here", "End here")), (it) => it.click()),
      },
      batch: {
        step: () =>
          app.stage.press(any("PageDown", "PageDown", "PageUp")).then(() => "changesNothing"),
        copy: () => ifShown(app.button("Add these regions to every file"), (it) => it.click()),
        async "add and remove"() {
          const choosing = page.waitForEvent("filechooser");
          await app.button("Add files").click();
          files.push(newFile());
          await (await choosing).setFiles(files.at(-1));
          await app.button(`Remove ${files.splice(roll(3), 1)[0].name}`).click();
          await expect(page.getByRole("listitem")).toHaveCount(2);
          return "changesNothing";
        },
      },
    }[kind],
  };
}

for (const [kind, seed, tag = ""] of [
  ["picture", 11],
  ["clip", 12],
  ["batch", 13],
  ["picture", 14, "@gpu-only"],
]) {
  test(`random actions on a ${kind}, seed ${seed} ${tag}`, async ({ app, page }) => {
    const roll = dice(seed + Number(process.env.GPUBLUR_SEED ?? 0));
    page.on("dialog", (dialog) => dialog.accept());
    let count = 0;
    const newFile = () =>
      kind === "clip"
        ? file(
            "clip.png",
            clipOf(
              [0, 1, 2].map(() => chequered(roll)),
              "-plays 0",
              "apng",
            ),
          )
        : pngFile(chequered(roll), `${count++}.png`);
    const files = Array.from({ length: kind === "batch" ? 2 : 1 }, newFile);
    await app.open(files, "job=hide&radius=1");
    // The picture must lie at the very middle of the stage.
    const { width, height } = page.viewportSize();
    await page.setViewportSize({
      width,
      height: height + ((await app.stage.boundingBox()).height % 2),
    });
    const actions = Object.entries(actionsOn(app, roll, { kind, files, newFile }));

    /** Every saved frame by a name, and the name of the one on screen. */
    async function savedFrames() {
      const { name, bytes } = await app.download();
      if (kind === "picture") return [{ [name]: readPng(bytes) }, name];
      if (kind === "clip")
        return [{ ...framesOf(bytes, SIZE) }, await app.field("Time").inputValue()];
      const entries = Object.entries(unzipSync(bytes)).map(([name, png]) => [
        name.replace("-blurred", ""),
        readPng(png),
      ]);
      return [Object.fromEntries(entries), await page.locator("[aria-current] bdi").textContent()];
    }

    async function check() {
      await app.settled();
      await page.evaluate(async () => {
        // The page learns of a change in the stage's size only with the next frame.
        for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
        document.querySelector("#compare[aria-pressed=true]")?.click();
        for (const id of ["zoom-fit", "zoom-actual"]) document.getElementById(id).click();
      });
      const shown = await app.shown(SIZE);
      const [frames, name] = await savedFrames();
      // A clip or a batch is saved by another engine, which has not come to the result by the same edits.
      expectPixels(frames[name], shown, { levels: kind === "picture" ? 0 : 1 });
      return frames;
    }

    let before = await check();
    const kept = new Set();
    // Every action comes at least once, among the random ones.
    const turns = Array.from(
      { length: STEPS },
      (_, step) => actions[step] ?? actions[roll(actions.length)],
    );
    for (let step = 0; step < STEPS; step++) {
      const [[name, act]] = turns.splice(step < 2 ? 0 : roll(turns.length), 1);
      await test.step(`${step}: ${name}`, async () => {
        const promise = await act();
        const after = await check();
        for (const frame of Object.keys(after).filter((it) => promise && before[it])) {
          PROMISES[promise](before[frame], after[frame]);
          kept.add(promise);
        }
        before = after;
      });
    }
    expect([...kept].sort()).toEqual(Object.keys(PROMISES).sort());
  });
}
