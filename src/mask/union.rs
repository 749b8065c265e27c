//! A mask: the union of its parts, perhaps inverted.

use serde::{Deserialize, Serialize};

use super::outline::Outline;
use super::part::Part;
use super::patches::{Cover, Patch, Patches};
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::spec::region::Region;
use crate::spec::shape::SLACK;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mask {
    pub parts: Vec<Part>,
    pub is_inverted: bool,
    /// The covers that are stretched to 0 and to 1. Each size of a graded blur has its own.
    pub ramp: [f64; 2],
    /// Whether a pixel that is only partly covered counts as not covered.
    is_solid: bool,
}

impl Mask {
    /// A mask that covers nothing.
    pub fn empty() -> Self {
        Self { parts: Vec::new(), is_inverted: false, ramp: [0.0, 1.0], is_solid: false }
    }

    /// The mask of these regions on an image of this width and height, as if none were inverted.
    pub fn new(regions: &[&Region], picture: [usize; 2]) -> Result<Self> {
        let mut mask = Self::empty();
        for region in regions {
            mask.parts.extend(Part::all_of(region, picture)?);
        }
        Ok(mask)
    }

    pub fn without_ramp(&self) -> Self {
        Self { ramp: [0.0, 1.0], ..self.clone() }
    }

    /// The pixels that this mask covers wholly.
    pub fn solid(&self) -> Self {
        let mut solid = Self { is_solid: true, ..self.clone() };
        solid.drop_feathers();
        solid
    }

    /// Makes each outline's edge hard, at the side of its feather where the cover is 1.
    pub fn drop_feathers(&mut self) {
        let harden = |outline: &mut Outline, is_inverted: bool| {
            let feather = std::mem::take(&mut outline.feather);
            if is_inverted {
                // A pixel exactly on that side stays covered.
                outline.rounding += (feather - 2.0 * SLACK).max(0.0);
            }
        };
        for part in &mut self.parts {
            match part {
                Part::Outline(outline) => harden(outline, self.is_inverted),
                Part::Notched(outline, notches) => {
                    harden(outline, false);
                    notches.iter_mut().for_each(|notch| harden(notch, true));
                }
                Part::Bitmap(_) => {}
            }
        }
    }

    /// The largest value of a mask that is one bitmap.
    pub fn peak(&self) -> Option<u8> {
        let [Part::Bitmap(bitmap)] = &self.parts[..] else { return None };
        bitmap.data.iter().copied().max()
    }

    /// Cuts a box of the image into patches, and says how each is covered.
    pub fn patches(&self, block: Block) -> Patches<'_> {
        Patches::new(&self.parts, self.is_inverted, block)
    }

    /// Whether a pixel of a patch is covered at all, and passes a test of its x, its y and its cover
    /// before the ramp.
    pub fn covers_any(&self, patch: &Patch, passes: impl Fn(usize, usize, f64) -> bool) -> bool {
        let is_found = |x, y| {
            let cover = self.plain_cover(patch, x, y);
            cover > 0.0 && passes(x, y, cover)
        };
        !matches!(patch.cover, Cover::None)
            && patch.block.range(1).any(|y| patch.block.range(2).any(|x| is_found(x, y)))
    }

    /// The cover of a pixel in one of this mask's patches, from 0 to 1.
    #[inline]
    pub fn cover_in(&self, patch: &Patch, x: usize, y: usize) -> f64 {
        match (self.plain_cover(patch, x, y), self.ramp) {
            (cover, _) if self.is_solid => (cover == 1.0).into(),
            (cover, [0.0, 1.0]) => cover,
            (cover, [low, high]) => ((cover - low) / (high - low)).clamp(0.0, 1.0),
        }
    }

    #[inline]
    fn plain_cover(&self, patch: &Patch, x: usize, y: usize) -> f64 {
        let near = match &patch.cover {
            Cover::None => return 0.0,
            Cover::Full => return 1.0,
            Cover::Near(near) => near,
        };
        let mut most: f64 = 0.0;
        for &number in near {
            most = most.max(self.parts[number].cover(x, y));
            if most == 1.0 {
                break;
            }
        }
        if self.is_inverted { 1.0 - most } else { most }
    }

    /// Whether float32 gives the cover of these parts to within `tolerance`.
    pub fn suits_f32(&self, near: &[usize], tolerance: f64) -> bool {
        let allowed = tolerance * (self.ramp[1] - self.ramp[0]);
        !self.is_solid && near.iter().all(|&number| self.parts[number].f32_error() <= allowed)
    }
}
