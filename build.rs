//! Defines `cfg(bindings)` for the npm package's main wasm, with `cfg(slim)` if it is to have
//! no codecs, `cfg(heavy)` for its second one, and `cfg(command)` for the command. It also
//! copies the shaders without their comments and wide indents, which would otherwise be a part of every download.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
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
    copy_code(Path::new("shaders"), &out)
}

/// Leaves `faces.bin` and its licence in `out`, for the command to hold. They are empty if they cannot
/// be had, and `--faces` then says how to name a copy.
fn get_face_weights(out: &Path) -> io::Result<()> {
    let ready = Path::new("target/faces");
    fs::create_dir_all(out)?;
    if !ready.join("faces.bin").exists() {
        let status = Command::new("bash").arg("scripts/face-weights").arg(out).status();
        if status.is_ok_and(|status| status.success()) {
            return Ok(());
        }
        println!("cargo::warning=scripts/face-weights failed, so --faces will need --face-weights");
    }
    (["faces.bin", "LICENSE"].into_iter()).try_for_each(|name| {
        fs::write(out.join(name), fs::read(ready.join(name)).unwrap_or_default())
    })
}

fn copy_code(path: &Path, out: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::create_dir_all(out.join(path))?;
        return fs::read_dir(path)?.try_for_each(|entry| copy_code(&entry?.path(), out));
    }
    if path.extension().is_none_or(|extension| extension != "wgsl") {
        return Ok(());
    }
    let text = fs::read_to_string(path)?;
    let code = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//"));
    fs::write(out.join(path), code.collect::<String>().replace("    ", "\t"))
}
