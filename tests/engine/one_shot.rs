//! A one-shot call: what the GPU finds in samples that the host never read, and which processor gets it.

use gpublur::{Backend, Control, Options, Picture, Stencil};

use crate::support::*;

#[async_test]
async fn one_odd_sample_is_found_wherever_it_is() {
    let engine = &mut lent_engine(Backend::Gpu, plain()).await;
    // More than one workgroup of the survey, and no whole number of them.
    let (height, width) = (91, 93);
    for place in [0, 1, 255, 8191, 8192, height * width - 1] {
        for odd in [f32::NAN, f32::NEG_INFINITY, 3e38] {
            let mut values = noise(height * width);
            values[place] = odd;
            conforms(engine, &array(&[height, width], values), Stencil::mean(1).unwrap()).await;
        }
        let mut doubles = Vec::from_iter(noise(height * width).into_iter().map(f64::from));
        doubles[place] = if place % 2 == 0 { f64::NAN } else { -1e9 };
        conforms(engine, &array(&[height, width], doubles), Stencil::mean(1).unwrap()).await;

        let mut pixels = [200_u8, 90, 10, 255].repeat(height * width);
        pixels[4 * place..][..4].copy_from_slice(&[0, 255, 255, if place == 1 { 254 } else { 0 }]);
        let (picture, options) =
            (image(width, height, 4, pixels), Options::from(Stencil::mean(1).unwrap()));
        conforms(engine, &picture, options.clone()).await;
        let mut kept = Picture::new(picture.clone());
        kept.filter(engine, &options, &Control::default()).await.unwrap();
        let of_kept = kept.result(engine, &Control::default()).await.unwrap().clone();
        assert_eq!(filter(engine, &picture, options).await.content, of_kept);
    }
}

#[async_test]
async fn a_small_call_stays_on_the_cpu_and_a_large_one_or_a_kept_picture_does_not() {
    let engine = &mut engine(Backend::Gpu, plain()).await;
    gpublur::testing::let_choose(engine);
    let backend_for = async |engine: &mut gpublur::Engine, side: usize, stencil: Stencil| {
        engine.filter(&pattern(&[side, side]), &stencil.into()).await.unwrap().report.backend
    };
    assert_eq!(backend_for(engine, 64, Stencil::default()).await, Backend::Cpu);
    let median = || Stencil::median(8).unwrap();
    // It would be quicker on a GPU that has started, but not by as much as the start costs.
    assert_eq!(backend_for(engine, 300, median()).await, Backend::Cpu);
    let report = Picture::new(pattern(&[8, 8]))
        .filter(engine, &Options::default(), &Control::default())
        .await;
    assert_eq!(report.unwrap().backend, Backend::Gpu);
    assert_eq!(backend_for(engine, 300, median()).await, Backend::Gpu);
    assert_eq!(backend_for(engine, 64, Stencil::default()).await, Backend::Cpu);
}
