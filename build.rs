//! Defines `cfg(bindings)` for the npm package's main wasm, with `cfg(slim)` if it is to have
//! no codecs, and `cfg(heavy)` for its second one. It also prepares the files that the crate holds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(bindings, heavy, slim)");
    let is_wasm = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32");
    if is_wasm && env::var("CARGO_FEATURE_WEB").is_ok() {
        let is_heavy = env::var("CARGO_FEATURE_WEB_HEAVY").is_ok();
        println!("cargo::rustc-cfg={}", if is_heavy { "heavy" } else { "bindings" });
        if env::var("CARGO_FEATURE_WEB_SLIM").is_ok() {
            println!("cargo::rustc-cfg=slim");
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=shaders");
    copy_without_comments("shaders".as_ref(), &out.join("shaders"))?;
    if !is_wasm
        && ["CARGO_FEATURE_CLI", "CARGO_FEATURE_PYTHON"].iter().any(|it| env::var(it).is_ok())
    {
        get_face_weights(&out.join("faces"))?;
    }
    Ok(())
}

/// A visitor would download the shaders' comments. Their lines stay, so that an error's line number holds.
fn copy_without_comments(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy_without_comments(&from.join(&name), &to.join(&name))
        });
    }
    if from.extension().is_none_or(|it| it != "wgsl") {
        return Ok(());
    }
    let text = fs::read_to_string(from)?;
    let code = text.lines().map(|line| match line.trim_start() {
        comment if comment.starts_with("//") => "",
        // A loop that is to be unrolled ends at its own indent, so one space of every four stays.
        code => &line[(line.len() - code.len()) / 4 * 3..],
    });
    fs::write(to, Vec::from_iter(code).join("\n") + "\n")
}

/// Leaves `faces.bin` and its licence in `out`, for the command or the Python package to hold. They are
/// empty if they cannot be had, and a search for faces then says how to name a copy.
fn get_face_weights(out: &Path) -> io::Result<()> {
    let ready = Path::new("target/faces");
    fs::create_dir_all(out)?;
    if !ready.join("faces.bin").exists() {
        // Each system has its own name for Python.
        let fetch = |python| Command::new(python).arg("scripts/face_weights.py").arg(out).status();
        if ["python3", "python", "py"].into_iter().any(|it| fetch(it).is_ok_and(|it| it.success()))
        {
            return Ok(());
        }
        println!(
            "cargo::warning=scripts/face_weights.py failed, so --faces will need --face-weights"
        );
        // A file that does not exist always counts as changed, so the next build tries again.
        println!("cargo::rerun-if-changed={}", out.join("missing").display());
    }
    (["faces.bin", "LICENSE"].into_iter()).try_for_each(|name| {
        fs::write(out.join(name), fs::read(ready.join(name)).unwrap_or_default())
    })
}
