//! Defines `cfg(bindings)` for the npm package's main wasm, with `cfg(slim)` if it is to have no codecs,
//! and `cfg(heavy)` for its second one. It also copies the shaders without their comments and wide
//! indents, which would otherwise be a part of every download.

use std::path::Path;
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
    copy_code(Path::new("shaders"), Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")))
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
