//! Lost devices, faulty drivers and cancelled jobs.

use std::cell::Cell;
use std::ops::ControlFlow;

use gpublur::testing::{self, Forced, Method};
use gpublur::{AdapterId, Backend, Control, Error, Options, Picture, Stencil};

use crate::support::*;

fn tiled() -> Forced {
    Forced { tile_cells: Some(2000), ..only(Method::General) }
}

#[async_test]
async fn a_device_destroyed_in_mid_job_is_replaced() {
    let (engine, options) =
        (&mut engine(Backend::Gpu, tiled()).await, Options::from(Stencil::manhattan(2).unwrap()));
    for content in [pattern(&[90, 90]), noisy_image(50, 50, 4, false)] {
        let expected = filter(engine, &content, options.clone()).await.content;
        let destroy = testing::destroy_devices(engine);
        let watch = |done| {
            if done > 0.3 {
                destroy();
            }
            ControlFlow::Continue(())
        };
        let recovered = engine
            .filter_with(&content, &options, &Control::default().on_progress(watch))
            .await
            .unwrap();
        assert_eq!((recovered.report.backend, &recovered.content), (Backend::Gpu, &expected));
        assert!(recovered.report.warnings[0].contains("new device"), "{:?}", recovered.report);
    }
}

#[async_test]
async fn an_algorithm_that_the_driver_gets_wrong_is_avoided() {
    let (content, stencil) = (pattern(&[64, 64]), Stencil::manhattan(1).unwrap());
    let engine =
        &mut engine(Backend::Gpu, Forced { broken: Some(Method::General), ..plain() }).await;
    let first = filter(engine, &content, stencil.clone()).await;
    assert!(first.report.warnings[0].contains("miscomputes the shader “general”"));
    assert!(conforms(engine, &content, stencil).await.starts_with("looped fft"));
}

#[async_test]
async fn a_first_job_runs_on_a_looping_shader() {
    let (engine, stencil) =
        (&mut engine(Backend::Gpu, plain()).await, Stencil::manhattan(1).unwrap());
    assert_eq!(conforms(engine, &pattern(&[64, 64]), stencil.clone()).await, "general");
    let wide = Stencil::manhattan(60).unwrap();
    assert!(conforms(engine, &pattern(&[200, 200]), wide).await.starts_with("looped fft"));
    // Later jobs run the plan that was measured.
    let (mut picture, control) = (Picture::new(pattern(&[64, 64])), Control::default());
    let measured = picture.measure(engine, &stencil.clone().into(), Backend::Gpu, &control).await;
    assert_eq!(conforms(engine, &pattern(&[64, 64]), stencil).await, measured.unwrap().algorithm);
}

#[async_test]
async fn with_no_sound_algorithm_the_cpu_does_the_job() {
    let forced = Forced { broken: Some(Method::Direct), ..only(Method::Direct) };
    let mut engine = testing::engine(None, &[AdapterId::HighPerformance], forced).await.unwrap();
    let (content, options) = (pattern(&[9, 9]), Stencil::manhattan(1).unwrap().into());
    let filtered = engine.filter(&content, &options).await.unwrap();
    assert_eq!(filtered.report.backend, Backend::Cpu);
    let [cause, remedy] = &filtered.report.warnings[..] else { panic!("{:?}", filtered.report) };
    assert!(cause.contains("miscomputes") && remedy.contains("The CPU did this job"));
    assert!(filtered.verify(&content, &options).await.unwrap().passed);
}

#[async_test]
async fn a_cancelled_job_stops_and_the_engine_goes_on() {
    let (content, options) = (pattern(&[600, 600]), Options::from(Stencil::manhattan(2).unwrap()));
    for (backend, forced) in [
        (Backend::Gpu, tiled()),
        (Backend::Cpu, Forced { method: None, ..tiled() }),
        (Backend::Serial, plain()),
    ] {
        let (engine, furthest) = (&mut engine(backend, forced).await, Cell::new(0.0));
        let watch = |done| {
            furthest.set(done);
            if done > 0.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        assert_eq!(
            engine.filter_with(&content, &options, &Control::default().on_progress(watch)).await,
            Err(Error::Cancelled)
        );
        assert!(furthest.get() > 0.0 && furthest.get() < 0.9, "{backend:?} {furthest:?}");
        conforms(engine, &pattern(&[30, 30]), options.clone()).await;
    }
}

/// As a timeout or a `select!` does to a call.
#[cfg(not(target_arch = "wasm32"))]
#[async_test]
async fn a_call_may_be_dropped_wherever_it_waits() {
    let options = Options::from(Stencil::manhattan(2).unwrap());
    let engine = &mut engine(Backend::Gpu, only(Method::General)).await;
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    for content in [pattern(&[30, 30]), noisy_image(30, 30, 3, false)] {
        for polls in 1.. {
            let mut call = Box::pin(engine.filter(&content, &options));
            if (0..polls).any(|_| call.as_mut().poll(&mut context).is_ready()) {
                assert!(polls > 1);
                break;
            }
            drop(call);
            conforms(engine, &content, options.clone()).await;
        }
    }
}
