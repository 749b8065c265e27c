// Making and changing regions in a hurry: by mouse, by touch and by keyboard.

import { expect, PHONE, test } from "./app.js";
import {
  blackened,
  changedBox,
  expectPixels,
  filtered,
  gaussian,
  noise,
  pixel,
  pngFile,
  readPng,
  within,
} from "./pictures.js";

const image = noise();
const FACE = [10, 10, 40, 34];

const expectSolid = async (app, ...boxes) =>
  expectPixels(await app.saved(), blackened(image, ...boxes), { levels: 0 });

async function drawSolid(app, ...boxes) {
  await app.start(image);
  await app.job("Hide");
  await app.field("Solid").check();
  for (const [x, y, ...end] of boxes) await app.drag(image, [x, y], end);
}

for (const [input, device] of Object.entries({ mouse: {}, touch: PHONE })) {
  test.describe(`by ${input}`, () => {
    test.use(device);

    test("each drag draws, from the last box's corner or from inside it", async ({ app }) => {
      await drawSolid(app);
      const drags = [
        [
          [5, 4],
          [60, 10],
        ],
        [
          [5, 10],
          [70, 16],
        ],
        [
          [70, 16],
          [6, 22],
        ],
        [
          [7, 21],
          [50, 28],
        ],
        [
          [30, 25],
          [90, 34],
        ],
      ];
      for (const drag of drags) await app.drag(image, ...drag);
      const lines = drags.map(([[x, top], [toX, bottom]]) => [
        Math.min(x, toX),
        top,
        Math.max(x, toX),
        bottom,
      ]);
      await expectSolid(app, ...lines);
      await app.button("Undo").click();
      await expectSolid(app, ...lines.slice(0, -1));
    });

    test("handles come with the Move tool, and act only where they are seen", async ({
      app,
      page,
    }) => {
      await drawSolid(app, FACE);
      const handle = page.locator(".handle[data-corner=se]");
      await expect(handle).toBeHidden();
      await app.button("Move").click();
      const { x, y, width, height } = await handle.boundingBox();
      const from = { x: x + width / 2, y: y + height / 2 };
      const [origin, shifted] = [await app.pointAt(image, 0, 0), await app.pointAt(image, 10, 6)];
      await app.trace(from, { x: from.x + shifted.x - origin.x, y: from.y + shifted.y - origin.y });
      await app.lift();
      await expectSolid(app, [10, 10, 50, 40]);

      await app.draw("Rectangle", image, [48, 38, 60, 50]);
      await expectSolid(app, [10, 10, 50, 40], [48, 38, 60, 50]);
      await app.button("Move").click();
      await app.drag(image, [20, 20]);
      await expect(handle).toBeVisible();
      await app.drag(image, [80, 10]);
      await expect(handle).toBeHidden();
      await app.press("Delete");
      await expect(app.regions).toHaveCount(2);
    });

    test("a rectangle is turned by its knob, and then resized along its own sides", async ({
      app,
      page,
    }) => {
      await drawSolid(app, [30, 28, 70, 36]);
      await app.button("Move").click();
      const middleOf = async (name) => {
        const { x, y, width, height } = await page.locator(`[data-corner=${name}]`).boundingBox();
        return { x: x + width / 2, y: y + height / 2 };
      };
      const knob = await middleOf("turn");
      await app.trace(knob, await app.pointAt(image, 80, 32));
      await app.lift();
      await expect(app.field("Turn, in degrees")).toHaveValue("90");
      await expectSolid(app, [46, 12, 54, 52]);

      // The corner that was at the bottom right is now at the bottom left.
      const [from, origin, left] = [
        await middleOf("se"),
        await app.pointAt(image, 6, 0),
        await app.pointAt(image, 0, 0),
      ];
      await app.trace(from, { x: from.x + left.x - origin.x, y: from.y });
      await app.lift();
      await expectSolid(app, [40, 12, 54, 52]);
      await app.field("Turn, in degrees").fill("0");
      await expectSolid(app, [27, 25, 67, 39]);
    });

    test("a small region can be moved", async ({ app }) => {
      await drawSolid(app, [20, 20, 23, 23]);
      await app.button("Move").click();
      await app.drag(image, [21.5, 21.5], [41.5, 31.5]);
      await expectSolid(app, [40, 30, 43, 33]);
    });

    test("strokes that touch are one region, as strong as their whole needs", async ({ app }) => {
      await app.start(image);
      await app.use("Brush");
      await app.field("Brush width").fill("8");
      for (let y = 12; y <= 48; y += 6) await app.drag(image, [12, y], [52, y]);
      await expect(app.regions).toHaveCount(1);
      // The strokes span 48 by 44 pixels, and one alone would get sigma 8.
      const painted = within([12, 10, 52, 50]);
      expectPixels(await app.saved(), filtered(image, gaussian(12), 48), { where: painted });

      await app.button("Undo").click();
      expect(changedBox(image, await app.saved())).toEqual([8, 8, 56, 46]);
    });
  });
}

