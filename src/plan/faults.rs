//! Mistakes that tests plant in an edit, to show that Verify finds them.

use std::sync::Arc;

use super::edit::{Edit, Effect};
use crate::mask::Part;

/// A way to get an edit wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Each outline is a pixel narrower on both sides.
    Mask,
    /// Each feather is a tenth narrower.
    Feather,
    /// Each pixelation's grid starts a pixel early.
    Pixelation,
    /// Each fill's red is a fiftieth too bright.
    Fill,
    /// Blurs and pixelations read what lies under the fills.
    Leak,
    /// The layers are laid in reverse.
    Order,
}

impl Fault {
    pub(crate) fn plant(self, edit: &mut Edit) {
        if self == Self::Order {
            edit.layers.reverse();
        }
        for layer in &mut edit.layers {
            match (self, &mut layer.effect) {
                (Self::Pixelation, Effect::Pixelate([_, columns], _)) => columns.bounds[0] -= 1,
                (Self::Fill, Effect::Fill(colour, _)) => colour[0] += 0.02,
                (Self::Leak, Effect::Fill(_, solid)) => Arc::make_mut(solid).parts.clear(),
                _ => {}
            }
            for part in layer.mask.iter_mut().flat_map(|mask| &mut Arc::make_mut(mask).parts) {
                match (self, part) {
                    (Self::Mask, Part::Outline(outline)) => outline.half[0] -= 1.0,
                    (Self::Feather, Part::Outline(outline)) => outline.feather *= 0.9,
                    _ => {}
                }
            }
        }
    }
}
