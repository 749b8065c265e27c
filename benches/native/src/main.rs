//! Times gpublur natively, from memory to memory, and prints a line that `../report.js` reads.
//! Every contender writes into an output that it has used before. `--small` takes small inputs.

mod check;

use std::error::Error;
use std::time::{Duration, Instant};

use check::{Edge, Layout, Window};
use gpublur::{Array, Backend, Content, Control, Engine, Image, Options, Samples, Stencil, Values};
use libblur::{
    BlurImage, BlurImageMut, ConvolutionMode, EdgeMode, FastBlurChannels, GaussianBlurParams,
    ThreadingPolicy,
};
use pollster::block_on;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIGMAS: [u32; 4] = [1, 4, 16, 64];
/// Must equal `RADIUS` in `../suites/trip.js`.
const TRIP_RADIUS: usize = 5;
/// These tolerances must equal the ones in `../measure/check.js`.
const ARRAY_TOLERANCE: f64 = 1e-5;
const GAUSSIAN_LEVEL_TOLERANCE: f64 = 0.6;
/// libblur promises no bound. An error past this means that it was given the wrong job.
const LIBBLUR_TOLERANCE: f64 = 4.0;
/// How long one case may go on repeating.
const BUDGET: Duration = Duration::from_secs(1);

/// A case's time in milliseconds, and how right its answer was.
struct Outcome {
    ms: f64,
    error: f64,
    tolerance: f64,
    note: String,
}

fn main() {
    let is_small = std::env::args().any(|word| word == "--small");
    let (width, height, side) = if is_small { (400, 300, 256) } else { (4000, 3000, 4096) };
    let started = Instant::now();
    let mut rows = Vec::new();

    let layout = Layout { width, height, channels: 3 };
    let (photo, input) = (block_picture(layout), format!("{width}×{height} RGB"));
    for sigma in SIGMAS {
        let test = "photo gaussian natively";
        let at = |name| json!({ "test": test, "input": input, "contender": name, "x": sigma });
        rows.push(row(at("gpublur cpu"), time_gpublur(layout, &photo, sigma.into())));
        rows.push(row(at("libblur, exact"), time_libblur(layout, &photo, sigma.into())));
    }
    let trip = json!({
        "test": "round trip",
        "input": format!("{side}×{side} float32"),
        "contender": "gpublur natively",
        "x": TRIP_RADIUS,
    });
    rows.push(row(trip, time_round_trip(side)));

    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let machine = format!("{threads} CPU threads, natively");
    let suite =
        json!({ "suite": "native", "seconds": started.elapsed().as_secs_f64(), "rows": rows });
    println!("{}", json!({ "machine": machine, "suites": [suite] }));
}

/// Adds an outcome to the fields that name its case. The result must match `Row` in
/// `../types.d.ts`.
fn row(mut case: Value, outcome: Result<Outcome>) -> Value {
    match outcome {
        Ok(Outcome { ms, error, tolerance, note }) if error <= tolerance => {
            case["endToEnd"] = ms.into();
            case["error"] = error.into();
            case["note"] = note.into();
        }
        Ok(Outcome { error, tolerance, .. }) => {
            let failure = format!("wrong answer: the error is {error}, and {tolerance} is allowed");
            case["failure"] = failure.into();
        }
        Err(error) => case["failure"] = error.to_string().into(),
    }
    case
}

