//! Converts CMYK to sRGB by the print profile that a file holds.

use std::sync::Arc;

use moxcms::{ColorProfile, DataColorSpace, Layout, Transform16BitExecutor, TransformOptions};

use super::check_rare_readers;
use crate::file::fault::Fault;
use crate::file::notes::Notes;
use crate::file::profile::rebuild::rebuild;
use crate::file::samples::rescale;

pub struct Inks(Arc<Transform16BitExecutor>);

impl Inks {
    /// `None`, with a warning, unless there is a profile that says what the inks look like.
    pub fn new(profile: Option<&[u8]>, notes: &mut Notes) -> Result<Option<Self>, Fault> {
        let mut inks = None;
        if let Some(rebuilt) = profile.and_then(rebuild) {
            check_rare_readers()?;
            let profile = ColorProfile::new_from_slice(&rebuilt.profile).ok();
            inks = profile.filter(|it| it.color_space == DataColorSpace::Cmyk).and_then(|it| {
                let (screen, options) = (ColorProfile::new_srgb(), TransformOptions::default());
                it.create_transform_16bit(Layout::Rgba, &screen, Layout::Rgb, options)
                    .ok()
                    .map(Self)
            });
        }
        if inks.is_none() {
            notes.cmyk();
        }
        Ok(inks)
    }

    /// The red, green and blue of each four amounts of ink. `tops` are the highest amount and level.
    pub fn to_srgb(&self, amounts: impl Iterator<Item = u16>, tops: [u16; 2]) -> Vec<u16> {
        let amounts = Vec::from_iter(amounts.map(|amount| rescale(amount, tops[0], u16::MAX)));
        let mut levels = vec![0; amounts.len() / 4 * 3];
        self.0.transform(&amounts, &mut levels).expect("there are as many pixels in both");
        levels.iter_mut().for_each(|level| *level = rescale(*level, u16::MAX, tops[1]));
        levels
    }
}
