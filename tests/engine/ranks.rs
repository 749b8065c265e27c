//! Rank filters: every algorithm gives exactly the reference's answer.

use gpublur::testing::{Forced, Method, Selection};
use gpublur::{Backend, Content, Edge, Effect, Engine, Light, Options, Stencil};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::*;

const FAST: [Backend; 2] = [Backend::Gpu, Backend::Cpu];

async fn is_exact(engine: &mut Engine, content: &Content, stencil: Stencil) {
    let serial = &mut crate::support::engine(Backend::Serial, plain()).await;
    let expected = output(serial, content, stencil.clone()).await;
    let filtered = filter(engine, content, stencil.clone()).await;
    assert_close(&numbers(&filtered.content), &expected, 0.0, &(&filtered.report, &stencil));
    assert_eq!(filtered.report.warnings, []);
}

/// Each edge rule that a rank filter takes, and `constant` again with a value.
fn at_each_edge(stencil: &Stencil, cval: f64) -> Vec<Stencil> {
    let plain = EDGES[1..].iter().map(|&edge| stencil.clone().with_edge(edge));
    plain.chain([stencil.clone().with_cval(cval)]).map(Result::unwrap).collect()
}

#[async_test]
async fn seeded_arrays_with_ties_infinities_and_nan() {
    let value = prop_oneof![
        40 => -1e3..1e3_f32,
        20 => (0..3).prop_map(|tie| tie as f32),
        1 => proptest::sample::select(&[f32::INFINITY, f32::NEG_INFINITY, 1e-42, -3e38, -0.0][..]),
    ];
    for backend in FAST {
        let (engine, runner) =
            (&mut lent_engine(backend, plain()).await, &mut TestRunner::deterministic());
        for (selection, make) in [
            (Selection::Sorted, Stencil::median as fn(Vec<usize>) -> _),
            (Selection::Extreme, Stencil::minimum),
            (Selection::Extreme, Stencil::maximum),
        ] {
            gpublur::testing::force(engine, only(Method::Rank(selection)));
            for (axes, longest, widest) in [(1, 700_usize, 40_usize), (2, 45, 9), (3, 11, 3)] {
                let jobs = (vec(1..=longest, axes), vec(0..=widest, axes), 1..3_usize)
                    .prop_flat_map(|job| (vec(&value, job.0.iter().product::<usize>()), Just(job)));
                for round in 0..6 {
                    let (mut values, (shape, radius, steps)) =
                        jobs.new_tree(runner).unwrap().current();
                    values.iter_mut().step_by(97).for_each(|it| *it = [*it, f32::NAN][round % 2]);
                    let stencil = make(radius).unwrap().with_steps(steps).unwrap();
                    let stencil = at_each_edge(&stencil, -7.5).swap_remove(round);
                    is_exact(engine, &array(&shape, values), stencil).await;
                }
            }
        }
    }
}

#[async_test]
async fn selection_networks() {
    for backend in FAST {
        let engine = &mut lent_engine(backend, only(Method::Rank(Selection::Network))).await;
        let wide: &[_] =
            if backend == Backend::Cpu { &[[0, 3, 3], [2, 1, 1], [3, 0, 0]] } else { &[] };
        for radius in [[0, 1, 1], [0, 2, 2], [1, 1, 1], [0, 0, 3]].iter().chain(wide) {
            for stencil in at_each_edge(&Stencil::median(*radius).unwrap(), 0.25) {
                is_exact(engine, &pattern(&[3, 14, 37]), stencil.clone()).await;
                is_exact(engine, &pattern(&[1, 1, 2]), stencil).await;
            }
        }
    }
}

