//! Bad input is refused by the name of its cause.

use gpublur::{Array, Backend, Edge, Effect, Image, Options, Region, Shape, Stencil};

use crate::support::*;

#[track_caller]
fn assert_names<T: std::fmt::Debug>(result: gpublur::Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not name {cause:?}");
}

#[async_test]
async fn values_that_cannot_be_made() {
    assert_names(Stencil::manhattan(9000), "9000; the limit is 8192");
    assert_names(Stencil::gaussian(f64::NAN), "sigma");
    assert_names(Stencil::gaussian(1e9), "sigma");
    assert_names(Stencil::default().with_steps(0), "steps");
    assert_names(Stencil::custom(vec![vec![1.0; 3], vec![1.0; 2], vec![1.0; 3]]), "Row 2");
    assert_names(Stencil::kernel(&[2, 2], &[1.0; 3]), "holds 4 weights");
    assert_names(Stencil::kernel(&[1; 4], &[1.0]), "axes");
    assert_names(Stencil::kernel(&[200; 3], &[]), "limit");
    assert_names(Stencil::median(1).unwrap().with_edge(Edge::Renormalize), "rank filter");
    let raw = Stencil::kernel(&[2], &[1.0; 2]).unwrap().with_normalize(false).unwrap();
    assert_names(raw.with_edge(Edge::Renormalize), "normalize: false");
    assert_names(Stencil::default().with_normalize(false), "custom");
    assert_names(Stencil::parse_custom("1 -1 1").unwrap().ignoring_nan(), "negative");
    assert_names(Stencil::default().with_cval(f64::NAN), "cval");
    assert_names(Stencil::unsharp(1.0, -1.0), "amount");
    assert_names(Stencil::motion(f64::NAN, 0.0), "length");
    assert_names(Stencil::motion(2000.0, 0.0), "limit is 1025");
    assert_names(Stencil::custom(vec![vec![f64::INFINITY]]), "not finite");
    assert_names(Stencil::parse_custom("1 -1 1").unwrap().with_edge(Edge::Renormalize), "negative");
    assert_names(Array::new(&[2, 3], vec![0_f32; 5]), "holds 6 values");
    assert_names(Array::new(&[1; 7], vec![0_f32]), "axes");
    assert_names(Array::new(&[usize::MAX; 3], vec![0_f32]), "limit");
    assert_names(Image::new(0, 3, 1, Vec::<u8>::new()), "no pixels");
    assert_names(Region::new(Shape::Ellipse([0.0, 0.0, -1.0, 1.0]), Effect::Blur(None)), "width");
}

#[async_test]
async fn options_that_do_not_suit_the_input() {
    let (engine, line) = (&mut engine(Backend::Cpu, plain()).await, pattern(&[9]));
    assert_names(engine.filter(&line, &Stencil::disc(1).unwrap().into()).await, "2 axes");
    assert_names(engine.filter(&line, &Stencil::mean([1, 2]).unwrap().into()).await, "radius");
    assert_names(engine.filter(&line, &uneven_kernel(1, 1).into()).await, "needs 2 axes");
    let picture = noisy_image(4, 4, 3, false);
    assert_names(engine.filter(&picture, &Stencil::median(128).unwrap().into()).await, "127");
    let too_bright = Stencil::default().with_cval(256.0).unwrap();
    assert_names(engine.filter(&picture, &too_bright.into()).await, "from 0 to 255");
    let mut grey = Options::default();
    grey.grey = true;
    assert_names(engine.filter(&line, &grey).await, "grey");
    conforms(engine, &line, Options::default()).await;
}
