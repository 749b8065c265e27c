//! A kept `Picture`, and the calls that take a `Control`.

use std::cell::Cell;
use std::ops::ControlFlow;

use gpublur::{
    Backend, Clock, Control, Engine, Error, Measurement, Options, Picture, Result, Stencil, View,
};

use crate::answers::{assert_answer, input};

fn cancelling() -> Control<'static> {
    Control::default().on_progress(|_| ControlFlow::Break(()))
}

/// The first channel of each pixel that is drawn.
async fn drawn(picture: &mut Picture, engine: &mut Engine, view: View) -> Vec<u8> {
    picture.draw(engine, &view).await.unwrap().into_iter().step_by(4).collect()
}

#[pollster::test]
async fn calls_are_watched_cancelled_and_fill_a_content() -> Result<()> {
    let mut engine = Engine::new(Backend::Cpu).await?;
    let (grey, options, done) = (input("grey"), Options::from(Stencil::mean(2)?), Cell::new(0.0));
    let watching = Control::default().on_progress(|share| {
        done.set(share);
        ControlFlow::Continue(())
    });
    assert_answer(&engine.filter_with(&grey, &options, &watching).await?.content, "box");
    assert_eq!(done.get(), 1.0);
    let stopped = engine.filter_with(&grey, &options, &cancelling()).await;
    assert!(matches!(stopped, Err(Error::Cancelled)));

    let mut output = grey.clone();
    let report = engine.filter_into(&grey, &options, &mut output, &Control::default()).await?;
    assert_answer(&output, "box");
    assert_eq!(report.backend, Backend::Cpu);
    let unlike = engine.filter_into(&grey, &options, &mut input("row"), &watching).await;
    assert!(matches!(unlike, Err(Error::Invalid(_))));
    Ok(())
}

#[pollster::test]
async fn a_picture_is_filtered_measured_and_verified_many_times() -> Result<()> {
    let (mut engine, control) = (Engine::new(Backend::Cpu).await?, Control::default());
    let mut picture = Picture::new(input("grey"));
    picture.filter(&mut engine, &Options::default(), &control).await?;
    assert_answer(picture.result(&mut engine, &control).await?, "default");
    let median = Stencil::median(1)?.into();
    picture.filter(&mut engine, &median, &Control::default().interactive()).await?;
    let stopped = picture.filter(&mut engine, &Options::default(), &cancelling()).await;
    assert!(matches!(stopped, Err(Error::Cancelled)));

    let Measurement { backend, algorithm, median, min, max, repeats, clock, .. } =
        picture.measure(&mut engine, &Options::default(), Backend::Serial, &control).await?;
    assert_eq!((backend, algorithm.is_empty()), (Backend::Serial, false));
    assert!(min <= median && median <= max && repeats > 0);
    assert!([Clock::Timestamp, Clock::Wall, Clock::Estimate].contains(&clock));

    assert_answer(picture.result(&mut engine, &control).await?, "median");
    assert_eq!((picture.original(), picture.range()), (&input("grey"), [0.0, 255.0]));
    assert!(picture.verify(&mut engine, &control).await?.passed);
    Ok(())
}

#[pollster::test]
async fn a_view_keeps_its_fields() -> Result<()> {
    let (mut engine, control) = (Engine::new(Backend::Cpu).await?, Control::default());
    let view = |change: fn(&mut View)| {
        let mut view = View::new(3, 1);
        change(&mut view);
        view
    };
    // Its first two rows go from 12 200 45 90 and 180 5 130 220 to 12 12 200 45 and 180 180 5 130.
    let shift = Stencil::parse_custom("1 0 0")?.with_normalize(false)?.into();
    let mut picture = Picture::new(input("grey"));
    picture.filter(&mut engine, &shift, &control).await?;
    for (view, expected) in [
        (view(|_| {}), &[12, 12, 200][..]),
        (view(|it| (it.x, it.y) = (1.0, 1.0)), &[180, 5, 130]),
        (view(|it| (it.width, it.height) = (1, 2)), &[12, 180]),
        (view(|it| (it.x, it.scale) = (2.0, 2.0)), &[200, 200, 45]),
        (view(|it| it.split = 2.0), &[12, 200, 200]),
        (view(|it| it.levels = Some([0.0, 51.0])), &[60, 60, 255]),
    ] {
        assert_eq!(drawn(&mut picture, &mut engine, view.clone()).await, expected, "{view:?}");
    }

    let mut volume = Picture::new(input("volume"));
    volume.filter(&mut engine, &shift, &control).await?;
    assert_eq!(volume.range(), [-100.0, 150.0]);
    let second = view(|it| (it.slice, it.range) = (1, Some([-100.0, 155.0])));
    assert_eq!(drawn(&mut volume, &mut engine, second).await, [70, 70, 240]);
    Ok(())
}
