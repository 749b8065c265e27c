//! Blurs a PGM file with the installed crate, and prints the pixels.

use gpublur::{Edge, Engine, Options, Stencil, file};

fn main() -> gpublur::Result<()> {
    let input = file::decode(b"P2 2 1 255 0 255\n")?;
    let options = Options::from(Stencil::manhattan(1)?.with_edge(Edge::Nearest)?);
    let output = pollster::block_on(async {
        let mut engine = Engine::auto().await;
        engine.filter(&input.content, &options).await
    })?;
    let bytes = file::encode(&output.content, input.format, None)?.bytes;
    println!("{:?}", &bytes[bytes.len() - 2..]);
    Ok(())
}
