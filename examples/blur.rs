//! Lists the adapters, blurs `input.pgm`, verifies the result and writes `output.pgm`.
//!
//! `cargo run --release --example blur`

use gpublur::{Engine, Options, Stencil, file};

#[pollster::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    for adapter in gpublur::adapters().await {
        println!("Adapter: {}{}", adapter.name, if adapter.software { " (software)" } else { "" });
    }

    let input =
        file::decode(&std::fs::read("input.pgm").map_err(|error| format!("input.pgm: {error}"))?)?;
    let options = Options::from(Stencil::manhattan(5)?);
    let output = Engine::auto().await.filter(&input.content, &options).await?;
    let report = &output.report;
    println!(
        "Ran {} on {:?}, in milliseconds: {:.2?}",
        report.algorithm, report.backend, report.timings
    );

    let verdict = output.verify(&input.content, &options).await?;
    println!(
        "Largest error: {} of {} allowed. Serial: {:.2} ms",
        verdict.max_error, verdict.tolerance, verdict.serial
    );
    if !verdict.passed {
        return Err("the result differs from the serial reference".into());
    }

    std::fs::write("output.pgm", file::encode(&output.content, file::Format::Pnm, None)?.bytes)?;
    Ok(())
}
