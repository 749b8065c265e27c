//! Hides faces and boxes in a file, and prints each warning after its code.
//!
//!     cargo run --example hide INPUT OUTPUT [faces] [LEFT,TOP,WIDTH,HEIGHT[,SIGMA]]...
//!
//! For `faces`, run `scripts/face-weights` first.

use std::error::Error;
use std::{env, fs};

use gpublur::{Control, Effect, Engine, FaceWeights, Job, Region, Shape, Stencil};

fn region(word: &str) -> Result<Region, Box<dyn Error>> {
    let numbers = word.split(',').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    let (sides, sigma) = numbers.split_first_chunk().ok_or("A box needs four numbers.")?;
    // With no stencil, the blur suits the size of the box.
    let stencil = sigma.first().map(|&sigma| Stencil::gaussian(sigma)).transpose()?;
    Ok(Region::new(Shape::Rectangle(*sides), Effect::Blur(stencil))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output, words @ ..] = &Vec::from_iter(env::args())[..] else {
        return Err("Name an input and an output.".into());
    };
    let (faces, boxes): (Vec<_>, Vec<_>) = words.iter().partition(|&word| word == "faces");
    let regions = boxes.into_iter().map(|word| region(word)).collect::<Result<Vec<_>, _>>()?;
    let mut job = Job::hiding(regions);
    if !faces.is_empty() {
        let weights = FaceWeights::from_bytes(&fs::read("target/faces/faces.bin")?)?;
        job = job.and_faces(weights, Effect::Blur(None))?;
    }

    let original = fs::read(input)?;
    let saved = pollster::block_on(async {
        job.filter_file(&mut Engine::auto().await, &original, &Control::default()).await
    })?;
    for warning in &saved.report.warnings {
        println!("{} {warning}", warning.code);
    }
    Ok(fs::write(output, saved.bytes)?)
}
