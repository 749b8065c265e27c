//! Chooses the sound tracks that a player plays, and has the encoder copy the parts that it plays.

use super::format::VideoFormat;
use super::header::{Header, Track};
use super::probe::{Source, Stream};
use super::process::Program;
use super::timeline::Edit;
use crate::base::error::{Result, require};
use crate::base::warning::{Warning, WarningCode};

/// An edit that skips at most these seconds, or just so many samples, skips only an encoder's silent start.
/// A decoder needs that.
const PRIMING_SECONDS: f64 = 0.05;
const PRIMING_SAMPLES: [f64; 3] = [1024.0, 2048.0, 2112.0];
/// The filters for more parts would not fit a command line.
const MOST_EDITS: usize = 500;

#[derive(Debug, Clone)]
pub struct Sound {
    pub stream: Stream,
    edits: Vec<Edit>,
}

pub fn played(streams: &[Stream], header: &Header, warnings: &mut Vec<Warning>) -> Vec<Sound> {
    let (streams, unknown) =
        (streams.iter().filter(|it| it.codec_type == "audio"), &Track::default());
    let all = Vec::from_iter(streams.zip(header.sounds.iter().chain(std::iter::repeat(unknown))));
    // A player's menu offers a translation, which a file marks as disabled too.
    let is_translation = |stream: &Stream, track: &Track| {
        let mut enabled =
            all.iter().filter(|it| !it.1.is_disabled).map(|it| it.0.language()).peekable();
        let has_others = track.is_alternative && enabled.peek().is_some();
        has_others && stream.language().is_some() && enabled.all(|it| it != stream.language())
    };
    let mut sounds = Vec::new();
    for &(stream, track) in &all {
        let edits = Vec::from_iter(
            track.edits().iter().copied().filter(|it| it.rate > 0.0 && it.length > 0.0),
        );
        let sentence = if track.is_muted
            || edits.is_empty()
            || track.is_disabled && !is_translation(stream, track)
        {
            "A sound track is muted or switched off, so it was left out.".into()
        } else if stream.codec_name.is_empty() {
            format!(
                "ffmpeg does not know a sound track ({}), so it was left out.",
                stream.codec_tag_string
            )
        } else {
            sounds.push(Sound { stream: stream.clone(), edits });
            continue;
        };
        warnings.push(WarningCode::SoundLost.with(sentence));
    }
    sounds
}

/// Whether a format can hold sound in this codec.
fn holds(format: VideoFormat, codec: &str) -> bool {
    let codecs = match format {
        VideoFormat::Webm => "opus vorbis",
        VideoFormat::Mp4 => "aac mp3 ac3 eac3 alac dts flac opus",
        VideoFormat::Mov => "aac mp3 ac3 eac3 alac amr_nb",
        VideoFormat::Mkv => {
            "aac mp2 mp3 ac3 eac3 alac amr_nb adpcm_ima_wav adpcm_ms dts flac opus truehd tta vorbis wavpack"
        }
    };
    let pcm = "pcm_u8 pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_s32be pcm_f32le pcm_alaw pcm_mulaw";
    let pcm = if matches!(format, VideoFormat::Mov | VideoFormat::Mkv) { pcm } else { "" };
    codecs.split(' ').chain(pcm.split(' ')).any(|it| it == codec)
}

impl Sound {
    fn sample_rate(&self) -> f64 {
        self.stream.sample_rate.parse().unwrap_or(48e3)
    }

    /// The one edit that says which packets to copy. PCM loses nothing by being cut to the sample instead, and
    /// in a MOV its gaps must be filled.
    fn copied(&self, format: VideoFormat) -> Option<Edit> {
        let (codec, &[edit]) = (&self.stream.codec_name, &self.edits[..]) else { return None };
        let is_cut =
            codec.starts_with("pcm") && (edit != Edit::WHOLE || format == VideoFormat::Mov);
        (edit.rate == 1.0 && holds(format, codec) && !is_cut).then_some(edit)
    }

    /// Adds an input for this track alone, since each has its own offset.
    pub fn add_input(&self, program: &mut Program, source: &Source, format: VideoFormat) {
        let mut offset = self.copied(format).map_or(0.0, |it| it.start - it.from);
        // ffmpeg 5 takes Opus's delay off the times that it reads from Matroska, and does not write it back.
        if self.stream.initial_padding.is_none()
            && source.demuxer == "matroska"
            && format.is_matroska()
        {
            offset -= self.stream.start_time.parse::<f64>().unwrap_or(0.0).min(0.0);
        }
        source.add_to(program.words(&format!("-itsoffset {offset:.6}")));
    }

