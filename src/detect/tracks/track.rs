//! What was followed through a clip.

use std::ops::RangeInclusive;

use crate::data::image::Image;
use crate::detect::ellipse::Ellipse;
use crate::detect::faces::face::Face;
use crate::detect::faces::search::THUMBNAIL_SIDE;

/// A face that was followed through a clip. One person can have several tracks.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The index of its first frame.
    pub first: usize,
    /// The box of an ellipse, as in [`Face::head`], for that frame and each later one until it ends.
    pub heads: Vec<[f64; 4]>,
    /// The [`Face::angle`] of each.
    pub angles: Vec<f64>,
    /// How sure the detector is, from 0 to 1. A face that recurs scores higher than one that flickers.
    pub score: f64,
    /// The face where it was clearest, as 8-bit RGBA.
    pub thumbnail: Image,
    /// Frames that somebody should look at: where it was no longer sure who this is, so that another
    /// track takes over.
    pub doubts: Vec<RangeInclusive<usize>>,
}

impl Track {
    pub(super) fn new(first: usize, heads: &[Ellipse], score: f64, thumbnail: &[[u8; 3]]) -> Self {
        let rgba = Vec::from_iter(thumbnail.iter().flat_map(|&[r, g, b]| [r, g, b, u8::MAX]));
        Self {
            first,
            heads: heads.iter().map(|it| it.to_box()).collect(),
            angles: heads.iter().map(|it| it.angle).collect(),
            score,
            thumbnail: Image::new(THUMBNAIL_SIDE, THUMBNAIL_SIDE, 4, rgba).expect("it is a square"),
            doubts: Vec::new(),
        }
    }

    /// The face in a frame, if the track lasts through that frame.
    pub fn at(&self, frame: usize) -> Option<Face> {
        let number = frame.checked_sub(self.first)?;
        Some(Face::new(*self.heads.get(number)?, *self.angles.get(number)?, self.score))
    }
}
