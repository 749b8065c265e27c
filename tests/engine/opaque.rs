//! The passes that take opaque 8-bit pixels whole, against unrounded float64 answers.

use gpublur::testing::{self, Forced, Method};
use gpublur::{
    AdapterId, Backend, Content, Control, Edge, Effect, Engine, Light, Options, Stencil,
};

use crate::lending::Lent;
use crate::support::*;

/// Black and white squares of two sizes, with noise in the green.
fn opaque(width: usize, height: usize, channels: usize) -> Content {
    let level = |(index, noise): (usize, f32)| {
        let (x, y) = (index / channels % width, index / channels / width);
        match index % channels {
            last if channels.is_multiple_of(2) && last == channels - 1 => 255,
            0 => 255 * ((x / 9 + y / 7) % 2) as u8,
            1 => (256.0 * noise) as u8,
            _ => 255 * ((x / 31 + y / 2) % 2) as u8,
        }
    };
    let levels = noise(width * height * channels).into_iter().enumerate().map(level);
    image(width, height, channels, levels.collect::<Vec<_>>())
}

/// Holds each channel against the reference's answer for an array of its levels. Returns what ran.
async fn is_within(engine: &mut Engine, picture: &Content, stencil: Stencil, most: f64) -> String {
    let (image, levels) = (picture.as_image().unwrap(), numbers(picture));
    let (shape, channels) = ([image.height(), image.width()], image.channels());
    let filtered = filter(engine, picture, stencil.clone()).await;
    assert_eq!(filtered.report.warnings, []);
    let (got, serial) =
        (numbers(&filtered.content), &mut self::engine(Backend::Serial, plain()).await);
    for channel in 0..channels {
        let of = |all: &[f64]| all[channel..].iter().step_by(channels).copied().collect::<Vec<_>>();
        let expected = output(serial, &array(&shape, of(&levels)), stencil.clone()).await;
        assert_close(&of(&got), &expected, most, &(channel, shape, &stencil));
    }
    filtered.report.algorithm
}

/// A new device tries its shaders on planes, which these methods cannot do, so that comes first.
async fn engine_for(backend: Backend, method: Method) -> Lent {
    let mut engine = lent_engine(backend, plain()).await;
    warm(&mut engine, method).await;
    engine
}

async fn warm(engine: &mut Engine, method: Method) {
    let effects = [Effect::Blur(Stencil::mean(1).ok()), Effect::Fill([0; 3])];
    filter(
        engine,
        &opaque(40, 40, 1),
        with(effects.map(|it| rectangle([0.0, 0.0, 40.0, 40.0], it))),
    )
    .await;
    testing::force(engine, only(method));
}

fn low_rate() -> Forced {
    Forced { low_rate: true, ..only(Method::Factored) }
}

/// Zeros from outside would make an image with alpha transparent.
fn channels_for(edge: Edge, number: usize) -> usize {
    if edge == Edge::Constant { 1 + number % 2 * 2 } else { 1 + number % 4 }
}

#[async_test]
async fn a_low_rate_gaussian_is_within_six_tenths_of_a_level() {
    let sizes = [[67, 45], [1, 1], [5, 90], [130, 3], [33, 34]];
    let sigmas = [[1.75, 1.75], [2.3, 5.0], [7.0, 3.1], [30.0, 30.0]];
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine = &mut engine_for(backend, Method::Factored).await;
        testing::force(engine, low_rate());
        for (number, edge) in EDGES.into_iter().filter(|&edge| edge != Edge::Wrap).enumerate() {
            for (turn, sigma) in sigmas.into_iter().enumerate() {
                let [width, height] = sizes[(number + turn) % sizes.len()];
                let shrink = if sigma[0] > 10.0 { 3 } else { 1 };
                let channels = channels_for(edge, number + 3 * turn);
                let picture = opaque(width / shrink + 1, height / shrink + 1, channels);
                let stencil = at_edge(Stencil::gaussian(sigma), edge);
                assert_eq!(is_within(engine, &picture, stencil, 0.6).await, "low rate");
            }
        }
    }
}

#[async_test]
async fn the_cpu_takes_any_separable_stencil_as_matrices() {
    let engine = &mut engine(Backend::Cpu, only(Method::Factored)).await;
    for (number, edge) in EDGES.into_iter().filter(|&edge| edge != Edge::Wrap).enumerate() {
        let stencils = [
            (Stencil::gaussian(1.0), "separable", 0.52),
            (Stencil::mean([0, 20]), "separable", 0.52),
            (Stencil::gaussian_with_radius(6.0, 9), "separable", 0.52),
            (Stencil::gaussian_with_radius(1e-200, 2), "separable", 1e-9),
            (Stencil::gaussian([0.0, 4.0]), "low rate", 0.6),
            (Stencil::gaussian([4.0, 0.7]), "low rate", 0.6),
        ];
        for (turn, (stencil, name, most)) in stencils.into_iter().enumerate() {
            testing::force(engine, Forced { low_rate: name == "low rate", ..low_rate() });
            let picture = opaque(13 + 7 * turn, 41 - number, channels_for(edge, number + turn));
            assert_eq!(is_within(engine, &picture, at_edge(stencil, edge), most).await, name);
        }
    }
}

