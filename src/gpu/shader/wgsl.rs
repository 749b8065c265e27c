//! Puts a shader together from its files.
//!
//! WGSL has no imports and no unrolling, so two things are added here. `#import name` brings in
//! `shaders/shared/name.wgsl`, once however often it is named. A loop marked `// unroll` is written
//! out, so that the arrays it indexes stay in registers. Names in capitals that a file does not
//! define are constants that its Rust caller supplies.

use std::fmt::Write;

/// The text of a file in `shaders/`, whose comments `build.rs` has left out.
macro_rules! shader_file {
    ($($path:literal),+) => {
        include_str!(concat!(env!("OUT_DIR"), "/shaders/", $($path),+, ".wgsl"))
    };
}
pub(super) use shader_file;

macro_rules! by_name {
    ($($name:literal),+) => { &[$(($name, shader_file!("shared/", $name))),+] };
}

const SHARED: &[(&str, &str)] = by_name!(
    "band", "blocks", "dft", "dispatch", "fft", "fft_back", "frame", "grid", "input", "mask",
    "pixels", "planes", "rank", "raster", "store", "tiles", "wide"
);

const MARK: &str = "{ // unroll";

/// A whole shader. A loop's bound may be a number or one of the `constants`.
pub fn assemble(constants: &[(&str, usize)], entry: &'static str) -> String {
    let (mut shader, mut lines) = (String::new(), Vec::new());
    for (name, value) in constants {
        let _ = writeln!(shader, "const {name} = {value};");
    }
    gather(entry, &mut Vec::new(), &mut lines);
    unroll(&lines, constants, &mut shader);
    shader
}

/// Adds a file's lines, with those of each import that is not yet `imported` in its place.
fn gather(text: &'static str, imported: &mut Vec<&'static str>, lines: &mut Vec<&'static str>) {
    for line in text.lines() {
        match line.strip_prefix("#import ") {
            None => lines.push(line),
            Some(name) if imported.contains(&name) => {}
            Some(name) => {
                imported.push(name);
                let file = SHARED.iter().find(|(shared, _)| *shared == name);
                gather(file.expect("an import names a shared file").1, imported, lines);
            }
        }
    }
}

/// Copies lines, but writes out each `for (var i = A; i < B; i++) { // unroll`. Such a loop ends at
/// the next brace with its own indent.
fn unroll(mut lines: &[&str], constants: &[(&str, usize)], shader: &mut String) {
    while let Some((line, rest)) = lines.split_first() {
        lines = rest;
        let code = line.trim_start();
        if !code.ends_with(MARK) {
            let _ = writeln!(shader, "{line}");
            continue;
        }
        let words: Vec<&str> = code.split([' ', ';']).filter(|word| !word.is_empty()).collect();
        let (counter, first, end) = (words[2], words[4], words[7]);
        let value = |word: &str| match constants.iter().find(|(name, _)| *name == word) {
            Some(&(_, value)) => value,
            None => word
                .trim_end_matches('u')
                .parse()
                .expect("a loop's bound is a number or a constant"),
        };
        let closing = format!("{}}}", &line[..line.len() - code.len()]);
        let length = rest.iter().position(|line| *line == closing).expect("a loop has an end");
        let suffix = if first.ends_with('u') { "u" } else { "i" };
        for count in value(first)..value(end) {
            let _ = writeln!(shader, "{{ const {counter} = {count}{suffix};");
            unroll(&rest[..length], constants, shader);
            shader.push_str("}\n");
        }
        lines = &rest[length + 1..];
    }
}