test("Escape and Ctrl+Z take back a drag that is under way", async ({ app }) => {
  await drawSolid(app, FACE);
  for (const [tool, key] of [
    ["r", "Escape"],
    ["r", "Control+z"],
    ["b", "Escape"],
    ["v", "Control+z"],
  ]) {
    await app.press(tool);
    await app.hold(image, [30, 30], [60, 40]);
    await app.press(key);
    const { x, y } = await app.pointAt(image, 80, 60);
    await app.page.mouse.move(x, y);
    await app.lift();
    await expectSolid(app, FACE);
  }
  await app.press("Control+z");
  await expectSolid(app);
});

test("selects all, duplicates, moves, deletes, undoes and redoes", async ({ app }) => {
  const [first, second] = [
    [10, 4, 30, 10],
    [40, 6, 60, 14],
  ];
  const lowered = (dy) => [first, second].map((box) => box.map((at, i) => at + (i % 2) * dy));
  await app.start(image);
  await app.draw("Rectangle", image, first);
  await app.draw("Rectangle", image, second);
  await app.field("Solid").check();
  await app.button("Select all").click();
  await app.field("Solid").check();
  await app.button("Duplicate region").click();
  await expectSolid(app, first, second, ...lowered(10));

  await app.button("Move").click();
  await app.drag(image, [20, 17], [20, 37]);
  await expectSolid(app, first, second, ...lowered(30));
  await app.button("Delete region").click();
  await expectSolid(app, first, second);
  await app.press("Control+z", "Control+z");
  await expectSolid(app, first, second, ...lowered(10));
  await app.button("Redo").click();
  await expectSolid(app, first, second, ...lowered(30));
});

test("clicks reach a covered region", async ({ app }) => {
  await drawSolid(app, FACE, [5, 5, 50, 40]);
  await app.drag(image, [20, 20]);
  await app.drag(image, [20, 20]);
  await app.press("Delete");
  await expectSolid(app, FACE);
});

test("arrows pan past a region that was only drawn last", async ({ app }) => {
  await drawSolid(app, FACE);
  await app.press("ArrowDown");
  await expectSolid(app, FACE);
});

test.describe("by keyboard", () => {
  async function tabTo(app, target, key = "Tab") {
    for (let stop = 0; stop < 40; stop++) {
      if (await target.evaluate((element) => element === document.activeElement)) break;
      await app.press(key);
    }
    await expect(target).toBeFocused();
  }

  test("opens, hides, paints and saves, and tabbing keeps the selection", async ({ app, page }) => {
    const choosing = page.waitForEvent("filechooser");
    await app.visit();
    await tabTo(app, page.locator("input[type=file]"));
    await app.press("Space");
    await (await choosing).setFiles(pngFile(image));
    await app.settled();
    async function save() {
      await tabTo(app, app.button("Download"), "Shift+Tab");
      return readPng((await app.download(() => app.press("Enter"))).bytes);
    }

    await tabTo(app, app.field("Soften"), "Shift+Tab");
    await app.press("ArrowRight");
    await tabTo(app, app.button("Rectangle"));
    await app.press("Enter", "Enter", "Alt+ArrowUp", "Alt+ArrowUp", "Alt+Shift+ArrowRight");
    await app.press("Enter", "n");
    await tabTo(app, app.field("Blur"));
    await app.press("ArrowRight", "ArrowRight");
    const saved = await save();
    expect(changedBox(image, saved)).toEqual([40, 22, 57, 54]);
    expect([pixel(saved, 48, 37)[2], pixel(saved, 48, 53)[2] > 0]).toEqual([0, true]);

    await app.press("Control+a", "Delete", "b", "Enter", ...Array(6).fill("ArrowDown"), "Enter");
    expect(changedBox(image, await save())).toEqual([46, 30, 50, 46]);
  });

  test("five scattered solid boxes take fewer than 80 keys", async ({ app }) => {
    await app.start(image);
    const times = (count, key) => Array(count).fill(key);
    // Here a long step is 8 pixels, and a short one 2.
    const keys = [
      ["r", "s", "Enter", ...times(4, "Shift+ArrowUp")],
      [...times(4, "Control+ArrowLeft"), ...times(2, "Control+ArrowUp"), "ArrowUp"],
      ["Enter", ...times(7, "Control+ArrowRight"), "ArrowRight", "ArrowUp"],
      ["Enter", ...times(3, "Control+ArrowLeft"), "ArrowDown", "Shift+ArrowRight"],
      ["Enter", ...times(5, "Control+ArrowLeft"), "Control+ArrowDown", "ArrowRight"],
      ["Enter", ...times(8, "Control+ArrowRight"), "ArrowDown", "Shift+ArrowDown"],
    ].flat();
    expect(keys.length).toBeLessThan(80);
    await app.press(...keys);
    await expectSolid(
      app,
      [8, 6, 24, 14],
      [66, 12, 82, 20],
      [42, 22, 60, 30],
      [4, 38, 22, 46],
      [68, 48, 86, 58],
    );
  });
});
