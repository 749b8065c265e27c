//! The boxes that the network proposes, and which of them are of one face.

use super::scan::Hit;
use crate::base::box_index::BoxIndex;
use crate::base::grid::Block;
use crate::base::order::order_of;
use crate::detect::tile::Tile;

/// A detection under this score inside a better one is taken for a part of it, such as an eye.
const WEAK_SCORE: f64 = 0.6;

/// A box from brow to chin. A face has many, from neighbouring cells, sizes and turns.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detection {
    /// In the picture's pixels.
    pub centre: [f64; 2],
    /// The face's own width and height.
    pub size: [f64; 2],
    /// How the face lies, in quarter turns clockwise.
    pub turns: u8,
    pub score: f64,
}

impl Detection {
    pub fn new(hit: &Hit, tile: &Tile, turns: u8) -> Option<Self> {
        let [centre, size] = hit.bounds();
        let (centre, size) = (tile.place(centre), size.map(|side| side * tile.step()));
        // Weights other than the makers' could give any box at all.
        let is_sane = size.iter().all(|side| (1.0..1e8).contains(side))
            && centre.iter().all(|at| at.abs() < 1e8);
        is_sane.then(|| Self { centre, size, turns, score: hit.score() })
    }

    pub fn longer_side(&self) -> f64 {
        self.size[0].max(self.size[1])
    }

    pub fn area(&self) -> f64 {
        self.size[0] * self.size[1]
    }

    /// Where it starts and ends, along x and along y.
    fn extent(&self) -> [[f64; 2]; 2] {
        [0, 1].map(|axis| {
            let half = self.size[(axis + usize::from(self.turns)) % 2] / 2.0;
            [self.centre[axis] - half, self.centre[axis] + half]
        })
    }

    fn shared_area(&self, other: &Self) -> f64 {
        let along =
            |([from, to], [start, end]): ([f64; 2], [f64; 2])| to.min(end) - from.max(start);
        self.extent().into_iter().zip(other.extent()).map(|it| along(it).max(0.0)).product()
    }

    /// Their intersection over their union.
    pub fn overlap(&self, other: &Self) -> f64 {
        let shared = self.shared_area(other);
        shared / (self.area() + other.area() - shared)
    }

    /// Whether a less sure detection is of the same face. From this `overlap` on, any two are.
    pub fn repeats_in(&self, other: &Self, overlap: f64) -> bool {
        let (shared, share) = (self.shared_area(other), self.overlap(other));
        let is_nested = shared > 0.7 * self.area().min(other.area());
        let is_part =
            other.score < WEAK_SCORE && self.score > WEAK_SCORE && other.area() < self.area();
        share > overlap || is_nested && (share > 0.11 || is_part)
    }
}

/// Non-maximum suppression. Each group has the numbers of one face's detections, the surest first.
pub fn groups(
    all: &[Detection],
    is_repeat: &dyn Fn(&Detection, &Detection) -> bool,
) -> Vec<Vec<usize>> {
    let pixels_of = |detection: &Detection| {
        let [columns, rows] = detection.extent().map(|[from, to]| from as usize..to as usize + 1);
        Block::of(rows, columns)
    };
    let index = BoxIndex::new(all.iter().map(pixels_of));
    let order = order_of(&Vec::from_iter(all.iter().map(|it| -it.score)));
    let (mut is_taken, mut groups) = (vec![false; all.len()], Vec::new());
    for surest in order {
        if std::mem::replace(&mut is_taken[surest], true) {
            continue;
        }
        let mut group = vec![surest];
        for other in index.meeting([pixels_of(&all[surest])]) {
            if !is_taken[other] && is_repeat(&all[surest], &all[other]) {
                is_taken[other] = true;
                group.push(other);
            }
        }
        groups.push(group);
    }
    groups
}
