use super::*;
use crate::data::array::{Array, Values};
use crate::file::ifd::{Directory, tag};
use crate::file::source::Source;
use crate::file::{Opening, decode_stack, open};

fn stack_file(name: &str) -> Vec<u8> {
    fixture(&format!("../stacks/{name}.tif"))
}

fn stack(bytes: &[u8]) -> Decoded {
    decode_stack(bytes, &Control::default()).unwrap().expect("it is a stack")
}

fn saved_again(content: &Content) -> Vec<u8> {
    encode(content, Format::Tiff, None).unwrap().bytes
}

fn description(bytes: &[u8]) -> String {
    let text = Directory::first(Source::Memory(bytes))
        .unwrap()
        .bytes(tag::DESCRIPTION)
        .unwrap_or_default();
    String::from_utf8(text.into()).unwrap()
}

/// The pixels to a unit across, and the number of that unit.
fn resolution(bytes: &[u8]) -> (f64, u64) {
    let directory = Directory::first(Source::Memory(bytes)).unwrap();
    let density = directory.reals(tag::X_RESOLUTION).next().unwrap();
    (density, directory.number(tag::RESOLUTION_UNIT).unwrap())
}

#[test]
fn stacks_open_unscaled_and_save_in_their_own_type() {
    let singles = Values::from((0..210_u8).map(f32::from).collect::<Vec<_>>());
    let doubles = Values::from((0..210_u8).map(f64::from).collect::<Vec<_>>());
    for (name, values, bits) in [
        ("imagej", &singles, 16),
        ("imagej-one-directory", &singles, 32),
        ("imagej-palette", &singles, 8),
        ("imagej-channels", &singles, 16),
        ("ome", &singles, 16),
        ("tifffile", &singles, 8),
        ("tifffile-big-tiles", &doubles, 32),
        ("tifffile-one-directory", &doubles, 64),
        ("tifffile-planes", &singles, 32),
        ("tifffile-level-planes", &singles, 16),
        ("twelve-bits", &singles, 12),
        ("white-at-zero", &singles, 8),
    ] {
        let shape = match name {
            "imagej-channels" => &[3, 2, 5, 7][..],
            "tifffile-planes" | "tifffile-level-planes" => &[2, 3, 5, 7],
            _ => &[6, 5, 7],
        };
        let (file, expected) = (stack_file(name), Array::new(shape, values.clone()).unwrap());
        let Decoded { content, format, .. } = stack(&file);
        assert_eq!((&content, format), (&expected.into(), Format::Tiff), "{name}");
        let output = saved_again(&content);
        assert_eq!(stack(&output).content, content, "{name}");
        assert_eq!(
            Directory::first(Source::Memory(&output)).unwrap().number(tag::BITS_PER_SAMPLE),
            Some(bits)
        );
        let model = |file| Directory::first(Source::Memory(file)).unwrap().number(tag::PHOTOMETRIC);
        assert_eq!(model(&output), model(&file), "{name}");
        assert_eq!(position(&output, b"PrivateWords"), None);
        assert_warns(&decode(&file).unwrap().warnings[..1], &["several pages"]);
    }
}

#[test]
fn values_that_the_integers_cannot_hold_are_saved_as_floats() {
    for value in [0.5, -1.0, 65_536.0, f64::NAN] {
        let mut content = stack(&stack_file("imagej")).content;
        content.set(9, value);
        assert_eq!(stack(&saved_again(&content)).content.get(9).to_bits(), value.to_bits());
    }
    // ImageJ reads no float64.
    let mut wide = stack(&stack_file("tifffile-big-tiles")).content;
    wide.set(9, 0.1);
    assert_eq!(stack(&saved_again(&wide)).content.get(9), f64::from(0.1_f32));
}

#[test]
fn the_pixel_size_and_the_axes_are_kept() {
    for (name, density, parts) in [
        ("imagej", (4.0, 1), &["images=6\n", "slices=6\n", "unit=um\n", "spacing=1.5\n"][..]),
        ("imagej-channels", (4.0, 1), &["channels=2\n", "slices=3\n"]),
        ("ome", (1.0, 1), &[r#"SizeZ="6""#, r#"PhysicalSizeZ="1.5""#, "&#181;m", "\"int16"]),
        ("tifffile", (40_000.0, 3), &["[6, 5, 7]"]),
    ] {
        let output = saved_again(&stack(&stack_file(name)).content);
        let text = description(&output);
        assert_eq!(resolution(&output), density, "{name}");
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    }
    let first_page = saved_again(&decode(&stack_file("imagej")).unwrap().content);
    assert_eq!(resolution(&first_page), (4.0, 1));
    assert!(
        description(&first_page).contains("unit=um")
            && !description(&first_page).contains("slices")
    );
}

#[test]
fn a_page_that_ome_does_not_list_is_filtered_too() {
    let mut misplaced = stack_file("ome");
    let at = position(&misplaced, br#"IFD="0""#).unwrap();
    misplaced[at + 5] = b'1';
    let frames = open(&misplaced, &Opening::default(), &Control::default()).unwrap().frames;
    assert_eq!(Vec::from_iter(frames.iter().map(Content::shape)), [vec![5, 5, 7], vec![5, 7]]);
}

#[test]
fn other_files_are_no_stacks() {
    for file in [
        stack_file("ome-positions"),
        stack_file("unequal"),
        stack_file("split-page"),
        fixture("deep.tif"),
        fixture("rgb.png"),
    ] {
        assert_eq!(decode_stack(&file, &Control::default()), Ok(None));
    }
}

#[test]
fn a_stack_that_is_cut_short_is_whole_or_refused() {
    for name in ["imagej", "imagej-one-directory", "ome", "tifffile", "tifffile-big-tiles"] {
        let file = stack_file(name);
        let whole = stack(&file).content;
        for length in 8..file.len() {
            if let Ok(document) = open(&file[..length], &Opening::default(), &Control::default()) {
                assert_eq!(document.frames, std::slice::from_ref(&whole), "{name} at {length}");
            }
        }
    }
}

#[test]
fn keeping_the_quality_leaves_a_tiff_uncompressed() {
    let compression = |name: &str, saving| {
        let file = saved_as(&image(&fixture(name)), saving).bytes;
        assert_eq!(image(&file), image(&fixture(name)));
        Directory::first(Source::Memory(&file)).unwrap().number(tag::COMPRESSION)
    };
    let (numbered, keeping) =
        (Saving::new(Format::Tiff).with_quality(90), Saving::new(Format::Tiff));
    assert_eq!(compression("deep.tif", keeping.clone()), Some(1));
    assert_eq!(
        (compression("deep.tif", numbered), compression("deep-deflate.tif", keeping)),
        (Some(8), Some(8))
    );
}
