//! Defines `cfg(bindings)` for the npm package's main wasm, with `cfg(slim)` if it is to have
//! no codecs, and `cfg(heavy)` for its second one.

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
    if !is_wasm && env::var("CARGO_FEATURE_CLI").is_ok() {
        get_face_weights(&out.join("faces"))?;
    }
    Ok(())
}

/// Leaves `faces.bin` and its licence in `out`, for the command to hold. They are empty if they cannot
/// be had, and `--faces` then says how to name a copy.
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
