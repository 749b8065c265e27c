//! Files, folders and pipes, and the exit statuses.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use gpublur::file;

use super::shell_with;
use crate::answers::{assert_answer, fixture};
use crate::shell::Shell;

const MEDIAN: &str = "--filter median --radius 1 --backend cpu";

fn grey() -> Vec<u8> {
    shell_with(&[]).read("grey")
}

#[track_caller]
fn assert_median(file: &[u8]) {
    assert_answer(&file::decode(file).unwrap().content, "median");
}

#[test]
fn outputs_go_to_a_file_or_mirror_the_inputs_in_a_folder() {
    let grey = grey();
    let shell = Shell::with(&[
        ("in/a.pgm", &grey),
        ("in/sub/b.pgm", &grey),
        ("in/c.bmp", &fixture("files/rgb.bmp")),
        ("in/.hidden.pgm", &grey),
        ("in/notes.txt", b""),
    ]);
    for (paths, outputs) in [
        ("in/a.pgm -o one.png", "one.png"),
        ("in/a.pgm -o new/", "new/a.pgm"),
        ("in/sub/b.pgm -o new", "new/b.pgm"),
        ("in/a.pgm in/sub/b.pgm -o two", "two/a.pgm two/b.pgm"),
        ("in -o in/out", "in/out/a.pgm in/out/sub/b.pgm"),
        ("in -o in/out --force", "in/out/a.pgm"),
    ] {
        shell.run(&format!("{paths} {MEDIAN}"), 0);
        outputs.split(' ').for_each(|output| assert_median(&shell.read(output)));
    }
    assert_eq!(shell.list("in/out"), ["a.pgm", "c.png", "sub"]);
}

#[test]
fn a_pipe_carries_the_file_and_no_report() {
    let shell = shell_with(&[]);
    let piped = |line: &str| {
        let input = File::open(shell.0.path().join("grey")).unwrap();
        shell.command(&format!("{line} {MEDIAN}")).stdin(input).output().unwrap().stdout
    };
    piped("- -o out.pgm");
    assert_median(&shell.read("out.pgm"));
    for line in ["- --json --verify", "grey -o -"] {
        assert_eq!(piped(line), shell.read("out.pgm"), "{line}");
    }
}

#[test]
fn status_1_is_a_file_that_was_not_written() {
    let shell = shell_with(&[("a.pgm", &grey()), ("bad.png", b"text"), ("old.pgm", b"old")]);
    for paths in ["bad.png a.pgm -o out", "a.pgm -o a.pgm --force", "a.pgm -o old.pgm"] {
        shell.run(&format!("{paths} {MEDIAN}"), 1);
    }
    assert_median(&shell.read("out/a.pgm"));
    assert_eq!([shell.read("a.pgm"), shell.read("old.pgm")], [grey(), b"old".into()]);
    shell.run(&format!("a.pgm -o old.pgm --force {MEDIAN}"), 0);
    assert_median(&shell.read("old.pgm"));
}

#[test]
fn status_2_is_a_run_that_did_not_start() {
    let shell = shell_with(&[]);
    fs::create_dir(shell.0.path().join("empty")).unwrap();
    for line in ["grey --unknown", "grey --radius -1", "empty", "grey --device 99"] {
        shell.run(&format!("{line} -o out/"), 2);
    }
    assert!(shell.list("out").is_empty());
}

/// A shell reports that as 130.
#[cfg(unix)]
#[test]
fn an_interruption_ends_the_run() {
    let shell = shell_with(&[("a.pgm", &grey())]);
    // Nothing is ever written to this pipe, so the run cannot end by itself.
    let mut command = shell.command(&format!("a.pgm /dev/stdin -o out {MEDIAN}"));
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _open = child.stdin.take();
    while shell.list("out").is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&child.wait().unwrap()), Some(2));
    assert_median(&shell.read("out/a.pgm"));
}
