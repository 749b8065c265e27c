//! Verify passes what is right and fails what is wrong.

use gpublur::testing::{self, Fault};
use gpublur::{Backend, Effect, Options, Region, Shape, Stencil};

use crate::support::*;

#[async_test]
async fn one_wrong_value_or_a_nan_fails() {
    let (original, options) = (pattern(&[20, 30]), Options::default());
    let mut filtered =
        filter(&mut engine(Backend::Cpu, plain()).await, &original, options.clone()).await;
    let verdict = filtered.verify(&original, &options).await.unwrap();
    assert!(verdict.passed && verdict.rms_error > 0.0 && verdict.rms_error < verdict.max_error);
    assert_eq!((verdict.checked, verdict.total, verdict.tolerance), (600, 600, 1e-5));

    let right: Vec<f32> = numbers(&filtered.content).into_iter().map(|x| x as f32).collect();
    for (change, least_error) in
        [(3e-5, 2e-5), (f32::NAN, f64::INFINITY), (f32::INFINITY, f64::INFINITY)]
    {
        let mut wrong = right.clone();
        wrong[317] += change;
        filtered.content = array(&[20, 30], wrong);
        let verdict = filtered.verify(&original, &options).await.unwrap();
        assert!(!verdict.passed && verdict.max_error >= least_error, "{verdict:?}");
    }
}

#[async_test]
async fn one_wrong_pixel_fails_with_or_without_regions() {
    let (original, mut regional) = (noisy_image(20, 30, 3, false), Options::default());
    regional.regions =
        vec![Region::new(Shape::Ellipse([2.0, 2.0, 15.0, 20.0]), Effect::Blur(None)).unwrap()];
    for options in [Options::default(), regional] {
        let mut filtered =
            filter(&mut engine(Backend::Cpu, plain()).await, &original, options.clone()).await;
        assert!(filtered.verify(&original, &options).await.unwrap().passed);
        let mut wrong: Vec<u8> = numbers(&filtered.content).into_iter().map(|x| x as u8).collect();
        wrong[3 * (10 * 20 + 9)] += 3;
        filtered.content = image(20, 30, 3, wrong);
        assert!(!filtered.verify(&original, &options).await.unwrap().passed);
    }
}

#[async_test]
async fn a_long_job_is_sampled_and_the_sample_holds_the_corners() {
    let (original, options) =
        (pattern(&[400, 500]), Options::from(Stencil::manhattan(100).unwrap()));
    let mut filtered =
        filter(&mut engine(Backend::Cpu, plain()).await, &original, options.clone()).await;
    let mut wrong: Vec<f32> = numbers(&filtered.content).into_iter().map(|x| x as f32).collect();
    wrong[499] += 0.25;
    filtered.content = array(&[400, 500], wrong);
    let verdict = filtered.verify(&original, &options).await.unwrap();
    assert!(verdict.checked > 1000 && verdict.checked < verdict.total / 4, "{verdict:?}");
    // That one error accounts for all of the mean square, so the rest of the sample was right.
    assert!(
        (verdict.rms_error * (verdict.checked as f64).sqrt() - 0.25).abs() < 1e-5
            && !verdict.passed
    );
}

/// Verify passes an edit with every kind of layer, and fails it once the fault is in the engine.
async fn finds(fault: Fault) {
    let original = noisy_image(64, 48, 3, false);
    let soft = Region::new(Shape::Ellipse([4.0, 4.0, 24.0, 20.0]), Effect::Blur(None)).unwrap();
    let options = with([
        soft.with_feather(6.0).unwrap(),
        rectangle([20.0, 16.0, 30.0, 24.0], Effect::Pixelate(Some(6))),
        rectangle([44.0, 30.0, 12.0, 12.0], Effect::Fill([40, 90, 200])),
    ]);
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine = &mut lent_engine(backend, plain()).await;
        for planted in [None, Some(fault)] {
            testing::plant(engine, planted);
            let filtered = filter(engine, &original, options.clone()).await;
            let verdict = filtered.verify(&original, &options).await.unwrap();
            assert_eq!(verdict.passed, planted.is_none(), "{backend:?} {planted:?} {verdict:?}");
        }
    }
}

#[async_test]
async fn a_wrong_mask_fails() {
    finds(Fault::Mask).await;
}

#[async_test]
async fn a_wrong_feather_fails() {
    finds(Fault::Feather).await;
}

#[async_test]
async fn a_wrong_pixelation_fails() {
    finds(Fault::Pixelation).await;
}

#[async_test]
async fn a_wrong_fill_fails() {
    finds(Fault::Fill).await;
}

#[async_test]
async fn a_leak_from_under_a_fill_fails() {
    finds(Fault::Leak).await;
}

#[async_test]
async fn a_wrong_order_fails() {
    finds(Fault::Order).await;
}

#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn a_long_blur_in_a_region_is_sampled_and_all_else_is_checked() {
    let original = noisy_image(400, 300, 3, false);
    let wide = Effect::Blur(Some(Stencil::disc(150).unwrap()));
    let options = with([rectangle([100.0, 50.0, 200.0, 200.0], wide)]);
    let mut filtered =
        filter(&mut engine(Backend::Cpu, plain()).await, &original, options.clone()).await;
    let verdict = filtered.verify(&original, &options).await.unwrap();
    assert!(verdict.passed && (81_000..100_000).contains(&verdict.checked), "{verdict:?}");
    filtered.content = original.clone();
    assert!(!filtered.verify(&original, &options).await.unwrap().passed);
}
