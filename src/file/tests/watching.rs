use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use super::*;
use crate::base::error::Error;
use crate::file::{Opening, decode_with, open};

/// The call must report its way from start to end, and stop at the report that cancels it.
fn assert_watched(name: &str, call: impl Fn(&Control) -> Option<Error>) {
    let run = |limit: f64| {
        let shares = RefCell::new(Vec::new());
        let error = call(&Control::default().on_progress(|done| {
            shares.borrow_mut().push(done);
            if done > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }));
        (error, shares.into_inner())
    };
    let (error, shares) = run(1.0);
    assert_eq!((error, shares.last()), (None, Some(&1.0)), "{name}");
    assert!(shares.iter().filter(|&&done| 0.0 < done && done < 1.0).count() >= 5, "{name}");
    let (error, shares) = run(0.1);
    assert_eq!(error, Some(Error::Cancelled), "{name}");
    assert_eq!(shares.iter().filter(|&&done| done > 0.1).count(), 1, "{name}");
}

#[test]
fn codecs_report_progress_and_can_be_cancelled() {
    let content = Content::from(scene(640, 480));
    for format in [Format::Png, Format::Jpeg, Format::Tiff, Format::Webp] {
        let (name, file) = (format!("{format:?}"), encode(&content, format, None).unwrap().bytes);
        assert_watched(&name, |control| decode_with(&file, control).err());
        if format != Format::Webp {
            assert_watched(&name, |control| {
                encode_with(&content, &Saving::new(format), control).err()
            });
        }
    }
}

#[test]
fn a_panic_in_a_codec_is_an_error() {
    let outcome = crate::file::watch::run::<()>(&Control::default(), |_| panic!("a library's bug"));
    assert_eq!(outcome, Err(Error::File("The file's codec failed on it.".into())));
}

#[test]
fn every_reader_announces_about_the_decoded_size() {
    for name in fixture_names().into_iter().chain(["../stacks/imagej.tif".into()]) {
        let announced = Cell::new(0);
        let control = Control::default().on_decoded_size(|bytes| announced.set(bytes));
        let frames = open(&fixture(&name), &Opening::default(), &control).unwrap().frames;
        let taken: u64 = frames.iter().map(|frame| frame.bytes().len() as u64).sum();
        // A HEIC is coded in whole blocks.
        let most = (4 * taken).max(64 * 64 * 8);
        assert!((taken..=most).contains(&announced.get()), "{name}: {announced:?} of {taken}");
    }
}
