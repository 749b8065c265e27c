//! Verify passes what is right and fails what is wrong.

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
