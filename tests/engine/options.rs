//! Kernels of any shape, `motion`, `unsharp`, `cval` and ignored NaN, by every algorithm for sums.

use gpublur::testing::{Forced, Method};
use gpublur::{Backend, Edge, Effect, Light, Options, Stencil};

use crate::support::*;

fn ways() -> [(Backend, Forced); 6] {
    [
        (Backend::Gpu, only(Method::General)),
        (Backend::Gpu, only(Method::LoopedFft)),
        (Backend::Gpu, Forced { tile_cells: Some(3000), ..only(Method::General) }),
        (Backend::Cpu, only(Method::Direct)),
        (Backend::Cpu, only(Method::Fft)),
        (Backend::Cpu, Forced { tile_cells: Some(3000), ..plain() }),
    ]
}

fn kernel(shape: &[usize]) -> Stencil {
    let weights = noise(shape.iter().product()).into_iter().map(|it| f64::from(it) + 0.5);
    Stencil::kernel(shape, &weights.collect::<Vec<_>>()).unwrap()
}

fn heat_step() -> Stencil {
    let mut weights = [0.0; 27];
    [4, 10, 12, 14, 16, 22].into_iter().for_each(|neighbour| weights[neighbour] = 0.1);
    weights[13] = 0.4;
    Stencil::kernel(&[3; 3], &weights).unwrap().with_normalize(false).unwrap()
}

#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn volumes() {
    for (backend, forced) in ways() {
        let engine = &mut lent_engine(backend, forced).await;
        for stencil in [
            kernel(&[2, 3, 4]),
            kernel(&[5, 1, 1]),
            Stencil::motion(6.3, -25.0).unwrap(),
            Stencil::unsharp([1.5, 0.5, 0.8], 0.7).unwrap(),
            Stencil::gaussian([0.0, 0.6, 0.0]).unwrap(),
        ] {
            let edges = EDGES.map(|edge| stencil.clone().with_edge(edge));
            for stencil in edges.into_iter().chain([stencil.with_cval(-0.75)]) {
                let stencil = stencil.unwrap().with_steps(2).unwrap();
                conforms(engine, &pattern(&[9, 19, 22]), stencil.clone()).await;
                conforms(engine, &pattern(&[1, 2, 3]), stencil).await;
            }
        }
    }
}

#[async_test]
async fn unrolled_kernels_of_three_axes() {
    let engine = &mut lent_engine(Backend::Gpu, only(Method::Direct)).await;
    conforms(engine, &pattern(&[20, 10, 10]), heat_step().with_steps(40).unwrap()).await;
    conforms(engine, &pattern(&[9, 9, 9]), kernel(&[3, 3, 2]).with_cval(2.0).unwrap()).await;
}

/// A warm rod: so smooth that a step changes each value by less than its own rounding.
fn rod(length: usize, across: [usize; 2]) -> gpublur::Content {
    let along = |z: usize| 293.15 + 3.0 * (3.0 * z as f32 / length as f32).cos();
    let values: Vec<f32> =
        (0..length).flat_map(|z| vec![along(z); across[0] * across[1]]).collect();
    array(&[length, across[0], across[1]], values)
}

#[async_test]
async fn many_steps_of_diffusion_stay_on_the_gpu_within_the_tolerance() {
    let (engine, long) = (&mut lent_engine(Backend::Gpu, plain()).await, rod(400, [2, 3]));
    let thousands = heat_step().with_steps(3000).unwrap();
    assert_eq!(conforms(engine, &long, thousands.clone()).await, "compensated");
    assert_eq!(filter(engine, &long, thousands).await.report.warnings, []);
    let leaking = Stencil::kernel(&[3], &[0.2, 0.59, 0.2]).unwrap().with_normalize(false).unwrap();
    for stencil in [
        heat_step().with_normalize(true).unwrap(),
        Stencil::mean([1, 0, 0]).unwrap(),
        Stencil::manhattan(1).unwrap(),
        leaking,
    ] {
        let edges = EDGES.map(|edge| stencil.clone().with_edge(edge));
        for stencil in edges.into_iter().chain([stencil.with_cval(0.8)]).flatten() {
            for shape in [[9, 7, 13], [1, 5, 8], [6, 1, 1]] {
                let many = stencil.clone().with_steps(130).unwrap();
                assert_eq!(conforms(engine, &pattern(&shape), many).await, "compensated");
            }
        }
    }
}

#[async_test]
async fn a_star_of_three_axes_sums_differences() {
    let engine = &mut lent_engine(Backend::Gpu, only(Method::Diffuse)).await;
    let edges = EDGES.map(|edge| heat_step().with_edge(edge));
    for stencil in edges.into_iter().chain([heat_step().with_cval(0.8)]).flatten() {
        for (shape, steps) in [([9, 7, 13], 1), ([2, 2, 2], 3), ([5, 3, 140], 20)] {
            let stencil = stencil.clone().with_steps(steps).unwrap();
            assert_eq!(conforms(engine, &pattern(&shape), stencil).await, "differences");
        }
    }
    conforms(engine, &rod(400, [2, 3]), heat_step().with_steps(128).unwrap()).await;
}

