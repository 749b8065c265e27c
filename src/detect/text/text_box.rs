//! The turned rectangle around a line or a word.

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::base::order::sort_by_number;
use crate::detect::tile::direction;
use crate::spec::region::Region;
use crate::spec::shape::Shape;

/// A rectangle around some text. It serializes as the rectangle that the options take.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct TextBox {
    /// Left, top, width and height before it is turned. The text runs along the width.
    pub sides: [f64; 4],
    /// Its turn about its centre, in degrees clockwise.
    pub angle: f64,
}

impl TextBox {
    /// The box that spans these distances from `origin`: along a direction, and across that.
    pub(crate) fn spanning(origin: [f64; 2], angle: f64, [along, across]: [[f64; 2]; 2]) -> Self {
        let ([cos, sin], [u, v]) =
            (direction(angle), [along, across].map(|it| (it[0] + it[1]) / 2.0));
        let [width, height] = [along, across].map(|[from, to]| to - from);
        let (x, y) = (origin[0] + u * cos - v * sin, origin[1] + u * sin + v * cos);
        // Eighths of a pixel are exact in any format, and short as text.
        let sides = [x - width / 2.0, y - height / 2.0, width, height];
        Self { sides: sides.map(|it| (8.0 * it).round() / 8.0 + 0.0), angle }
    }

    pub(crate) fn centre(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.sides[axis] + self.sides[axis + 2] / 2.0)
    }

    pub(crate) fn size(&self) -> [f64; 2] {
        [self.sides[2], self.sides[3]]
    }

    /// A point's distances from the centre: along the text, and across it.
    pub(crate) fn local(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [cos, sin] = if self.angle == 0.0 { [1.0, 0.0] } else { direction(self.angle) };
        let (x, y) = (x - self.centre()[0], y - self.centre()[1]);
        [x * cos + y * sin, y * cos - x * sin]
    }

    pub(crate) fn holds(&self, point: [f64; 2]) -> bool {
        let [u, v] = self.local(point);
        2.0 * u.abs() <= self.sides[2] && 2.0 * v.abs() <= self.sides[3]
    }

    /// How far another box reaches from this one's centre: along the text, and across it.
    pub(crate) fn spans_of(&self, other: &Self) -> [[f64; 2]; 2] {
        let turn = other.angle - self.angle;
        let [cos, sin] = if turn == 0.0 { [1.0, 0.0] } else { direction(turn).map(f64::abs) };
        let (centre, [width, height]) = (self.local(other.centre()), other.size());
        let halves = [(width * cos + height * sin) / 2.0, (width * sin + height * cos) / 2.0];
        [0, 1].map(|axis| [centre[axis] - halves[axis], centre[axis] + halves[axis]])
    }

    /// The box at this one's angle that holds both.
    pub(crate) fn around(&self, other: &Self) -> Self {
        let (own, spans) = (self.size().map(|it| it / 2.0), self.spans_of(other));
        let both =
            [0, 1].map(|axis| [spans[axis][0].min(-own[axis]), spans[axis][1].max(own[axis])]);
        Self::spanning(self.centre(), self.angle, both)
    }

    /// About the share of the smaller box that lies in the other.
    pub(crate) fn overlap(&self, other: &Self) -> f64 {
        let (own, spans) = (self.size().map(|it| it / 2.0), self.spans_of(other));
        let [across, down] = [0, 1]
            .map(|axis| (spans[axis][1].min(own[axis]) - spans[axis][0].max(-own[axis])).max(0.0));
        across * down / (self.sides[2] * self.sides[3]).min(other.sides[2] * other.sides[3])
    }

    pub(crate) fn moved(&self, [right, down]: [f64; 2]) -> Self {
        let [x, y, width, height] = self.sides;
        Self { sides: [x + right, y + down, width, height], ..*self }
    }

    pub(crate) fn region_like(&self, style: &Region) -> crate::base::error::Result<Region> {
        let shape = Shape::Rectangle(self.sides);
        shape.check()?;
        Region { shape, ..style.clone() }.with_angle(self.angle)
    }
}

impl Serialize for TextBox {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { sides: [x, y, width, height], angle } = self;
        json!({ "shape": "rectangle", "x": x, "y": y, "width": width, "height": height, "angle": angle })
            .serialize(serializer)
    }
}

/// Groups things that stand on one baseline. Rows go from the top, and each in the order of reading.
pub fn in_rows<T>(mut items: Vec<T>, box_of: impl Fn(&T) -> TextBox) -> Vec<Vec<T>> {
    /// A row is looked for among this many before it.
    const RECENT: usize = 8;
    sort_by_number(&mut items, |it| box_of(it).centre()[1]);
    let mut rows: Vec<Vec<T>> = Vec::new();
    for item in items {
        let own = box_of(&item);
        let is_level = |row: &&mut Vec<T>| {
            let other = box_of(&row[0]);
            let off = other.local(own.centre())[1].abs();
            (other.angle - own.angle).abs() < 10.0 && off < 0.35 * own.sides[3].min(other.sides[3])
        };
        match rows.iter_mut().rev().take(RECENT).find(is_level) {
            Some(row) => row.push(item),
            None => rows.push(vec![item]),
        }
    }
    for row in &mut rows {
        let first = box_of(&row[0]);
        sort_by_number(row, |it| first.local(box_of(it).centre())[0]);
    }
    rows
}
