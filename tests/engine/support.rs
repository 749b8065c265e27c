use gpublur::testing::{self, Forced, Method};
use gpublur::{
    Array, Backend, Content, Edge, Effect, Engine, Filtered, Image, Options, Region, Samples,
    Shape, Stencil, Values,
};
#[cfg(not(target_arch = "wasm32"))]
pub use pollster::test as async_test;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
#[cfg(target_arch = "wasm32")]
pub use wasm_bindgen_test::wasm_bindgen_test as async_test;

pub use crate::lending::lent_engine;

pub const BACKENDS: [Backend; 3] = [Backend::Gpu, Backend::Cpu, Backend::Serial];
pub const EDGES: [Edge; 6] =
    [Edge::Renormalize, Edge::Nearest, Edge::Reflect, Edge::Mirror, Edge::Wrap, Edge::Constant];

/// A GPU keeps to WebGPU's default limits unless a test says otherwise.
pub fn plain() -> Forced {
    Forced { default_limits: true, ..Forced::default() }
}

pub fn only(method: Method) -> Forced {
    Forced { method: Some(method), ..plain() }
}

pub async fn engine(backend: Backend, forced: Forced) -> Engine {
    testing::engine(Some(backend), &[], forced).await.unwrap()
}

/// Numbers from 0 up to 1.
pub fn noise(count: usize) -> Vec<f32> {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    (0..count).map(|_| random.random()).collect()
}

pub fn array(shape: &[usize], values: impl Into<Values>) -> Content {
    Array::new(shape, values).unwrap().into()
}

/// Noise, then a hard edge, then darkness with single bright points, one of them in the last cell.
pub fn pattern(shape: &[usize]) -> Content {
    let (count, width) = (shape.iter().product::<usize>(), shape[shape.len() - 1]);
    let value = |(index, noise): (usize, f32)| match 3 * index / count {
        0 => 2.0 * noise - 1.0,
        1 => f32::from(index % width > width / 2),
        _ => f32::from(noise > 0.99 || index + 1 == count),
    };
    array(shape, noise(count).into_iter().enumerate().map(value).collect::<Vec<_>>())
}

pub fn image(width: usize, height: usize, channels: usize, samples: impl Into<Samples>) -> Content {
    Image::new(width, height, channels, samples).unwrap().into()
}

pub fn noisy_image(width: usize, height: usize, channels: usize, is_deep: bool) -> Content {
    let noise = noise(width * height * channels).into_iter();
    match is_deep {
        true => {
            image(width, height, channels, noise.map(|x| (x * 65_536.0) as u16).collect::<Vec<_>>())
        }
        false => {
            image(width, height, channels, noise.map(|x| (x * 256.0) as u8).collect::<Vec<_>>())
        }
    }
}

pub fn numbers(content: &Content) -> Vec<f64> {
    fn widen<T: Copy + Into<f64>>(all: &[T]) -> Vec<f64> {
        all.iter().map(|&x| x.into()).collect()
    }
    match (content.as_image().map(Image::samples), content.as_array().map(Array::values)) {
        (Some(Samples::U8(all)), _) => widen(all),
        (Some(Samples::U16(all)), _) => widen(all),
        (_, Some(Values::F32(all))) => widen(all),
        (_, Some(Values::F64(all))) => widen(all),
        _ => unreachable!(),
    }
}

/// Filters, and makes sure that no other backend stood in.
pub async fn filter(
    engine: &mut Engine,
    content: &Content,
    options: impl Into<Options>,
) -> Filtered {
    let options = options.into();
    let filtered = engine
        .filter(content, &options)
        .await
        .unwrap_or_else(|error| panic!("{error}\n{options:?}"));
    assert_eq!(filtered.report.backend, engine.backend(), "{:?}\n{options:?}", filtered.report);
    filtered
}

pub async fn output(
    engine: &mut Engine,
    content: &Content,
    options: impl Into<Options>,
) -> Vec<f64> {
    numbers(&filter(engine, content, options).await.content)
}

#[track_caller]
pub fn assert_close(got: &[f64], expected: &[f64], tolerance: f64, what: &dyn std::fmt::Debug) {
    assert_eq!(got.len(), expected.len());
    for (index, (got, expected)) in got.iter().zip(expected).enumerate() {
        let agrees = (got - expected).abs() <= tolerance
            || got == expected
            || got.is_nan() && expected.is_nan();
        assert!(agrees, "number {index} is {got}, not {expected}, for {what:?}");
    }
}

/// Holds every number of the engine's output against the reference's. Returns what ran.
pub async fn conforms(
    engine: &mut Engine,
    content: &Content,
    options: impl Into<Options>,
) -> String {
    let options = options.into();
    let expected =
        output(&mut self::engine(Backend::Serial, plain()).await, content, options.clone()).await;
    let filtered = filter(engine, content, options.clone()).await;
    let largest = numbers(content)
        .iter()
        .filter(|x| x.is_finite())
        .fold(0.0, |most: f64, x| most.max(x.abs()));
    let tolerance = match content.as_array().map(Array::values) {
        None => 1.0,
        Some(Values::F64(_)) => 1e-12 * largest,
        Some(_) => 1e-5 * largest,
    };
    let what = (&filtered.report, content.as_array().map(Array::shape), &options);
    assert_close(&numbers(&filtered.content), &expected, tolerance, &what);
    let is_sound = !filtered
        .report
        .warnings
        .iter()
        .any(|warning| warning.contains("driver") || warning.contains("failed"));
    assert!(is_sound, "{what:?}");
    filtered.report.algorithm
}

/// A kernel with no symmetry, so that a flip shows.
pub fn uneven_kernel(ry: usize, rx: usize) -> Stencil {
    let weights: Vec<f64> =
        noise((2 * ry + 1) * (2 * rx + 1)).into_iter().map(|x| f64::from(x) + 0.5).collect();
    Stencil::custom(weights.chunks(2 * rx + 1).map(Vec::from).collect()).unwrap()
}

pub fn at_edge(stencil: gpublur::Result<Stencil>, edge: Edge) -> Stencil {
    stencil.unwrap().with_edge(edge).unwrap()
}

pub fn with(regions: impl Into<Vec<Region>>) -> Options {
    let mut options = Options::default();
    options.regions = regions.into();
    options
}

pub fn rectangle(sides: [f64; 4], effect: Effect) -> Region {
    Region::new(Shape::Rectangle(sides), effect).unwrap()
}
