//! Converts a file without filtering it: `cargo run --example convert -- INPUT FORMAT OUTPUT`.
//!
//! `scripts/check-images` sees what the decoders and encoders do through this program.

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use gpublur::file;

fn convert(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let [input, format, output] = arguments else {
        return Err("Usage: convert INPUT png|jpeg|webp|tiff|pnm|npy OUTPUT".into());
    };
    let format = serde_json::from_value(format.as_str().into())?;
    let decoded = file::decode(&fs::read(input)?)?;
    let encoded = file::encode(&decoded.content, format, None)?;
    fs::write(output, encoded.bytes)?;
    for warning in decoded.warnings.iter().chain(&encoded.warnings) {
        println!("{warning}");
    }
    if !decoded.removed.is_empty() {
        println!("Removed: {}.", decoded.removed.join(", "));
    }
    Ok(())
}

fn main() -> ExitCode {
    match convert(&env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
