//! The command, as a shell runs it.

#![cfg(not(target_arch = "wasm32"))]

mod batch;
#[path = "../shell/mod.rs"]
mod shell;
#[cfg(unix)]
mod unix;
mod video;
mod work;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use gpublur::{Array, Content, Control, Values, file};
use shell::Shell;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const RAMP: &[u8] = b"P2 4 1 255  0 30 90 240\n";

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(FIXTURES).join(name)).unwrap()
}

fn npy(shape: &[usize], values: &[f32]) -> Vec<u8> {
    let array = Array::new(shape, values.to_vec()).unwrap().into();
    file::encode(&array, file::Format::Npy, None).unwrap().bytes
}

fn floats(content: Content) -> Vec<f32> {
    let Some(Values::F32(values)) = content.as_array().map(Array::values) else { panic!() };
    values.clone()
}

#[test]
fn each_option_is_a_flag() {
    let utf16: Vec<u8> = "\u{feff}1 0 0\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let regions = br##"[{"shape": "rectangle", "x": 1, "y": 0, "width": 2, "height": 1, "effect": "fill", "color": "#ffffff"}]"##;
    let shell = Shell::with(&[
        ("in.pgm", RAMP),
        ("left.txt", &utf16),
        ("right.npy", &npy(&[3], &[0.0, 0.0, 1.0])),
        (
            "typed.json",
            "// a key\r\n[{shape: “rectangle”, x: 1, y: 0, width: 2, height: 1, effect: 'fill',},]"
                .as_bytes(),
        ),
        ("regions.json", &[b"\xef\xbb\xbf", &regions[..]].concat()),
    ]);
    for (flags, levels) in [
        ("--filter box --radius 0,1 --edge nearest", [10, 40, 120, 190]),
        ("--filter box --radius 0,1 --edge constant --cval 30 --backend gpu", [20, 40, 120, 120]),
        ("--filter maximum --radius 1 --steps 2 --workers 0", [90, 240, 240, 240]),
        ("--filter motion --length 3 --angle -180 --edge nearest", [10, 40, 120, 190]),
        ("--filter unsharp --sigma .5 --amount 0 --backend serial", [0, 30, 90, 240]),
        ("--kernel -1_1 --normalize false", [0, 30, 60, 150]),
        ("--kernel left.txt --edge wrap", [240, 0, 30, 90]),
        ("--kernel right.npy --edge wrap", [30, 90, 240, 0]),
        ("--regions regions.json", [0, 255, 255, 240]),
        ("--regions typed.json", [0, 0, 0, 240]),
        ("--regions []", [0, 30, 90, 240]),
    ] {
        shell.says(&format!("in.pgm -o out.pgm --force --verify {flags}"), 0, "verified");
        assert!(shell.read("out.pgm").ends_with(&levels), "{flags}: {:?}", shell.read("out.pgm"));
    }
    shell.says("in.pgm -o small.png --max-side 2 --timings", 0, "kernel");
    assert_eq!(
        file::decode(&shell.read("small.png")).unwrap().content.as_image().unwrap().width(),
        2
    );
}

#[test]
fn a_grey_picture_keeps_negative_results_as_an_array() {
    let shell = Shell::with(&[("in.pgm", RAMP), ("colour.bmp", &fixture("files/rgb.bmp"))]);
    let flags = "--kernel 1_-1 --normalize false";
    shell.says(&format!("in.pgm -o cut.pgm {flags}"), 0, "Saved as TIFF");
    shell.run(&format!("in.pgm -o out/ --array {flags}"), 0);
    let whole = file::decode(&shell.read("out/in.tif")).unwrap().content;
    assert_eq!(floats(whole), [0.0, -30.0, -60.0, -150.0]);
    shell.says("colour.bmp -o slope.png --kernel 1_-1", 0, "--array");
    shell.run("colour.bmp -o out/ --array --kernel 1_-1", 0);
    let slopes = file::decode(&shell.read("out/colour.tif")).unwrap().content;
    assert_eq!(floats(slopes)[3..6], [-8.0, 0.0, 4.0]);
}

#[test]
fn an_array_has_the_numbers_that_its_file_stores() {
    let counting: Vec<f32> = (0..35_u8).map(f32::from).collect();
    for (name, file, expected) in [
        ("in.pgm", b"P2 3 1 4095 1 2047 4095\n".to_vec(), vec![1.0, 2047.0, 4095.0]),
        ("in.tif", fixture("stacks/white-at-zero-page.tif"), counting.clone()),
        ("in.tif", fixture("stacks/imagej-palette-page.tif"), counting),
    ] {
        let shell = Shell::with(&[(name, &file)]);
        shell.run(&format!("{name} -o out.npy --array --radius 0"), 0);
        assert_eq!(floats(file::decode(&shell.read("out.npy")).unwrap().content), expected);
    }
}

