//! The ffmpeg filters that make a stored frame into what a player shows: cropped, upright, with square
//! pixels, in standard range and on black.

use super::header::Track;
use super::planes::{BT709, Matrix};
use super::probe::{Stream, ratio};
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, WarningCode};
use crate::data::image::Image;

/// A frame whose shape differs from the video's by more than this share gets bars.
const ASPECT_SLACK: f64 = 0.02;
/// For `lutrgb`: from PQ to light, in units of reference white; a shoulder that reaches white at five
/// times that; and to SDR's gamma.
const PQ_TO_SDR: &str = "st(0,pow(val/maxval,0.012683));\
    st(0,49.26*pow(max(ld(0)-0.835938,0)/(18.851563-18.6875*ld(0)),6.277395));\
    maxval*pow(min(ld(0)*(1+ld(0)/25)/(1+ld(0)),1),1/2.4)";

#[derive(Debug, Clone)]
pub struct Picture {
    /// The width and height as shown.
    pub size: [usize; 2],
    /// The options for ffmpeg's input, and its filters.
    pub decoding: String,
    pub filters: String,
    /// The matrix of the planes that the filters give.
    pub matrix: Matrix,
}

impl Picture {
    pub fn new(stream: &Stream, track: &Track, warnings: &mut Vec<Warning>) -> Result<Self> {
        // Without `unaligned`, ffmpeg 5 leaves a strip of what the codec crops at the left.
        let (mut decoding, mut filters) =
            (String::from("-noautorotate -flags unaligned"), Vec::<String>::new());
        if stream.is_interlaced() {
            filters.push("yadif=deint=interlaced".into());
        }
        // ffmpeg's own VP8 and VP9 decoders ignore alpha, and would show what it hides.
        let has_side_alpha =
            stream.tag("alpha_mode") == Some("1") && stream.codec_name.starts_with("vp");
        if has_side_alpha {
            decoding +=
                if stream.codec_name == "vp8" { " -c:v libvpx" } else { " -c:v libvpx-vp9" };
        }
        let with_alpha = ["yuva", "gbrap", "rgba", "bgra", "argb", "abgr", "ya", "pal8"];
        if has_side_alpha || with_alpha.iter().any(|it| stream.pix_fmt.starts_with(it)) {
            filters.push("premultiply=inplace=1".into());
            warnings.push(
                WarningCode::TransparencyLost
                    .with("Any transparent parts of the video become black."),
            );
        }

        let mut size = [stream.width, stream.height];
        let mut pixel_aspect =
            ratio(&stream.sample_aspect_ratio).map_or(1.0, |[over, under]| over / under);
        if let Some(crop) = track.crop {
            let [left, top, right, bottom] = crop.margins;
            size = [size[0].saturating_sub(left + right), size[1].saturating_sub(top + bottom)];
            pixel_aspect = crop.pixel_aspect;
            filters.push(format!("crop=iw-{left}-{right}:ih-{top}-{bottom}:{left}:{top}:exact=1"));
            filters.push(format!("setsar={pixel_aspect}:max=10000"));
            // From version 7.1 on, ffmpeg would crop a second time.
            decoding.extend(stream.side_data("Frame Cropping").map(|_| " -apply_cropping codec"));
        }
        if size.contains(&0) {
            return Err(Error::File("The video has no picture that can be decoded.".into()));
        }
        if pixel_aspect != 1.0 {
            let stretched =
                [size[0] as f64 * pixel_aspect.max(1.0), size[1] as f64 / pixel_aspect.min(1.0)];
            size = stretched.map(|side| (side.round().min(1e9) as usize).next_multiple_of(2));
        }
        let [across, down] = orientation(stream, track);
        if across[0] == 0 {
            size.reverse();
            filters.push("transpose=cclock_flip".into());
        }
        filters.extend((across[0] + down[0] < 0).then(|| "hflip".into()));
        filters.extend((across[1] + down[1] < 0).then(|| "vflip".into()));
        let [width, height] = size;
        Image::check_size(width as u64, height as u64, 3)?;

        // The filters that follow `scale` take subsampled chroma only on even sides.
        let chroma = if width % 2 + height % 2 == 0 { "420" } else { "444" };
        let (space, mut matrix) = matrix_of(stream);
        let excess = format!("dar*{height}/{width}");
        let fit = format!(
            "w='if(lt({excess},1-{ASPECT_SLACK}),{height}*dar,{width})':\
             h='if(gt({excess},1+{ASPECT_SLACK}),{width}/dar,{height})'"
        );
        filters.push(format!(
            "scale={fit}:in_color_matrix={space}:out_color_matrix={space}:out_range=tv"
        ));
        let is_pq = stream.color_transfer == "smpte2084";
        let primaries = match &stream.color_primaries[..] {
            own @ ("bt2020" | "smpte431" | "smpte432") => Some(own),
            _ => (is_pq || stream.color_transfer == "arib-std-b67" || space == "bt2020")
                .then_some("bt2020"),
        };
        if let Some(primaries) = primaries {
            if is_pq {
                let curves = ["r", "g", "b"].map(|it| format!("{it}='{PQ_TO_SDR}'")).join(":");
                filters.push(format!(
                    "format=gbrp12,lutrgb={curves},scale=out_color_matrix={space}:out_range=tv"
                ));
            }
            // HLG is made to pass for SDR, so only its gamut is converted.
            let space = if space == "bt2020" { "bt2020ncl" } else { space };
            filters.push(format!(
                "format=yuv{chroma}p10,colorspace=all=bt709:format=yuv{chroma}p:\
                 irange=tv:itrc=bt709:iprimaries={primaries}:ispace={space}"
            ));
            matrix = BT709;
            let sentence = "The video is HDR or has a wide gamut. It is converted to 8-bit SDR, so it may look duller.";
            warnings.push(WarningCode::ColorsChanged.with(sentence));
        }
        filters.push(format!("format=yuv{chroma}p,pad={width}:{height}:-1:-1,format=yuv420p"));
        Ok(Self { size, decoding, filters: filters.join(","), matrix })
    }
}

