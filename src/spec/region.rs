//! A part of an image and what is done to it, with the rules for an effect's size and strength.

use crate::base::error::{Error, Result, require};
use crate::base::limits;
use crate::data::image::Image;
use crate::spec::filter::{Alpha, Stencil3};
use crate::spec::shape::{FARTHEST, Shape};
use crate::spec::stencil::Stencil;

/// The least default sigma or block. Under it, small text stays readable.
const LEAST_HIDING_SIZE: f64 = 8.0;
/// Under this share of its default strength, what a region covers may stay recognisable.
const LEAST_HIDING_SHARE: f64 = 0.25;
/// An effect of less strength changes next to nothing.
pub(crate) const LEAST_STRENGTH: f64 = 0.5;

/// The default size of the effect behind a person, as a share of the picture's shorter side.
const BACKGROUND_SIZE: f64 = 1.0 / 40.0;
/// The least weight of a pixel in a blur that [isolates](Region::isolates), so that no sum of weights is 0.
pub(crate) const LEAST_WEIGHT: f64 = 1.0 / 256.0;

/// A graded blur is exact at these covers, where its size is that share of the whole. Between two
/// of them it is a mix of the two.
pub(crate) const GRADES: [f64; 5] = [0.0, 0.125, 0.25, 0.5, 1.0];

/// Where a region spares a head, these shares of the two ellipses' sides are the faces: its own, which
/// it still covers, and the spared one. Both have this share of its feather.
pub(crate) const OWN_FACE: f64 = 0.86;
pub(crate) const SPARED_FACE: f64 = 0.8;
pub(crate) const SPARING_FEATHER: f64 = 0.25;

/// What replaces a region's pixels.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Effect {
    /// A stencil's output. With `None`, a Gaussian whose sigma is [`Region::default_size`].
    Blur(Option<Stencil>),
    /// The mean of each square of this many pixels a side. With `None`, [`Region::default_size`].
    Pixelate(Option<usize>),
    /// An opaque colour. No part of the output depends on the pixels under it.
    Fill([u8; 3]),
}

/// An [`Effect`] whose size is settled.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum SizedEffect {
    Blur(Stencil3),
    Pixelate(usize),
    Fill([u8; 3]),
}

/// A shape and its effect.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    pub(crate) shape: Shape,
    pub(crate) effect: Effect,
    pub(crate) feather: f64,
    /// In degrees, clockwise.
    pub(crate) angle: f64,
    pub(crate) invert: bool,
    pub(crate) graded: bool,
    /// Set for the person in front. The effect's size does not follow their shape, and a mean leaves them out.
    pub(crate) is_background: bool,
    /// The box and the angle of each ellipse that its margin gives way to.
    pub(crate) spared: Vec<([f64; 4], f64)>,
    /// `Effect::Blur(None)` takes its edge rule, its value outside and its steps from this stencil.
    pub(crate) blur_settings: Stencil,
}

impl Region {
    /// A region with a hard edge.
    pub fn new(shape: Shape, effect: Effect) -> Result<Self> {
        shape.check()?;
        require!(effect != Effect::Pixelate(Some(0)), "A region's block must be 1 or more, not 0.");
        Ok(Self {
            shape,
            effect,
            feather: 0.0,
            angle: 0.0,
            invert: false,
            graded: false,
            is_background: false,
            spared: Vec::new(),
            blur_settings: Stencil::default(),
        })
    }

    /// Fades the effect over this many pixels outside the shape. A mask takes no feather.
    pub fn with_feather(self, feather: f64) -> Result<Self> {
        require!(
            (0.0..=FARTHEST).contains(&feather),
            "A region's feather must be 0 or more and finite, not {feather}."
        );
        require!(
            feather == 0.0 || !matches!(self.shape, Shape::Mask { .. }),
            "A mask takes no feather: its own values from 1 to 254 are its soft edge."
        );
        Ok(Self { feather, ..self })
    }

    /// Turns a rectangle or an ellipse about its centre, by degrees clockwise.
    pub fn with_angle(self, degrees: f64) -> Result<Self> {
        require!(degrees.is_finite(), "A region's angle must be finite, not {degrees}.");
        require!(
            matches!(self.shape, Shape::Rectangle(_) | Shape::Ellipse(_)),
            "Only a rectangle or an ellipse takes an angle."
        );
        Ok(Self { angle: degrees % 360.0, ..self })
    }

    /// For an ellipse around a head: lets its margin give way to the faces in other heads, which stay
    /// visible. Its own face stays covered. Each head is an ellipse's box and angle, as a
    /// [`Face`](crate::Face) has them.
    pub fn sparing(self, heads: impl IntoIterator<Item = ([f64; 4], f64)>) -> Result<Self> {
        require!(
            matches!(self.shape, Shape::Ellipse(_)) && !self.invert,
            "Only an ellipse that is not inverted can spare a face."
        );
        let spared = Vec::from_iter(heads);
        for &(head, angle) in &spared {
            Self::new(Shape::Ellipse(head), Effect::Blur(None))?.with_angle(angle)?;
        }
        Ok(Self { spared, ..self })
    }

