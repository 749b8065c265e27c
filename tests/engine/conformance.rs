//! Every algorithm of every backend, forced in turn, against the reference.

use gpublur::testing::{Forced, Method};
use gpublur::{Backend, Edge, Engine, Stencil};

use crate::support::*;

/// Each filter and edge rule on a plane, then sizes on both sides of the blocks' and tiles' bounds.
async fn suite(engine: &mut Engine, name: &str) {
    let plane = pattern(&[37, 291]);
    for edge in EDGES {
        for stencil in [
            Stencil::manhattan(2),
            Stencil::disc(2),
            Stencil::gaussian(0.6),
            Stencil::mean(2),
            Ok(uneven_kernel(1, 2)),
        ] {
            assert!(conforms(engine, &plane, at_edge(stencil, edge)).await.contains(name));
        }
        conforms(
            engine,
            &pattern(&[7, 11, 14]),
            at_edge(Stencil::manhattan(1), edge).with_steps(3).unwrap(),
        )
        .await;
        conforms(engine, &pattern(&[9, 5, 6]), at_edge(Stencil::mean([2, 0, 0]), edge)).await;
        conforms(engine, &pattern(&[700]), at_edge(Stencil::manhattan(2), edge)).await;
    }
    let heights = [4, 5, 7, 8, 9, 27, 28, 29, 63, 64, 65];
    let widths = [15, 16, 17, 127, 128, 129, 257, 258, 511, 512, 513];
    for (number, shape) in heights.into_iter().zip(widths).enumerate() {
        conforms(
            engine,
            &pattern(&<[_; 2]>::from(shape)),
            at_edge(Stencil::manhattan(2), EDGES[number % 6]),
        )
        .await;
    }
}

#[async_test]
async fn gpu_direct() {
    let engine = &mut lent_engine(Backend::Gpu, only(Method::Direct)).await;
    suite(engine, "direct").await;
    // These are mostly interior, which takes other shaders: strips, and blocks. The last strip
    // goes up or down, and its rows leave every remainder when they are taken six at a time.
    for (edge, height) in EDGES.into_iter().zip([185, 186, 181, 194, 207, 178]) {
        conforms(engine, &pattern(&[height, 403]), at_edge(Stencil::manhattan(5), edge)).await;
        conforms(engine, &pattern(&[90, 130]), at_edge(Ok(uneven_kernel(1, 2)), edge)).await;
    }
    conforms(engine, &pattern(&[101, 75, 166]), Stencil::mean(1).unwrap()).await;
    conforms(engine, &pattern(&[3, 210, 150]), Stencil::manhattan([0, 7, 2]).unwrap()).await;
    conforms(engine, &pattern(&[170, 150]), Stencil::manhattan(3).unwrap()).await;
    conforms(engine, &pattern(&[233, 310]), Stencil::gaussian(2.0).unwrap()).await;
}

#[async_test]
async fn gpu_general() {
    let engine = &mut lent_engine(Backend::Gpu, only(Method::General)).await;
    suite(engine, "general").await;
    for radius in [3, 4, 5, 31, 32, 33] {
        conforms(
            engine,
            &pattern(&[9, 150]),
            at_edge(Stencil::manhattan([3, radius]), Edge::Mirror),
        )
        .await;
    }
}

#[async_test]
async fn gpu_column() {
    let engine = &mut lent_engine(Backend::Gpu, only(Method::Column)).await;
    for (number, radius) in [1, 3, 4, 5, 28, 29, 33, 200].into_iter().enumerate() {
        for edge in EDGES {
            let stencil = at_edge(Stencil::gaussian_with_radius(9.0, [radius, 2]), edge);
            assert_eq!(
                conforms(engine, &pattern(&[61 + number, 13]), stencil).await,
                "column + general"
            );
            conforms(
                engine,
                &pattern(&[20, 9, 7]),
                at_edge(Stencil::mean([radius.min(30), 2, 1]), edge),
            )
            .await;
        }
    }
}

#[async_test]
async fn gpu_fft() {
    let engine =
        &mut lent_engine(Backend::Gpu, Forced { fft_size: Some([32, 32]), ..only(Method::Fft) })
            .await;
    suite(engine, "fft").await;
}

#[async_test]
async fn gpu_looped_fft() {
    let engine = &mut lent_engine(Backend::Gpu, only(Method::LoopedFft)).await;
    suite(engine, "looped fft").await;
}

/// Every size along each axis, with one tile just filled and a second just begun.
#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn gpu_looped_fft_sizes() {
    let engine = &mut engine(Backend::Gpu, only(Method::LoopedFft)).await;
    for side in (5..=11).map(|bits| 1 << bits) {
        for (size, extra) in [([32, side], 0), ([32, side], 1), ([side, 32], 0), ([side, 32], 1)] {
            let forced = Forced { fft_size: Some(size), ..only(Method::LoopedFft) };
            gpublur::testing::force(engine, forced);
            let shape = size.map(|side| side - 4 + extra);
            conforms(engine, &pattern(&shape), at_edge(Stencil::manhattan(2), Edge::Wrap)).await;
            conforms(engine, &pattern(&shape), uneven_kernel(2, 2)).await;
        }
    }
    gpublur::testing::force(engine, only(Method::LoopedFft));
    for edge in [Edge::Renormalize, Edge::Reflect] {
        let in_pieces = at_edge(Stencil::manhattan([1, 2100]), edge);
        conforms(engine, &pattern(&[2, 3000]), in_pieces).await;
    }
}

