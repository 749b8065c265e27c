//! The first round of a search: tiles over the whole picture, at every size and on every side.

use std::ops::Range;

use super::detections::{Detection, groups};
use super::model::COARSEST;
use super::scan::Hit;
use crate::detect::tile::Tile;

/// This size bounds a backend's memory, and gives many workers a share.
const LONGEST_SIDE: usize = 1024;
/// A face up to this size is whole in some tile. A larger one is half as large at the next size.
const OVERLAP: usize = 64;
/// A small picture is first enlarged, which finds more of the smallest faces.
const ENLARGEMENT: f64 = 1.6;
/// Halving ends at this longer side. The network then finds a face that fills the frame.
const LAST_SIDE: usize = 160;

/// The score from which a detection is proposed, and the same for one that is turned, as few faces are.
pub const LEAST_SCORE: f64 = 0.22;
const LEAST_TURNED_SCORE: f64 = 0.45;
/// A face of fewer samples than this leaves only a trace, whose score says little.
const TRACE_SAMPLES: f64 = 16.0;
/// The smallest face, in pixels, whose trace is followed up.
const LEAST_TRACED: f64 = 18.0;

/// A face of the frame before that the sweep misses has at most its last score to this power. So looks
/// alone keep a sure face, and soon drop a false one.
const FADING: f64 = 1.15;

/// How hard a sweep tries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Thorough,
    /// For a clip's frame, with the number of frames since its shot began: every upright face is looked for.
    Steady(usize),
    /// The same, but small faces only in every second frame. That saves a CPU a third of its time.
    Brisk(usize),
}

impl Effort {
    fn most_enlarged(self) -> usize {
        if self == Self::Thorough { 1_400_000 } else { 120_000 }
    }

    /// Whether the tile with this number, at the size with this number, is searched with these turns.
    ///
    /// The network knows only upright faces, so tiles are also turned. The first size has three quarters
    /// of the pixels, and is spared that. Frames share the work on small or turned faces: one that is
    /// found gets close looks from then on, and a video's track also reaches back from there.
    fn takes(self, size_number: usize, tile: usize, turns: usize) -> bool {
        match (size_number, self) {
            (0, _) if turns != 0 => false,
            (_, Self::Thorough | Self::Steady(0) | Self::Brisk(0)) => true,
            (0, Self::Brisk(frame)) => (frame + tile).is_multiple_of(2),
            _ if turns == 0 => true,
            (1, Self::Brisk(frame)) => frame % 6 == 2 * turns - 1,
            (1, Self::Steady(frame)) | (_, Self::Brisk(frame)) => frame % 3 + 1 == turns,
            _ => true,
        }
    }
}

/// What may be a face.
#[derive(Clone, Copy)]
pub struct Proposal {
    pub detection: Detection,
    /// Set if the sweep has no score for it. It then gets that of its looks, up to this.
    pub hint: Option<f64>,
}

/// Each tile with its quarter turns. The large ones come first, so that workers end together.
pub fn tiles(picture: [usize; 2], effort: Effort) -> (Vec<Tile>, Vec<u8>) {
    let is_enlarged = picture[0] * picture[1] <= effort.most_enlarged();
    let (mut step, mut all) = (if is_enlarged { 1.0 / ENLARGEMENT } else { 1.0 }, Vec::new());
    for size_number in 0.. {
        let [width, height] = picture.map(|side| ((side as f64 / step).round() as usize).max(1));
        // Frames and workers can share the first size only if it has two tiles.
        let fewest = 1 + usize::from(size_number == 0 && effort != Effort::Thorough);
        let row_of_tiles = |rows| spans(width, fewest).zip(std::iter::repeat(rows));
        for (tile, (columns, rows)) in spans(height, 1).flat_map(row_of_tiles).enumerate() {
            let centre = [&columns, &rows].map(|span| step * (span.start + span.end) as f64 / 2.0);
            for turns in (0..4).filter(|&turns| effort.takes(size_number, tile, usize::from(turns)))
            {
                let mut size = [columns.len(), rows.len()];
                size.rotate_left(usize::from(turns % 2));
                all.push((Tile::new(centre, step, 90.0 * f64::from(turns), size), turns));
            }
        }
        if size_number > 0 && width.max(height) <= LAST_SIDE {
            break;
        }
        step *= 2.0;
    }
    all.into_iter().unzip()
}

/// Equal spans that cover a length and overlap enough: no more than it takes, but at least `fewest`.
fn spans(length: usize, fewest: usize) -> impl Iterator<Item = Range<usize>> {
    let count = length.saturating_sub(OVERLAP).div_ceil(LONGEST_SIDE - OVERLAP).max(fewest);
    let side = (length + (count - 1) * OVERLAP).div_ceil(count).next_multiple_of(COARSEST);
    let spare = length.saturating_sub(side) as u64;
    (0..count as u64).map(move |number| {
        let start = (spare * number / (count as u64 - 1).max(1)) as usize;
        start..length.min(start + side)
    })
}

/// One proposal for each face in a sweep's hits, and for each `expected` one that it missed.
pub fn proposals(
    hits: &[Hit],
    tiles: &[Tile],
    turns: &[u8],
    expected: &[Detection],
) -> Vec<Proposal> {
    let propose = |hit: &Hit| {
        let (tile, turns) = (&tiles[hit.tile as usize], turns[hit.tile as usize]);
        let detection = Detection::new(hit, tile, turns).filter(|it| it.score > LEAST_SCORE)?;
        let traces = LEAST_TRACED..TRACE_SAMPLES * tile.step();
        let is_hint = turns != 0 && traces.contains(&detection.longer_side());
        let counts = turns == 0 || is_hint || detection.score > LEAST_TURNED_SCORE;
        counts.then_some(Proposal { detection, hint: is_hint.then_some(1.0) })
    };
    let hint = |it: &Detection| Proposal {
        detection: Detection { score: 0.0, ..*it },
        hint: Some(it.score.powf(FADING)),
    };
    let all = Vec::from_iter(hits.iter().filter_map(propose).chain(expected.iter().map(hint)));
    // Whatever a turned tile shows, an upright detection gets its own looks.
    let is_repeat = |surer: &Detection, other: &Detection| {
        (surer.turns == 0 || other.turns != 0) && surer.repeats_in(other, 0.3)
    };
    let detections = Vec::from_iter(all.iter().map(|it| it.detection));
    groups(&detections, &is_repeat).iter().map(|group| all[group[0]]).collect()
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    #[test]
    fn spans_cover_every_length_and_overlap() {
        for length in (1..5000).chain([16_000_000]) {
            let spans: Vec<_> = spans(length, 1).collect();
            assert_eq!((spans[0].start, spans[spans.len() - 1].end), (0, length));
            assert!(spans.iter().all(|span| span.len() <= LONGEST_SIDE), "{length}");
            assert!(spans.windows(2).all(|two| two[0].end >= two[1].start + OVERLAP), "{length}");
        }
    }
}
