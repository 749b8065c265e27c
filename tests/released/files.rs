//! The module `file`. tests/fixtures has the scripts that drew these pictures.

use std::ops::ControlFlow;
use std::time::Duration;

use gpublur::file::{self, Animation, DecodedAnimation, Format, Frame, Saving};
use gpublur::{Content, Control, Error, Image, Result};

use crate::answers::{assert_near, fixture, holds, input, is_lossy_webp, jpeg_step, numbers};

fn pattern(channels: usize) -> Vec<f64> {
    let pixel = |x, y| [20 + 8 * x, 30 + 12 * y, 200 - 4 * x - 5 * y, 255 - 10 * x];
    (0..19 * 11)
        .flat_map(|at| pixel(at % 19, at / 19).into_iter().take(channels))
        .map(f64::from)
        .collect()
}

pub fn saved(name: &str, saving: Saving) -> Result<Vec<u8>> {
    let control = Control::default();
    let content = file::decode_with(&fixture(&format!("files/{name}")), &control)?.content;
    Ok(file::encode_with(&content, &saving, &control)?.bytes)
}

#[test]
fn every_format_is_read_upright_and_has_its_default_for_writing() -> Result<()> {
    for (name, channels, loss, format) in [
        ("rgba.png", 4, 0.0, Format::Png),
        ("rgb-lossy-tagged.jpg", 3, 12.0, Format::Jpeg),
        ("rgb-lossy-tagged.heic", 3, 12.0, Format::Jpeg),
        ("rgba-lossy.heic", 4, 12.0, Format::Png),
        ("rgba.webp", 4, 0.0, Format::Webp),
        ("rgb.bmp", 3, 0.0, Format::Png),
        ("rgb-lzw.tif", 3, 0.0, Format::Tiff),
        ("rgb.ppm", 3, 0.0, Format::Pnm),
    ] {
        let decoded = file::decode(&fixture(&format!("files/{name}")))?;
        assert_near(&decoded.content, &pattern(channels), loss, name);
        assert_eq!(decoded.format, format, "{name}");
    }
    let cube = file::decode(&fixture("files/cube.npy"))?.content;
    assert_eq!(numbers(&cube), Vec::from_iter((0..24).map(f64::from)));
    assert_eq!(cube.as_array().unwrap().shape(), [2, 3, 4]);
    assert!(matches!(file::decode(&fixture("files/unread.avif")), Err(Error::ForeignFormat(_))));
    Ok(())
}

#[test]
fn metadata_is_named_and_dropped() -> Result<()> {
    let removed = file::decode(&fixture("files/rgb-lossy-tagged.jpg"))?.removed;
    for kind in ["EXIF data", "GPS location", "XMP data", "comments"] {
        assert!(removed.contains(&kind), "{kind}");
    }
    assert!(!holds(&saved("rgb-lossy-tagged.jpg", Saving::new(Format::Jpeg))?, "PrivateWords"));
    Ok(())
}

#[test]
fn a_saving_keeps_its_choices() -> Result<()> {
    for format in [Format::Png, Format::Webp, Format::Gif, Format::Tiff, Format::Pnm, Format::Npy] {
        let content = file::decode(&saved("rgb.png", Saving::new(format))?)?.content;
        assert_near(&content, &pattern(3), 0.0, &format!("{format:?}"));
    }
    let jpeg = || Saving::new(Format::Jpeg);
    assert_eq!(jpeg_step(&saved("rgb.png", jpeg())?), 3);
    assert_eq!(jpeg_step(&saved("rgb-lossy.jpg", jpeg().with_quality(50))?), 16);
    assert_eq!(jpeg_step(&saved("rgb-lossy.jpg", jpeg().keeping_quality())?), 1);
    assert_eq!(jpeg_step(&file::encode(&input("grey"), Format::Jpeg, Some(80))?.bytes), 6);

    let webp = || Saving::new(Format::Webp);
    assert!(is_lossy_webp(&saved("rgb.png", webp().lossy(true))?));
    assert!(is_lossy_webp(&saved("rgba-lossy.webp", webp().keeping_quality())?));
    assert!(!is_lossy_webp(&saved("rgba-lossy.webp", webp().keeping_quality().lossy(false))?));

    let small = saved("rgb.png", Saving::new(Format::Pnm).with_max_side(7))?;
    let small = file::decode(&small)?.content;
    assert_eq!(small.as_image().map(|it| (it.width(), it.height())), Some((7, 4)));
    assert!(
        file::encode(&input("alpha"), Format::Jpeg, None)?.warnings.join(" ").contains("white")
    );
    Ok(())
}

#[test]
fn reading_and_writing_are_cancelled() {
    let stop = Control::default().on_progress(|_| ControlFlow::Break(()));
    assert!(matches!(file::decode_with(&fixture("files/rgb.png"), &stop), Err(Error::Cancelled)));
    let written = file::encode_with(&input("grey"), &Saving::new(Format::Png), &stop);
    assert!(matches!(written, Err(Error::Cancelled)));
}

#[test]
fn a_stack_is_an_array_of_three_axes() -> Result<()> {
    let (bytes, control) = (fixture("stacks/imagej.tif"), Control::default());
    let stack = file::decode_stack(&bytes, &control)?.unwrap().content;
    assert_eq!(stack.as_array().unwrap().shape(), [6, 5, 7]);
    assert_eq!(numbers(&stack), Vec::from_iter((0..210).map(f64::from)));
    assert!(holds(&file::encode(&stack, Format::Tiff, None)?.bytes, "spacing=1.5"));
    let first = file::decode(&bytes)?;
    assert_eq!((numbers(&first.content).len(), first.warnings.is_empty()), (35, false));
    assert!(file::decode_stack(&fixture("files/rgb.png"), &control)?.is_none());
    Ok(())
}

#[test]
fn an_animation_keeps_its_frames_delays_and_loops() -> Result<()> {
    let frame = |levels: [u8; 6], delay| Frame {
        image: Image::new(2, 1, 3, levels.to_vec()).unwrap(),
        delay: Duration::from_millis(delay),
    };
    let frames = vec![frame([1, 2, 3, 200, 100, 0], 50), frame([90, 80, 70, 4, 5, 6], 120)];
    let (original, control) = (Animation { frames, plays: 3 }, Control::default());
    for wanted in [Format::Gif, Format::Png, Format::Webp] {
        let bytes = file::encode_animation(&original, &Saving::new(wanted), &control)?.bytes;
        let DecodedAnimation { animation, format, removed, warnings, .. } =
            file::decode_animation(&bytes, &control)?.unwrap();
        assert_eq!((&animation, format, removed.len(), warnings.len()), (&original, wanted, 0, 0));
    }
    let mut several = file::decode_animation(&fixture("files/rgb-several.gif"), &control)?.unwrap();
    assert_eq!(several.animation.frames.len(), 2);
    assert_near(&Content::from(several.animation.frames.remove(0).image), &pattern(3), 0.0, "GIF");
    assert!(file::decode_animation(&fixture("files/rgb.png"), &control)?.is_none());
    Ok(())
}