    /// Keeps the shape as it is. The first inverted region's effect covers all that no inverted
    /// region holds.
    #[must_use]
    pub fn inverted(self) -> Self {
        Self { invert: true, spared: Vec::new(), ..self }
    }

    #[must_use]
    pub(crate) fn for_background(self) -> Self {
        Self { is_background: true, ..self.inverted() }
    }

    /// Whether this blur weighs each pixel that it reads by its layer's cover, so that the person's colours
    /// leave no halo. Only a mean of positive weights can be divided by the sum of those.
    pub(crate) fn isolates(&self, blur: &Stencil3) -> bool {
        self.is_background && blur.alpha() == Alpha::Averaged && blur.gain() < 1.0 + 1e-6
    }

    /// Lets a blur's size, not its opacity, fall to 0 across the feather or a mask's soft part, as
    /// in a tilt-shift photograph.
    pub fn graded(self) -> Result<Self> {
        let Effect::Blur(stencil) = &self.effect else {
            return Err(Error::Invalid("Only a blur can be graded.".into()));
        };
        if let Some(stencil) = stencil {
            require!(
                stencil.for_axes(2)?.kernel().is_none(),
                "A custom kernel cannot be graded, since it has only one size."
            );
        }
        Ok(Self { graded: true, ..self })
    }

    /// The sigma or the block that this region gets by default, on an image of this size.
    ///
    /// The size is `max(8, min(shorter, longer / 4))` of the shape's bounding box, which leaves neither a
    /// face nor a line of text. An inverted region only softens, by a sixth of its shorter side.
    pub fn default_size(&self, width: usize, height: usize) -> f64 {
        if self.is_background {
            // In quarters, so that a Gaussian's radius is whole.
            return ((4.0 * BACKGROUND_SIZE * width.min(height) as f64).round() / 4.0).max(1.0);
        }
        let [left, top, right, bottom] = self.bounds([width, height]);
        let (across, down) = (right - left, bottom - top);
        let size = if self.invert {
            let widest_stroke = self.shape.strokes().map(|(_, width)| width).reduce(f64::max);
            widest_stroke.unwrap_or(across.min(down)) / 6.0
        } else {
            across.min(down).min(across.max(down) / 4.0).max(LEAST_HIDING_SIZE)
        };
        size.clamp(1.0, limits::RADIUS as f64 / 4.0)
    }

    /// The left, top, right and bottom of the shape's bounding box, without the feather.
    pub(crate) fn bounds(&self, picture: [usize; 2]) -> [f64; 4] {
        self.shape.bounds(self.angle, picture)
    }

    /// How much an effect hides here, as the sigma of a Gaussian that hides about as much.
    pub(crate) fn strength(&self, effect: &SizedEffect, picture: [usize; 2]) -> f64 {
        match effect {
            SizedEffect::Blur(stencil) => stencil.spread(),
            SizedEffect::Pixelate(block) => {
                // No block is larger than the part of the box that is on the image.
                let sides = self.bounds(picture);
                let [across, down] = [0, 1].map(|axis| match picture[axis] as f64 {
                    length if self.invert => length,
                    length => sides[axis + 2].min(length) - sides[axis].max(0.0),
                });
                ((*block as f64).min(across).min(down).max(1.0) - 1.0) / 2.0
            }
            SizedEffect::Fill(_) => f64::INFINITY,
        }
    }

    /// The strength under which an effect is too weak for this region. An inverted or graded region
    /// is there to soften, so any visible effect will do.
    pub(crate) fn needed_strength(&self, effect: &SizedEffect, picture: [usize; 2]) -> f64 {
        if self.invert || self.graded {
            return LEAST_STRENGTH;
        }
        let needed = LEAST_HIDING_SHARE * self.default_size(picture[0], picture[1]);
        // A thin region, or one that is mostly off the picture, has no room for a larger block.
        let reachable = match effect {
            SizedEffect::Pixelate(_) => self.strength(&SizedEffect::Pixelate(usize::MAX), picture),
            _ => f64::INFINITY,
        };
        needed.min(reachable).max(LEAST_STRENGTH)
    }

    /// The effect on this image.
    pub(crate) fn sized_effect(&self, image: &Image) -> Result<SizedEffect> {
        let size = || self.default_size(image.width, image.height);
        Ok(match &self.effect {
            Effect::Blur(Some(stencil)) => SizedEffect::Blur(stencil.for_image(image)?),
            Effect::Blur(None) => {
                SizedEffect::Blur(self.blur_settings.to_gaussian(size())?.for_image(image)?)
            }
            Effect::Pixelate(block) => {
                SizedEffect::Pixelate(block.unwrap_or_else(|| size().round() as usize))
            }
            Effect::Fill(colour) => SizedEffect::Fill(*colour),
        })
    }
}
