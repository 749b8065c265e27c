//! NaN, infinity, extreme sizes, and stencils that magnify rounding.

use gpublur::testing::{self, Forced, Method};
use gpublur::{AdapterId, Backend, Edge, Stencil};

use crate::support::*;

#[async_test]
async fn nan_and_infinity_reach_exactly_their_windows() {
    let mut values = noise(20 * 30);
    (values[0], values[310], values[314], values[599]) =
        (f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::INFINITY);
    let holed = array(&[20, 30], values);
    let sharpen =
        || Stencil::custom(vec![vec![0.0, -1.0, 0.0], vec![-1.0, 6.0, 0.0], vec![0.0, -1.0, 0.0]]);
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine =
            &mut lent_engine(backend, Forced { fft_size: Some([32, 32]), ..only(Method::Fft) })
                .await;
        for edge in EDGES {
            for stencil in
                [Stencil::manhattan(2), Stencil::disc(3), Stencil::gaussian_with_radius(0.01, 2)]
            {
                conforms(engine, &holed, at_edge(stencil, edge).with_steps(2).unwrap()).await;
            }
        }
        for steps in [1, 2] {
            conforms(engine, &holed, at_edge(sharpen(), Edge::Wrap).with_steps(steps).unwrap())
                .await;
        }
    }
}

#[async_test]
async fn the_largest_and_smallest_floats_survive_an_fft() {
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine =
            &mut lent_engine(backend, Forced { fft_size: Some([32, 32]), ..only(Method::Fft) })
                .await;
        for size in [3e38, 1e-36] {
            let values: Vec<f32> = noise(400).iter().map(|x| x * size).collect();
            conforms(engine, &array(&[20, 20], values), Stencil::manhattan(3).unwrap()).await;
        }
        let huge: Vec<f64> = noise(400).iter().map(|&x| f64::from(x) * 1.7e308).collect();
        conforms(engine, &array(&[20, 20], huge), Stencil::manhattan(3).unwrap()).await;
    }
}

#[async_test]
async fn float64_stays_on_a_gpu_that_was_chosen() {
    let (doubles, options) =
        (array(&[2], vec![0.0, 1.0_f64]), Stencil::manhattan(1).unwrap().into());
    let mut choosing = testing::engine(None, &[AdapterId::HighPerformance], plain()).await.unwrap();
    let exact = choosing.filter(&doubles, &options).await.unwrap();
    assert_eq!((exact.report.backend, exact.report.warnings.len()), (Backend::Gpu, 0));
    assert_close(&numbers(&exact.content), &[1.0 / 6.0, 5.0 / 6.0], 1e-15, &"float64");
}

#[async_test]
async fn a_kernel_that_leaves_a_corner_almost_no_weight_is_still_exact() {
    let mut rows = vec![vec![1e-9; 21]; 21];
    rows[0][0] = 1.0;
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine = &mut lent_engine(backend, plain()).await;
        conforms(engine, &pattern(&[60, 70]), Stencil::custom(rows.clone()).unwrap()).await;
        let shift = Stencil::custom(vec![vec![1.0, 0.0, 0.0]]).unwrap();
        assert_eq!(
            output(engine, &array(&[1, 3], vec![1_f32, 2.0, 3.0]), shift).await,
            [0.0, 1.0, 2.0]
        );
    }
}

#[async_test]
async fn large_weights_that_cancel_keep_the_tolerance_or_get_a_warning() {
    let flat = array(&[4, 9], vec![0.7_f32; 36]);
    let stencil = Stencil::custom(vec![vec![1000.1, -3000.4, 2000.3]]).unwrap();
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine = &mut lent_engine(backend, plain()).await;
        conforms(engine, &flat, stencil.clone()).await;
    }
    let picture = noisy_image(9, 4, 3, false);
    let engine = &mut lent_engine(Backend::Gpu, plain()).await;
    let rough = filter(engine, &picture, stencil).await;
    assert!(rough.report.warnings[0].contains("tolerance"));
}
