//! Sums on a GPU that float32 cannot do: in fixed point, and natively in float64.

use gpublur::testing::{Forced, Method};
use gpublur::{Backend, Content, Edge, Engine, Stencil};

use crate::support::*;

/// The pattern, with bits that float32 does not have, at this size.
fn doubles(shape: &[usize], size: f64) -> Content {
    array(
        shape,
        numbers(&pattern(shape)).into_iter().map(|x| (x + 0.1) / 3.0 * size).collect::<Vec<_>>(),
    )
}

async fn suite(engine: &mut Engine, name: &str) {
    for edge in EDGES {
        let stencils = [
            Stencil::manhattan(2),
            Stencil::gaussian(0.9),
            Stencil::mean([3, 20]),
            Ok(uneven_kernel(1, 2)),
        ];
        for (stencil, size) in stencils.into_iter().zip([1.0, 1e19, 1e-14, 1e-300]) {
            assert!(
                conforms(engine, &doubles(&[37, 70], size), at_edge(stencil, edge))
                    .await
                    .ends_with(name)
            );
        }
        let volume = at_edge(Stencil::mean(1), edge).with_steps(3).unwrap();
        conforms(engine, &doubles(&[7, 11, 14], 1.0), volume).await;
        conforms(engine, &doubles(&[3, 2], 1.0), at_edge(Stencil::manhattan(9), edge)).await;
        conforms(engine, &doubles(&[300], 1.0), at_edge(Stencil::manhattan(2), edge)).await;
    }
    let outside = at_edge(Stencil::gaussian(1.0), Edge::Constant).with_cval(0.3).unwrap();
    let slope =
        Stencil::kernel(&[3, 3], &[-1.0, 0.0, 1.0, -2.0, 0.0, 2.0, -1.0, 0.0, 1.0]).unwrap();
    for stencil in [outside, slope, Stencil::unsharp(1.0, 2.5).unwrap()] {
        conforms(engine, &doubles(&[9, 41], 1.0), stencil).await;
    }
}

#[async_test]
async fn float64_keeps_its_tolerance_in_fixed_point() {
    for (method, name) in
        [(Method::General, "general in fixed point"), (Method::LoopedFft, " in fixed point")]
    {
        let engine = &mut lent_engine(Backend::Gpu, only(method)).await;
        suite(engine, name).await;
    }
}

#[async_test]
async fn a_long_run_of_radius_1_has_a_shader_for_its_weights() {
    let heat = [[0.0, 0.1, 0.0], [0.1, 0.6, 0.1], [0.0, 0.1, 0.0]];
    for default_limits in
        [true, false].into_iter().take(if cfg!(target_arch = "wasm32") { 1 } else { 2 })
    {
        let engine =
            &mut lent_engine(Backend::Gpu, Forced { default_limits, ..only(Method::Column) }).await;
        for (steps, edge) in (1..).zip(EDGES) {
            let [mean, heat] = [Stencil::mean(1), Stencil::kernel(&[3, 3], heat.as_flattened())]
                .map(|it| at_edge(it, edge).with_steps(steps).unwrap());
            assert!(
                conforms(engine, &doubles(&[25, 7, 4], 1.0), mean).await.starts_with("column in")
            );
            conforms(engine, &doubles(&[2, 24, 7], 1.0), heat).await;
        }
        // The first is a lone fraction. The others have weights that are not fractions.
        for weights in [[0.0, 0.3, 0.0], [0.0, 1.0, 0.0], [-0.2, 1.4, -0.2]] {
            let kernel =
                Stencil::kernel(&[3, 1, 1], &weights).and_then(|it| it.with_normalize(false));
            conforms(engine, &doubles(&[13, 3, 2], 1.0), at_edge(kernel, Edge::Mirror)).await;
        }
        conforms(engine, &doubles(&[13, 2, 1], 1.0), Stencil::manhattan(1).unwrap()).await;
        conforms(
            engine,
            &doubles(&[5, 6, 7], 1.0),
            Stencil::gaussian_with_radius([0.5, 0.7, 0.9], 1).unwrap(),
        )
        .await;
    }
}

#[cfg(not(target_arch = "wasm32"))]
#[async_test]
async fn a_native_gpu_with_float64_uses_it() {
    for method in [Method::General, Method::LoopedFft] {
        let engine =
            &mut engine(Backend::Gpu, Forced { default_limits: false, ..only(method) }).await;
        // Apple's GPUs have none.
        suite(engine, if cfg!(target_vendor = "apple") { "fixed point" } else { "in float64" })
            .await;
    }
}

#[async_test]
async fn tiles_and_a_thousand_steps_keep_it_too() {
    let engine = &mut lent_engine(Backend::Gpu, plain()).await;
    conforms(
        engine,
        &doubles(&[8, 5, 6], 1.0),
        Stencil::mean(1).unwrap().with_steps(1000).unwrap(),
    )
    .await;
    let engine = &mut lent_engine(Backend::Gpu, Forced { tile_cells: Some(700), ..plain() }).await;
    conforms(engine, &doubles(&[41, 53], 1.0), at_edge(Stencil::manhattan(2), Edge::Wrap)).await;
}

#[async_test]
async fn whole_numbers_sum_to_whole_numbers() {
    let engine = &mut lent_engine(Backend::Gpu, plain()).await;
    let (input, slope) =
        (array(&[5], vec![3.0, -4e9, 7.0, 0.0, 1.0]), Stencil::kernel(&[3], &[-3.0, 0.0, 3.0]));
    let sums = output(engine, &input, at_edge(slope, Edge::Constant)).await;
    assert_eq!(sums, [-12e9, 12.0, 12e9, -18.0, 0.0]);
}

#[async_test]
async fn wide_numbers_take_the_steps_that_float32_cannot() {
    let engine = &mut lent_engine(Backend::Gpu, plain()).await;
    let steps = at_edge(Stencil::manhattan([0, 2]), Edge::Mirror).with_steps(131).unwrap();
    let ran = conforms(engine, &pattern(&[3, 50]), steps).await;
    assert!(ran.ends_with(", then general in fixed point"), "{ran}");
    let sharpened = Stencil::unsharp(1.0, 1.0).unwrap().with_steps(4).unwrap();
    let filtered = filter(engine, &pattern(&[9, 30]), sharpened.clone()).await;
    assert_eq!(
        (
            conforms(engine, &pattern(&[9, 30]), sharpened).await.contains("then"),
            filtered.report.warnings
        ),
        (false, vec![])
    );
}

#[async_test]
async fn what_fixed_point_would_lose_goes_to_the_cpu() {
    let engine = &mut lent_engine(Backend::Gpu, plain()).await;
    let (input, options) =
        (doubles(&[9, 30], 1.0), Stencil::unsharp(1.0, 1.0).unwrap().with_steps(6).unwrap().into());
    let filtered = engine.filter(&input, &options).await.unwrap();
    assert_eq!(filtered.report.backend, Backend::Cpu);
    assert!(filtered.verify_all(&input, &options).await.unwrap().passed);
}
