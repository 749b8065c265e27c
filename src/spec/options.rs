//! The options of a filter call.

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, require};
use crate::base::limits;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::spec::filter::Stencil3;
use crate::spec::region::Region;
use crate::spec::stencil::Stencil;

/// What follows the refusal to hide something in an array. Three axes may be a scan of several pages.
pub(crate) fn first_page_advice(array: &Content) -> &'static str {
    match array.shape().len() {
        3 => " If this is a TIFF of several pages, set the option frames to first.",
        _ => "",
    }
}

/// The values that an image's colours are averaged in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Light {
    /// The levels as they are.
    #[default]
    Stored,
    /// Linear light, by the sRGB curve.
    Linear,
}

/// Which effect shows where regions overlap. Fills are above all others either way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Overlap {
    /// The later region's, with a warning if that uncovers what a stronger one hid.
    Later,
    /// The effect that hides most, even if it is an inverted region's.
    #[default]
    Strongest,
}

/// A stencil, and for an image how its colours are treated and which parts change.
///
/// To hide something, start from [`Options::hiding`] or a [`Job`](crate::Job). Other options filter the
/// whole picture while their list of regions is empty.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Options {
    /// The stencil for the whole picture. It is not applied if there are regions.
    pub stencil: Stencil,
    /// Takes Rec. 709 luma first. The image keeps its channels.
    pub grey: bool,
    /// The values that colours are averaged in.
    pub light: Light,
    /// The only parts to change, if there are any.
    pub regions: Vec<Region>,
    /// Which effect shows where regions overlap.
    pub overlap: Overlap,
    /// Sets the colour of every pixel of alpha 0 to 0. With regions that happens by default, since
    /// those colours can hold a picture.
    pub clear_invisible: bool,
    /// Keeps the colours under alpha 0 although there are regions.
    pub keep_invisible: bool,
    /// Whether an empty list of regions leaves the picture as it is.
    pub(crate) only_regions: bool,
}

impl From<Stencil> for Options {
    fn from(stencil: Stencil) -> Self {
        Self { stencil, ..Self::default() }
    }
}

impl Options {
    /// Changes only these regions. With none, the picture stays as it is, and a warning says so.
    pub fn hiding(regions: impl IntoIterator<Item = Region>) -> Self {
        Self { regions: regions.into_iter().collect(), only_regions: true, ..Self::default() }
    }

    /// Whether the regions take the place of the whole picture's stencil.
    pub(crate) fn hides(&self) -> bool {
        self.only_regions || !self.regions.is_empty()
    }

    pub(crate) fn tone(&self) -> Tone {
        let clears_invisible = self.clear_invisible || self.hides() && !self.keep_invisible;
        Tone { grey: self.grey, light: self.light, clears_invisible }
    }

    /// The image whose regions are to change, or `None` if the whole of `content` is.
    pub(crate) fn image_with_regions<'a>(&self, content: &'a Content) -> Result<Option<&'a Image>> {
        if self.regions.len() > limits::REGIONS {
            return Err(Error::TooLarge(format!(
                "There are {} regions; the limit is {}.",
                self.regions.len(),
                limits::REGIONS
            )));
        }
        Ok(content.as_image().filter(|_| self.hides()))
    }

    /// The stencil for the whole of `content`. This refuses options that an array cannot take.
    pub(crate) fn stencil_for(&self, content: &Content) -> Result<Stencil3> {
        if let Some(image) = content.as_image() {
            return self.stencil.for_image(image.top());
        }
        require!(!self.grey, "The option grey is for images, not arrays.");
        require!(self.light == Light::Stored, "Linear light is for images, not arrays.");
        require!(
            !self.hides(),
            "The option regions is for images, not arrays.{}",
            first_page_advice(content)
        );
        self.stencil.for_axes(content.shape().len())
    }
}

/// The part of [`Options`] that says how levels become the values that are averaged, and back.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub(crate) struct Tone {
    pub grey: bool,
    pub light: Light,
    pub clears_invisible: bool,
}

/// The filtered alpha at or below which a pixel's colour is stored as 0, for an image whose top
/// level is `top`. Such a pixel's alpha rounds to 0, and its colour would be mostly rounding error.
pub(crate) fn clear_alpha(top: u16) -> f64 {
    0.05 / f64::from(top)
}
