//! `wasm-bindgen --target web`, without the test runner and the web server that make the official
//! command take minutes to build.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, wasm, name, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("Usage: gpublur-bindgen WASM NAME FOLDER".into());
    };
    Bindgen::new()
        .input_path(wasm)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .generate(folder)?;
    Ok(())
}
