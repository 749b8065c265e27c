//! A video's frames in the order in which they show.

use super::open::Video;
use super::planes;
use super::process::Supervisor;
use super::raw_frames::RawFrames;
use super::timeline::TICK;
use crate::base::error::Result;
use crate::base::warning::{Warning, WarningCode};
use crate::data::content::Content;

/// Past this many hidden frames, starting again is quicker than decoding on.
const FAR_FRAMES: usize = 600;
/// A seek goes back this many frames more, since frames may be stored out of order.
const REORDERED_FRAMES: usize = 16;

pub struct Decoder<'a> {
    video: &'a Video,
    supervisor: &'a Supervisor,
    /// Unset once ffmpeg has ended.
    run: Option<RawFrames>,
    /// A frame that was decoded and is not due yet.
    ahead: Option<(f64, Vec<u8>)>,
    /// The stored frame that was asked for last.
    last: Option<usize>,
    next: usize,
    lost: usize,
    damage: Vec<String>,
}

impl<'a> Decoder<'a> {
    pub fn new(video: &'a Video, supervisor: &'a Supervisor) -> Self {
        Self {
            video,
            supervisor,
            run: None,
            ahead: None,
            last: None,
            next: 0,
            lost: 0,
            damage: Vec::new(),
        }
    }

    /// The planes of a stored frame, unless it cannot be decoded.
    fn decode(&mut self, stored: usize) -> Result<Option<Vec<u8>>> {
        let Video { decoding, stamps, can_seek, .. } = self.video;
        let is_on_the_way =
            |last: usize| last < stored && (!can_seek || stored - last < FAR_FRAMES);
        if !self.last.replace(stored).is_some_and(is_on_the_way) {
            let seek =
                stored.checked_sub(REORDERED_FRAMES).filter(|_| *can_seek).map(|it| stamps[it]);
            (self.run, self.ahead) = (None, None);
            self.run = Some(RawFrames::new(decoding, seek, self.supervisor)?);
        }
        while self.ahead.as_ref().is_none_or(|it| it.0 < stamps[stored] - TICK) {
            let Some(run) = &mut self.run else { return Ok(None) };
            self.ahead = run.next(planes::frame_bytes(self.video.size()))?;
            if let Some(ended) = self.run.take_if(|_| self.ahead.is_none()) {
                self.damage = ended.finish()?;
            }
        }
        Ok(self.ahead.take_if(|it| it.0 < stamps[stored] + TICK).map(|it| it.1))
    }

    /// What was lost, once all frames have been taken.
    pub fn finish(mut self) -> Result<Option<Warning>> {
        // Only a run that has ended tells of damage. The frames past a trim are of no interest.
        if self.last == Some(self.video.stamps.len() - 1) {
            while let Some(run) = &mut self.run
                && run.next(planes::frame_bytes(self.video.size()))?.is_some()
            {}
            self.damage.extend(self.run.map(RawFrames::finish).transpose()?.unwrap_or_default());
        }
        let sentence = match (self.lost, self.damage.first()) {
            (0, None) => return Ok(None),
            (0, Some(first)) => {
                format!("The video is damaged, so frames may be missing or garbled: {first}.")
            }
            (lost, _) => format!(
                "{lost} of the {} frames could not be decoded, and are left out.",
                self.next
            ),
        };
        let is_known = self.video.warnings.iter().any(|it| it.code == WarningCode::FramesLost);
        Ok((!is_known).then(|| WarningCode::FramesLost.with(sentence)))
    }
}

impl Iterator for Decoder<'_> {
    /// A frame's index, and its planes unless it cannot be decoded.
    type Item = Result<(usize, Option<Vec<u8>>)>;

    fn next(&mut self) -> Option<Self::Item> {
        let (index, planes) = (self.next, self.decode(self.video.frames.get(self.next)?.stored));
        self.next += 1;
        self.lost += usize::from(matches!(planes, Ok(None)));
        Some(planes.map(|it| (index, it)))
    }
}

impl Video {
    /// The RGB image of a frame's planes. A frame that has none is black.
    pub(crate) fn image_of(&self, planes: Option<Vec<u8>>) -> Result<Content> {
        let size @ [width, height] = self.size();
        Ok(Content::Image(match planes {
            Some(planes) => planes::to_image(&planes, size, self.decoding.picture.matrix)?,
            None => {
                crate::data::image::Image::new(width, height, 3, vec![0_u8; 3 * width * height])?
            }
        }))
    }
}