#[async_test]
async fn packed_pixels_are_only_rounded() {
    let engine = &mut engine_for(Backend::Gpu, Method::Packed).await;
    for (number, edge) in EDGES.into_iter().enumerate() {
        let stencils =
            [Stencil::manhattan(1), Stencil::disc([5, 2]), Stencil::gaussian([0.0, 1.0])];
        for (turn, stencil) in stencils.into_iter().enumerate() {
            let picture = opaque(21 + number, 157 - number, channels_for(edge, number + turn));
            assert_eq!(is_within(engine, &picture, at_edge(stencil, edge), 0.501).await, "packed");
        }
    }
    let laplacian = Stencil::parse_custom("0 -1 0 / -1 5 -1 / 0 -1 0").unwrap();
    assert_eq!(conforms(engine, &opaque(30, 20, 3), laplacian).await, "packed");
}

#[async_test]
async fn tiles_and_ffts_of_packed_pixels_are_only_rounded() {
    // With two devices, each has a tile whose outputs start away from its corner.
    let adapters = [AdapterId::HighPerformance; 2];
    let engine = &mut testing::engine(Some(Backend::Gpu), &adapters, plain()).await.unwrap();
    warm(engine, Method::Packed).await;
    for [width, height] in [[90, 20], [20, 90]] {
        let stencil = Stencil::manhattan(1).unwrap();
        assert_eq!(is_within(engine, &opaque(width, height, 3), stencil, 0.501).await, "packed");
    }
    // A browser would compile the FFT on each device.
    #[cfg(target_arch = "wasm32")]
    let engine = &mut engine_for(Backend::Gpu, Method::Packed).await;
    let forced = Forced { fft_size: Some([32, 32]), ..only(Method::PackedFft) };
    testing::force(engine, forced);
    for (number, edge) in EDGES.into_iter().enumerate() {
        let picture = opaque(61 + 7 * number, 70 - 9 * number, channels_for(edge, number));
        let stencil = at_edge(Stencil::manhattan([3, 9]), edge);
        assert_eq!(is_within(engine, &picture, stencil, 0.501).await, "packed fft 32×32");
    }
    is_within(engine, &opaque(50, 50, 3), uneven_kernel(2, 3), 0.501).await;
    let sharpen = Stencil::parse_custom("0 -1 0 / -1 5 -1 / 0 -1 0").unwrap();
    conforms(engine, &opaque(30, 20, 3), sharpen).await;
}

#[async_test]
async fn tiles_fills_and_grey_reach_the_low_rate_too() {
    let picture = opaque(150, 120, 4);
    let blur = Stencil::gaussian(3.0).unwrap();
    let regions = with([
        rectangle([10.0, 20.0, 110.0, 70.0], Effect::Blur(Some(blur.clone()))),
        rectangle([50.0, 5.0, 20.0, 30.0], Effect::Fill([255, 7, 90])),
    ]);
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine = &mut engine_for(backend, Method::Factored).await;
        for tile_cells in [None, Some(12_000)] {
            testing::force(engine, Forced { tile_cells, ..low_rate() });
            assert_eq!(is_within(engine, &picture, blur.clone(), 0.6).await, "low rate");
            for (mut options, grey) in [(regions.clone(), false), (blur.clone().into(), true)] {
                options.grey = grey;
                assert_eq!(conforms(engine, &picture, options).await, "low rate");
            }
        }
    }
}

#[async_test]
async fn what_would_magnify_an_error_keeps_the_full_rate() {
    let (engine, blur) =
        (&mut engine(Backend::Cpu, plain()).await, Stencil::gaussian(6.0).unwrap());
    let mut linear = Options::from(blur.clone());
    linear.light = Light::Linear;
    let jobs = [
        (opaque(90, 80, 3), blur.clone().into(), true),
        (opaque(90, 80, 3), linear, false),
        (opaque(90, 80, 3), blur.clone().with_steps(2).unwrap().into(), false),
        (noisy_image(90, 80, 4, false), blur.clone().into(), false),
        (noisy_image(90, 80, 3, true), blur.clone().into(), false),
        (pattern(&[80, 90]), blur.into(), false),
    ];
    for (content, options, is_low) in jobs {
        let algorithm = filter(engine, &content, options).await.report.algorithm;
        assert_eq!(algorithm == "low rate", is_low, "{algorithm}");
    }
}

#[async_test]
async fn a_result_goes_into_the_callers_memory() {
    let (options, control) = (&Stencil::gaussian(2.0).unwrap().into(), &Control::default());
    for backend in BACKENDS {
        let engine = &mut lent_engine(backend, plain()).await;
        let pairs = [
            (pattern(&[31, 22]), array(&[31, 22], vec![f32::NAN; 682])),
            (opaque(31, 22, 3), noisy_image(31, 22, 3, false)),
        ];
        for (content, mut room) in pairs {
            engine.filter_into(&content, options, &mut room, control).await.unwrap();
            assert_eq!(room, filter(engine, &content, options.clone()).await.content);
            let mut other = pattern(&[22, 31]);
            let refusal = engine.filter_into(&content, options, &mut other, control).await;
            assert!(refusal.unwrap_err().to_string().contains("shape or type"));
            assert_eq!(other, pattern(&[22, 31]));
        }
    }
}
