//! The run of ffmpeg that encodes the filtered frames, and joins the sound to them.

use std::io::Write;
use std::path::Path;

use super::codecs::{self, Codec};
use super::format::{VideoFormat, VideoSaving};
use super::open::Video;
use super::probe::{Source, ratio};
use super::process::{Process, Program, Supervisor};
use super::sound::Sound;
use super::{matroska_stream, metadata, timeline};
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, WarningCode};

const BT709: &str = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709 \
    -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709";
/// Nothing of the original's metadata is copied, and ffmpeg adds neither a date nor its own name.
const NO_METADATA: &str = "-map_metadata -1 -map_chapters -1 -fflags +bitexact -flags +bitexact";

pub struct Encoder<'a> {
    video: &'a Video,
    process: Process,
    /// Set if the file will hold Vorbis.
    with_vorbis: Option<Source>,
    pub warnings: Vec<Warning>,
}

impl Video {
    /// The size and the codec of a saved copy, whose longer side is at most `max_side`.
    pub(crate) fn plan(
        &self,
        format: VideoFormat,
        max_side: Option<usize>,
        supervisor: &Supervisor,
    ) -> Result<([usize; 2], &'static Codec)> {
        let (mut size, longer) = (self.size(), self.size()[0].max(self.size()[1]));
        if let Some(most) = max_side.filter(|&it| it < longer) {
            size = size.map(|side| (side * most / longer / 2 * 2).max(2));
        }
        Ok((
            size,
            Codec::choose(
                &self.decoding.stream.codec_name,
                format,
                size,
                codecs::installed(supervisor)?,
            )?,
        ))
    }
}

impl<'a> Encoder<'a> {
    /// Takes what [`Video::plan`] gave.
    pub fn new(
        video: &'a Video,
        output: &Path,
        VideoSaving { format, sound }: VideoSaving,
        ([width, height], codec): ([usize; 2], &Codec),
        supervisor: &Supervisor,
    ) -> Result<Self> {
        let (source, stream, mut warnings) =
            (&video.decoding.source, &video.decoding.stream, Vec::new());
        if codec.id != stream.codec_name && codec.id != "h264" && format != VideoFormat::Webm {
            warnings.push(WarningCode::CodecChanged.with(format!(
                "This ffmpeg cannot write H.264 at {width}×{height}, so the file is {}, which fewer players open.",
                codec.name
            )));
        }
        let sounds: &[Sound] = if sound { &video.sounds } else { &[] };
        let (first, last) = (video.frames[0], video.frames[video.frames.len() - 1]);

        let mut program = Program::new("ffmpeg");
        program.words(&format!("-y -f matroska -itsoffset {:.6}", first.time)).piped_input();
        sounds.iter().for_each(|sound| sound.add_input(&mut program, source, format));
        (1..=sounds.len()).for_each(|input| source.add_timing(&mut program, input));

        // The original's clock keeps every time exact. Edits may need a finer one.
        let own_ticks =
            ratio(&stream.time_base).map(|it| it[1]).filter(|&it| it <= 1e6).unwrap_or(9e4);
        let ticks = own_ticks * (1e4 / own_ticks).ceil();
        let (count, shrinking) = (
            video.frames.len() as f64,
            (width * height) as f64 / video.size().iter().product::<usize>() as f64,
        );
        let (pixels, bytes) =
            (count * (width * height) as f64, count * video.frame_bytes * shrinking.sqrt());
        program.words(&format!(
            "-map 0:v -vf scale={width}:{height},setsar=1,{BT709} -fps_mode passthrough -enc_time_base:v 1/{ticks} \
             -bsf:v setts=pts=PTS:dts=DTS:duration='if(gte(PTS*TB,{}),{}/TB,DURATION)' \
             -metadata:s:v language={} {}",
            last.time - 0.6 / ticks.min(1e3),
            last.end - last.time,
            stream.language().unwrap_or("und"),
            codec.options(last.end - first.time, pixels, bytes),
        ));
        // Where frames are stored out of order, an MP4's track loses the length of a long one near its end.
        let period = timeline::usual_period(&video.times()).unwrap_or(last.end - last.time);
        if video.frames.iter().any(|it| it.end - it.time > 4.0 * period) {
            program.words("-bf 0");
        }
        for (number, sound) in sounds.iter().enumerate() {
            program.words(&sound.output_options(number, format, &mut warnings));
        }
        program.words(NO_METADATA).words(&match format {
            // Older versions write a projection, and FLAC, only with this leave.
            VideoFormat::Mp4 | VideoFormat::Mov => {
                format!("-movflags +faststart -video_track_timescale {ticks} -strict experimental")
            }
            // A checksum would not hold once Vorbis's comments are erased.
            VideoFormat::Webm | VideoFormat::Mkv => "-write_crc32 0".into(),
        });
        program.words("-f").words(format.muxer()).file(output);

        let with_vorbis = (sounds.iter().any(|it| it.stream.codec_name == "vorbis"))
            .then(|| Source { path: output.into(), demuxer: "matroska".into() })
            .filter(|_| format.is_matroska());
        let encoder = Self {
            video,
            process: supervisor.start(program, |it| it.starts_with("Svt["))?,
            with_vorbis,
            warnings,
        };
        encoder.send(&[&matroska_stream::header(video.size(), period, stream)])
    }

    /// Takes the planes of the frame with this index, which must be later than the last.
    pub fn add(self, index: usize, planes: &[u8]) -> Result<Self> {
        let time = self.video.frames[index].time - self.video.frames[0].time;
        self.send(&[&matroska_stream::frame_head(time, planes.len()), planes])
    }

    fn send(mut self, parts: &[&[u8]]) -> Result<Self> {
        let pipe = self.process.input.as_mut().expect("the encoder reads a pipe");
        match parts.iter().try_for_each(|part| pipe.write_all(part)) {
            Ok(()) => Ok(self),
            // A broken pipe says less than ffmpeg's own last words.
            Err(error) => self
                .process
                .finish()
                .and(Err(Error::Program(format!("ffmpeg stopped early: {error}.")))),
        }
    }

    /// Completes the file.
    pub fn finish(self) -> Result<Vec<Warning>> {
        // ffmpeg 5 succeeds even if it could not write the file's end, as on a full disk.
        if let Some(error) = self
            .process
            .finish()?
            .iter()
            .find(|it| it.starts_with("Error writing") || it.starts_with("Error closing"))
        {
            return Err(Error::Program(format!("ffmpeg failed: {error}.")));
        }
        if let Some(saved) = self.with_vorbis {
            metadata::erase_vorbis_comments(&saved).map_err(|error| {
                Error::File(format!("The sound's comments could not be erased: {error}."))
            })?;
        }
        Ok(self.warnings)
    }
}
