//! Footprints, ranks, even sizes, origins, derivatives and an edge rule for each axis.

use gpublur::testing::Forced;
use gpublur::{Backend, Edge, Effect, Options, Stencil};

use crate::support::*;

const FAST: [Backend; 2] = [Backend::Gpu, Backend::Cpu];

/// Cells in no order, of which about two thirds count.
fn ragged(count: usize) -> Vec<f64> {
    noise(count).into_iter().map(|it| f64::from(it > 0.33)).collect()
}

#[async_test]
async fn answers_worked_by_hand() {
    let line = array(&[5], vec![4.0_f32, 1.0, 9.0, 2.0, 7.0]);
    let nearest = |stencil| at_edge(stencil, Edge::Nearest);
    for backend in BACKENDS {
        let engine = &mut lent_engine(backend, plain()).await;
        for (stencil, expected) in [
            (nearest(Stencil::mean(0).unwrap().with_size(2)), [4.0, 2.5, 5.0, 5.5, 4.5]),
            (nearest(Stencil::median(0).unwrap().with_size(2)), [4.0, 4.0, 9.0, 9.0, 7.0]),
            (nearest(Stencil::minimum(1).unwrap().with_origin(1)), [4.0, 1.0, 1.0, 1.0, 2.0]),
            (nearest(Stencil::rank(-2, 2)), [4.0, 4.0, 7.0, 7.0, 7.0]),
            (nearest(Stencil::percentile(20.0, 2)), [4.0, 2.0, 2.0, 2.0, 7.0]),
            (
                nearest(Stencil::maximum(0).unwrap().with_footprint(&[3], &[1.0, 0.0, 1.0])),
                [4.0, 9.0, 2.0, 9.0, 7.0],
            ),
        ] {
            assert_close(&output(engine, &line, stencil.clone()).await, &expected, 1e-5, &stencil);
        }

        let parabola = array(&[41], Vec::from_iter((0..41).map(|x| (x * x) as f32)));
        for (order, expected) in [(1, 40.0), (2, 2.0), (3, 0.0)] {
            let stencil = Stencil::gaussian_with_radius(2.0, 16).unwrap().with_order(order);
            let middle = output(engine, &parabola, stencil.unwrap()).await[20];
            assert_close(&[middle], &[expected], 1e-3, &order);
        }

        let square = array(&[2, 3], vec![1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0]);
        let up_and_left = Stencil::kernel(&[2, 2], &[1.0, 0.0, 0.0, 0.0]).unwrap();
        let stencil = up_and_left.with_edges(&[Edge::Constant, Edge::Wrap]).unwrap().with_cval(9.0);
        let expected = [9.0, 9.0, 9.0, 3.0, 1.0, 2.0];
        assert_close(&output(engine, &square, stencil.unwrap()).await, &expected, 1e-5, &backend);
    }
}

#[async_test]
async fn ranks_in_any_window_are_exact() {
    let mut values = numbers(&pattern(&[4, 19, 37]));
    (values[50], values[900]) = (f64::NAN, f64::NEG_INFINITY);
    let content = array(&[4, 19, 37], Vec::from_iter(values.iter().map(|&it| it as f32)));
    let serial = &mut engine(Backend::Serial, plain()).await;
    let over = |stencil: gpublur::Result<Stencil>, shape: &[usize]| {
        stencil?.with_footprint(shape, &ragged(shape.iter().product()))
    };
    let stencils = [
        over(Stencil::rank(2, 0), &[3, 4]),
        over(Stencil::percentile(80.0, 0), &[3, 2, 5]),
        over(Stencil::median(0), &[12, 13]),
        over(Stencil::maximum(0), &[5, 6]).unwrap().with_origin([0, -2, 1]),
        Stencil::minimum(0).unwrap().with_size([2, 1, 6]).unwrap().with_origin([0, 0, 2]),
    ];
    for backend in FAST {
        let engine = &mut lent_engine(backend, Forced { tile_cells: Some(2000), ..plain() }).await;
        for (stencil, &edge) in stencils.iter().zip(EDGES[1..].iter().rev()) {
            let stencil = at_edge(stencil.clone(), edge);
            let expected = output(serial, &content, stencil.clone()).await;
            assert_close(
                &output(engine, &content, stencil.clone()).await,
                &expected,
                0.0,
                &stencil,
            );
        }
        conforms(engine, &noisy_image(21, 9, 4, false), stencils[0].clone().unwrap()).await;
    }
}

#[async_test]
async fn derivatives_and_mixed_edges_conform() {
    use Edge::{Constant, Mirror, Nearest, Reflect, Renormalize, Wrap};
    let content = pattern(&[3, 14, 21]);
    for backend in FAST {
        let engine = &mut lent_engine(backend, plain()).await;
        for stencil in [
            Stencil::gaussian([0.0, 1.5, 1.0]).unwrap().with_order([0, 3, 2]),
            Stencil::gaussian(0.8).unwrap().with_edges(&[Wrap, Renormalize, Mirror]),
            Stencil::mean(4)
                .unwrap()
                .with_edges(&[Reflect, Wrap, Constant])
                .unwrap()
                .with_cval(0.5),
            Stencil::median([0, 1, 1]).unwrap().with_edges(&[Wrap, Nearest, Wrap]),
        ] {
            conforms(engine, &content, stencil.clone().unwrap()).await;
            conforms(engine, &content, stencil.unwrap().with_steps(2).unwrap()).await;
        }
        let panorama = Stencil::gaussian(2.0).unwrap().with_edges(&[Renormalize, Wrap]).unwrap();
        conforms(engine, &noisy_image(21, 9, 4, false), panorama).await;
    }
}

#[async_test]
async fn what_has_no_meaning_is_refused() {
    let (engine, picture) = (&mut engine(Backend::Cpu, plain()).await, noisy_image(9, 9, 3, false));
    let mixed = Stencil::mean(1).unwrap().with_edges(&[Edge::Wrap, Edge::Mirror]).unwrap();
    let region = rectangle([0.0, 0.0, 4.0, 4.0], Effect::Blur(Some(mixed.clone())));
    let options = |stencil: gpublur::Result<Stencil>| stencil.map(Options::from);
    for (options, cause) in [
        (options(Stencil::rank(9, 1)), "rank 9 is not among the window's 9 cells"),
        (options(Stencil::median(1).unwrap().with_origin(2)), "origin 2 lies outside"),
        (options(Stencil::mean(1).unwrap().with_footprint(&[2], &[0.0; 2])), "holds no cell"),
        (options(Stencil::gaussian(1.0).unwrap().with_size(4)), "size needs the filter box"),
        (options(Stencil::mean(1).unwrap().with_order(1)), "order needs the filter gaussian"),
        (options(Stencil::rank(1, 1).unwrap().ignoring_nan()), "cannot ignore NaN"),
        (options(mixed.clone().with_edges(&[Edge::Wrap; 4])), "one for each of the 2 axes"),
        (options(mixed.with_steps(2)), "a picture takes one step"),
        (Ok(with([region])), "cannot serve a region"),
    ] {
        let error = match options {
            Ok(options) => engine.filter(&picture, &options).await.unwrap_err(),
            Err(error) => error,
        };
        assert!(error.to_string().contains(cause), "{error}");
    }
}
