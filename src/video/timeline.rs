//! Which of a track's stored frames a player shows, and when. All times are in seconds.

use crate::base::error::{Error, Result};

/// Times differ by less than this only through rounding.
pub const TICK: f64 = 1e-5;
/// An edit list's own times are rounded by up to this, so it may seem to show a sliver of a hidden frame.
const EDIT_ROUNDING: f64 = 1.0 / 590.0;
/// Four days at 60 frames a second. An edit list of a few bytes can ask for any number.
const MOST_FRAMES: usize = 20_000_000;

/// A part of a track that plays.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Edit {
    /// When it begins in the movie, and how long it lasts there.
    pub start: f64,
    pub length: f64,
    /// The stamp in the track at which it begins.
    pub from: f64,
    /// The track's seconds for each of the movie's. At 0, one frame is held.
    pub rate: f64,
}

impl Edit {
    pub const WHOLE: Self = Self { start: 0.0, length: f64::INFINITY, from: 0.0, rate: 1.0 };

    pub fn end(&self) -> f64 {
        self.start + self.length
    }
}

/// A frame that is shown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shown {
    /// The frame's place among the stored ones.
    pub stored: usize,
    pub time: f64,
    pub end: f64,
}

/// `stamps` are the rising times of the stored frames, the last of which lasts until `end`.
pub fn shown(stamps: &[f64], end: f64, edits: &[Edit]) -> Result<Vec<Shown>> {
    let mut all = Vec::new();
    for edit in edits {
        if edit.rate < 0.0 {
            return Err(Error::File(
                "A part of the video plays backwards. Export it again.".into(),
            ));
        }
        let first = stamps.partition_point(|&it| it <= edit.from + TICK).saturating_sub(1);
        if edit.rate == 0.0 {
            let held = Shown { stored: first, time: edit.start, end: edit.end() };
            all.extend(stamps.get(first).map(|_| held));
            continue;
        }
        let in_movie = |stamp: f64| edit.start + (stamp - edit.from) / edit.rate;
        for stored in (first..stamps.len()).take_while(|&it| in_movie(stamps[it]) < edit.end()) {
            let whole = [stamps[stored], *stamps.get(stored + 1).unwrap_or(&end)].map(in_movie);
            let (time, end) = (whole[0].max(edit.start), whole[1].min(edit.end()));
            if end - time > EDIT_ROUNDING.min((whole[1] - whole[0]) / 2.0) {
                all.push(Shown { stored, time, end });
            }
        }
        if all.len() > MOST_FRAMES {
            return Err(Error::TooLarge(format!(
                "The video has over {MOST_FRAMES} frames, which is the limit."
            )));
        }
    }
    Ok(all)
}

/// The median time from one frame to the next.
pub fn usual_period(times: &[f64]) -> Option<f64> {
    let mut periods = Vec::from_iter(times.windows(2).map(|two| two[1] - two[0]));
    periods.sort_by(f64::total_cmp);
    periods.get(periods.len() / 2).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_choose_frames_and_their_times() {
        let edit = |start, length, from, rate| Edit { start, length, from, rate };
        for (edits, expected) in [
            (vec![Edit::WHOLE], vec![(0, 0.0), (1, 4.0), (2, 5.0), (3, 6.0)]),
            // The frame on screen at a trim's start stays, and one that only rounding shows does not.
            (vec![edit(0.0, 4.001, 1.0, 1.0)], vec![(0, 0.0), (1, 3.0)]),
            (vec![edit(0.0, 1.0, 3.999, 1.0)], vec![(1, 4.0 - 3.999)]),
            (vec![edit(2.0, 1.0, 4.0, 2.0)], vec![(1, 2.0), (2, 2.5)]),
            (vec![edit(0.0, 9.0, 6.0, 1.0), edit(9.0, 2.0, 4.5, 0.0)], vec![(3, 0.0), (1, 9.0)]),
            (vec![edit(0.0, 1.0, 7.0, 1.0)], vec![]),
        ] {
            let shown = shown(&[0.0, 4.0, 5.0, 6.0], 7.0, &edits).unwrap();
            assert_eq!(Vec::from_iter(shown.iter().map(|it| (it.stored, it.time))), expected);
        }
    }
}