/// The transforms of these first radices along both axes, with one tile just filled and a second
/// just begun. Chromium's software adapter would take ten minutes to compile them all.
#[cfg(not(target_arch = "wasm32"))]
async fn gpu_fft_sizes(radices: &[usize]) {
    let engine = &mut lent_engine(Backend::Gpu, plain()).await;
    for radix in radices {
        for size in [[16 * radix, 256 * radix], [256 * radix, 16 * radix]] {
            gpublur::testing::force(engine, Forced { fft_size: Some(size), ..only(Method::Fft) });
            for extra in [0, 1] {
                let shape = size.map(|side| if side > 256 { side - 4 + extra } else { 12 });
                conforms(engine, &pattern(&shape), at_edge(Stencil::manhattan(2), Edge::Wrap))
                    .await;
            }
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
#[async_test]
async fn gpu_fft_short_sizes() {
    gpu_fft_sizes(&[2, 3, 4, 5, 6, 8, 9]).await;
}

#[cfg(not(target_arch = "wasm32"))]
#[async_test]
async fn gpu_fft_long_sizes() {
    gpu_fft_sizes(&[10, 12, 16]).await;
}

#[cfg(not(target_arch = "wasm32"))]
#[async_test]
async fn gpu_fft_with_the_adapters_own_limits() {
    let forced =
        Forced { fft_size: Some([48, 1280]), method: Some(Method::Fft), ..Forced::default() };
    conforms(&mut engine(Backend::Gpu, forced).await, &pattern(&[50, 1300]), uneven_kernel(3, 4))
        .await;
}

#[async_test]
async fn cpu_direct() {
    suite(&mut engine(Backend::Cpu, only(Method::Direct)).await, "direct").await;
}

#[async_test]
async fn cpu_fft() {
    suite(&mut engine(Backend::Cpu, only(Method::Fft)).await, "fft").await;
    suite(
        &mut engine(Backend::Cpu, Forced { fft_size: Some([32, 32]), ..only(Method::Fft) }).await,
        "fft",
    )
    .await;
}

#[async_test]
async fn weights_wider_than_the_longest_transform_are_cut_into_pieces() {
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine =
            &mut lent_engine(backend, Forced { fft_size: Some([32, 2560]), ..only(Method::Fft) })
                .await;
        for edge in [Edge::Renormalize, Edge::Reflect] {
            conforms(engine, &pattern(&[2, 3000]), at_edge(Stencil::manhattan([1, 2100]), edge))
                .await;
        }
    }
}

#[async_test]
async fn smallest_shapes_and_extreme_radii() {
    for (backend, forced) in [(Backend::Gpu, only(Method::General)), (Backend::Cpu, plain())] {
        let engine = &mut lent_engine(backend, forced).await;
        for shape in [[1, 1], [1, 9], [9, 1], [2, 2], [5, 7]] {
            for edge in EDGES {
                for radius in [0, 1, 40] {
                    conforms(engine, &pattern(&shape), at_edge(Stencil::manhattan(radius), edge))
                        .await;
                    conforms(engine, &pattern(&shape), at_edge(Stencil::mean(radius), edge)).await;
                }
            }
        }
        conforms(engine, &pattern(&[5, 7]), Stencil::manhattan(4096).unwrap()).await;
    }
    let engine = &mut lent_engine(Backend::Gpu, plain()).await;
    for (shape, radius) in [([1, 1], 3), ([1, 9], 1), ([9, 1], 1), ([5, 7], 0), ([3, 3], 99)] {
        conforms(engine, &pattern(&shape), Stencil::manhattan(radius).unwrap()).await;
    }
}

#[async_test]
async fn a_cube_at_the_largest_radius_keeps_its_mean_under_wrap() {
    let (engine, cube) = (&mut engine(Backend::Cpu, plain()).await, pattern(&[3, 4, 5]));
    let blurred = output(engine, &cube, at_edge(Stencil::manhattan(4096), Edge::Wrap)).await;
    assert_close(&blurred, &[numbers(&cube).iter().sum::<f64>() / 60.0; 60], 1e-3, &"the cube");
}

/// The step counts are the most that the planner trusts f32 with, for each kind of algorithm.
#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn rounding_does_not_build_up_over_many_steps() {
    let nearly_flat = array(&[8, 12], noise(96).iter().map(|x| 1.0 + 0.1 * x).collect::<Vec<_>>());
    let fft = Forced { fft_size: Some([48, 80]), ..only(Method::Fft) };
    let on_both = [(only(Method::Direct), 128), (fft, 32)];
    let on_gpu = [(only(Method::General), 128), (only(Method::LoopedFft), 32)];
    for (backend, more) in [(Backend::Gpu, &on_gpu[..]), (Backend::Cpu, &[])] {
        for &(forced, steps) in on_both.iter().chain(more) {
            let engine = &mut lent_engine(backend, forced).await;
            for edge in [Edge::Renormalize, Edge::Reflect] {
                for stencil in [
                    Stencil::manhattan(1),
                    Stencil::mean(1),
                    Stencil::gaussian(0.3),
                    Stencil::disc(1),
                ] {
                    conforms(
                        engine,
                        &nearly_flat,
                        at_edge(stencil, edge).with_steps(steps).unwrap(),
                    )
                    .await;
                }
            }
        }
    }
}
