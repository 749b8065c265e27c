//! Chooses the encoder of a saved video, and its bit rate.

use std::sync::OnceLock;

use super::format::VideoFormat;
use super::process::{Program, Supervisor};
use crate::base::error::{Error, Result};

/// A saved video may take this many times the original's bytes, since it also codes the first encoder's flaws.
const TIMES_THE_ORIGINAL: f64 = 1.5;
/// The limits on that, in bits for each pixel of a frame. A tiny clip may have `LEAST_BYTES` besides.
const BITS_PER_PIXEL: [f64; 2] = [0.01, 1.0];
const LEAST_BYTES: f64 = 12e3;

pub struct Codec {
    /// As ffprobe names the codec, and as people do.
    pub id: &'static str,
    pub name: &'static str,
    encoder: &'static str,
    /// `RATE` stands for the bits a second, and `BUFFER` for the bits that may be spent ahead of that.
    /// `COARSEST` bounds the quantizer, without which libvpx starves the first frames.
    options: &'static str,
    /// Sides must be even and at least this long, if the encoder minds.
    least_even_side: Option<usize>,
}

/// The most widely played first.
const CODECS: [Codec; 5] = {
    const fn codec(
        [id, name, encoder, options]: [&'static str; 4],
        least_even_side: Option<usize>,
    ) -> Codec {
        Codec { id, name, encoder, options, least_even_side }
    }
    [
        codec(
            ["h264", "H.264", "libx264", "-preset veryfast -crf 17 -maxrate RATE -bufsize BUFFER"],
            Some(2),
        ),
        codec(["h264", "H.264", "libopenh264", "-b:v RATE"], Some(16)),
        codec(
            [
                "vp9",
                "VP9",
                "libvpx-vp9",
                "-deadline realtime -cpu-used 7 -row-mt 1 -qmax COARSEST -b:v RATE",
            ],
            None,
        ),
        codec(["av1", "AV1", "libsvtav1", "-preset 10 -b:v RATE"], Some(64)),
        codec(
            [
                "av1",
                "AV1",
                "libaom-av1",
                "-usage realtime -cpu-used 8 -row-mt 1 -qmax COARSEST -b:v RATE",
            ],
            None,
        ),
    ]
};

/// What `ffmpeg -encoders` prints. It is asked once.
pub fn installed(supervisor: &Supervisor) -> Result<&'static str> {
    static LIST: OnceLock<String> = OnceLock::new();
    if let Some(list) = LIST.get() {
        return Ok(list);
    }
    let mut program = Program::new("ffmpeg");
    program.words("-encoders");
    let list = supervisor.output_of(program)?;
    Ok(LIST.get_or_init(|| String::from_utf8_lossy(&list).into()))
}

impl Codec {
    /// The video's own codec if that can be written, and else the most widely played.
    pub fn choose(
        own: &str,
        format: VideoFormat,
        size: [usize; 2],
        installed: &str,
    ) -> Result<&'static Self> {
        let suits = |it: &&Self| {
            let is_held = match format {
                VideoFormat::Webm => it.id != "h264",
                VideoFormat::Mov => it.id == "h264",
                _ => true,
            };
            let fits = it
                .least_even_side
                .is_none_or(|least| size.iter().all(|&it| it % 2 == 0 && it >= least));
            is_held && fits && installed.split_whitespace().any(|word| word == it.encoder)
        };
        let own = CODECS.iter().filter(|it| it.id == own);
        own.chain(&CODECS).find(suits).ok_or_else(|| {
            let ([width, height], extension) = (size, format.extension());
            Error::Program(format!(
                "This ffmpeg has no encoder for {width}×{height} pixels in a .{extension} file. \
                 Save it as .mkv, or install an ffmpeg with libx264 and libvpx."
            ))
        })
    }

    /// ffmpeg's options for a video of so many seconds and pixels in all, whose original has these bytes.
    pub fn options(&self, seconds: f64, pixels: f64, original_bytes: f64) -> String {
        let [least, most] = BITS_PER_PIXEL.map(|it| it * pixels);
        let bits =
            (8.0 * TIMES_THE_ORIGINAL * original_bytes).clamp(least, most).max(8.0 * LEAST_BYTES);
        // The buffer starts nearly full, so a short clip's is a part of its allowance.
        let ahead = if self.options.contains("BUFFER") { seconds.min(4.0) / 2.0 } else { 0.0 };
        let rate = (bits / (seconds + ahead / 2.0)).clamp(1e3, 1e9);
        let coarsest = (24.0 - 10.0 * (bits / pixels).log2()).clamp(24.0, 40.0);
        let options = self
            .options
            .replace("RATE", &format!("{rate:.0}"))
            .replace("COARSEST", &format!("{coarsest:.0}"));
        format!(
            "-c:v {} {}",
            self.encoder,
            options.replace("BUFFER", &format!("{:.0}", rate * ahead))
        )
    }
}
