//! Defines `cfg(bindings)`, which holds where the JavaScript bindings are built.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(bindings)");
    let is_wasm = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32");
    if is_wasm && env::var("CARGO_FEATURE_WEB").is_ok() {
        println!("cargo::rustc-cfg=bindings");
    }
}
