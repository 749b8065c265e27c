//! A decoded file: one picture or array, or the frames of an animation.

use std::time::Duration;

use super::outcome::Outcome;
use super::recipe::Recipe;
use crate::base::control::Control;
use crate::base::error::{Result, require};
use crate::data::array::Array;
use crate::data::content::Content;
use crate::file::{self, Animation, Encoded, Format, Frame, Saving};

pub struct Document {
    pub frames: Vec<Content>,
    /// The format to save it in by default.
    pub format: Format,
    /// For an animation: how long each frame shows, and how often it plays.
    timing: Option<(Vec<Duration>, u32)>,
}

impl Document {
    pub fn decode(bytes: &[u8], recipe: &Recipe, outcome: &mut Outcome) -> Result<Self> {
        let mut document = Self::decode_frames(bytes, recipe, outcome)?;
        if recipe.takes_levels_as_array {
            document.make_array(file::maxval(bytes))?;
        }
        Ok(document)
    }

    fn decode_frames(bytes: &[u8], recipe: &Recipe, outcome: &mut Outcome) -> Result<Self> {
        let (all_frames, control) = (recipe.all_frames, &Control::default());
        if all_frames && let Some(decoded) = file::decode_animation(bytes, control)? {
            outcome.removed = decoded.removed;
            outcome.warn(decoded.warnings);
            let Animation { frames, plays } = decoded.animation;
            let (frames, delays) = frames.into_iter().map(|it| (it.image.into(), it.delay)).unzip();
            return Ok(Self { frames, format: decoded.format, timing: Some((delays, plays)) });
        }
        let least_slices = if recipe.takes_levels_as_array { 1 } else { 2 };
        let stack =
            if all_frames { file::decode_slices(bytes, least_slices, control)? } else { None };
        let decoded = stack.map_or_else(|| file::decode(bytes), Ok)?;
        outcome.removed = decoded.removed;
        outcome.warn(decoded.warnings);
        Ok(Self { frames: vec![decoded.content], format: decoded.format, timing: None })
    }

    /// Turns a grey picture's levels into floats, on its file's own scale if that has a `maxval`.
    fn make_array(&mut self, maxval: Option<u16>) -> Result<()> {
        let content = &self.frames[0];
        let Content::Image(image) = content else { return Ok(()) };
        require!(
            image.channels == 1 && self.timing.is_none(),
            "Only a still, grey picture without alpha can be taken as an array."
        );
        let levels = 0..image.width * image.height;
        let scale = maxval.map_or(1.0, |maxval| f32::from(maxval) / f32::from(image.top()));
        let stored = |index| (f32::from(image.level(index)) * scale).round();
        let values = Vec::from_iter(levels.map(stored));
        let mut array =
            Array { origin: image.origin.clone(), ..Array::new(&content.shape(), values)? };
        array.origin.tiff.integers = Some((false, content.sample_type().bytes()));
        self.frames[0] = array.into();
        self.format = Format::Tiff;
        Ok(())
    }

    pub fn encode(self, saving: &Saving) -> Result<Encoded> {
        let Some((delays, plays)) = self.timing else {
            return file::encode_with(&self.frames[0], saving, &Control::default());
        };
        let frame = |(content, delay)| match content {
            Content::Image(image) => Frame { image, delay },
            Content::Array(_) => unreachable!("an animation's frames are images"),
        };
        let frames = self.frames.into_iter().zip(delays).map(frame).collect();
        file::encode_animation(&Animation { frames, plays }, saving, &Control::default())
    }
}
