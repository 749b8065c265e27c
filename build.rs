//! Defines `cfg(bindings)` for the npm package's main wasm, with `cfg(slim)` if it is to have
//! no codecs, and `cfg(heavy)` for its second one. It also prepares the files that the crate holds.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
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
    if !is_wasm && env::var("CARGO_FEATURE_OWN_MODELS").is_ok() {
        get_models(&out.join("models"))?;
    }
    if env::var("CARGO_FEATURE_PYTHON").is_ok() {
        write_licences(&out)?;
    }
    Ok(())
}

/// What a script prints, if it succeeds.
fn run_python(arguments: &[&OsStr]) -> Option<Vec<u8>> {
    // Each system has its own name for Python.
    let run = |python| Command::new(python).args(arguments).stderr(Stdio::inherit()).output().ok();
    let mut runs = ["python3", "python", "py"].into_iter().filter_map(run);
    runs.find(|it| it.status.success()).map(|it| it.stdout)
}

/// Leaves the licences of all that is built in, for maturin to put in the wheel.
fn write_licences(out: &Path) -> io::Result<()> {
    let (target, models) = (env::var_os("TARGET").expect("cargo sets it"), out.join("models"));
    let title = "The detectors' models";
    let [script, feature, title] = ["scripts/licences.py", "python", title].map(OsStr::new);
    let text = run_python(&[script, feature, &target, title, models.as_ref()]);
    if text.is_none() {
        println!("cargo::warning=scripts/licences.py failed, so do not pass this wheel on");
    }
    fs::write(out.join("THIRD-PARTY-LICENSES.txt"), text.unwrap_or_default())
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

/// Leaves the detectors' models in `out`, and their licences in one file beside it, for the command or the
/// Python package to hold. A model that cannot be had is empty, and a search then says how to name a copy.
fn get_models(out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed=scripts/models");
    println!("cargo::rerun-if-env-changed=GPUBLUR_MODELS");
    fs::create_dir_all(out)?;
    run_python(&["-B".as_ref(), "scripts/models".as_ref(), out.as_ref()]);
    let mut licences = String::new();
    for name in ["faces", "text", "person"] {
        let file = out.join(name).with_extension("bin");
        if !fs::metadata(&file).is_ok_and(|it| it.len() > 0) {
            println!(
                "cargo::warning=The model {name}.bin could not be had. docs/hiding.md says how to get it"
            );
            fs::write(file, [])?;
        }
        licences += &fs::read_to_string(out.join(format!("LICENSE-{name}"))).unwrap_or_default();
    }
    fs::write(out.with_file_name("licences.txt"), licences)
}
