//! Arrays with named axes. `tests/data` has SciPy judge every order of them on the CPU.

use gpublur::{Array, Backend, Content, Edge, Options, Stencil, Values};

use crate::support::*;

fn named(shape: &[usize], names: &str) -> Content {
    let values = noise(shape.iter().product());
    Array::new(shape, values).unwrap().with_axes(names).unwrap().into()
}

fn values_of(content: &Content) -> &[f32] {
    let Values::F32(values) = content.as_array().unwrap().values() else { panic!() };
    values
}

#[async_test]
async fn a_kernel_runs_along_z_y_and_x_wherever_they_lie() {
    // Each output is its neighbour one slice on, one row back and one column on.
    let mut weights = [0.0; 27];
    weights[2 * 9 + 2] = 1.0;
    let shift = &Stencil::kernel(&[3; 3], &weights).unwrap().with_edge(Edge::Wrap).unwrap().into();
    let input = named(&[4, 2, 3, 5], "XCZY");
    for backend in BACKENDS {
        let output = lent_engine(backend, plain()).await.filter(&input, shift).await.unwrap();
        for (cell, value) in values_of(&output.content).iter().enumerate() {
            let [x, c, z, y] = [cell / 30, cell / 15 % 2, cell / 5 % 3, cell % 5];
            let source = (x + 1) % 4 * 30 + c * 15 + (z + 1) % 3 * 5 + (y + 4) % 5;
            assert!((value - values_of(&input)[source]).abs() < 1e-6, "{backend:?} at {cell}");
        }
    }
}

#[async_test]
async fn every_filter_leaves_channels_apart() {
    let plane = named(&[6, 7], "YX");
    let beside_zeros = Vec::from_iter(values_of(&plane).iter().flat_map(|&value| [0.0, value]));
    let pair = Array::new(&[6, 7, 2], beside_zeros).unwrap().with_axes("YXS").unwrap().into();
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine = &mut lent_engine(backend, plain()).await;
        for stencil in [Stencil::disc(2), Stencil::motion(4.0, 30.0), Stencil::median([1, 2])] {
            let options = &stencil.unwrap().into();
            let alone = engine.filter(&plane, options).await.unwrap().content;
            let both = engine.filter(&pair, options).await.unwrap();
            assert!(both.verify(&pair, options).await.unwrap().passed);
            for (pair, alone) in values_of(&both.content).chunks(2).zip(values_of(&alone)) {
                assert!(pair[0].abs() < 1e-6 && (pair[1] - alone).abs() < 1e-5);
            }
        }
    }
}

#[async_test]
async fn verify_finds_a_wrong_cell_in_the_last_slab() {
    let (input, options) =
        (named(&[3, 2, 4, 4], "ZCYX"), &Options::from(Stencil::mean(1).unwrap()));
    let mut output = engine(Backend::Cpu, plain()).await.filter(&input, options).await.unwrap();
    let verdict = output.verify(&input, options).await.unwrap();
    assert_eq!((verdict.passed, verdict.checked), (true, 96));
    let mut wrong = values_of(&output.content).to_vec();
    wrong[95] += 0.01;
    output.content = array(&[3, 2, 4, 4], wrong);
    assert!(!output.verify(&input, options).await.unwrap().passed);
}

#[async_test]
async fn the_faintest_weight_beside_a_hole_still_counts() {
    let mut gap = vec![f32::NAN; 60];
    gap[..5].fill(1.3);
    let mut dot = vec![f32::NAN; 1000];
    dot[0] = 1.3e-30;
    let engine = &mut lent_engine(Backend::Gpu, plain()).await;
    for (input, stencil, reached, value) in [
        (array(&[60], gap), Stencil::gaussian_with_radius(1.0, 20), 25, 1.3),
        (array(&[10; 3], dot), Stencil::gaussian(2.0), 729, 1.3e-30),
    ] {
        let options = at_edge(stencil, Edge::Nearest).ignoring_nan().unwrap().into();
        let output = engine.filter(&input, &options).await.unwrap().content;
        let filled = values_of(&output).iter().filter(|it| (*it / value - 1.0).abs() < 1e-5);
        assert_eq!(filled.count(), reached);
    }
}
