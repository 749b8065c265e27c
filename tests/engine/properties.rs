//! Every filter, edge rule, number of axes and backend, on seeded random sizes and values.

use gpublur::testing::{Forced, Method};
use gpublur::{Backend, Stencil};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::*;

async fn random_jobs(backend: Backend, forced: Forced, rounds: usize, is_double: bool) {
    let (engine, runner) =
        (&mut lent_engine(backend, forced).await, &mut TestRunner::deterministic());
    for (axes, longest, widest) in [(1, 200_usize, 14_usize), (2, 40, 9), (3, 10, 3)] {
        let filters: &[_] = if axes == 2 {
            &["manhattan", "gaussian", "box", "disc", "custom"]
        } else {
            &["manhattan", "gaussian", "box"]
        };
        let jobs = (vec(1..=longest, axes), vec(0..=widest, axes), 1..3_usize, -30..30_i32)
            .prop_flat_map(|job| (vec(-1.0..1.0, job.0.iter().product::<usize>()), Just(job)));
        for (filter, edge) in
            filters.repeat(rounds).into_iter().flat_map(|filter| EDGES.map(|edge| (filter, edge)))
        {
            let (values, (shape, radius, steps, magnitude)) =
                jobs.new_tree(runner).unwrap().current();
            let stencil = match filter {
                "manhattan" => Stencil::manhattan(radius),
                "gaussian" => {
                    Stencil::gaussian(radius.iter().map(|&r| r as f64 / 4.1).collect::<Vec<_>>())
                }
                "box" => Stencil::mean(radius),
                "disc" => Stencil::disc(radius),
                _ => Ok(uneven_kernel(radius[0], radius[1])),
            };
            let values = values.into_iter().map(|x: f64| x * 10_f64.powi(magnitude));
            let content = match is_double {
                true => array(&shape, values.collect::<Vec<_>>()),
                false => array(&shape, values.map(|x| x as f32).collect::<Vec<_>>()),
            };
            conforms(engine, &content, at_edge(stencil, edge).with_steps(steps).unwrap()).await;
        }
    }
}

#[async_test]
async fn gpu_loops() {
    random_jobs(Backend::Gpu, only(Method::General), 2, false).await;
}

#[async_test]
async fn gpu_fft() {
    random_jobs(Backend::Gpu, only(Method::LoopedFft), 1, false).await;
    random_jobs(Backend::Gpu, Forced { fft_size: Some([32, 48]), ..only(Method::Fft) }, 1, false)
        .await;
}

#[async_test]
async fn cpu_single() {
    for forced in [plain(), only(Method::Direct), only(Method::Fft)] {
        random_jobs(Backend::Cpu, forced, 2, false).await;
    }
}

#[async_test]
async fn cpu_double() {
    for forced in [only(Method::Direct), only(Method::Fft)] {
        random_jobs(Backend::Cpu, forced, 2, true).await;
    }
}
