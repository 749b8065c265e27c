//! The run of ffmpeg that encodes the filtered frames, and joins the sound to them.

use std::io::Write;
use std::path::Path;

use super::codecs::{self, Codec};
use super::format::{VideoFormat, VideoSaving};
use super::open::Video;
use super::probe::{Source, Stream, ratio};
use super::process::{Process, Program, Supervisor};
use super::raw_frames::Decoding;
use super::sound::Sound;
use super::{matroska_stream, metadata, timeline};
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, WarningCode};

const MARK_AS_BT709: &str = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709 \
    -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709";
/// Nothing of the original's metadata is copied, and ffmpeg adds neither a date nor its own name.
const DROP_METADATA: &str = "-map_metadata -1 -map_chapters -1 -fflags +bitexact -flags +bitexact";

/// How a video's copy is to be written. Making it shows, before any work, that this ffmpeg can.
pub struct Plan {
    saving: VideoSaving,
    size: [usize; 2],
    codec: &'static Codec,
}

pub struct Encoder<'a> {
    video: &'a Video,
    process: Process,
    /// Set if the file will hold Vorbis.
    with_vorbis: Option<Source>,
    warnings: Vec<Warning>,
}

impl Plan {
    /// The copy's longer side is at most `max_side`.
    pub fn new(
        video: &Video,
        mut saving: VideoSaving,
        max_side: Option<usize>,
        supervisor: &Supervisor,
    ) -> Result<Self> {
        let (stream, installed) = (&video.decoding.stream, codecs::installed(supervisor)?);
        // ffmpeg writes a projection only in MP4's boxes, which every player of a MOV reads too.
        let is_projected =
            ["Spherical Mapping", "Stereo 3D"].iter().any(|it| stream.side_data(it).is_some());
        if is_projected && saving.format == VideoFormat::Mov {
            saving.format = VideoFormat::Mp4;
        }
        let longer = video.size()[0].max(video.size()[1]);
        let most = max_side.unwrap_or(longer).min(longer);
        let even = video.size().map(|side| (side * most / longer / 2 * 2).max(2));
        let with_size =
            |size| {
                Codec::choose(&stream.codec_name, saving.format, size, installed)
                    .map(|codec| Self { saving, size, codec })
            };
        // A MOV holds no codec that takes odd sides.
        with_size(if most < longer { even } else { video.size() }).or_else(|_| with_size(even))
    }

    /// The ticks of the saved picture's clock in a second. The original's keep every time exact, and edits
    /// may need more. Matroska has only milliseconds.
    fn ticks(&self, stream: &Stream) -> f64 {
        let own = ratio(&stream.time_base).map(|it| it[1]).filter(|&it| it <= 1e6).unwrap_or(9e4);
        if self.saving.format.is_matroska() { 1e3 } else { own * (1e4 / own).ceil() }
    }

    /// ffmpeg's options for the picture, whose frames are `period` seconds apart as a rule.
    fn picture_options(&self, video: &Video, period: f64) -> String {
        let (Video { frames, decoding, .. }, [width, height]) = (video, self.size);
        let (last, ticks) = (frames[frames.len() - 1], self.ticks(&decoding.stream));
        let pixels = (frames.len() * width * height) as f64;
        let bytes = frames.len() as f64 * video.frame_bytes * width as f64 / video.size()[0] as f64;
        // Where frames are stored out of order, an MP4's track loses the length of a long one near its end.
        let has_long_frame = frames.iter().any(|it| it.end - it.time > 4.0 * period);
        format!(
            "-map 0:v -vf scale={width}:{height},setsar=1,{MARK_AS_BT709} -fps_mode passthrough \
             -enc_time_base:v 1/{ticks} -bsf:v setts=pts=PTS:dts=DTS:duration='if(gte(PTS*TB,{}),{}/TB,DURATION)' \
             -metadata:s:v language={} {} {}",
            last.time - 0.6e-3,
            last.end - last.time,
            decoding.stream.language().unwrap_or("und"),
            self.codec.options(last.end - frames[0].time, pixels, bytes),
            if has_long_frame { "-bf 0" } else { "" },
        )
    }
}

impl<'a> Encoder<'a> {
    pub fn new(
        video: &'a Video,
        plan: &Plan,
        output: &Path,
        supervisor: &Supervisor,
    ) -> Result<Self> {
        let Plan { saving: VideoSaving { format, sound }, size: [width, height], codec } = *plan;
        let (Decoding { source, stream, .. }, first, mut warnings) =
            (&video.decoding, video.frames[0], Vec::new());
        if codec.id != stream.codec_name && codec.id != "h264" && format != VideoFormat::Webm {
            warnings.push(WarningCode::CodecChanged.with(format!(
                "This ffmpeg cannot write H.264 at {width}×{height}, so the file is {}, which fewer players open.",
                codec.name
            )));
        }
        let sounds: &[Sound] = if sound { &video.sounds } else { &[] };
        let period = timeline::usual_period(&video.times()).unwrap_or(first.end - first.time);

        let mut program = Program::new("ffmpeg");
        program.words(&format!("-y -f matroska -itsoffset {:.6}", first.time)).piped_input();
        sounds.iter().for_each(|sound| sound.add_input(&mut program, source, format));
        (1..=sounds.len()).for_each(|input| source.add_timing(&mut program, input));
        program.words(&plan.picture_options(video, period));
        for (number, sound) in sounds.iter().enumerate() {
            program.words(&sound.output_options(number, format, &mut warnings)?);
        }
        program.words(DROP_METADATA).words(&match format.is_matroska() {
            // A checksum would not hold once Vorbis's comments are erased.
            true => "-write_crc32 0".into(),
            // ffmpeg counts a projection in an MP4 as an experiment, and in version 5 FLAC too.
            false => format!(
                "-movflags +faststart -video_track_timescale {} -strict experimental",
                plan.ticks(stream)
            ),
        });
        program.words("-f").words(format.muxer()).file(output);

        let has_vorbis =
            format.is_matroska() && sounds.iter().any(|it| it.stream.codec_name == "vorbis");
        let with_vorbis =
            has_vorbis.then(|| Source { path: output.into(), demuxer: "matroska".into() });
        let process = supervisor.start(program, |line| line.starts_with("Svt["))?;
        Self { video, process, with_vorbis, warnings }.send(&[&matroska_stream::header(
            video.size(),
            period,
            stream,
        )])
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
    pub fn finish(mut self) -> Result<Vec<Warning>> {
        for error in self.process.finish()? {
            // ffmpeg 5 succeeds even if it could not write the file's end, as on a full disk.
            if error.starts_with("Error writing") || error.starts_with("Error closing") {
                return Err(Error::Program(format!("ffmpeg failed: {error}.")));
            }
            if error.starts_with("Error while decoding") || error.starts_with("Decoding error") {
                self.warnings.push(
                    WarningCode::SoundLost
                        .with("Some of the sound could not be decoded, and is left out."),
                );
            }
        }
        if let Some(saved) = self.with_vorbis {
            metadata::erase_vorbis_comments(&saved).map_err(|error| {
                Error::File(format!("The sound's comments could not be erased: {error}."))
            })?;
        }
        Ok(self.warnings)
    }
}