#[cfg(unix)]
#[test]
fn linked_folders_are_searched() {
    let shell = Shell::with(&[("in/a.pgm", RAMP), ("elsewhere/b.pgm", RAMP)]);
    for (target, link) in [("../elsewhere", "in/linked"), (".", "in/loop")] {
        std::os::unix::fs::symlink(target, shell.0.path().join(link)).unwrap();
    }
    shell.run("in -o out", 0);
    assert_eq!(
        [shell.list("out"), shell.list("out/linked")].concat(),
        ["a.pgm", "linked", "b.pgm"]
    );
}

#[test]
fn a_bad_command_line_is_refused_before_any_work() {
    let shell = Shell::with(&[("a.pgm", RAMP), ("b.pgm", RAMP), ("bad.json", b"[{\"shape\": 1}]")]);
    for (line, words) in [
        ("a.pgm", "-o"),
        ("a.pgm -o out.pgm --radius -1", "radius"),
        ("a.pgm -o out.pgm --filter mean", "one of manhattan"),
        ("a.pgm -o out.pgm --regions bad.json", "shape"),
        ("a.pgm -o out.pgm --regions none.json", "none.json"),
        ("a.pgm -o out.pgm --quality 0", "quality"),
        ("a.pgm -o out.pgm --device nothing", "“nothing”"),
        ("a.pgm -o out.bmp", ".bmp"),
        ("a.pgm -o out.png --format jpeg", "does not agree"),
        ("a.pgm b.pgm -o out.pgm", "folder"),
        ("a.pgm b.pgm -o -", "one file"),
    ] {
        shell.says(line, 2, words);
    }
    assert_eq!(shell.list("."), ["a.pgm", "b.pgm", "bad.json"]);
}

#[test]
fn no_input_is_replaced_and_no_output_without_force() {
    let shell = Shell::with(&[("in/a.pgm", RAMP), ("other/a.pgm", RAMP), ("old.pgm", b"old")]);
    for line in [
        "in/a.pgm -o other/../in/a.pgm --force",
        "in -o in --force",
        "other/a.pgm in/a.pgm -o in --force",
    ] {
        shell.says(line, 1, "is an input");
    }
    shell.says("in/a.pgm -o old.pgm", 1, "--force");
    assert_eq!((&shell.read("in/a.pgm")[..], &shell.read("old.pgm")[..]), (RAMP, &b"old"[..]));
    shell.run("in/a.pgm -o old.pgm --force", 0);
    assert!(shell.read("old.pgm").starts_with(b"P5"));
}

#[test]
fn one_bad_file_is_reported_and_the_rest_go_on() {
    let shell = Shell::with(&[
        ("in/a.PGM", RAMP),
        ("in/bad\n.png", b"text"),
        ("in/deeper/b.bmp", &fixture("files/rgb.bmp")),
        ("in/notes.txt", b""),
        ("in/.hidden.pgm", RAMP),
    ]);
    let reports = shell.reports("in missing.pgm -o in/out --verify", 1);
    let count = |key: &str| reports.iter().filter(|report| !report[key].is_null()).count();
    assert_eq!([count("input"), count("error"), count("output"), count("verify")], [6, 2, 2, 2]);
    assert_eq!(
        [shell.list("in/out"), shell.list("in/out/deeper")].concat(),
        ["a.PGM", "deeper", "b.png"]
    );
    shell.says("in -o in/out --force", 1, "in/bad\\n.png: error: The file is not an image");
    assert_eq!(shell.list("in/out"), ["a.PGM", "deeper"]);
}

#[test]
fn a_pipe_carries_only_the_file() {
    let mut command =
        Shell::with(&[]).command("- --filter median --radius 1 --nan ignore --json --verify");
    let command =
        command.current_dir(".").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(&npy(&[3], &[1.0, f32::NAN, 4.0])).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, npy(&[3], &[1.0, 2.5, 4.0]));
}