    /// The options that make this the sound track `number` of the output. Its input is the next number.
    pub fn output_options(
        &self,
        number: usize,
        format: VideoFormat,
        warnings: &mut Vec<Warning>,
    ) -> Result<String> {
        let count = self.edits.len();
        require!(
            count <= MOST_EDITS,
            "The sound has {count} parts, and the limit is {MOST_EDITS}. Export the video again, or leave the sound out."
        );
        let (Stream { index, codec_name: codec, .. }, track) =
            (&self.stream, format!("a:{number}"));
        let input = format!("{}:{index}", number + 1);
        let language = self.stream.language().unwrap_or("und");
        let disposition = if self.stream.is("default") { "default" } else { "0" };
        let tags =
            format!("-metadata:s:{track} language={language} -disposition:{track} {disposition}");
        if let Some(edit) = self.copied(format) {
            // In ffmpeg 5, a bitstream filter misreads all times if the muxer takes another clock than the stream's.
            let ticks = if format.is_matroska() { 1e3 } else { self.sample_rate() };
            let trim = self.trim(edit);
            return Ok(format!(
                "-map {input} -c:{track} copy -time_base:{track} 1/{ticks} -bsf:{track} {trim} {tags}"
            ));
        }
        let (encoder, layouts) = if codec.starts_with("pcm") && holds(format, codec) {
            (&codec[..], "anull")
        } else if codec.starts_with("adpcm") && holds(format, "pcm_s16le") {
            // ffmpeg cannot copy a camera's ADPCM into a MOV, and PCM holds every sample of it.
            ("pcm_s16le", "anull")
        } else {
            let reason = match holds(format, codec) {
                true => "The sound has cuts or changes of speed".into(),
                false => format!(
                    "The sound, {codec}, cannot be copied into a .{} file",
                    format.extension()
                ),
            };
            let (encoder, name) =
                if format == VideoFormat::Webm { ("libopus", "Opus") } else { ("aac", "AAC") };
            warnings.push(
                WarningCode::CodecChanged
                    .with(format!("{reason}, so it was encoded again as {name}.")),
            );
            (encoder, "aformat=channel_layouts=mono|stereo|5.1|7.1")
        };
        // `async` fills gaps with silence, so that what follows stays in step.
        let graph =
            format!("[{input}]aresample=async=1,{},{layouts}[sound{number}]", self.splice(number));
        Ok(format!("-filter_complex {graph} -map [sound{number}] -c:{track} {encoder} {tags}"))
    }

    /// The bitstream filters that drop the packets outside an edit, and end the last with it.
    fn trim(&self, edit: Edit) -> String {
        let skipped = (edit.from * self.sample_rate()).round();
        let is_priming = edit.from <= PRIMING_SECONDS || PRIMING_SAMPLES.contains(&skipped);
        let (start, end) = (if is_priming { -1e9 } else { edit.start }, edit.end().min(1e9));
        format!(
            "noise=drop='lte((pts+duration)*tb,{start})+gte(pts*tb,{end})',\
             setts=pts=PTS:dts=DTS:duration='min(DURATION,max({end}/TB-PTS,1))'"
        )
    }

    /// The filters that join the parts that play, each at its own speed and time.
    fn splice(&self, number: usize) -> String {
        if self.edits == [Edit::WHOLE] {
            return "anull".into();
        }
        let labels = |side: &str| {
            String::from_iter((0..self.edits.len()).map(|it| format!("[{side}{number}_{it}]")))
        };
        let (mut graph, mut reached) =
            (format!("asplit={}{}", self.edits.len(), labels("in")), 0.0);
        for (part, edit @ &Edit { start, length, from, rate }) in self.edits.iter().enumerate() {
            graph += &format!(";[in{number}_{part}]atrim=start={from},asetpts=PTS-STARTPTS");
            if length.is_finite() {
                graph += &format!(",apad,atrim=end={}", length * rate);
            }
            // One `atempo` can at most halve the speed.
            let steps = rate.log2().abs().ceil() as usize;
            graph += &format!(",atempo={}", rate.powf(1.0 / steps as f64)).repeat(steps);
            graph += &format!(
                ",adelay={:.3}:all=1[out{number}_{part}]",
                1e3 * (start - reached).max(0.0)
            );
            reached = edit.end();
        }
        format!("{graph};{}concat=n={}:v=0:a=1", labels("out"), self.edits.len())
    }
}
