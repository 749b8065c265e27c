use super::*;
use crate::data::array::{Array, Values};
use crate::file::source::Source;

/// A TIFF of one row of pixels in one strip. `more` comes first, so it can replace the other tags.
fn strip(width: u32, model: u32, bits: &[u32], more: &[(u16, &[u32])], data: &[u8]) -> Vec<u8> {
    let usual: [(u16, &[u32]); 7] = [
        (256, &[width]),
        (257, &[1]),
        (258, bits),
        (262, &[model]),
        (273, &[8]),
        (277, &[bits.len() as u32]),
        (279, &[data.len() as u32]),
    ];
    tiff_of(&[more, &usual].concat(), data)
}

#[test]
fn premultiplied_alpha_is_undone_once() {
    let data = [51, 17, 0, 51, 0, 0, 0, 0];
    let file = |kind| strip(2, 2, &[8; 4], &[(338, &[kind])], &data);
    assert_eq!(image(&file(1)), shallow(2, 4, &[255, 85, 0, 51, 0, 0, 0, 0]));
    assert_eq!(image(&file(2)), shallow(2, 4, &data));
    let grey = strip(1, 1, &[16; 2], &[(338, &[1])], &[0x10, 0, 0x50, 0]);
    assert_eq!(image(&grey), deep(1, 2, &[13107, 0x5000]));
}

#[test]
fn a_single_picture_drops_an_extra_channel_that_is_not_alpha() {
    let file = strip(1, 2, &[8; 4], &[(338, &[0])], &[1, 2, 3, 4]);
    assert_eq!(image(&file), shallow(1, 3, &[1, 2, 3]));
    assert_warns(&decode(&file).unwrap().warnings, &["dropped"]);
}

#[test]
fn packed_samples_are_stretched() {
    assert_eq!(image(&strip(3, 1, &[4], &[], &[0x01, 0xf0])), shallow(3, 1, &[0, 17, 255]));
    assert_eq!(image(&strip(3, 0, &[2], &[], &[0b0001_1100])), shallow(3, 1, &[255, 170, 0]));
    assert_eq!(image(&strip(2, 1, &[12], &[], &[0xff, 0xf5, 0x55])), deep(2, 1, &[65535, 21845]));
}

#[test]
fn a_palette_may_be_widened_in_any_way() {
    for factor in [1, 256, 257] {
        let palette = [10, 255, 20, 0, 30, 128].map(|level| level * factor);
        let file = strip(2, 3, &[1], &[(320, &palette)], &[0b1000_0000]);
        assert_eq!(image(&file), shallow(2, 3, &[255, 0, 128, 10, 20, 30]));
    }
}

#[test]
fn black_ink_darkens_cmyk() {
    assert_eq!(
        image(&strip(1, 5, &[8; 4], &[], &[0, 255, 51, 102])),
        shallow(1, 3, &[153, 0, 122])
    );
}

#[test]
fn planar_tiles_are_joined_and_their_padding_is_cut() {
    let grey = [[1, 2, 4, 5], [3, 0, 6, 0], [7, 8, 0, 0], [9, 0, 0, 0]].concat();
    let alpha: Vec<u8> = grey.iter().map(|level| level + 100).collect();
    let tags: [(u16, &[u32]); 7] = [
        (257, &[3]),
        (284, &[2]),
        (322, &[2]),
        (323, &[2]),
        (324, &[8, 12, 16, 20, 24, 28, 32, 36]),
        (325, &[4; 8]),
        (338, &[2]),
    ];
    let expected: Vec<u8> = (1..=9).flat_map(|level| [level, level + 100]).collect();
    assert_eq!(
        image(&strip(3, 1, &[8; 2], &tags, &[grey, alpha].concat())),
        shallow(3, 2, &expected)
    );
}

#[test]
fn a_strip_may_claim_more_rows_than_there_are() {
    assert_eq!(image(&strip(1, 1, &[8], &[(278, &[u32::MAX])], &[7])), shallow(1, 1, &[7]));
}

#[test]
fn a_directory_chain_that_loops_ends() {
    let mut file = strip(1, 1, &[8], &[], &[7]);
    *file.last_mut().unwrap() = 9;
    assert_eq!(image(&file), shallow(1, 1, &[7]));
}

