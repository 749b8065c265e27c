use super::*;

#[test]
fn levels_are_stretched_by_maxval() {
    assert_eq!(image(b"P2 1 1 15 15"), shallow(1, 1, &[255]));
    assert_eq!(image(b"P5 3 1 15\n\0\x01\x0f"), shallow(3, 1, &[0, 17, 255]));
    assert_eq!(image(b"P3 1 1 1000 0 500 1000"), deep(1, 3, &[0, 32768, 65535]));
    assert_eq!(image(b"P6 1 1 1000\n\0\0\x01\xf4\x03\xe8"), deep(1, 3, &[0, 32768, 65535]));
}

#[test]
fn untidy_files_read_like_clean_ones() {
    for file in [
        &b"P5\n2 1\n255\n\x0a\x20"[..],
        b"P5\r\n# made on Windows\r\n2 1\r\n255\r\n\x0a\x20",
        b"P5\r\n2 1\r\n255\r\n\x0a\x20\r\n",
        b"P5\r2 1\r255\r\x0a\x20",
        b"P5 2 1 255\r\n\x0a\x20",
        b"P5 2 1 255 \x0a\x20",
        b"P5 2 1 255 \n\x0a\x20",
        b"P5#a\n2#b\n\n1 255#c\n\x0a\x20",
        b"P5\n2 1\n255\n\x0a\x20\n",
        b"\xef\xbb\xbfP2\r\n2\t1\r\n255\r\n010 # left\r\n32 # right",
        b"P7\r\nWIDTH 2\r\nHEIGHT 1\r\n\r\n# note\r\nDEPTH 1\r\nMAXVAL 255\r\nENDHDR\r\n\x0a\x20",
    ] {
        assert_eq!(image(file), shallow(2, 1, &[10, 32]), "{}", file.escape_ascii());
    }
}

#[test]
fn one_is_black_in_pbm_and_white_in_pam() {
    let expected = shallow(3, 1, &[0, 255, 0, 255, 255, 0]);
    assert_eq!(image(b"P1 3 2 101\n0 0 1"), expected);
    assert_eq!(image(b"P4 3 2\n\xa0\x20"), expected);
    let pam = b"P7\nWIDTH 3\nHEIGHT 2\nDEPTH 1\nMAXVAL 1\nTUPLTYPE BLACKANDWHITE\nENDHDR\n\0\x01\0\x01\x01\0";
    assert_eq!(image(pam), expected);
}

#[test]
fn faults_are_named() {
    assert_refused(b"P2 2 1 255 7", "cut short");
    assert_refused(b"P5\r\n2 1\r\n255\r\n\x07", "cut short");
    assert_refused(b"P2 1 1 15 16", "16 is above the maxval 15");
    assert_refused(b"P2 1 1 0 0", "maxval is 0");
    assert_refused(b"P2 1 1 70000 0", "maxval is 70000");
    assert_refused(b"P2 -1 1 255 0", "“-1”");
    assert_refused(b"P2 0 1 255", "no pixels");
    assert_refused(b"P1 1 1 2", "neither 0 nor 1");
    assert_refused(b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 5\nMAXVAL 1\nENDHDR\n", "5 channels");
}

#[test]
fn the_variant_written_follows_the_channels() {
    let pam = b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nab";
    for (image, extension, bytes) in [
        (shallow(2, 1, b"ab"), "pgm", &b"P5\n2 1\n255\nab"[..]),
        (deep(1, 1, &[0x6162]), "pgm", b"P5\n1 1\n65535\nab"),
        (shallow(1, 3, b"abc"), "ppm", b"P6\n1 1\n255\nabc"),
        (shallow(1, 2, b"ab"), "pam", pam),
    ] {
        let output = saved(&image, Format::Pnm);
        assert_eq!((output.extension, &output.bytes[..]), (extension, bytes));
    }
}
