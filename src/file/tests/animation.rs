//! Animations, written and read again. `tests/page/animation.spec.js` has a browser judge them.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::base::control::Control;
use crate::data::image::Image;
use crate::file::{Animation, Format, Frame, Saving, decode_animation, encode_animation};

const COLOURS: [[u8; 4]; 4] = [[9, 200, 30, 255], [250, 0, 7, 255], [0, 0, 0, 255], [0; 4]];

/// Each frame changes a few pixels of the frame before.
fn animation(width: usize, changes: &[Vec<(usize, usize)>], plays: u32) -> Animation {
    let mut pixels = vec![COLOURS[0]; width * 5];
    let frames = changes.iter().enumerate().map(|(number, changes)| {
        for &(place, colour) in changes {
            pixels[place % (width * 5)] = COLOURS[colour];
        }
        let image = Image::new(width, 5, 4, pixels.as_flattened().to_vec()).unwrap();
        Frame { image, delay: Duration::from_millis(700 * number as u64) }
    });
    Animation { frames: frames.collect(), plays }
}

/// The pixels that a viewer sees in each frame, and for how long.
fn seen(animation: &Animation) -> Vec<(Vec<[u16; 4]>, u128)> {
    let of_frame = |Frame { image, delay }: &Frame| {
        let pixels = (0..image.width * image.height).map(|pixel| image.rgba(pixel));
        (pixels.map(|rgba| if rgba[3] == 0 { [0; 4] } else { rgba }).collect(), delay.as_millis())
    };
    animation.frames.iter().map(of_frame).collect()
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_format_keeps_frames_delays_and_plays(
        width in 1_usize..8,
        changes in prop::collection::vec(prop::collection::vec((0_usize..40, 0_usize..4), 0..3), 2..5),
        plays in 0_u32..4,
    ) {
        let (original, control) = (animation(width, &changes, plays), Control::default());
        for format in [Format::Gif, Format::Png, Format::Webp] {
            let file = encode_animation(&original, &Saving::new(format), &control).unwrap();
            let read = decode_animation(&file.bytes, &control).unwrap().unwrap();
            prop_assert_eq!((read.format, read.animation.plays), (format, plays));
            prop_assert_eq!(seen(&read.animation), seen(&original), "{:?}", format);
        }
    }
}

#[test]
fn too_many_pixels_are_refused_before_they_are_decoded() {
    let (saving, control) = (Saving::new(Format::Gif), Control::default());
    let mut file =
        encode_animation(&animation(1, &vec![vec![]; 300], 0), &saving, &control).unwrap().bytes;
    file[6..10].copy_from_slice([1000_u16, 1000].map(u16::to_le_bytes).as_flattened());
    let message = decode_animation(&file, &control).unwrap_err().to_string();
    assert!(
        message.contains("300 frames of 1000×1000; at that size the limit is 250"),
        "{message}"
    );
}

#[test]
fn a_gif_gets_no_delay_that_browsers_would_stretch() {
    let (mut quick, control) = (animation(1, &vec![vec![]; 6], 0), Control::default());
    quick.frames.iter_mut().for_each(|frame| frame.delay = Duration::from_secs(1) / 60);
    let file = encode_animation(&quick, &Saving::new(Format::Gif), &control).unwrap();
    let read = decode_animation(&file.bytes, &control).unwrap().unwrap().animation;
    assert!(read.frames.iter().all(|frame| frame.delay.as_millis() == 20));
    assert!(file.warnings[0].contains("50 frames a second"));
}

#[test]
fn an_apng_frame_that_restores_brings_back_nothing_that_was_cleared() {
    use png::DisposeOp::{Background, None, Previous};
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_animated(3, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    // Two greys are cleared, the left pixel is painted and restored, and then the right is painted.
    for (dispose, left, greys) in
        [(Background, 0, &[7, 8][..]), (Previous, 0, &[9]), (None, 1, &[5])]
    {
        writer.set_dispose_op(dispose).unwrap();
        writer.set_frame_dimension(greys.len() as u32, 1).unwrap();
        writer.set_frame_position(left, 0).unwrap();
        writer.write_image_data(greys).unwrap();
    }
    writer.finish().unwrap();
    let read = decode_animation(&file, &Control::default()).unwrap().unwrap().animation;
    assert_eq!(seen(&read)[2].0, [[0; 4], [5, 5, 5, 255]]);
}
