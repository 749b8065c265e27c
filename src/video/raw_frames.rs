//! One run of ffmpeg that decodes: each stored frame's planes, and its stamp.

use std::io::{ErrorKind, Read};
use std::sync::mpsc::{self, Receiver};

use super::picture::Picture;
use super::probe::{Source, Stream};
use super::process::{Process, Program, Supervisor};
use crate::base::error::{Error, Result};

/// ffmpeg prints each frame's time in microseconds to its log, before it writes the frame. It does so only
/// for a frame with metadata, so each is given some.
const PRINT_STAMPS: &str = r"settb=AVTB,metadata=add:key=stamped:value=1,metadata=print:key=stamped:direct=1:file='pipe\:2'";
/// Where times are not exact, a frame whose stamp does not rise is put this many seconds after the last.
const LEAST_PERIOD: f64 = 1e-3;

#[derive(Debug, Clone)]
pub struct Decoding {
    pub source: Source,
    pub stream: Stream,
    pub picture: Picture,
}

pub struct RawFrames {
    process: Process,
    stamps: Receiver<f64>,
}

impl RawFrames {
    /// With `seek`, it starts at the last key frame before that stamp.
    pub fn new(decoding: &Decoding, seek: Option<f64>, supervisor: &Supervisor) -> Result<Self> {
        Self::start(decoding, seek, &decoding.picture.filters, "rawvideo", supervisor)
    }

    fn start(
        Decoding { source, stream, picture }: &Decoding,
        seek: Option<f64>,
        filters: &str,
        format: &str,
        supervisor: &Supervisor,
    ) -> Result<Self> {
        let mut program = Program::new("ffmpeg");
        if let Some(stamp) = seek {
            program.words(&format!("-noaccurate_seek -seek_timestamp 1 -ss {stamp:.6}"));
        }
        source.add_to(program.words("-nostdin").words(&picture.decoding));
        source.add_timing(&mut program, 0);
        program.words(&format!(
            "-map 0:{} -vf {filters},{PRINT_STAMPS} -fps_mode passthrough -f {format} pipe:1",
            stream.index
        ));
        let ((sender, stamps), mut last) = (mpsc::channel(), f64::NEG_INFINITY);
        let is_exact = source.has_exact_times();
        let take_stamp = move |line: &str| {
            let Some((_, rest)) = line.split_once(" pts:").filter(|it| it.0.contains("frame:"))
            else {
                return line.contains("stamped=1");
            };
            let stamp = rest
                .split(' ')
                .next()
                .and_then(|it| it.parse::<f64>().ok())
                .map_or(0.0, |it| it / 1e6);
            last = if is_exact || stamp > last { stamp } else { last + LEAST_PERIOD };
            _ = sender.send(last);
            true
        };
        Ok(Self { process: supervisor.start(program, take_stamp)?, stamps })
    }

    /// The next frame, which has this many bytes. After `None`, [`RawFrames::finish`] says why.
    pub fn next(&mut self, bytes: usize) -> Result<Option<(f64, Vec<u8>)>> {
        let mut planes = Vec::with_capacity(bytes);
        let read = self.process.output.by_ref().take(bytes as u64).read_to_end(&mut planes);
        let lost =
            |cause: String| Error::Program(format!("A frame from ffmpeg was lost: {cause}."));
        if read.map_err(|error| lost(error.to_string()))? < bytes {
            return Ok(None);
        }
        let stamp = self.stamps.recv().map_err(|_| lost(ErrorKind::UnexpectedEof.to_string()))?;
        Ok(Some((stamp, planes)))
    }

    /// Waits for ffmpeg to succeed, and gives the damage that it got over.
    pub fn finish(self) -> Result<Vec<String>> {
        self.process.finish()
    }
}

/// Decodes all frames for their stamps alone.
pub fn list(decoding: &Decoding, supervisor: &Supervisor) -> Result<Vec<f64>> {
    let RawFrames { process, stamps } =
        RawFrames::start(decoding, None, "null", "null", supervisor)?;
    process.finish().map(|_| stamps.into_iter().collect())
}
