/**
 * Follows faces through a clip. Each frame's finds are linked to those before them, and each chain then
 * becomes a track with an ellipse for every frame, those where the detector missed it too. A cut ends
 * all chains. docs/video.md has the rules in words.
 */

/** @import { Ellipse } from "./ellipses.js" */
/** @import * as api from "./gpublur.js" */
import { Cuts } from "./cuts.js";
import { around, fromRegion, holding, mean, toRegion } from "./ellipses.js";
import { miniature } from "./miniature.js";

/**
 * @typedef {{ frames: number, seconds: number }} Reach Whichever goes further.
 * @typedef {{ index: number, head: Ellipse, score: number }} Sighting A near miss has the score 0.
 * @typedef {{ sightings: Sighting[], score: number, shot: number, thumbnail: api.Pixels }} Chain
 */

/** @type {Reach} The longest gap that is bridged. */
const GAP = { frames: 12, seconds: 2 };
/** @type {Reach} A track starts this long before its first sighting, and ends as long after its last. */
const MARGIN = { frames: 5, seconds: 0.5 };
/** In widths of a head: how far it may be from where it was expected, and how that grows with each missed frame. */
const STRAY = { least: 0.5, perFrame: 0.1, most: 1.5 };
/** How a guess at where a head has gone grows with each frame. */
const DOUBT = { perFrame: 0.02, most: 1.2 };
/** The most that a head's size may change between two sightings. */
const MOST_GROWTH = 1.8;
/** A lone find below this score is most likely a false one. */
const SURE_SCORE = 0.5;
/** @type {Reach} It is hidden all the same, but only with this margin. */
const LONE_MARGIN = { frames: 2, seconds: 0 };
/** The sightings over which a head's speed is taken. */
const SPEED_SIGHTINGS = 5;
/** Frames on each side over which an ellipse is smoothed. */
const SMOOTHING = 2;
const THUMBNAIL_SIDE = 64;

/** @param {Ellipse} head */
const widthOf = ([, , across, down]) => across + down;

/** Where a head would be at a frame if it kept its speed. @param {Sighting[]} sightings The nearest first. @param {number} index */
function expected(sightings, index) {
  const [near, far] = [sightings[0], sightings[sightings.length - 1]];
  const share = (index - near.index) / (near.index - far.index || Infinity);
  return near.head.map((value, part) =>
    part < 2 ? value + share * (value - far.head[part]) : value,
  );
}

/** @param {Chain} chain */
const latest = ({ sightings }) => sightings.slice(-SPEED_SIGHTINGS).reverse();

/** How badly a sighting continues a chain. Above 1, it does not. @param {Chain} chain @param {Sighting} sighting */
function misfit(chain, { index, head, score }) {
  const recent = latest(chain);
  const [width, old] = [widthOf(head), widthOf(recent[0].head)];
  if (Math.max(width / old, old / width) > MOST_GROWTH) return Infinity;
  const away = (/** @type {Ellipse} */ [x, y]) => Math.hypot(x - head[0], y - head[1]) / old;
  // A near miss is most often no face, so it must not lead a chain astray.
  const missed = score ? index - recent[0].index - 1 : 0;
  const stray = Math.min(STRAY.least + STRAY.perFrame * missed, STRAY.most);
  return Math.min(away(recent[0].head), away(expected(recent, index))) / stray;
}

export class Tracker {
  #times;
  #index = -1;
  /** The first frame of each shot. */
  #shots = [0];
  /** @type {Chain[]} */
  #chains = [];
  /** Those that may yet go on. @type {Chain[]} */
  #open = [];
  #cuts = new Cuts();

  /** @param {readonly number[]} times */
  constructor(times) {
    this.#times = times;
  }

