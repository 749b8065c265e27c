//! Finds the cores of lines in the detector's chances, and grows each to the box of its text.

use std::ops::Range;

use super::text_box::TextBox;
use crate::detect::tile::direction;

/// Of 255: the chance above which a sample is in a core, and the least mean chance of a core.
const LEVEL: u8 = 51;
const LEAST_MEAN: usize = 102;
/// The network marks a line shrunk. Its box is wider on each side by this many times its area over its perimeter.
const GROWTH: f64 = 2.0;
/// A box is turned only if that leaves less than this share of the upright one's area.
const WORTH_TURNING: f64 = 0.8;
/// A plate is at most this many times as long as it is thick, and its box's area grows by less than this factor.
const PLATE_LENGTH: f64 = 6.0;
const MOST_WIDENED: f64 = 1.8;
/// The bounds of a doubtful box: in pixels, in times its thickness, and as a share of the picture.
const DOUBTFUL_THICKNESS: f64 = 96.0;
const DOUBTFUL_LENGTH: f64 = 4.5;
const DOUBTFUL_SHARE: f64 = 0.04;

/// Connected samples, as runs in rows.
#[derive(Default)]
pub struct Core {
    runs: Vec<(usize, Range<usize>)>,
    sum: usize,
}

/// The cores in rows of chances.
pub fn cores(chances: &[u8], width: usize) -> Vec<Core> {
    // A union-find over runs, in which each points to an earlier run of its core.
    let (mut runs, mut parents) = (Vec::<(usize, Range<usize>)>::new(), Vec::new());
    let root = |parents: &mut Vec<usize>, mut run: usize| {
        while parents[run] != run {
            parents[run] = parents[parents[run]];
            run = parents[run];
        }
        run
    };
    let mut above = 0..0;
    for (y, row) in chances.chunks(width).enumerate() {
        let (first, mut end) = (runs.len(), 0);
        while let Some(gap) = row[end..].iter().position(|&it| it > LEVEL) {
            let start = end + gap;
            end = start + row[start..].iter().take_while(|&&it| it > LEVEL).count();
            parents.push(runs.len());
            above.start += runs[above.clone()].partition_point(|it| it.1.end < start);
            for other in above.clone().take_while(|&it| runs[it].1.start <= end) {
                let [a, b] = [other, runs.len()].map(|run| root(&mut parents, run));
                parents[a.max(b)] = a.min(b);
            }
            runs.push((y, start..end));
        }
        above = first..runs.len();
    }
    let mut cores = Vec::from_iter(runs.iter().map(|_| Core::default()));
    for (number, (y, run)) in runs.into_iter().enumerate() {
        let core = &mut cores[root(&mut parents, number)];
        core.sum +=
            chances[y * width..][run.clone()].iter().map(|&it| usize::from(it)).sum::<usize>();
        core.runs.push((y, run));
    }
    cores.retain(|core| core.sum > LEAST_MEAN * core.area());
    cores
}

/// Two boxes of one line, which have the same angle and are centred alike along it.
#[derive(Clone, Copy)]
pub struct Place {
    /// It is around all of the core, and hides the line.
    pub cover: TextBox,
    /// It goes by the core's mean thickness, and so tells the size of the letters better.
    pub ink: TextBox,
}

impl Place {
    /// A short line may be a number plate, whose rim a coarser level's box of the same line takes in.
    /// The box grows evenly, so that its words keep their places.
    pub fn widen_to(&mut self, coarser: &TextBox) {
        let ([length, thickness], other) = (self.cover.size(), coarser.size());
        let is_alike = other[0] * other[1] < MOST_WIDENED * length * thickness;
        if length < PLATE_LENGTH * thickness && is_alike && self.cover.overlap(coarser) > 0.7 {
            let spans = self.cover.spans_of(&self.cover.around(coarser));
            let even = spans.map(|[from, to]| [from.min(-to), to.max(-from)]);
            self.cover = TextBox::spanning(self.cover.centre(), self.cover.angle, even);
        }
    }

    /// In a photograph, the network takes whole people and cars for huge letters. So a box that is thick, short
    /// and a large part of the picture counts only if it can be read.
    pub fn is_doubtful(&self, picture: [usize; 2]) -> bool {
        let [length, thickness] = self.cover.size();
        thickness > DOUBTFUL_THICKNESS
            && length < DOUBTFUL_LENGTH * thickness
            && length * thickness > DOUBTFUL_SHARE * (picture[0] * picture[1]) as f64
    }
}

impl Core {
    fn area(&self) -> usize {
        self.runs.iter().map(|it| it.1.len()).sum()
    }

    /// The centres of some samples, which are spread evenly over the core.
    pub fn points(&self) -> impl Iterator<Item = [f64; 2]> {
        let runs = self.runs.iter().step_by(1 + self.runs.len() / 8);
        runs.flat_map(|(y, run)| run.clone().step_by(3).map(|x| [x as f64 + 0.5, *y as f64 + 0.5]))
    }

    /// How far the core reaches along a direction, and across it.
    fn spans(&self, angle: f64) -> [[f64; 2]; 2] {
        let ([cos, sin], mut spans) = (direction(angle), [[f64::MAX, f64::MIN]; 2]);
        for (y, run) in &self.runs {
            for x in [run.start, run.end - 1] {
                let (x, y) = (x as f64 + 0.5, *y as f64 + 0.5);
                for (span, at) in spans.iter_mut().zip([x * cos + y * sin, y * cos - x * sin]) {
                    *span = [span[0].min(at - 0.5), span[1].max(at + 0.5)];
                }
            }
        }
        spans
    }

    /// The direction of the long side of the smallest box around the core, or 0 if that is nearly as small.
    fn angle(&self) -> f64 {
        let sides = |angle: f64| self.spans(angle).map(|[from, to]| to - from);
        let area = |angle: f64| sides(angle).iter().product::<f64>();
        let mut best = 0.0;
        for step in [9.0, 1.5, 0.25] {
            let tried =
                (-4..=5).map(|steps| best + step * f64::from(steps)).map(|it| (it, area(it)));
            best = tried.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(best, |it| it.0);
        }
        let angle = if area(best) < WORTH_TURNING * area(0.0) { best } else { 0.0 };
        let [width, height] = sides(angle);
        // A lone letter is higher than it is wide, too.
        if height > 2.5 * width { angle + 90.0 } else { angle }
    }

    /// Where the text is, in a picture whose pixels are `step` to a sample. A mere speck has no place.
    pub fn place(&self, step: f64) -> Option<Place> {
        let angle = self.angle();
        let spans @ [along, across] = self.spans(angle);
        let [length, height] = spans.map(|[from, to]| to - from);
        let margin = |thickness: f64| GROWTH * length * thickness / (2.0 * (length + thickness));
        let grown =
            |[from, to]: [f64; 2], margin: f64| [step * (from - margin), step * (to + margin)];
        let boxed =
            |across| TextBox::spanning([0.0; 2], angle, [grown(along, margin(height)), across]);

        let ([cos, sin], area) = (direction(angle), self.area() as f64);
        let moment = |(y, run): &(usize, Range<usize>)| {
            run.len() as f64 * ((*y as f64 + 0.5) * cos - (run.start + run.end) as f64 / 2.0 * sin)
        };
        let (middle, thickness) = (self.runs.iter().map(moment).sum::<f64>() / area, area / length);
        (length.min(height) >= 2.0).then(|| Place {
            cover: boxed(grown(across, margin(height))),
            ink: boxed(grown([middle; 2], thickness / 2.0 + margin(thickness))),
        })
    }
}
