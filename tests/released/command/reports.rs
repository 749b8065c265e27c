//! What the command prints, and the devices that it runs on.

use gpublur::file;
use serde_json::{Value, json};

use super::{shell_with, written};
use crate::answers::assert_answer;

#[track_caller]
fn assert_numbers(object: &Value, keys: &str) {
    for key in keys.split(' ') {
        assert!(object[key].is_number(), "{key} in {object}");
    }
}

#[test]
fn a_line_of_json_keeps_its_fields() {
    let shell = shell_with(&[]);
    let (_, report) = written(&shell, "rgb-lossy-tagged.jpg --verify");
    assert_eq!(
        json!(["input", "output", "backend", "warnings"].map(|key| &report[key])),
        json!(["rgb-lossy-tagged.jpg", "out/rgb-lossy-tagged.jpg", "cpu", []])
    );
    assert!(report.get("error") == Some(&Value::Null) && report["algorithm"].is_string());
    assert!(report["removed"].as_array().unwrap().contains(&json!("GPS location")));
    let stages = "decode faces compile upload kernel readback verify encode total";
    assert_numbers(&report["timings"], stages);
    let verdict = &report["verify"];
    assert_numbers(verdict, "maxError rmsError tolerance checked total serial");
    assert!(verdict["passed"] == true && verdict["total"] == 209);

    let (_, report) = written(&shell, "alpha --format jpeg");
    assert!(report["warnings"][0].as_str().unwrap().contains("white"));
    let failed = shell.reports("missing.png -o out/ --backend cpu", 1).remove(0);
    assert!(failed.get("output") == Some(&Value::Null) && failed["error"].is_string());
}

#[test]
fn findings_go_to_the_output_and_warnings_to_the_error_stream() {
    let shell = shell_with(&[]);
    let line = "alpha -o out.jpg --backend cpu --verify --timings";
    let output = shell.command(line).output().unwrap();
    let [findings, warnings] =
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(["verified", "cpu", "total"].iter().all(|word| findings.contains(word)), "{findings}");
    assert!(warnings.contains("white") && !findings.contains("white"));
}

#[test]
fn help_lists_every_flag() {
    let shell = shell_with(&[]);
    let help = shell.run("--help", 0);
    let words: Vec<_> = help.split(|c: char| !c.is_alphabetic() && c != '-').collect();
    let flags = "output force verify timings json filter radius sigma amount length angle kernel \
        normalize edge cval nan steps faces face-weights face-licence regions overlap \
        clear-invisible grey light frames array format quality lossy max-side devices device \
        adapters backend workers help version";
    for flag in flags.split(' ') {
        assert!(words.contains(&&format!("--{flag}")[..]), "{flag}");
    }
    shell.says("-h", 0, "--output");
    for flag in ["--version", "-V"] {
        shell.says(flag, 0, env!("CARGO_PKG_VERSION"));
    }
}

#[test]
fn devices_are_listed_and_chosen() {
    let shell = shell_with(&[]);
    let devices = shell.reports("--devices", 0).remove(0);
    let gpu = &devices["gpus"][0];
    assert!(gpu["number"] == 0 && gpu["software"].is_boolean() && gpu["limits"].is_object());
    assert_numbers(&devices["cpu"], "threads");
    let name = gpu["name"].as_str().unwrap();
    shell.says("--devices", 0, name);

    let by_name = format!("--device {}", name.split([' ', ',']).next().unwrap().to_lowercase());
    let unasked = if gpu["software"] == true { "cpu" } else { "gpu" };
    for (flags, backend) in [
        ("--force", unasked),
        ("--backend auto", unasked),
        ("--backend gpu", "gpu"),
        ("--backend cpu --workers 1", "cpu"),
        ("--backend serial", "serial"),
        ("--device 0,0", "gpu"),
        ("--adapters 0", "gpu"),
        (&by_name, "gpu"),
    ] {
        let report = shell.reports(&format!("grey -o out.pgm --sigma 1 {flags}"), 0).remove(0);
        assert_eq!(report["backend"], backend, "{flags}");
        assert_answer(&file::decode(&shell.read("out.pgm")).unwrap().content, "gaussian");
        std::fs::remove_file(shell.0.path().join("out.pgm")).unwrap();
    }
}