/// Where a step across and a step down in the stored frame lead on the screen, to the nearest quarter turn.
fn orientation(stream: &Stream, track: &Track) -> [[i8; 2]; 2] {
    let of_matrix = stream.side_data("Display Matrix").and_then(|it| {
        let numbers =
            Vec::from_iter(it.displaymatrix.split_whitespace().filter_map(|it| it.parse().ok()));
        let &[a, b, _, c, d, ..] = &numbers[..] else { return None };
        Some([[a, b], [c, d]])
    });
    let of_pose = track.pose.map(|(roll, mirrors)| {
        let ((sin, cos), [x, y]) =
            (roll.to_radians().sin_cos(), mirrors.map(|it| if it { -1.0 } else { 1.0 }));
        [[x * cos, -x * sin], [y * sin, y * cos]]
    });
    let [[a, b], [c, d]]: [[f64; 2]; 2] = of_pose.or(of_matrix).unwrap_or([[1.0, 0.0], [0.0, 1.0]]);
    let sign = |it: f64| if it < 0.0 { -1 } else { 1 };
    if b.abs() > a.abs() { [[0, sign(b)], [sign(c), 0]] } else { [[sign(a), 0], [0, sign(d)]] }
}

/// The stream's matrix, with ffmpeg's name for it. Players take a small video that names none for BT.601.
fn matrix_of(stream: &Stream) -> (&'static str, Matrix) {
    let is_small = stream.width.max(stream.height) < 1280 && stream.width.min(stream.height) <= 576;
    match &stream.color_space[..] {
        "bt2020nc" | "bt2020c" => ("bt2020", [0.2627, 0.0593]),
        "smpte240m" => ("smpte240m", [0.212, 0.087]),
        "bt709" => ("bt709", BT709),
        named if is_small || matches!(named, "bt470bg" | "smpte170m" | "fcc") => {
            ("smpte170m", [0.299, 0.114])
        }
        _ => ("bt709", BT709),
    }
}
