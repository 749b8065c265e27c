//! Runs the detector over a whole picture, at several sizes.

use super::cores::{Place, cores};
use crate::base::error::Result;
use crate::base::memory;
use crate::base::progress::Progress;
use crate::detect::network::{Network, Runner, chance_at};
use crate::detect::tile::Tile;

/// A smaller picture is enlarged until its longer side has this many samples, but at most so many times.
const LEAST_SIDE: f64 = 1280.0;
const MOST_ENLARGED: f64 = 2.5;
/// A larger one is reduced until its shorter side has this many, but at most to half.
const AMPLE_SIDE: f64 = 1600.0;
/// Each further level has half the size, while its longer side keeps this many samples.
const COARSEST_SIDE: f64 = 400.0;
/// The most samples along a side of the part that a tile answers for, and the least that it reads around that.
const TILE_SIDE: usize = 992;
const HALO: usize = 16;
/// The side of the network's coarsest cells.
const UNIT: usize = 32;
/// A core is found already if this share of it lies in the boxes of finer levels.
const KNOWN_SHARE: f64 = 0.9;

/// The picture at one size.
struct Level {
    /// Pixels for each sample.
    step: f64,
    size: [usize; 2],
    /// A tile's size, and that of the part in its middle that it answers for.
    tile: [usize; 2],
    inner: [usize; 2],
}

impl Level {
    fn new(picture: [usize; 2], step: f64) -> Self {
        let size = picture.map(|side| (side as f64 / step).ceil() as usize);
        let inner = size.map(|side| side.div_ceil(side.div_ceil(TILE_SIDE)).next_multiple_of(2));
        Self { step, size, tile: inner.map(|side| (side + 2 * HALO).next_multiple_of(UNIT)), inner }
    }

    /// The left and top of each tile's inner part.
    fn corners(&self) -> impl Iterator<Item = [usize; 2]> {
        let along = |axis: usize| (0..self.size[axis]).step_by(self.inner[axis]);
        along(1).flat_map(move |y| along(0).map(move |x| [x, y]))
    }

    fn tiles(&self) -> impl Iterator<Item = Tile> {
        self.corners().map(|corner| {
            let centre =
                [0, 1].map(|axis| self.step * (corner[axis] + self.inner[axis] / 2) as f64);
            Tile::new(centre, self.step, 0.0, self.tile)
        })
    }

    /// Takes this level's tiles off the front of `words`, and joins their inner parts.
    fn chances(&self, words: &mut &[u32]) -> Result<Vec<u8>> {
        let mut chances = memory::zeroed::<u8>(self.size[0] * self.size[1])?;
        let [left, top] = [0, 1].map(|axis| (self.tile[axis] - self.inner[axis]) / 2);
        for [x, y] in self.corners() {
            let own = words.split_off(..self.tile[0] * self.tile[1] / 4).expect("it has each tile");
            for (row, y) in chances.chunks_mut(self.size[0]).skip(y).zip(top..top + self.inner[1]) {
                for (chance, x) in row[x..].iter_mut().zip(left..left + self.inner[0]) {
                    *chance = chance_at(own, self.tile[0], x, y);
                }
            }
        }
        Ok(chances)
    }
}

fn levels(picture: [usize; 2]) -> Vec<Level> {
    let [shorter, longer] =
        [picture[0].min(picture[1]), picture[0].max(picture[1])].map(|it| it as f64);
    let finest = (longer / LEAST_SIDE).clamp(1.0 / MOST_ENLARGED, 1.0)
        * (shorter / AMPLE_SIDE).clamp(1.0, 2.0);
    let halved = |step: &f64| Some(2.0 * step).filter(|step| longer / step >= COARSEST_SIDE);
    std::iter::successors(Some(finest), halved).map(|step| Level::new(picture, step)).collect()
}

/// The place of each line of text.
pub async fn sweep(
    runner: &dyn Runner,
    detector: &Network,
    progress: Progress<'_>,
) -> Result<Vec<Place>> {
    let levels = levels(runner.size());
    let tiles = Vec::from_iter(levels.iter().flat_map(Level::tiles));
    let outputs = runner.run(detector, &tiles, None, progress).await?;
    let (mut words, mut places) = (&outputs.words[..], Vec::<Place>::new());
    for level in &levels {
        let finer = places.len();
        for core in cores(&level.chances(&mut words)?, level.size[0]) {
            let Some(own) = core.place(level.step) else { continue };
            let sure = places[..finer].iter().filter(|it| !it.is_doubtful(runner.size()));
            let near =
                Vec::from_iter(sure.map(|it| it.cover).filter(|it| it.overlap(&own.cover) > 0.0));
            let (mut known, mut all) = (0.0, 0.0);
            for point in core.points().map(|point| point.map(|it| level.step * it)) {
                known += f64::from(near.iter().any(|it| it.holds(point)));
                all += 1.0;
            }
            if known < KNOWN_SHARE * all {
                places.push(own);
            } else {
                places[..finer].iter_mut().for_each(|it| it.widen_to(&own.cover));
            }
        }
    }
    Ok(places)
}

#[cfg(all(test, not(target_arch = "wasm32")))]
pub async fn finest_chances(runner: &dyn Runner, detector: &Network) -> Vec<u8> {
    let level = levels(runner.size()).remove(0);
    let tiles = Vec::from_iter(level.tiles());
    let outputs = runner.run(detector, &tiles, None, Progress::default()).await.unwrap();
    level.chances(&mut &outputs.words[..]).unwrap()
}
