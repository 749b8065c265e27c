//! Every kind of filtering asks often whether to go on. `benches/suites/cancel.js` times that.

use std::cell::Cell;
use std::ops::ControlFlow;

use gpublur::testing::{Forced, Method};
use gpublur::{Backend, Control, Effect, Error, Options, Picture, Region, Shape, Stencil};

use crate::support::*;

/// Cancels at the report with this number, and notes how far the job had come.
fn cancel_at(number: usize, furthest: &Cell<f64>) -> Control<'_> {
    let reports = Cell::new(0);
    Control::default().on_progress(move |done| {
        furthest.set(done);
        reports.set(reports.get() + 1);
        if reports.get() < number { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })
}

#[async_test]
async fn a_job_of_one_tile_and_one_layer_stops_part_way() {
    let picture = image(1600, 1200, 3, vec![7_u8; 1600 * 1200 * 3]);
    let all = [0.0, 0.0, 1600.0, 1200.0];
    let soft =
        Region::new(Shape::Ellipse([700.0, 500.0, 99.0, 99.0]), Effect::Fill([0; 3])).unwrap();
    let jobs: [Options; 5] = [
        Stencil::manhattan(8192).unwrap().into(),
        Stencil::mean(1).unwrap().with_steps(1000).unwrap().into(),
        with([rectangle(all, Effect::Pixelate(None))]),
        with([rectangle(all, Effect::Fill([0; 3]))]),
        with([soft.with_feather(900.0).unwrap()]),
    ];
    for backend in [Backend::Cpu, Backend::Serial] {
        let (engine, furthest) = (&mut lent_engine(backend, plain()).await, Cell::new(0.0));
        for options in &jobs {
            let outcome = engine.filter_with(&picture, options, &cancel_at(3, &furthest)).await;
            assert!(
                outcome == Err(Error::Cancelled) && furthest.get() < 1.0,
                "{backend:?} {options:?}"
            );
        }
    }
}

#[async_test]
async fn an_edit_that_is_cancelled_anywhere_leaves_the_last_result() {
    let edit = |x| {
        let blur = Effect::Blur(Some(Stencil::mean(2).unwrap()));
        with([
            rectangle([x, 5.0, 20.0, 30.0], blur),
            rectangle([x, 40.0, 9.0, 9.0], Effect::Fill([0; 3])),
        ])
    };
    for (backend, forced) in [(Backend::Gpu, only(Method::General)), (Backend::Cpu, plain())] {
        let engine = &mut lent_engine(backend, Forced { tile_cells: Some(2000), ..forced }).await;
        let (original, control, furthest) =
            (noisy_image(70, 50, 3, false), &Control::default(), Cell::new(0.0));
        let expected = filter(engine, &original, edit(2.0)).await.content;
        for number in 1.. {
            let mut picture = Picture::new(original.clone());
            picture.filter(engine, &edit(2.0), control).await.unwrap();
            if picture.filter(engine, &edit(40.0), &cancel_at(number, &furthest)).await.is_ok() {
                assert!(number > 4);
                break;
            }
            assert!(picture.result(engine, control).await == Ok(&expected), "{backend:?} {number}");
        }
    }
}

#[async_test]
async fn a_picture_has_no_result_until_a_filter_succeeds() {
    let (engine, control) = (&mut engine(Backend::Cpu, plain()).await, &Control::default());
    let mut picture = Picture::new(noisy_image(4, 4, 1, false));
    assert!(
        picture.filter(engine, &Stencil::mean([1, 1, 1]).unwrap().into(), control).await.is_err()
    );
    assert!(
        picture
            .result(engine, control)
            .await
            .unwrap_err()
            .to_string()
            .contains("not been filtered")
    );
}
