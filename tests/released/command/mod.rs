//! The command. Its filters run on the CPU wherever the device is not the point, which is quicker.

mod flags;
mod reports;
mod runs;

use gpublur::Content;
use gpublur::file::{self, Format};
use serde_json::Value;

use crate::answers::{fixture, input};
use crate::shell::Shell;

/// A shell with each input of answers.json as a file of that name, and with these others.
pub fn shell_with(others: &[(&str, &[u8])]) -> Shell {
    let inputs = ["grey", "row", "colour", "alpha", "volume", "line", "gaps"].map(|name| {
        let content = input(name);
        let format = if content.as_image().is_some() { Format::Pnm } else { Format::Npy };
        (name, file::encode(&content, format, None).unwrap().bytes)
    });
    let fixtures = [
        "faces/head.png",
        "files/rgb.tif",
        "files/rgb-lossy.jpg",
        "files/rgb-lossy-tagged.jpg",
        "files/rgb-several.gif",
        "files/rgba-lossy.webp",
        "stacks/imagej.tif",
    ]
    .map(|path| (path.split_once('/').unwrap().1, fixture(path)));
    let own = inputs.iter().chain(&fixtures).map(|(name, bytes)| (*name, &bytes[..]));
    Shell::with(&own.chain(others.iter().copied()).collect::<Vec<_>>())
}

/// The file that a command line writes, and its report.
#[track_caller]
pub fn written(shell: &Shell, line: &str) -> (Vec<u8>, Value) {
    let backend = if line.contains("--backend") { "" } else { " --backend cpu" };
    let report = shell.reports(&format!("{line} -o out/ --force{backend}"), 0).remove(0);
    (shell.read(report["output"].as_str().unwrap()), report)
}

#[track_caller]
pub fn filtered(shell: &Shell, line: &str) -> Content {
    file::decode(&written(shell, line).0).unwrap().content
}
