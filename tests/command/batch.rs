//! A batch can be audited and resumed.

use serde_json::{Value, json};

use crate::shell::Shell;
use crate::{RAMP, fixture};

/// By `sha256sum`.
const RAMP_SHA256: &str = "d1e26b1bf6006c6c5e7df5767ce4cc51b7a88d285f7a4da681bd4d0304321aa0";

pub fn line_of<'a>(reports: &'a [Value], input: &str) -> &'a Value {
    let [line] = &Vec::from_iter(reports.iter().filter(|it| it["input"] == input))[..] else {
        panic!("{input} in {reports:#?}")
    };
    line
}

#[test]
fn every_file_has_a_line_and_an_unwritten_picture_or_clip_fails_the_run() {
    let shell = Shell::with(&[
        ("in/a.pgm", RAMP),
        ("in/no-extension", RAMP),
        ("in/.git/b.pgm", RAMP),
        ("in/out/old.pgm", RAMP),
        ("in/code.mts", b"let x = 1;\n"),
        ("in/empty.MOV", b""),
        ("in/layers.psd", b"8BPS\0\x01"),
    ]);
    let reports = shell.reports("in -o in/out --radius 0", 1);
    assert_eq!(reports.len(), 7);
    for (input, key, words) in [
        ("in/a.pgm", "output", "in/out/a.pgm"),
        ("in/no-extension", "output", "in/out/no-extension.pgm"),
        ("in/.git/b.pgm", "skipped", "hidden"),
        ("in/out/old.pgm", "skipped", "output folder"),
        ("in/code.mts", "skipped", "no picture"),
        ("in/empty.MOV", "error", "cut short"),
        ("in/layers.psd", "error", "Photoshop"),
    ] {
        let line = line_of(&reports, input);
        let given = ["output", "skipped", "error"].into_iter().filter(|&it| !line[it].is_null());
        assert!(given.eq([key]) && line[key].as_str().unwrap().contains(words), "{line}");
    }
}

#[test]
fn a_line_says_what_made_the_output() {
    let shell = Shell::with(&[("a.pgm", RAMP)]);
    let line = shell.reports("a.pgm -o b.pgm --faces=fill --min-score 0.4", 0).remove(0);
    assert_eq!(
        json!([
            line["version"],
            line["options"]["faces"],
            line["model"]["name"],
            line["inputSha256"]
        ]),
        json!([env!("CARGO_PKG_VERSION"), { "effect": "fill", "minScore": 0.4 }, "YuNet", RAMP_SHA256])
    );
    let again = shell.reports("b.pgm -o c.png", 0).remove(0);
    assert!(line["outputSha256"] == again["inputSha256"] && line["outputSha256"] != RAMP_SHA256);
    assert!(line["model"]["sha256"].as_str().unwrap().len() == 64 && again["model"].is_null());
}

#[test]
fn inputs_of_one_stem_get_distinct_names_and_a_run_resumes() {
    let (bmp, png) = (fixture("files/rgb.bmp"), fixture("faces/head.png"));
    let shell = Shell::with(&[
        ("a/scan.bmp", &bmp),
        ("a/scan.png", &png),
        ("a/lone.bmp", &bmp),
        ("b/scan.png", &png),
    ]);
    let names = ["lone.png", "scan-2.png", "scan.bmp.png", "scan.png"];
    shell.run("a b -o out --radius 1", 0);
    assert_eq!(shell.list("out"), names);

    let first = shell.read("out/scan.png");
    std::fs::remove_file(shell.0.path().join("out/scan.bmp.png")).unwrap();
    shell.says("a b -o out --radius 2", 1, "--resume");
    std::fs::remove_file(shell.0.path().join("out/scan.bmp.png")).unwrap();
    let reports = shell.reports("a b -o out --radius 2 --resume", 0);
    let written = reports.iter().filter(|it| it["skipped"].is_null());
    assert_eq!(Vec::from_iter(written.map(|it| &it["input"])), ["a/scan.bmp"]);
    assert!(reports.iter().all(|it| it["output"].is_string() && it["outputSha256"].is_string()));
    assert_eq!(
        (shell.list("out"), shell.read("out/scan.png")),
        (names.map(String::from).into(), first)
    );
    // `lone.png` is the result of a file that has lost the name to a newcomer.
    std::thread::sleep(std::time::Duration::from_millis(20));
    std::fs::write(shell.0.path().join("a/lone.png"), &png).unwrap();
    shell.says("a b -o out --resume", 1, "lone.png: error: The output out/lone.png is older");
    // An input is no finished output.
    shell.says("b -o b --resume", 1, "is an input");
}
