//! The options of a filter call.

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, require};
use crate::base::limits;
use crate::data::array::Array;
use crate::data::axes;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::data::origin::Origin;
use crate::data::slabs::Slabs;
use crate::spec::along_axes::NamedShape;
use crate::spec::filter::Stencil3;
use crate::spec::region::Region;
use crate::spec::stencil::Stencil;

/// What follows the refusal to hide something in an array.
pub(crate) fn pages_advice(array: &Content) -> &'static str {
    match array.origin().tiff.integers {
        Some((false, ..=16)) => {
            " To take a TIFF as pictures, set the option frames to pages. Where that is not enough, set it to first, which drops all else."
        }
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
    /// Names for an array's axes in place of [its own](crate::Array::axes), such as `TZCYX`.
    pub axes: Option<String>,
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

    /// Changes an original's origin and the names of its axes into those of the result.
    pub(crate) fn label(&self, origin: &mut Origin, names: &mut Option<String>) {
        if self.hides() {
            origin.forget_names();
        }
        if let Some(given) = &self.axes {
            *names = Some(given.to_ascii_uppercase());
        }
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

    /// The stencil for the whole of an image, or for each slab of an array.
    pub(crate) fn stencil_for(&self, content: &Content) -> Result<Stencil3> {
        let array = match content {
            Content::Image(image) => return self.stencil.for_image(image),
            Content::Array(array) => array,
        };
        let mut stencil = self.along(content, array)?.1.for_slab()?;
        // Cells without data stay so, unless the caller has asked for gaps to be filled.
        if array.origin.no_data.is_some() && !stencil.ignores_nan {
            stencil.ignores_nan = stencil.can_ignore_nan();
            stencil.keeps_nan = true;
        }
        Ok(stencil)
    }

    /// The slabs of an array that cannot be filtered as it lies in memory, and the options for each.
    pub(crate) fn slabs_of<'a>(
        &self,
        content: &'a Content,
    ) -> Result<Option<(&'a Array, Slabs, Self)>> {
        let array = match content {
            Content::Array(array) => array,
            Content::Image(image) => {
                let own = if image.channels == 1 { "YX" } else { "YXS" };
                let given = self.axes.as_deref().unwrap_or(own);
                require!(
                    [own, &own.replace('S', "C")].iter().any(|it| it.eq_ignore_ascii_case(given)),
                    "This picture's axes are {own}, not {given}."
                );
                return Ok(None);
            }
        };
        let (slabs, stencil) = self.along(content, array)?;
        Ok((!slabs.is_whole(array)).then(|| (array, slabs, stencil.into())))
    }

    /// An array's slabs, and the stencil for each. This refuses options that an array cannot take.
    pub(crate) fn along(&self, content: &Content, array: &Array) -> Result<(Slabs, Stencil)> {
        require!(!self.grey, "The option grey is for images, not arrays.");
        require!(self.light == Light::Stored, "Linear light is for images, not arrays.");
        require!(
            !self.hides(),
            "The option regions is for images, not arrays.{}",
            pages_advice(content)
        );
        let names = match &self.axes {
            Some(names) => axes::parse_for(names, &array.shape)?,
            None => array.axes(),
        };
        self.stencil.along(NamedShape { names: &names, shape: &array.shape })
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
