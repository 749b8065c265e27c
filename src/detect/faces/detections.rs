//! Turns the network's output for a tile into boxes on the picture.

use super::model::{LAYERS, Layer};
use super::tiles::{Pose, Tile};

/// The outputs of a tile's three heads, one after another.
pub type Heads = [[f32; 4]];

/// Takes a tile's number and its heads, from any thread.
pub type HeadsSink<'a> = dyn Fn(usize, &Heads) + Sync + 'a;

/// The box that one cell of the network's output proposes. A face has many, from neighbouring cells, levels and turns.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detection {
    /// Left, top, right and bottom, in the picture's pixels.
    pub sides: [f64; 4],
    pub score: f64,
    /// Quarter turns applied to the tile that it was found in.
    pub turns: u8,
}

impl Detection {
    /// The width and the height.
    pub fn size(&self) -> [f64; 2] {
        [0, 1].map(|axis| (self.sides[axis + 2] - self.sides[axis]).max(0.0))
    }

    pub fn area(&self) -> f64 {
        self.size().iter().product()
    }

    /// The sides that `start` picks from both lefts and tops, and `end` from the rights and bottoms.
    pub fn joined(
        &self,
        other: &Self,
        start: fn(f64, f64) -> f64,
        end: fn(f64, f64) -> f64,
    ) -> [f64; 4] {
        std::array::from_fn(|side| [start, end][side / 2](self.sides[side], other.sides[side]))
    }
}

fn heads() -> impl Iterator<Item = &'static Layer> {
    LAYERS.iter().filter(|layer| layer.is_head())
}

/// The length of a tile's [`Heads`].
pub fn heads_length(pose: Pose) -> usize {
    heads().map(|head| head.vectors(pose.turned_size())).sum()
}

/// The detections whose score is above `least`.
pub fn detections(tile: &Tile, mut outputs: &Heads, least: f64) -> Vec<Detection> {
    let (pose, mut found) = (tile.pose(), Vec::new());
    // The score is the geometric mean of two chances, so each must be above its square.
    let least_logit = -(least.powi(-2) - 1.0).ln() as f32;
    for head in heads() {
        let [columns, _] = head.grid(pose.turned_size());
        let rows = outputs.split_off(..head.vectors(pose.turned_size())).expect("it has each head");
        for (y, row) in rows.chunks(2 * columns).enumerate() {
            let cells = row.iter().zip(&row[columns..]).enumerate();
            for (x, (logits, edges)) in cells.filter(|(_, (it, _))| it[0].min(it[1]) > least_logit)
            {
                let chance = |logit: f32| 1.0 / (1.0 + f64::from(-logit).exp());
                let score = (chance(logits[0]) * chance(logits[1])).sqrt();
                if score > least {
                    let [dx, dy, width, height] = edges.map(f64::from);
                    let corner = |side: f64| {
                        [x as f64 + dx + side * width.exp(), y as f64 + dy + side * height.exp()]
                            .map(|cells| cells * head.stride as f64)
                    };
                    found.push(placed(tile, [corner(-0.5), corner(0.5)], score));
                }
            }
        }
    }
    found
}

/// The detection between two corners that the network saw.
fn placed(tile: &Tile, corners: [[f64; 2]; 2], score: f64) -> Detection {
    let [[x, y], [to_x, to_y]] = corners.map(|corner| tile.pose().unturned(corner));
    let ([_, top, left], step) = (tile.block.start.map(|at| at as f64), tile.level.step);
    let sides = [left + x.min(to_x), top + y.min(to_y), left + x.max(to_x), top + y.max(to_y)];
    Detection { sides: sides.map(|side| side * step), score, turns: tile.turns }
}
