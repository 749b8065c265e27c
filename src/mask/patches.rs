//! Halves a box again and again, and each time drops the parts that cannot matter to a half.

use super::outline::{Outline, Point, length};
use super::part::Part;
use crate::base::grid::Block;

/// Patches start at multiples of this from the box's corner, and are not cut smaller.
pub const PATCH_SIDE: usize = 16;
/// Within the feather of a lone part, halving a patch of this side would save little.
const SOFT_PATCH_SIDE: usize = 64;
/// The cost of measuring a point against a part, in the planner's unit.
const PART_COST: f64 = 20.0;

pub enum Cover {
    None,
    Full,
    /// The cover varies, and depends only on the parts with these numbers.
    Near(Vec<usize>),
}

pub struct Patch {
    pub block: Block,
    pub cover: Cover,
    /// The approximate cost of finding this patch and visiting its pixels, in the planner's unit.
    pub cost: f64,
}

pub struct Patches<'a> {
    parts: &'a [Part],
    is_inverted: bool,
    /// Boxes still to be looked at, each with the parts that were near its parent.
    waiting: Vec<(Block, Vec<usize>)>,
}

impl<'a> Patches<'a> {
    pub(super) fn new(parts: &'a [Part], is_inverted: bool, block: Block) -> Self {
        Self { parts, is_inverted, waiting: vec![(block, (0..parts.len()).collect())] }
    }

    /// The candidates that matter to a box, or `None` if one of them covers all of it.
    fn near(&self, block: Block, candidates: &[usize]) -> Option<Vec<usize>> {
        // All these positions refer to the centres of the box's pixels.
        let half = [2, 1].map(|axis| (block.size[axis] - 1) as f64 / 2.0);
        let centre = [(2, 0), (1, 1)].map(|(axis, i)| block.start[axis] as f64 + 0.5 + half[i]);
        let steps = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
            .map(|[x, y]| [x * half[0], y * half[1]]);
        let corners = steps.map(|[x, y]| [centre[0] + x, centre[1] + y]);

        let (mut near, mut outlines) = (Vec::new(), Vec::new());
        for &number in candidates {
            match &self.parts[number] {
                Part::Outline(outline) => {
                    let offset = outline.offset(centre);
                    let distance = length(offset) - outline.rounding;
                    if distance <= 0.0 && corners.iter().all(|&corner| outline.holds(corner)) {
                        return None;
                    }
                    if distance - length(half) <= outline.feather {
                        outlines.push(Measured { number, outline, offset, distance });
                    }
                }
                Part::Notched(outline, notches) => {
                    let reaches = |it: &Outline| it.distance(centre) - length(half) <= it.feather;
                    if corners.iter().all(|&it| outline.holds(it)) && !notches.iter().any(reaches) {
                        return None;
                    }
                    near.extend(reaches(outline).then_some(number));
                }
                Part::Bitmap(bitmap) => match bitmap.even_under(block) {
                    Some(u8::MAX) => return None,
                    Some(0) => {}
                    _ => near.push(number),
                },
            }
        }
        if let Some(nearest) = outlines.iter().min_by(|a, b| a.distance.total_cmp(&b.distance)) {
            near.push(nearest.number);
            if outlines.len() > 1 {
                let to_beat = corners.map(|corner| nearest.outline.distance(corner));
                let may_win = |other: &&Measured| {
                    other.outline.feather != nearest.outline.feather
                        || (0..4).any(|i| other.least_distance(steps[i]) < to_beat[i])
                };
                let others = outlines.iter().filter(|other| other.number != nearest.number);
                near.extend(others.filter(may_win).map(|other| other.number));
            }
        }
        Some(near)
    }

    fn is_soft_and_alone(&self, near: &[usize]) -> bool {
        let is_wide = |outline: &Outline| outline.feather >= PATCH_SIDE as f64;
        matches!(near, [only] if matches!(&self.parts[*only], Part::Outline(it) if is_wide(it)))
    }
}

/// An outline as seen from the centre of a box.
struct Measured<'a> {
    number: usize,
    outline: &'a Outline,
    offset: Point,
    distance: f64,
}

impl Measured<'_> {
    /// A lower bound of the distance after a step. The distance to a convex shape is convex, so it
    /// never falls under its tangent plane. For the same reason, an outline whose plane is above
    /// another's distance at all four corners is the farther outline in the whole box.
    fn least_distance(&self, [x, y]: Point) -> f64 {
        let along = self.offset[0] * x + self.offset[1] * y;
        self.distance + along / length(self.offset).max(f64::MIN_POSITIVE)
    }
}

impl Iterator for Patches<'_> {
    type Item = Patch;

    fn next(&mut self) -> Option<Patch> {
        let mut cost = 0.0;
        loop {
            let (block, candidates) = self.waiting.pop()?;
            cost += 2.0 * PART_COST * candidates.len() as f64;
            let near = match self.near(block, &candidates) {
                Some(near) if !near.is_empty() => near,
                even => {
                    let is_covered = even.is_none() != self.is_inverted;
                    let cover = if is_covered { Cover::Full } else { Cover::None };
                    return Some(Patch { block, cover, cost });
                }
            };
            let axis = if block.size[1] > block.size[2] { 1 } else { 2 };
            let side = if self.is_soft_and_alone(&near) { SOFT_PATCH_SIDE } else { PATCH_SIDE };
            if block.size[axis] <= side {
                cost += PART_COST * near.len() as f64 * block.cells() as f64;
                return Some(Patch { block, cover: Cover::Near(near), cost });
            }
            let cut = (block.size[axis] / 2).next_multiple_of(PATCH_SIDE);
            let (mut first, mut second) = (block, block);
            first.size[axis] = cut;
            (second.start[axis], second.size[axis]) = (first.end(axis), block.size[axis] - cut);
            self.waiting.extend([(second, near.clone()), (first, near)]);
        }
    }
}
