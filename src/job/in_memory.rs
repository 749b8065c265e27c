//! A job on a caller's bare array, which has no file to say whether it is a picture.

use serde_json::Value;

use super::definition::Job;
use crate::base::error::{Error, Result};
use crate::data::array::Array;
use crate::data::axes;
use crate::options::EditOptions;
use crate::options::fields::Field;
use crate::spec::chain::Link;
use crate::spec::options::Light;

impl Job {
    /// Like [`Job::from_json`], without the options for files.
    pub(crate) fn for_arrays(options: Value) -> Result<Self> {
        let unattached = |_| Err(Error::Invalid("A mask's data must be a list of bytes.".into()));
        Self::from_edit(EditOptions::read("options", options)?, &unattached)
    }

    /// An array is a picture if the options need one, or if it is bytes in the shape of a colour picture.
    pub(crate) fn takes_as_picture(&self, shape: &[usize], are_bytes: bool) -> bool {
        let options = &self.options;
        let is_colour = matches!(*shape, [height, width, last] if axes::is_like_colours(last, &[height, width]));
        let may_be_a_stack = options.axes.is_some() || options.stencil.has_three_axes();
        options.hides()
            || options.grey
            || options.light != Light::Stored
            || options.clear_invisible
            || are_bytes && is_colour && !may_be_a_stack && !options.stencil.is_undivided()
    }

    /// Whether integers give floats. The rule is that for a grey picture in `floats.rs`.
    pub(crate) fn needs_floats(&self, are_bytes: bool) -> bool {
        self.options.stencil.is_undivided() || self.options.stencil.may_overshoot() && !are_bytes
    }

    /// The stencil, along the axes that it takes in a `.npy` of this shape.
    pub(crate) fn link_for(&self, shape: &[usize]) -> Result<Link> {
        Array::check_shape_within(&Vec::from_iter(shape.iter().map(|&it| it as u64)), u64::MAX)?;
        let like = Array { axes: axes::ambiguous_names(shape), ..Array::without_values(shape, 4) };
        let (slabs, stencil) = self.options.along(&like.clone().into(), &like)?;
        Ok(Link { axes: slabs.chosen, stencil: stencil.for_slab()? })
    }
}
