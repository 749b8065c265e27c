//! Puts a shader together from its files: constants in front, and marked loops written out.

use std::fmt::Write;

/// The text of files in `shaders/`.
macro_rules! files {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl"))),+)
    };
}
pub(super) use files;

const MARK: &str = "{ // unroll";

/// A whole shader. A loop's bound may be a number or one of the `constants`.
pub fn assemble(constants: &[(&str, usize)], text: &str) -> String {
    let mut shader = String::from(files!("dispatch"));
    for (name, value) in constants {
        let _ = writeln!(shader, "const {name} = {value};");
    }
    unroll(&text.lines().collect::<Vec<_>>(), constants, &mut shader);
    shader
}

/// Copies lines, but writes out each `for (var i = A; i < B; i++) { // unroll`. Such a loop ends at
/// the next brace with its own indent.
fn unroll(mut lines: &[&str], constants: &[(&str, usize)], shader: &mut String) {
    while let Some((line, rest)) = lines.split_first() {
        lines = rest;
        let code = line.trim_start();
        if !code.ends_with(MARK) {
            if !code.starts_with("//") {
                let _ = writeln!(shader, "{code}");
            }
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
