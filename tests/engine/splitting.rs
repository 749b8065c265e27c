//! Tiles and several devices leave no seams.

use gpublur::testing::{self, Forced, Method};
use gpublur::{AdapterId, Backend, Stencil};

use crate::support::*;

#[async_test]
async fn small_limits_force_tiles() {
    let fft = Forced { fft_size: Some([32, 32]), ..only(Method::Fft) };
    for (backend, forced) in [
        (Backend::Gpu, only(Method::General)),
        (Backend::Gpu, fft),
        (Backend::Cpu, plain()),
        (Backend::Cpu, fft),
    ] {
        let engine = &mut lent_engine(backend, Forced { tile_cells: Some(3000), ..forced }).await;
        for edge in EDGES {
            let stencil = at_edge(Stencil::manhattan(2), edge);
            conforms(engine, &pattern(&[71, 133]), stencil.clone().with_steps(2).unwrap()).await;
            conforms(engine, &noisy_image(70, 47, 4, false), stencil.clone()).await;
            conforms(engine, &pattern(&[7001]), stencil).await;
            conforms(engine, &pattern(&[40, 11, 13]), at_edge(Stencil::mean(1), edge)).await;
        }
    }
}

#[async_test]
async fn tiles_bound_the_working_memory() {
    let engine =
        &mut engine(Backend::Gpu, Forced { tile_cells: Some(10_000), ..only(Method::General) })
            .await;
    filter(engine, &pattern(&[600, 600]), Stencil::manhattan(1).unwrap()).await;
    let [_, working] = testing::gpu_memory(engine);
    assert!(working < 4 * 600 * 600 / 4, "{working} bytes");
}

#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn two_and_three_devices_match_one() {
    let forced = only(Method::General);
    let one = &mut lent_engine(Backend::Gpu, forced).await;
    for count in [2, 3] {
        let several = &mut testing::engine(
            Some(Backend::Gpu),
            &vec![AdapterId::HighPerformance; count],
            forced,
        )
        .await
        .unwrap();
        assert_eq!(several.adapters().len(), count);
        for edge in EDGES {
            let stencil = at_edge(Stencil::manhattan(3), edge).with_steps(2).unwrap();
            for (content, tolerance) in [
                (noisy_image(21, 64, 3, false), 0.0),
                (pattern(&[50, 9]), 1e-6),
                (pattern(&[2, 9]), 1e-6),
                (pattern(&[45, 4, 5]), 1e-6),
            ] {
                let (split, whole) = (
                    output(several, &content, stencil.clone()).await,
                    output(one, &content, stencil.clone()).await,
                );
                assert_close(&split, &whole, tolerance, &(count, edge));
            }
        }
    }
}

#[async_test]
async fn the_adapters_are_listed_once_each() {
    let adapters = gpublur::adapters().await;
    assert!(
        adapters[0].limits["maxStorageBufferBindingSize"] >= 128 << 20
            && !adapters[0].name.is_empty()
    );
    assert!(adapters[1..].iter().all(|other| other.name != adapters[0].name));
}