#[async_test]
async fn pictures() {
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine = &mut lent_engine(backend, plain()).await;
        for stencil in [
            Stencil::unsharp(2.0, 1.0),
            Stencil::motion(30.0, 135.0),
            Stencil::gaussian(3.0).unwrap().with_cval(200.0),
            kernel(&[2, 2]).with_normalize(false),
        ] {
            let mut options = Options::from(stencil.clone().unwrap());
            conforms(engine, &noisy_image(40, 31, 3, false), options.clone()).await;
            options.light = Light::Linear;
            conforms(engine, &noisy_image(40, 31, 4, false), options).await;
            let region = rectangle([0.0, 5.0, 20.0, 20.0], Effect::Blur(stencil.ok()));
            conforms(engine, &noisy_image(40, 31, 1, true), with([region])).await;
        }
        let on_white = Stencil::mean([0, 1]).unwrap().with_cval(255.0).unwrap();
        assert_eq!(
            output(engine, &image(1, 1, 2, vec![0_u8, 255]), on_white).await,
            [170.0, 255.0]
        );
        let doubled = Stencil::kernel(&[1], &[2.0]).unwrap().with_normalize(false).unwrap();
        assert_eq!(output(engine, &image(1, 1, 2, vec![40_u8, 100]), doubled).await, [80.0, 100.0]);
    }
}

#[async_test]
async fn nan_is_left_out_however_little_else_a_window_holds() {
    let mut values = noise(60 * 50);
    values.iter_mut().step_by(7).for_each(|value| *value = f32::NAN);
    let sprinkled = array(&[60, 50], values.clone());
    values[500..2300].fill(f32::NAN);
    (values[1400], values[2999]) = (0.5, f32::INFINITY);
    let holed = array(&[60, 50], values);
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine = &mut lent_engine(backend, plain()).await;
        for stencil in [
            Stencil::gaussian(2.0),
            Stencil::manhattan(13).unwrap().with_cval(3.0),
            Stencil::disc(3).unwrap().with_edge(Edge::Constant).unwrap().with_steps(9),
            Stencil::unsharp(1.0, 2.0).unwrap().with_edge(Edge::Wrap),
            Stencil::median(2),
            Stencil::minimum(3).unwrap().with_steps(2),
        ] {
            for content in [&sprinkled, &holed] {
                conforms(engine, content, stencil.clone().unwrap().ignoring_nan().unwrap()).await;
            }
        }
    }
    let faint = Stencil::gaussian_with_radius(0.5, 9).unwrap().ignoring_nan().unwrap();
    conforms(&mut engine(Backend::Cpu, plain()).await, &holed, faint).await;
}

#[async_test]
async fn a_kernel_that_nearly_cancels_is_not_divided_unless_normalize_is_set() {
    let (engine, squares) =
        (&mut engine(Backend::Cpu, plain()).await, array(&[3], vec![1.0, 4.0, 9.0]));
    // The sum of the second is just a tenth of the sum of its sizes.
    for (weights, middle) in
        [([1.0, -2.001, 1.0], 1.996), ([0.0, -9.0, 11.0], 31.5), ([0.0, -9.1, 11.0], 62.6)]
    {
        let filtered = filter(engine, &squares, Stencil::kernel(&[3], &weights).unwrap()).await;
        assert_close(&numbers(&filtered.content)[1..2], &[middle], 1e-6, &weights);
        assert_eq!(filtered.report.warnings, []);
    }
    let rounded = || Stencil::kernel(&[3], &[1.0, -2.001, 1.0]).unwrap();
    for (normalize, middle) in [(false, 1.996), (true, -1996.0)] {
        let filtered = filter(engine, &squares, rounded().with_normalize(normalize).unwrap()).await;
        assert_close(&numbers(&filtered.content)[1..2], &[middle], 1e-6, &normalize);
        assert_eq!(filtered.report.warnings, []);
    }
}

#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn plateaus_do_not_drift_over_the_most_direct_steps() {
    // Each slice is a plateau of its own, nearly or wholly flat.
    let plateau = |(number, level): (usize, f32)| {
        let slope = [0.0, 1e-5, 1e-3][number % 3];
        (0..64).map(move |cell| 1.0 + 0.1 * level + slope * (cell / 8) as f32)
    };
    let plateaus = array(
        &[300, 8, 8],
        noise(300).into_iter().enumerate().flat_map(plateau).collect::<Vec<_>>(),
    );
    for method in [Method::Direct, Method::General] {
        let engine = &mut lent_engine(Backend::Gpu, only(method)).await;
        for stencil in [
            Stencil::gaussian([0.0, 0.5, 0.5]),
            Stencil::manhattan([0, 2, 2]),
            Stencil::mean([0, 1, 1]),
        ] {
            let stencil = at_edge(stencil, Edge::Reflect).with_steps(128).unwrap();
            conforms(engine, &plateaus, stencil).await;
        }
    }
}