/// The median of 3 to 15 warmed runs in milliseconds, and the last run's value.
fn time_wall<T>(mut run: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let mut value = run()?;
    let (first, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || times.len() < 15 && first.elapsed() < BUDGET {
        let started = Instant::now();
        value = run()?;
        times.push(started.elapsed());
    }
    times.sort();
    Ok((1e3 * times[times.len() / 2].as_secs_f64(), value))
}

/// Bits that look random, and are the same in every run.
fn hash(seed: usize) -> u32 {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

/// Hard-edged blocks at two scales, with grain.
fn block_picture(Layout { width, height, channels }: Layout) -> Vec<u8> {
    let sample = |index: usize| {
        let (y, x) = (index / channels / width, index / channels % width);
        let block = |side: usize| hash((y / side * width + x / side) * channels + index % channels);
        ((block(256) & 0xc0) | (block(16) & 0x3c) | (hash(index) & 3)) as u8
    };
    (0..width * height * channels).map(sample).collect()
}

fn gaussian(sigma: f64, edge: Edge) -> Window<impl Fn(f64, f64) -> f64> {
    let weight = move |dy: f64, dx: f64| (-(dy * dy + dx * dx) / (2.0 * sigma * sigma)).exp();
    Window { radius: (4.0 * sigma + 0.5) as usize, weight, edge }
}

/// The time of `filter_into`, its output, and what ran.
fn time_filter(
    backend: Backend,
    input: &Content,
    stencil: Stencil,
) -> Result<(f64, Content, String)> {
    let mut engine = block_on(Engine::new(backend))?;
    let (options, control, mut output) =
        (Options::from(stencil), Control::default(), input.clone());
    let (ms, report) =
        time_wall(|| Ok(block_on(engine.filter_into(input, &options, &mut output, &control))?))?;
    if report.backend != backend {
        return Err(format!("ran on {:?}. {}", report.backend, report.warnings.join(" ")).into());
    }
    let adapters: String = engine.adapters().iter().map(|it| format!(" on {}", it.name)).collect();
    Ok((ms, output, format!("{}{adapters}; {:.1?}", report.algorithm, report.timings)))
}

fn time_gpublur(layout: Layout, photo: &[u8], sigma: f64) -> Result<Outcome> {
    let input = Image::new(layout.width, layout.height, layout.channels, photo.to_vec())?.into();
    let (ms, output, note) = time_filter(Backend::Cpu, &input, Stencil::gaussian(sigma)?)?;
    let Some(Samples::U8(result)) = output.as_image().map(Image::samples) else {
        return Err("The output is not an 8-bit image.".into());
    };
    let error = gaussian(sigma, Edge::Renormalize).error(layout, photo, result);
    Ok(Outcome { ms, error, tolerance: GAUSSIAN_LEVEL_TOLERANCE, note })
}

fn time_libblur(layout: Layout, photo: &[u8], sigma: f64) -> Result<Outcome> {
    let (width, height) = (layout.width as u32, layout.height as u32);
    let source = BlurImage::borrow(photo, width, height, FastBlurChannels::Channels3);
    let mut target = BlurImageMut::alloc(width, height, FastBlurChannels::Channels3);
    let window = gaussian(sigma, Edge::Nearest);
    let taps = 2 * window.radius as u32 + 1;
    let (ms, ()) = time_wall(|| {
        Ok(libblur::gaussian_blur(
            &source,
            &mut target,
            GaussianBlurParams::new(taps, sigma),
            EdgeMode::Clamp.as_2d(),
            ThreadingPolicy::Adaptive,
            ConvolutionMode::Exact,
        )?)
    })?;
    let error = window.error(layout, photo, target.data.borrow());
    Ok(Outcome { ms, error, tolerance: LIBBLUR_TOLERANCE, note: format!("{taps} taps") })
}

fn time_round_trip(side: usize) -> Result<Outcome> {
    let plane: Vec<f32> = (0..side * side).map(|i| hash(i) as f32 / u32::MAX as f32).collect();
    let input = Array::new(&[side, side], plane.clone())?.into();
    let (ms, output, note) = time_filter(Backend::Gpu, &input, Stencil::manhattan(TRIP_RADIUS)?)?;
    let Some(Values::F32(result)) = output.as_array().map(Array::values) else {
        return Err("The output is not a float32 array.".into());
    };
    let weight = |dy: f64, dx: f64| match dy.abs() + dx.abs() {
        0.0 => 5.0,
        distance => 1.0 / distance,
    };
    let window = Window { radius: TRIP_RADIUS, weight, edge: Edge::Renormalize };
    let error = window.error(Layout { width: side, height: side, channels: 1 }, &plane, result);
    Ok(Outcome { ms, error, tolerance: ARRAY_TOLERANCE, note })
}
