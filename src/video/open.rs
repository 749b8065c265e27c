//! Opens a video file, and finds all that can be known of it before its frames are decoded.

use std::path::Path;

use super::header::{self, Track};
use super::picture::Picture;
use super::probe::{Source, Stream};
use super::process::{Supervisor, supervised};
use super::raw_frames::{self, Decoding};
use super::sound::{self, Sound};
use super::timeline::{self, Shown, TICK};
use super::{codecs, metadata};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, WarningCode};

/// In these codecs each packet is one frame that shows, so the frames can be listed without decoding.
const ONE_FRAME_A_PACKET: [&str; 6] = ["h264", "hevc", "vp9", "av1", "prores", "mjpeg"];
/// The seconds that a lone frame lasts, if its file does not say.
const USUAL_PERIOD: f64 = 0.04;

/// A video file as a player shows it. It holds no pixels.
#[derive(Debug, Clone)]
pub struct Video {
    pub(super) decoding: Decoding,
    /// The times that the decoder gives the stored frames.
    pub(super) stamps: Vec<f64>,
    /// Whether those are the container's own, so that the decoder can seek to them.
    pub(super) can_seek: bool,
    pub(super) frames: Vec<Shown>,
    /// The mean bytes of a stored frame.
    pub(super) frame_bytes: f64,
    pub(super) sounds: Vec<Sound>,
    /// The kinds of metadata that a saved copy lacks, such as `GPS location`.
    pub removed: Vec<&'static str>,
    /// Whatever else is not carried over.
    pub warnings: Vec<Warning>,
}

impl Video {
    /// Opens any video that ffmpeg reads. The file must stay where it is while the video is in use.
    pub fn open(path: &Path, control: &Control) -> Result<Self> {
        supervised(control, |supervisor| {
            std::thread::scope(|scope| {
                // Each start of a program takes up to a tenth of a second, so this one is made meanwhile.
                scope.spawn(|| codecs::installed(supervisor));
                Self::describe(path, supervisor)
            })
        })
    }

    fn describe(path: &Path, supervisor: &Supervisor) -> Result<Self> {
        let (source, probe) = Source::probe(path, supervisor)?;
        let header = header::read(&source)
            .map_err(|error| Error::File(format!("The video cannot be read: {error}.")))?;
        let (mut warnings, unknown) = (Vec::new(), &Track::default());
        let is_picture = |it: &&Stream| {
            it.codec_type == "video" && (!it.is("attached_pic") || it.is("timed_thumbnails"))
        };
        let tracks = header.pictures.iter().chain(std::iter::repeat(unknown));
        let (stream, track) = (probe.streams.iter().filter(is_picture).zip(tracks))
            .filter(|(stream, _)| !stream.is("attached_pic"))
            .min_by_key(|(stream, track)| (track.is_disabled, !stream.is("default")))
            .ok_or_else(|| Error::File("The file has no picture.".into()))?;
        let picture = Picture::new(stream, track, &mut warnings)?;
        let decoding = Decoding { source, stream: stream.clone(), picture };

        let packets = decoding.source.packets(stream, supervisor)?;
        let mut stamps = Vec::from_iter(packets.iter().filter_map(|it| it.stamp));
        let can_seek = stamps.len() == packets.len()
            && decoding.source.has_exact_times()
            && ONE_FRAME_A_PACKET.contains(&&stream.codec_name[..])
            && !stream.is_interlaced();
        if !can_seek {
            stamps = raw_frames::list(&decoding, supervisor)?;
        }
        stamps.sort_by(f64::total_cmp);
        stamps.dedup_by(|later, earlier| *later - *earlier < 2.0 * TICK);
        let last = stamps.last().copied().unwrap_or_default();
        let stated = packets.iter().rfind(|it| it.stamp.is_some_and(|it| (it - last).abs() < TICK));
        let stated = stated.and_then(|it| it.duration).filter(|&it| it > 0.0);
        let end = last + stated.or(timeline::usual_period(&stamps)).unwrap_or(USUAL_PERIOD);
        let frames = timeline::shown(&stamps, end, track.edits())?;
        let Some(Shown { end, .. }) = frames.last() else {
            return Err(Error::File(
                "The video has no frame that can be decoded. It may be cut short.".into(),
            ));
        };
        if header.is_cut_short {
            warnings.push(
                WarningCode::FramesLost
                    .with(format!("The file is cut short: it holds {end:.1} seconds.")),
            );
        }
        Ok(Self {
            frame_bytes: packets.iter().map(|it| it.bytes).sum::<f64>() / stamps.len() as f64,
            sounds: sound::played(&probe.streams, &header, &mut warnings),
            removed: metadata::removed(&probe, stream),
            decoding,
            stamps,
            can_seek,
            frames,
            warnings,
        })
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.decoding.picture.size
    }

    /// The second at which each frame begins.
    pub fn times(&self) -> Vec<f64> {
        self.frames.iter().map(|it| it.time).collect()
    }
}
