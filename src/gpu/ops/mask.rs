//! A mask as the table that `shaders/shared/mask.wgsl` describes and reads.

use std::collections::HashMap;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::pixels::{Source, xy};
use crate::base::error::{Error, Result};
use crate::base::grid::Block;
use crate::gpu::runtime::{Buffer, Slot};
use crate::mask::{Bitmap, Cover, Mask, PATCH_SIDE, Part, Patch};

/// The table's special entries, and the kinds of part.
const UNCOVERED: u32 = 0;
const COVERED: u32 = 1;
const RECTANGLE: u32 = 0;
const ELLIPSE: u32 = 1;
const BITMAP: u32 = 2;

/// A GPU's cost of measuring one pixel against one part, in the planner's unit.
const PART_COST: f64 = 2.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MaskUniform {
    size: [u32; 2],
    ramp: [f32; 2],
    across: u32,
    is_inverted: u32,
    _padding: [u32; 2],
}

pub struct MaskTable {
    pub uniform: MaskUniform,
    /// `None` if all of the area is covered.
    pub binding: Option<(Slot, Rc<Buffer>)>,
    /// The cost of finding the cover of the whole area.
    pub cost: f64,
}

impl MaskTable {
    pub async fn new(source: Source<'_>, mask: Option<&Mask>, area: Block) -> Result<Self> {
        let uniform = MaskUniform { size: xy(area.size), ..Zeroable::zeroed() };
        let Some(mask) = mask else {
            return Ok(Self { uniform, binding: None, cost: 0.0 });
        };
        let [_, down, across] = area.size.map(|side| side.div_ceil(PATCH_SIDE));
        // An extra word keeps every record's offset above the two special entries.
        let words = vec![UNCOVERED; down * across + 1];
        let mut writer = Writer { mask, area, words, parts: HashMap::new() };
        let (meter, mut cost) = (source.progress.silent_meter(), 0.0);
        let tolerance = source.context.cover_tolerance(source.bands.top);
        for patch in mask.patches(area) {
            let [_, top, left] =
                [0, 1, 2].map(|axis| (patch.block.start[axis] - area.start[axis]) / PATCH_SIDE);
            let [_, rows, columns] = patch.block.size.map(|side| side.div_ceil(PATCH_SIDE));
            // The entry that all squares of the patch share, unless each needs its own samples.
            let shared = match &patch.cover {
                Cover::None => Some(UNCOVERED),
                Cover::Full => Some(COVERED),
                Cover::Near(near) => mask.suits_f32(near, tolerance).then(|| {
                    cost += PART_COST * near.len() as f64 * patch.block.cells() as f64;
                    writer.list(near)
                }),
            };
            for (_, row) in Block::whole([1, rows, 1]).rows() {
                for column in 0..columns {
                    let entry = shared.unwrap_or_else(|| writer.samples(&patch, [column, row]));
                    writer.words[(top + row) * across + left + column] = entry;
                }
            }
            if 4 * writer.words.len() > source.device.largest_binding() {
                return Err(Error::TooLarge(
                    "The mask is too detailed for this GPU's largest buffer.".into(),
                ));
            }
            meter.spend(patch.cost).await?;
        }
        Ok(Self {
            uniform: MaskUniform {
                ramp: mask.ramp.map(|cover| cover as f32),
                across: across as u32,
                is_inverted: mask.is_inverted.into(),
                ..uniform
            },
            binding: Some((Slot::Table, source.device.buffers.table_of("mask", &writer.words))),
            cost,
        })
    }
}

fn float(value: f64) -> u32 {
    (value as f32).to_bits()
}

/// Appends records to the table. Each method returns its record's offset.
struct Writer<'a> {
    mask: &'a Mask,
    area: Block,
    words: Vec<u32>,
    /// The offset of each part that has been written, by its number.
    parts: HashMap<usize, u32>,
}

impl Writer<'_> {
    fn append(&mut self, record: impl IntoIterator<Item = u32>) -> u32 {
        let offset = self.words.len() as u32;
        self.words.extend(record);
        offset
    }

    /// The covers of one square of a patch, worked out here in float64.
    fn samples(&mut self, patch: &Patch, [column, row]: [usize; 2]) -> u32 {
        let offset = self.append(std::iter::repeat_n(0, 1 + PATCH_SIDE * PATCH_SIDE));
        let lines = self.words[offset as usize + 1..].chunks_mut(PATCH_SIDE);
        for (line, y) in lines.zip(patch.block.range(1).skip(row * PATCH_SIDE)) {
            for (word, x) in line.iter_mut().zip(patch.block.range(2).skip(column * PATCH_SIDE)) {
                let cover = self.mask.cover_in(patch, x, y);
                *word = float(if cover > 0.5 { -(1.0 - cover) } else { cover });
            }
        }
        offset
    }

    fn list(&mut self, near: &[usize]) -> u32 {
        let offsets: Vec<u32> = near.iter().map(|&number| self.part(number)).collect();
        self.append([near.len() as u32].into_iter().chain(offsets))
    }

    fn part(&mut self, number: usize) -> u32 {
        if let Some(&offset) = self.parts.get(&number) {
            return offset;
        }
        let offset = match &self.mask.parts[number] {
            Part::Outline(outline) => {
                // Positions count from the centre of the area's first pixel.
                let [x, y] = [(0, 2), (1, 1)]
                    .map(|(i, axis)| outline.centre[i] - self.area.start[axis] as f64 - 0.5);
                let ([cos, sin], [a, b]) = (outline.axis, outline.half);
                let numbers = [x, y, cos, sin, a, b, outline.rounding, outline.feather].map(float);
                self.append(
                    [if outline.is_ellipse { ELLIPSE } else { RECTANGLE }]
                        .into_iter()
                        .chain(numbers),
                )
            }
            Part::Notched(..) => unreachable!("notches do not suit float32"),
            Part::Bitmap(bitmap) => self.bitmap(bitmap),
        };
        self.parts.insert(number, offset);
        offset
    }

    /// Only the texels under the area are written.
    fn bitmap(&mut self, bitmap: &Bitmap) -> u32 {
        let (area, texels) = (self.area, bitmap.texels_under(self.area));
        let [columns, rows] = [(0, 2), (1, 1)].map(|(i, axis)| {
            let position = |pixel| {
                let (texel, share) = bitmap.position(i, pixel);
                [(texel - texels[i].start()) as u32, float(share)]
            };
            self.append(area.range(axis).flat_map(position))
        });
        let row_words = texels[0].clone().count().div_ceil(4);
        let data = self.words.len();
        for row in bitmap.rows_under(area) {
            let first = self.append(std::iter::repeat_n(0, row_words)) as usize;
            bytemuck::cast_slice_mut(&mut self.words[first..])[..row.len()].copy_from_slice(row);
        }
        self.append([BITMAP, columns, rows, data as u32, row_words as u32])
    }
}
