// The work file. Its text here is version 1 as it was released, and must open in every later release.

import assert from "node:assert/strict";
import { test } from "node:test";
import { formatWorkFile, parseStored, parseWorkFile } from "../../www/app/work/format.js";
import { filterOptions } from "../../www/app/worker/options.js";
import "./support.js";

const HASH = "ab".repeat(32);
const head = (x) =>
  `{"shape":"ellipse","x":${x},"y":5,"width":32,"height":40,"angle":10,"feather":5}`;
const REGIONS = [
  `{"outline":{"shape":"rectangle","x":1,"y":2,"width":30,"height":4,"angle":45},"effect":"fill","color":"#ff0000","feather":3}`,
  `{"outline":{"shape":"strokes","strokes":[{"points":[[1,1],[9,9]],"width":4}]},"effect":"pixelate","strength":2}`,
  `{"outline":${head(60)},"effect":"blur","face":{"id":"0,60,5,32,40","score":0.9},"kept":true}`,
  `{"track":{"first":1,"last":null,"keys":[{"frame":0,"outline":${head(0)}},{"frame":2,"outline":${head(20)}}],"doubts":[[2,2]]},"effect":"blur","face":{}}`,
  `{"outline":{"shape":"ellipse","x":0,"y":0,"width":60,"height":60},"effect":"blur","invert":true,"filter":"disc","graded":true,"linear":true}`,
  `{"everything":true,"effect":"blur","strength":0.5}`,
];
const workFile = (regions) =>
  `{"format":"gpublur.work","v":1,"files":[\n{"name":"a \\"b\\".tif","sha256":"${HASH}","frames":"pages","regions":[${regions}]}\n]}\n`;

test("version 1 opens whole, as a work file and as a stored entry", () => {
  const [work] = parseWorkFile(workFile(REGIONS));
  assert.deepEqual([work.name, work.sha256, work.frames], ['a "b".tif', HASH, "pages"]);
  assert.deepEqual(
    parseStored(JSON.parse(`{"v":1,"time":0,"regions":[${REGIONS}]}`)).regions,
    work.regions,
  );

  const info = { kind: "image", shape: [80, 160], times: [0, 1, 2] };
  const options = (frame) => filterOptions({ job: "hide", regions: work.regions, frame }, info);
  const [sharp, plain] = [
    { feather: 0, invert: true },
    { feather: 0, invert: false },
  ];
  assert.deepEqual(options(1), {
    light: "linear",
    regions: [
      {
        shape: "rectangle",
        x: 1,
        y: 2,
        width: 30,
        height: 4,
        angle: 45,
        ...plain,
        feather: 3,
        effect: "fill",
        color: "#ff0000",
      },
      {
        shape: "strokes",
        strokes: [
          {
            points: [
              [1, 1],
              [9, 9],
            ],
            width: 4,
          },
        ],
        ...plain,
        effect: "pixelate",
        block: 16,
      },
      {
        ...JSON.parse(head(10)),
        invert: false,
        spare: [JSON.parse(head(60))],
        effect: "blur",
        blur: options(1).regions[2].blur,
      },
      {
        shape: "ellipse",
        x: 0,
        y: 0,
        width: 60,
        height: 60,
        ...sharp,
        effect: "blur",
        graded: true,
        blur: { filter: "disc", radius: 5 },
      },
      {
        shape: "rectangle",
        x: 0,
        y: 0,
        width: 160,
        height: 80,
        ...plain,
        effect: "blur",
        blur: { sigma: 20 },
      },
    ],
  });
  assert.equal(Math.round(options(1).regions[2].blur.sigma), 10);
  assert.equal(options(0).regions.length, 4);
});

test("a work file is written as it was read", () => {
  const files = parseWorkFile(workFile(REGIONS)).map(({ frames, ...file }) => ({
    ...file,
    reading: { frames },
  }));
  assert.deepEqual(JSON.parse(formatWorkFile(files)), JSON.parse(workFile(REGIONS)));
});

test("a faulty work file is refused with the cause", () => {
  for (const [text, cause] of [
    ["", /not JSON/],
    ["[]", /no work file/],
    ["null", /no work file/],
    [workFile([]).replace('"v":1', '"v":2'), /version 2/],
    [workFile([]).replace(HASH, "ab"), /files\.0\.sha256/],
    [workFile(REGIONS).replace('"effect":"fill"', '"efect":"fill"'), /regions\.0\.efect/],
    [workFile(REGIONS).replace('"width":30', '"width":0'), /regions\.0\.outline\.width/],
    [workFile(REGIONS).replace('"frame":2', '"frame":0'), /keys\.1.*must rise/],
    [workFile(['{"effect":"fill"}']), /needs one of/],
    [workFile(['{"everything":true,"kept":true}']), /Only a face/],
  ]) {
    assert.throws(() => parseWorkFile(text), cause);
  }
});
