//! What ffprobe says of a file's streams and packets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::process::{Program, Supervisor};
use crate::base::error::{Error, Result};

/// These name other files, which would then be read in their place, or are no video.
const REFUSED_DEMUXERS: &[&str] =
    &["concat", "dash", "hls", "image2", "imf", "sdp", "tty", "vobsub"];

#[derive(Deserialize)]
pub struct Probe {
    pub streams: Vec<Stream>,
    pub format: Container,
    #[serde(default)]
    pub chapters: Vec<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Container {
    format_name: String,
    #[serde(default)]
    pub tags: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Stream {
    pub index: usize,
    pub codec_type: String,
    /// Empty if ffmpeg does not know the codec.
    pub codec_name: String,
    pub codec_tag_string: String,
    pub width: usize,
    pub height: usize,
    pub pix_fmt: String,
    pub color_space: String,
    pub color_transfer: String,
    pub color_primaries: String,
    pub field_order: String,
    pub sample_aspect_ratio: String,
    pub sample_rate: String,
    pub time_base: String,
    pub start_time: String,
    /// ffprobe gives this from version 6 on.
    pub initial_padding: Option<u32>,
    pub disposition: BTreeMap<String, u8>,
    pub tags: BTreeMap<String, String>,
    pub side_data_list: Vec<SideData>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct SideData {
    pub side_data_type: String,
    pub displaymatrix: String,
    /// How the two views of 3D are packed.
    pub r#type: String,
    pub inverted: u8,
    /// These and the rest are for 360°. Angles are in degrees, and lengths in pixels.
    pub projection: String,
    pub yaw: f64,
    pub pitch: f64,
    pub roll: f64,
    pub padding: u32,
    pub bound_left: f64,
    pub bound_top: f64,
    pub bound_right: f64,
    pub bound_bottom: f64,
}

impl Stream {
    pub fn is(&self, disposition: &str) -> bool {
        self.disposition.get(disposition) == Some(&1)
    }

    pub fn side_data(&self, kind: &str) -> Option<&SideData> {
        self.side_data_list.iter().find(|it| it.side_data_type == kind)
    }

    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, it)| &it[..])
    }

    /// The language's code. Any other text in that tag could be private.
    pub fn language(&self) -> Option<&str> {
        let is_code = |it: &&str| it.len() == 3 && it.bytes().all(|it| it.is_ascii_lowercase());
        self.tag("language").filter(is_code).filter(|&it| it != "und")
    }

    pub fn is_interlaced(&self) -> bool {
        matches!(&self.field_order[..], "tt" | "bb" | "tb" | "bt")
    }
}

/// The two parts of a ratio such as `1/25` or `4:3`, if both are above 0.
pub fn ratio(text: &str) -> Option<[f64; 2]> {
    let (over, under) = text.split_once(['/', ':'])?;
    Some([over.parse().ok()?, under.parse().ok()?])
        .filter(|it: &[f64; 2]| it[0] > 0.0 && it[1] > 0.0)
}

/// A file, and the demuxer that reads it.
#[derive(Debug, Clone)]
pub struct Source {
    pub path: PathBuf,
    pub demuxer: String,
}

/// A packet's time and duration in seconds, where the container states them.
pub struct Packet {
    pub stamp: Option<f64>,
    pub duration: Option<f64>,
    pub bytes: f64,
}

impl Source {
    pub fn probe(path: &Path, supervisor: &Supervisor) -> Result<(Self, Probe)> {
        // A name such as /dev/stdin would be another file to ffmpeg.
        let path = &path
            .canonicalize()
            .map_err(|error| Error::File(format!("It cannot be read: {error}.")))?;
        let mut program = Program::new("ffprobe");
        program.words("-of json -show_streams -show_format -show_chapters").input(path);
        let json = supervisor.output_of(program).map_err(|error| match error.to_string() {
            said if said.contains("Invalid data") || said.contains("End of file") => {
                Error::File("The file is no video, or it is cut short or damaged.".into())
            }
            _ => error,
        })?;
        let probe: Probe =
            serde_json::from_str(&String::from_utf8_lossy(&json)).map_err(|error| {
                Error::Program(format!("ffprobe's answer is not understood: {error}."))
            })?;
        let demuxer = probe.format.format_name.split(',').next().unwrap_or_default().to_owned();
        if REFUSED_DEMUXERS.contains(&&demuxer[..]) || demuxer.ends_with("_pipe") {
            let sentence =
                format!("This is a playlist, a text or a still picture ({demuxer}), and no video.");
            return Err(Error::File(sentence));
        }
        Ok((Self { path: path.into(), demuxer }, probe))
    }

    /// Whether the container's times can be taken as they are. Those of a broadcast stream, say, start
    /// anywhere and may jump, which ffmpeg mends.
    pub fn has_exact_times(&self) -> bool {
        matches!(&self.demuxer[..], "mov" | "matroska" | "ogg")
    }

    /// Adds the file as an input. Its edit lists are left to the `timeline`, since ffmpeg drops a frame
    /// that is on screen when an edit starts, and ignores an edit's rate.
    pub fn add_to(&self, program: &mut Program) {
        let edits = if self.demuxer == "mov" { "-ignore_editlist 1" } else { "" };
        program.words(&format!("-f {} {edits}", self.demuxer)).input(&self.path);
    }

    /// Adds what makes every run of ffmpeg give the same times, for this input. ffmpeg mends times by the
    /// streams that are in use, so an output that discards them puts all to use.
    pub fn add_timing(&self, program: &mut Program, input: usize) {
        match self.has_exact_times() {
            true => program.words("-copyts"),
            false => program.words(&format!("-map {input}:V -map {input}:a? -c copy -f null -")),
        };
    }

    /// The packets of a stream, in the file's order.
    pub fn packets(&self, stream: &Stream, supervisor: &Supervisor) -> Result<Vec<Packet>> {
        let mut program = Program::new("ffprobe");
        program.words(&format!("-select_streams {}", stream.index));
        self.add_to(program.words("-of csv=p=0 -show_entries packet=pts,duration,size"));
        let tick = ratio(&stream.time_base).map(|[over, under]| over / under);
        let packet = |line: &str| {
            let mut numbers = line.split(',').map(|it| it.parse::<f64>().ok());
            let mut seconds = || Some(numbers.next()?? * tick?);
            Some(Packet { stamp: seconds(), duration: seconds(), bytes: numbers.next()?? })
        };
        Ok(String::from_utf8_lossy(&supervisor.output_of(program)?)
            .lines()
            .filter_map(packet)
            .collect())
    }
}
