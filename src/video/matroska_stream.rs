//! Wraps raw frames in Matroska for the encoder. Bare pixels could carry neither each frame's own time
//! nor a projection.

use super::probe::{SideData, Stream};

/// The ids of elements.
pub mod id {
    pub const EBML: u32 = 0x1a45_dfa3;
    pub const DOC_TYPE: u32 = 0x4282;
    pub const SEGMENT: u32 = 0x1853_8067;
    pub const INFO: u32 = 0x1549_a966;
    pub const TIMESTAMP_SCALE: u32 = 0x2a_d7b1;
    pub const TRACKS: u32 = 0x1654_ae6b;
    pub const TRACK_ENTRY: u32 = 0xae;
    pub const TRACK_NUMBER: u32 = 0xd7;
    pub const TRACK_TYPE: u32 = 0x83;
    pub const FLAG_ENABLED: u32 = 0xb9;
    pub const DEFAULT_DURATION: u32 = 0x23_e383;
    pub const CODEC_ID: u32 = 0x86;
    pub const VIDEO: u32 = 0xe0;
    pub const PIXEL_SIZE: [u32; 2] = [0xb0, 0xba];
    pub const DISPLAY_SIZE: [u32; 2] = [0x54b0, 0x54ba];
    /// Left, top, right and bottom.
    pub const PIXEL_CROPS: [u32; 4] = [0x54cc, 0x54bb, 0x54dd, 0x54aa];
    pub const UNCOMPRESSED_FOURCC: u32 = 0x2e_b524;
    pub const STEREO_MODE: u32 = 0x53b8;
    pub const PROJECTION: u32 = 0x7670;
    pub const PROJECTION_TYPE: u32 = 0x7671;
    pub const PROJECTION_PRIVATE: u32 = 0x7672;
    /// Yaw, pitch and roll.
    pub const POSE: [u32; 3] = [0x7673, 0x7674, 0x7675];
    pub const CLUSTER: u32 = 0x1f43_b675;
    pub const TIMESTAMP: u32 = 0xe7;
    pub const SIMPLE_BLOCK: u32 = 0xa3;
}

const UNKNOWN_LENGTH: u64 = (1 << 56) - 1;

fn head(id: u32, length: u64) -> Vec<u8> {
    [&id.to_be_bytes()[id.leading_zeros() as usize / 8..], &(1 << 56 | length).to_be_bytes()]
        .concat()
}

fn element(id: u32, body: &[u8]) -> Vec<u8> {
    [&head(id, body.len() as u64), body].concat()
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}

/// All that comes before the frames of this size, which are `period` seconds apart as a rule.
pub fn header(size: [usize; 2], period: f64, original: &Stream) -> Vec<u8> {
    let video = [
        number(id::PIXEL_SIZE[0], size[0] as u64),
        number(id::PIXEL_SIZE[1], size[1] as u64),
        element(id::UNCOMPRESSED_FOURCC, b"I420"),
        original.side_data("Stereo 3D").and_then(stereo_mode).unwrap_or_default(),
        original
            .side_data("Spherical Mapping")
            .and_then(|it| projection(it, original))
            .unwrap_or_default(),
    ];
    let track = [
        number(id::TRACK_NUMBER, 1),
        number(id::TRACK_TYPE, 1),
        number(id::DEFAULT_DURATION, (1e9 * period).round() as u64),
        element(id::CODEC_ID, b"V_UNCOMPRESSED"),
        element(id::VIDEO, &video.concat()),
    ];
    [
        element(id::EBML, &element(id::DOC_TYPE, b"matroska")),
        head(id::SEGMENT, UNKNOWN_LENGTH),
        element(id::INFO, &number(id::TIMESTAMP_SCALE, 1000)),
        element(id::TRACKS, &element(id::TRACK_ENTRY, &track.concat())),
    ]
    .concat()
}

/// What comes before the bytes of the frame at this second.
pub fn frame_head(time: f64, bytes: usize) -> Vec<u8> {
    // Track 1, at the cluster's own time, and a key frame.
    let block = [&head(id::SIMPLE_BLOCK, 4 + bytes as u64)[..], &[0x81, 0, 0, 0x80]].concat();
    let inner = [number(id::TIMESTAMP, (1e6 * time).round() as u64), block].concat();
    [head(id::CLUSTER, (inner.len() + bytes) as u64), inner].concat()
}

fn stereo_mode(packing: &SideData) -> Option<Vec<u8>> {
    let [left_first, right_first] = match &packing.r#type[..] {
        "side by side" => [1, 11],
        "top and bottom" => [3, 2],
        _ => return None,
    };
    Some(number(id::STEREO_MODE, if packing.inverted == 0 { left_first } else { right_first }))
}

fn projection(it: &SideData, Stream { width, height, .. }: &Stream) -> Option<Vec<u8>> {
    // A bound is a share of the whole sphere, in 32 bits.
    let bounds = |first: f64, last: f64, side: usize| {
        [first, last].map(|bound| (bound / (first + last + side as f64) * 2_f64.powi(32)) as u32)
    };
    let [top, bottom] = bounds(it.bound_top, it.bound_bottom, *height);
    let [left, right] = bounds(it.bound_left, it.bound_right, *width);
    let (kind, fields) = match &it.projection[..] {
        "equirectangular" | "tiled equirectangular" => (1, vec![0, top, bottom, left, right]),
        "half equirectangular" => (1, vec![0, 0, 0, 1 << 30, 1 << 30]),
        "cubemap" => (2, vec![0, 0, it.padding]),
        _ => return None,
    };
    let private = Vec::from_iter(fields.into_iter().flat_map(u32::to_be_bytes));
    let pose = id::POSE.into_iter().zip([it.yaw, it.pitch, it.roll]);
    let mut body =
        [number(id::PROJECTION_TYPE, kind), element(id::PROJECTION_PRIVATE, &private)].concat();
    body.extend(pose.flat_map(|(id, degrees)| element(id, &degrees.to_be_bytes())));
    Some(element(id::PROJECTION, &body))
}