#[test]
fn what_cannot_be_read_is_named() {
    assert_refused(&strip(1, 1, &[12], &[(339, &[2])], &[0; 2]), "12-bit signed integer samples");
    assert_refused(&strip(1, 8, &[8; 3], &[], &[0; 3]), "Lab colour");
    assert_refused(&strip(1, 1, &[8], &[(259, &[34925])], &[0]), "LZMA compression");
    assert_refused(&strip(1, 1, &[8], &[(50706, &[1])], &[0]), "camera raw");
    let wide_tiles: [(u16, &[u32]); 3] = [(257, &[1000]), (322, &[1 << 27]), (323, &[1])];
    assert_refused(&strip(1, 1, &[8], &wide_tiles, &[0]), "its tiles are 134217728×1");
    assert_refused(&strip(2, 1, &[8], &[], &[0]), "does not hold all of its pixels");
    assert_refused(&strip(60_000, 1, &[8], &[(257, &[60_000])], &[0]), "limit is 250 megapixels");
}

#[test]
fn half_a_compressed_strip_is_refused() {
    for name in
        ["rgb-packbits", "rgb-lzw", "deep-deflate", "bilevel-group3", "bilevel-group4", "rgb-lossy"]
    {
        let mut file = fixture(&format!("{name}.tif"));
        let directory = crate::file::ifd::Directory::first(Source::Memory(&file)).unwrap();
        let half = (directory.number(279).unwrap() as u16 / 2).to_le_bytes();
        let place = directory.bytes(279).unwrap().as_ptr().addr() - file.as_ptr().addr();
        file[place..][..2].copy_from_slice(&half);
        assert_refused(&file, "The TIFF file is");
    }
}

#[test]
fn a_size_that_would_take_too_much_memory_is_refused_by_its_limit() {
    assert_refused(&strip(200_000_000, 1, &[8], &[], &[0]), "16 million pixels a side");
    let rows = |height| strip(1, 1, &[8], &[(257, &[height]), (278, &[1])], &[0]);
    assert_refused(&rows(140_000_000), "16 million pixels a side");
    assert_refused(&rows(4_000_001), "4000001 strips or tiles; the limit is 4 million");
}

#[test]
fn strips_that_share_their_bytes_are_read_only_as_far_as_they_need() {
    let (rows, shared) = (120_000, [0b1110_0000; 100_000]);
    let (offsets, lengths) = (vec![8; rows], vec![shared.len() as u32; rows]);
    let tags: [(u16, &[u32]); 5] =
        [(257, &[rows as u32]), (266, &[2]), (273, &offsets), (278, &[1]), (279, &lengths)];
    assert_eq!(image(&strip(1, 1, &[8], &tags, &shared)), shallow(1, 1, &vec![7; rows]));
}

#[test]
fn ycbcr_follows_its_reference_black_and_white() {
    let tags: [(u16, &[u32]); 2] = [(530, &[1, 1]), (532, &[16, 235, 128, 240, 128, 240])];
    let black_white_red = [16, 128, 128, 235, 128, 128, 81, 90, 240];
    let found = image(&strip(3, 6, &[8; 3], &tags, &black_white_red));
    assert!(distance(&found, &shallow(3, 3, &[0, 0, 0, 255, 255, 255, 255, 0, 0])) <= 1);
}

#[test]
fn an_imagej_stack_with_one_directory_gets_the_warning_about_pages() {
    for (count, words) in [(b'5', &["pages"][..]), (b'1', &[])] {
        let text = [&b"ImageJ=1.54\nimages="[..], &[count], b"\nabc"].concat();
        let (fours, _) = text.as_chunks();
        let longs: Vec<u32> = fours.iter().map(|&four| u32::from_be_bytes(four)).collect();
        assert_warns(
            &decode(&strip(1, 1, &[8], &[(270, &longs)], &[7; 5])).unwrap().warnings,
            words,
        );
    }
}

#[test]
fn grey_floats_and_signed_or_wide_integers_are_arrays_and_save_as_tiff() {
    let singles = Values::from((-100..109_i16).map(f32::from).collect::<Vec<_>>());
    let doubles = Values::from((-100..109_i16).map(f64::from).collect::<Vec<_>>());
    for (name, values) in [
        ("f32", &singles),
        ("f32-predicted", &singles),
        ("i16", &singles),
        ("f64", &doubles),
        ("i32", &doubles),
    ] {
        let Decoded { content, format, .. } =
            decode(&fixture(&format!("plane-{name}.tif"))).unwrap();
        assert_eq!(content, Array::new(&[11, 19], values.clone()).unwrap().into(), "{name}");
        let output = encode(&content, format, None).unwrap();
        assert_eq!((output.extension, decode(&output.bytes).unwrap().content), ("tif", content));
    }
    let widest = decode(&strip(1, 1, &[32], &[], &[0xff; 4])).unwrap().content;
    assert_eq!(widest, Array::new(&[1, 1], vec![4_294_967_295.0_f64]).unwrap().into());
}
