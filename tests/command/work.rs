//! `--find` writes a work file, and `--regions` applies one. tests/page/review.spec.js has the page between.

use serde_json::{Value, json};

use crate::batch::line_of;
use crate::shell::Shell;
use crate::{RAMP, fixture};

fn work_in(shell: &Shell) -> Value {
    serde_json::from_slice(&shell.read("work.json")).unwrap()
}

#[test]
fn a_search_that_is_applied_later_hides_what_one_run_does() {
    let shell =
        Shell::with(&[("in/it’s/head.png", &fixture("faces/head.png")), ("in/ramp.pgm", RAMP)]);
    for effect in [
        "--faces",
        "--faces=pixelate",
        r##"--faces={"effect":"fill","color":"#102030","feather":4}"##,
    ] {
        shell.run(&format!("in {effect} -o direct --force"), 0);
        shell.run(&format!("in {effect} --find work.json --force"), 0);
        shell.says("in --regions work.json -o later --force", 0, "nothing is hidden");
        assert!(
            shell.read("later/it’s/head.png") == shell.read("direct/it’s/head.png"),
            "{effect}"
        );
    }
    assert_eq!(work_in(&shell)["files"][0]["name"], "it’s/head.png");
    shell.says("in --faces --sigma 9 --find other.json", 2, "size that suits");
}

#[test]
fn a_file_that_was_not_searched_is_not_written_and_a_search_resumes() {
    let shell = Shell::with(&[("in/a.pgm", RAMP)]);
    shell.run("in --faces --find work.json", 0);
    std::fs::write(shell.0.path().join("in/head.png"), fixture("faces/head.png")).unwrap();
    shell.says("in --regions work.json -o out", 1, "head.png: error: The work file has no entry");
    assert_eq!(shell.list("out"), ["a.pgm"]);

    shell.says("in --faces --find work.json", 2, "--resume");
    shell.says("in --faces --find in/a.pgm --force", 2, "is an input");
    let reports = shell.reports("in --faces --find work.json --resume", 0);
    assert!(line_of(&reports, "in/a.pgm")["skipped"].is_string());
    assert_eq!(work_in(&shell)["files"].as_array().unwrap().len(), 2);
    let reports = shell.reports("in --regions work.json -o out --resume", 0);
    assert_eq!(line_of(&reports, "in/head.png")["work"]["path"], "work.json");
}

#[test]
fn copies_that_no_name_tells_apart_get_the_regions_of_all() {
    let shell = Shell::with(&[("in/a/x.pgm", RAMP), ("in/b/x.pgm", RAMP)]);
    shell.run("in --faces --find work.json", 0);
    let mut work = work_in(&shell);
    let apply = |work: &Value| {
        std::fs::write(shell.0.path().join("work.json"), work.to_string()).unwrap();
        shell.run("in -o out --force --regions work.json", 0);
        ["a", "b"].map(|it| *shell.read(&format!("out/{it}/x.pgm")).last_chunk::<3>().unwrap())
    };
    for (copy, x) in [(0, 1), (1, 3)] {
        let outline = json!({ "shape": "rectangle", "x": x, "y": 0, "width": 1, "height": 1 });
        work["files"][copy]["regions"] = json!([{ "outline": outline, "effect": "fill" }]);
    }
    assert_eq!(apply(&work), [[0, 90, 240], [30, 90, 0]]);
    (0..2).for_each(|copy| work["files"][copy]["name"] = "x.pgm".into());
    assert_eq!(apply(&work), [[0, 90, 0]; 2]);

    let keys = json!([{ "frame": 0, "outline": work["files"][0]["regions"][0]["outline"] }]);
    work["files"][0]["regions"] = json!([{ "track": { "first": 0, "last": null, "keys": keys } }]);
    work["files"][0]["frameCount"] = 7.into();
    std::fs::write(shell.0.path().join("work.json"), work.to_string()).unwrap();
    shell.says("in -o out --force --regions work.json", 1, "made on 7 frames");
}

#[test]
fn a_work_file_with_a_fault_is_refused_by_its_cause() {
    let shell = Shell::with(&[("a.pgm", RAMP)]);
    shell.run("a.pgm --faces --find work.json", 0);
    let outline = json!({ "shape": "rectangle", "x": 1, "y": 0, "width": 2, "height": 1 });
    let apply = |version: u8, region: Value, status, words| {
        let mut work = work_in(&shell);
        (work["v"], work["files"][0]["regions"]) = (version.into(), json!([region]));
        // As Notepad saves it.
        let text =
            Vec::from_iter(format!("\u{feff}{work:#}").encode_utf16().flat_map(u16::to_le_bytes));
        std::fs::write(shell.0.path().join("typed.json"), text).unwrap();
        shell.says("a.pgm -o b.pgm --force --regions typed.json", status, words);
    };
    apply(1, json!({ "outline": outline, "effect": "fill" }), 0, "");
    assert!(shell.read("b.pgm").ends_with(&[0, 0, 0, 240]));
    apply(2, json!({ "outline": outline }), 2, "version 2");
    apply(1, json!({ "outline": outline, "efect": "fill" }), 2, "efect");
    apply(1, json!({ "outline": outline, "kept": true }), 2, "Only a face");
    apply(1, json!({ "effect": "fill" }), 2, "one of outline");
    let track = json!({ "first": 5, "last": null, "keys": [{ "frame": 5, "outline": outline }] });
    apply(1, json!({ "track": track }), 1, "frame 5");
}
