//! A program written against release 0.1.0 of the Rust API and the command. It must compile and pass
//! unchanged in every later release: add to it, but do not edit what is there. What the changelog
//! says has changed is in the modules `changed_in_*`.

#![cfg(not(target_arch = "wasm32"))]

mod answers;
mod changed_in_0_2_0;
mod command;
mod faces;
mod files;
mod options;
mod pictures;
#[path = "../shell/mod.rs"]
mod shell;

use std::collections::BTreeMap;
use std::fmt::Debug;

use gpublur::file::{self, Animation, Decoded, Encoded, Format, Frame, Saving};
use gpublur::{
    AdapterId, AdapterInfo, Array, Backend, Content, Edge, Effect, Engine, Error, Face, Filtered,
    Image, Light, Measurement, Options, Overlap, PerAxis, Region, Report, Result, Samples, Shape,
    Stencil, Stroke, Timings, Values, Verdict, View, adapters, numbered_adapters,
};

fn grey_row(levels: &[u8]) -> Content {
    Image::new(levels.len(), 1, 1, levels.to_vec()).unwrap().into()
}

async fn levels(original: &[u8], options: &Options) -> Vec<u8> {
    let mut engine = Engine::new(Backend::Cpu).await.unwrap();
    let Content::Image(image) = engine.filter(&grey_row(original), options).await.unwrap().content
    else {
        panic!("an image gives an image")
    };
    let Samples::U8(levels) = image.into_samples() else { panic!("8 bits give 8 bits") };
    levels
}

#[test]
fn types_keep_their_traits() {
    fn plain<T: Debug + Clone + PartialEq + Send + Sync + 'static>() {}
    fn named<T: Copy + Eq + serde::Serialize + serde::de::DeserializeOwned>() {}
    fn reported<T: serde::Serialize>() {}
    fn error<T: std::error::Error + Eq>() {}
    plain::<(Array, Values, Image, Samples, Content, Decoded, Encoded, Filtered)>();
    plain::<(Options, Stencil, PerAxis<f64>, Region, Shape, Effect, Error, Verdict, AdapterInfo)>();
    plain::<(Overlap, Stroke, View, Face, Measurement, Saving, Animation, Frame)>();
    named::<(Backend, Edge, Light, Format, AdapterId)>();
    reported::<(Report, Timings, Verdict, AdapterInfo)>();
    error::<Error>();
}

#[pollster::test]
async fn arrays_are_filtered_reported_and_verified() -> Result<()> {
    let array = Array::new(&[1, 2], vec![0.0_f64, 6.0])?;
    assert_eq!((array.shape(), array.values()), (&[1, 2][..], &Values::F64(vec![0.0, 6.0])));
    let (input, options) = (Content::from(array), Options::from(Stencil::manhattan(1)?));
    let mut engine = Engine::new(Backend::Serial).await?;
    let output = engine.filter(&input, &options).await?;
    let values = output.content.as_array().cloned().map(Array::into_values);
    assert_eq!(values, Some(Values::from(vec![1.0_f64, 5.0])));

    let Report { backend, algorithm, timings, warnings, .. } = output.report.clone();
    assert_eq!((backend, algorithm.as_str(), warnings.len()), (Backend::Serial, "reference", 0));
    let Timings { compile, upload, kernel, readback, total, .. } = timings;
    assert!(compile + upload + readback == 0.0 && kernel <= total);

    let Verdict { passed, max_error, rms_error, tolerance, checked, total, serial, .. } =
        output.verify(&input, &options).await?;
    assert_eq!((passed, max_error, rms_error, checked, total), (true, 0.0, 0.0, 2, 2));
    assert!((tolerance - 6e-12).abs() < 1e-20 && serial >= 0.0);
    assert!(output.verify_all(&input, &options).await?.passed);
    let against_a_box = output.verify(&input, &Stencil::mean(1)?.into()).await?;
    assert_eq!((against_a_box.passed, against_a_box.max_error), (false, 2.0));
    Ok(())
}

#[pollster::test]
async fn stencils_keep_their_answers() -> Result<()> {
    let mean = || Stencil::mean(1);
    for (stencil, expected) in [
        (Stencil::default(), [18, 60, 102]),
        (Stencil::gaussian(0.5)?, [7, 60, 113]),
        (Stencil::gaussian_with_radius([0.0, 1.0], vec![0, 1])?, [23, 60, 97]),
        (Stencil::disc(1)?.with_edge(Edge::Constant)?, [12, 36, 36]),
        (Stencil::custom(vec![vec![0.0, 1.0, 3.0]])?, [45, 105, 120]),
        (Stencil::parse_custom("-1 0 1")?, [60, 120, 60]),
        (mean()?.with_steps(2)?, [45, 60, 75]),
        (mean()?.with_edge(Edge::Renormalize)?, [30, 60, 90]),
        (mean()?.with_edge(Edge::Nearest)?, [20, 60, 100]),
        (Stencil::mean(2)?.with_edge(Edge::Reflect)?, [48, 60, 72]),
        (mean()?.with_edge(Edge::Mirror)?, [40, 60, 80]),
        (mean()?.with_edge(Edge::Wrap)?, [60, 60, 60]),
        (mean()?.with_edge(Edge::Constant)?, [7, 20, 20]),
    ] {
        assert_eq!(levels(&[0, 60, 120], &stencil.clone().into()).await, expected, "{stencil:?}");
    }
    let mut options = Options::default();
    (options.stencil, options.grey, options.light) =
        (mean()?.with_edge(Edge::Nearest)?, true, Light::Linear);
    assert_eq!(levels(&[0, 255], &options).await, [156, 213]);
    Ok(())
}