  /** Takes the next frame. @param {api.ImageSource} frame @param {Pick<api.FoundFaces, "regions" | "scores" | "nearMisses">} found */
  add(frame, { regions, scores, nearMisses }) {
    const index = ++this.#index;
    const isCut = this.#cuts.isNext(frame);
    if (isCut) this.#shots.push(index);
    this.#open = this.#open.filter(
      (chain) => !isCut && this.#isWithin(GAP, latest(chain)[0].index, index),
    );
    const sightings = [...regions, ...nearMisses].map((region, at) => ({
      index,
      head: fromRegion(region),
      score: scores[at] ?? 0,
    }));
    // Faces choose before near misses, and among them the best fits first.
    const pairs = this.#open
      .flatMap((chain) =>
        sightings.map((sighting) => ({ chain, sighting, cost: misfit(chain, sighting) })),
      )
      .filter(({ cost }) => cost <= 1)
      .sort((a, b) => Math.sign(b.sighting.score) - Math.sign(a.sighting.score) || a.cost - b.cost);
    const taken = new Set();
    for (const { chain, sighting } of pairs) {
      if (taken.has(chain) || taken.has(sighting)) continue;
      taken.add(chain).add(sighting);
      chain.sightings.push(sighting);
      if (sighting.score > chain.score) Object.assign(chain, likeness(frame, sighting));
    }
    for (const sighting of sightings.filter((it) => it.score && !taken.has(it))) {
      const chain = {
        sightings: [sighting],
        shot: this.#shots.length - 1,
        ...likeness(frame, sighting),
      };
      this.#chains.push(chain);
      this.#open.push(chain);
    }
  }

  /** In the order in which they begin. @returns {api.Track[]} */
  tracks() {
    return this.#chains.map(({ sightings, score, shot, thumbnail }) => {
      const [start, end] = this.#ends(shot);
      const isWeak = sightings.length < 2 && score < SURE_SCORE;
      const lead = this.#margin(sightings.slice(0, SPEED_SIGHTINGS), start, isWeak).reverse();
      const bridged = sightings.flatMap(({ index, head }, at) => {
        const next = sightings[at + 1];
        // Nobody knows when it moved, so the whole way is covered all the time.
        return [
          head,
          ...(next ? Array(next.index - index - 1).fill(around([head, next.head])) : []),
        ];
      });
      const tail = this.#margin(sightings.slice(-SPEED_SIGHTINGS).reverse(), end, isWeak);
      const regions = smoothed([...lead, ...bridged, ...tail]).map(toRegion);
      return { first: sightings[0].index - lead.length, regions, score, thumbnail };
    });
  }

  /** The first and last frame of a shot, with any flashes beside it: a few frames between two cuts. @param {number} shot */
  #ends(shot) {
    const shots = this.#shots;
    const isFlash = (/** @type {number} */ at) => at > 0 && shots[at + 1] - shots[at] <= GAP.frames;
    let [first, last] = [shot, shot];
    while (isFlash(first - 1)) first--;
    while (isFlash(last + 1)) last++;
    return [shots[first], (shots[last + 1] ?? this.#times.length) - 1];
  }

  /**
   * The ellipses beyond one end of a chain, towards an end of its shot. If that is near they reach it,
   * since a flash or a passing hand may have been taken for the cut.
   * @param {Sighting[]} sightings The nearest first.
   * @param {number} edge
   * @param {boolean} isWeak
   */
  #margin(sightings, edge, isWeak) {
    const { index: from, head } = sightings[0];
    const [reach, step] = [
      isWeak ? LONE_MARGIN : this.#isWithin(GAP, from, edge) ? GAP : MARGIN,
      Math.sign(edge - from),
    ];
    const heads = [];
    for (
      let index = from;
      index !== edge && this.#isWithin(reach, from, index + step);
      index += step
    ) {
      // It may have stopped, or gone on. A guess that is far off would hide half of the picture.
      const [dx, dy] = expected(sightings, index + step).map((value, part) => value - head[part]);
      const share = Math.min(1, (STRAY.most * widthOf(head)) / Math.hypot(dx, dy));
      const growth = Math.min(1 + DOUBT.perFrame * Math.abs(index + step - from), DOUBT.most);
      heads.push(
        around([
          head,
          [head[0] + share * dx, head[1] + share * dy, growth * head[2], growth * head[3]],
        ]),
      );
    }
    return heads;
  }

  /** @param {Reach} reach @param {number} a @param {number} b */
  #isWithin({ frames, seconds }, a, b) {
    return Math.abs(a - b) <= frames || Math.abs(this.#times[a] - this.#times[b]) <= seconds;
  }
}

/** @param {api.ImageSource} frame @param {Sighting} sighting */
function likeness(frame, { head: [x, y, across, down], score }) {
  const half = Math.max(across, down);
  return { score, thumbnail: miniature(frame, toRegion([x, y, half, half]), THUMBNAIL_SIDE) };
}

/** Each grows to hold its neighbours before the mean is taken, so smoothing uncovers nothing. @param {Ellipse[]} heads */
function smoothed(heads) {
  /** @param {Ellipse[]} all @param {number} at */
  const near = (all, at) => all.slice(Math.max(0, at - SMOOTHING), at + SMOOTHING + 1);
  const grown = heads.map((_, at) => around(near(heads, at)));
  return heads.map((head, at) => holding(mean(near(grown, at)), [head]));
}