#[async_test]
async fn histograms_up_to_the_largest_radius() {
    let black_and_white = noise(300 * 3).into_iter().map(|it| 255 * u8::from(it > 0.5));
    let black_and_white = image(3, 300, 1, black_and_white.collect::<Vec<_>>());
    for backend in FAST {
        // A device first checks its shaders for pixels, by a blur.
        let engine = &mut lent_engine(backend, plain()).await;
        is_exact(engine, &black_and_white, Stencil::median(0).unwrap()).await;
        gpublur::testing::force(engine, only(Method::Rank(Selection::Histogram)));
        for radius in [[0, 0], [3, 7], [20, 1]] {
            for stencil in at_each_edge(&Stencil::median(radius).unwrap(), 200.0) {
                is_exact(engine, &noisy_image(41, 90, 3, false), stencil).await;
            }
        }
        is_exact(engine, &noisy_image(420, 9, 1, false), Stencil::median(5).unwrap()).await;
        is_exact(engine, &black_and_white, Stencil::median(127).unwrap()).await;
        is_exact(engine, &image(2, 2, 1, vec![9_u8; 4]), Stencil::median(127).unwrap()).await;
    }
}

#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn each_channel_of_an_image_is_apart_and_tiles_leave_no_seam() {
    for backend in FAST {
        let engine = &mut lent_engine(backend, Forced { tile_cells: Some(4000), ..plain() }).await;
        for (channels, is_deep) in [(1, true), (2, false), (4, false), (4, true)] {
            for stencil in [Stencil::median([4, 3]), Stencil::minimum(6), Stencil::maximum([0, 2])]
            {
                for stencil in at_each_edge(&stencil.unwrap(), 77.0).into_iter().skip(3) {
                    is_exact(engine, &noisy_image(70, 50, channels, is_deep), stencil).await;
                }
            }
        }
        is_exact(engine, &pattern(&[120, 110]), Stencil::median(15).unwrap()).await;
    }
}

#[async_test]
async fn in_regions_grey_and_linear_light() {
    let median = || Stencil::median(4).unwrap();
    let soft = rectangle([3.0, 4.0, 20.0, 15.0], Effect::Blur(Some(median()))).with_feather(3.0);
    let regions =
        with([soft.unwrap(), rectangle([9.0, 9.0, 5.0, 5.0], Effect::Fill([200, 9, 90]))]);
    for backend in FAST {
        let engine = &mut lent_engine(backend, plain()).await;
        for mut options in [regions.clone(), Options::from(median())] {
            for (light, grey) in
                [(Light::Stored, true), (Light::Linear, false), (Light::Linear, true)]
            {
                (options.light, options.grey) = (light, grey);
                conforms(engine, &noisy_image(33, 27, 4, false), options.clone()).await;
            }
        }
        let mut cleared = Options::from(Stencil::minimum([0, 1]).unwrap());
        cleared.clear_invisible = true;
        let pair = image(2, 1, 2, vec![50_u8, 0, 90, 255]);
        assert_eq!(output(engine, &pair, cleared).await, [0.0; 4]);
    }
}

#[async_test]
async fn float64_stays_exact_even_where_the_gpu_was_asked_for() {
    let (engine, stencil) =
        (&mut lent_engine(Backend::Gpu, plain()).await, Stencil::median(1).unwrap());
    let fine = array(&[3], vec![1e300, 0.1, 1e-300]);
    let filtered =
        engine.filter(&fine, &at_edge(Ok(stencil.clone()), Edge::Wrap).into()).await.unwrap();
    assert_eq!((numbers(&filtered.content), filtered.report.backend), (vec![0.1; 3], Backend::Cpu));
    is_exact(engine, &array(&[3], vec![16_777_216.0, -3.0, 0.5]), stencil).await;
}

#[async_test]
async fn verify_allows_no_error_and_a_later_sum_finds_no_nan() {
    let (engine, mut values) = (&mut lent_engine(Backend::Gpu, plain()).await, noise(64 * 64));
    values.iter_mut().step_by(3).for_each(|value| *value = f32::INFINITY);
    let (content, options) = (array(&[64, 64], values), Stencil::maximum(1).unwrap().into());
    let verdict = filter(engine, &content, Options::clone(&options))
        .await
        .verify(&content, &options)
        .await
        .unwrap();
    assert!(verdict.passed && verdict.tolerance == 0.0);
    conforms(engine, &noisy_image(9, 9, 3, true), Stencil::default()).await;
}