#[pollster::test]
async fn regions_keep_their_answers() -> Result<()> {
    let span = |x: f64, width: f64| Shape::Rectangle([x, 0.0, width, 1.0]);
    let dot = Shape::Brush { points: vec![[5.5, 0.5]], width: 1.0 };
    let mut options = Options::default();
    options.regions = vec![
        Region::new(span(0.0, 2.0), Effect::Pixelate(Some(2)))?,
        Region::new(Shape::Ellipse([2.0, 0.0, 1.0, 1.0]), Effect::Blur(Some(Stencil::mean(1)?)))?,
        Region::new(dot, Effect::Fill([200; 3]))?.with_feather(1.0)?,
    ];
    assert_eq!(levels(&[0, 20, 100, 30, 0, 0], &options).await, [10, 10, 50, 30, 100, 200]);
    options.regions = vec![Region::new(span(1.0, 1.0), Effect::Fill([9; 3]))?.inverted()];
    assert_eq!(levels(&[1, 2, 3], &options).await, [9, 2, 9]);
    for (effect, expected) in
        [(Effect::Blur(None), [59, 60, 120]), (Effect::Pixelate(None), [30, 30, 120])]
    {
        options.regions = vec![Region::new(span(0.0, 2.0), effect)?];
        assert_eq!(levels(&[0, 60, 120], &options).await, expected);
    }
    Ok(())
}

#[test]
fn files_go_in_and_out() -> Result<()> {
    let Decoded { content, format, removed, warnings, .. } = file::decode(b"P2 2 1 255 1 2")?;
    assert_eq!((format, removed.len(), warnings.len()), (Format::Pnm, 0, 0));
    let image = content.as_image().unwrap();
    assert_eq!((image.width(), image.height(), image.channels()), (2, 1, 1));
    assert_eq!(image.samples(), &Samples::from(vec![1_u8, 2]));
    for (format, expected) in [
        (Format::Png, ("image/png", "png")),
        (Format::Jpeg, ("image/jpeg", "jpg")),
        (Format::Webp, ("image/webp", "webp")),
        (Format::Tiff, ("image/tiff", "tif")),
        (Format::Pnm, ("image/x-portable-graymap", "pgm")),
        (Format::Npy, ("application/octet-stream", "npy")),
    ] {
        let Encoded { bytes, media_type, extension, warnings: _, .. } =
            file::encode(&content, format, Some(80))?;
        assert_eq!(((media_type, extension), file::decode(&bytes)?.format), (expected, format));
    }
    Ok(())
}

#[pollster::test]
async fn engines_and_errors_keep_their_kinds() -> Result<()> {
    let AdapterInfo { id, name, software: _, features, limits, .. } = adapters().await.remove(0);
    let _: (Vec<String>, BTreeMap<&str, u64>) = (features, limits);
    assert!([AdapterId::HighPerformance, AdapterId::LowPower, AdapterId::Fallback].contains(&id));
    let engine = Engine::with_adapters(&[id]).await?;
    assert_eq!((engine.backend(), &engine.adapters()[0].name), (Backend::Gpu, &name));
    let numbered = numbered_adapters().await.remove(0);
    let mut both = Engine::with_adapters(&[numbered.id; 2]).await?;
    both.prepare().await;
    assert_eq!(both.adapters()[1].name, numbered.name);
    let output = both.filter(&answers::input("grey"), &Stencil::mean(2)?.into()).await?;
    assert_eq!(output.report.backend, Backend::Gpu);
    answers::assert_answer(&output.content, "box");
    let auto = Engine::auto().await;
    assert_eq!(auto.warnings().is_empty(), auto.backend() == Backend::Gpu);

    assert!(matches!(Stencil::gaussian(-1.0), Err(Error::Invalid(_))));
    assert!(matches!(Stencil::manhattan(9000), Err(Error::TooLarge(_))));
    assert!(matches!(file::decode(b""), Err(Error::File(_))));
    for (error, words) in [
        (Error::OutOfMemory(1), "memory"),
        (Error::ForeignFormat("AVIF"), "AVIF"),
        (Error::NoGpu(String::new()), "No GPU"),
        (Error::Gpu(String::new()), "GPU failed"),
        (Error::Cancelled, "cancelled"),
    ] {
        assert!(error.to_string().contains(words));
    }
    Ok(())
}