#[test]
fn stacks_and_animations_stay_whole() {
    let shell = Shell::with(&[("stack.tif", &fixture("stacks/imagej.tif"))]);
    shell.run("stack.tif -o out.tif --filter minimum --radius 1,0,0 --backend gpu", 0);
    let stack = file::decode_stack(&shell.read("out.tif"), &Control::default()).unwrap().unwrap();
    assert_eq!(floats(stack.content), (0..35_u8).chain(0..175).map(f32::from).collect::<Vec<_>>());
    assert!(shell.read("out.tif").windows(11).any(|part| part == b"spacing=1.5"));

    let frame = |level: u8| {
        let image = gpublur::Image::new(4, 4, 3, vec![level; 48]).unwrap();
        file::Frame { image, delay: std::time::Duration::from_millis(50) }
    };
    let animation = file::Animation { frames: vec![frame(9), frame(200)], plays: 0 };
    let gif = file::encode_animation(
        &animation,
        &file::Saving::new(file::Format::Gif),
        &Control::default(),
    );
    let shell = Shell::with(&[("in.gif", &gif.unwrap().bytes)]);
    shell.run("in.gif -o out.gif --sigma 2", 0);
    let output = file::decode_animation(&shell.read("out.gif"), &Control::default()).unwrap();
    assert_eq!(output.unwrap().animation, animation);
}

#[test]
fn faces_are_hidden_and_a_picture_without_one_is_unchanged() {
    let shell = Shell::with(&[("head.png", &fixture("faces/head.png")), ("ramp.pgm", RAMP)]);
    let reports = shell.reports("--faces=fill head.png -o hidden.ppm --verify", 0);
    let [face] = &reports[0]["faces"].as_array().unwrap()[..] else { panic!("{reports:?}") };
    let [x, y] = [["x", "width"], ["y", "height"]].map(|[start, side]| {
        (face[start].as_f64().unwrap() + face[side].as_f64().unwrap() / 2.0) as usize
    });
    let hidden = file::decode(&shell.read("hidden.ppm")).unwrap().content;
    let hidden = hidden.as_image().unwrap();
    let gpublur::Samples::U8(levels) = hidden.samples() else { panic!() };
    assert_eq!(levels[(y * hidden.width() + x) * hidden.channels()], 0);
    for (flags, is_weak) in
        [("--faces", false), ("--faces=pixelate", false), ("--faces --filter box --radius 1", true)]
    {
        let printed = shell.run(&format!("head.png -o hidden.ppm --force {flags}"), 0);
        assert_eq!(printed.contains("may stay recognisable"), is_weak, "{flags}");
    }
    shell.says("--faces=fill --min-score 0.99 head.png -o bare.png", 0, "No face was found");
    shell.says("--faces --min-score 50 head.png -o none.png", 2, "minScore must be from 0 to 1");
    shell.says("--faces ramp.pgm -o same.pgm", 0, "No face was found");
    assert!(shell.read("same.pgm").ends_with(&[0, 30, 90, 240]));
}

#[test]
fn secrets_go_through_a_work_file_and_no_word_of_theirs_is_written() {
    let line = concat!(env!("CARGO_MANIFEST_DIR"), "/target/test-models/line.png");
    let shell = Shell::with(&[("a.png", &std::fs::read(line).unwrap()), ("none/text.bin", b"")]);
    let direct = shell.reports("a.png --secrets -o direct.png", 0);
    assert!(!direct[0]["secrets"].as_array().unwrap().is_empty());
    shell.run("a.png --secrets --find work.json", 0);
    shell.run("a.png --regions work.json -o later.png", 0);
    assert!(shell.read("later.png") == shell.read("direct.png"));
    let work = String::from_utf8(shell.read("work.json")).unwrap();
    assert!(!format!("{work}{direct:?}").contains("KEY"));
    shell.says("a.png --text --models none -o no.png", 2, "Run python3 scripts/models");
}

#[test]
fn devices_are_chosen_by_number_or_name() {
    let shell = Shell::with(&[("in/a.pgm", RAMP), ("in/b.pgm", RAMP)]);
    let name = shell.reports("--devices", 0)[0]["gpus"][0]["name"].as_str().unwrap().to_owned();
    shell.says("--devices", 0, &format!("0  {name}"));
    let part = name.split([' ', ',']).next().unwrap().to_uppercase();
    for line in [
        "in/a.pgm -o out/ --device 0,0".into(),
        "in -o out --device 0,0".into(),
        format!("in -o out --device {part}"),
    ] {
        let reports = shell.reports(&format!("{line} --force --verify"), 0);
        assert!(!reports.is_empty() && reports.iter().all(|report| report["backend"] == "gpu"));
    }
}
