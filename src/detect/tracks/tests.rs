//! Following faces, on made-up detections.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{Track, Tracker};
use crate::data::image::Image;
use crate::detect::faces::face::Face;

/// One frame: two greys side by side, and the boxes that were found in it.
#[derive(Clone)]
struct Seen {
    greys: [u8; 2],
    heads: Vec<[f64; 4]>,
    score: f64,
    near_misses: Vec<[f64; 4]>,
}

const STILL_HEAD: [f64; 4] = [0.0, 0.0, 40.0, 48.0];

fn seen(heads: impl IntoIterator<Item = [f64; 4]>) -> Seen {
    Seen { greys: [60, 160], heads: Vec::from_iter(heads), score: 0.9, near_misses: Vec::new() }
}

fn follow(count: usize, rate: f64, at: impl Fn(usize) -> Seen) -> Vec<Track> {
    let mut tracker = Tracker::new((0..count).map(|index| index as f64 / rate).collect());
    for Seen { greys, heads, score, near_misses } in (0..count).map(at) {
        let [faces, near_misses] = [heads, near_misses]
            .map(|heads| Vec::from_iter(heads.into_iter().map(|head| Face { head, score })));
        tracker.add(&Image::new(2, 1, 1, greys.to_vec()).unwrap(), &faces, &near_misses);
    }
    tracker.tracks()
}

fn spans(tracks: Vec<Track>) -> Vec<[usize; 2]> {
    tracks.iter().map(|track| [track.first, track.first + track.heads.len() - 1]).collect()
}

/// Whether the tracks cover a head in a frame, but for the outer `slack` of its radius.
fn covers(tracks: &[Track], frame: usize, [x, y, width, height]: [f64; 4], slack: f64) -> bool {
    (0..50).map(|step| (f64::from(step) * std::f64::consts::PI / 25.0).sin_cos()).all(
        |(sin, cos)| {
            let [across, down] = [cos, sin].map(|it| (1.0 + (1.0 - slack) * it) / 2.0);
            let (x, y) = (x + width * across, y + height * down);
            let holds = |Face { head: [left, top, width, height], .. }| {
                ((x - left) / width - 0.5).hypot((y - top) / height - 0.5) <= 0.5
            };
            tracks.iter().filter_map(|track| track.at(frame)).any(holds)
        },
    )
}

#[test]
fn heads_that_wander_and_are_often_missed_are_covered_in_every_frame() {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for round in 0..40 {
        let paths = [(); 3].map(|()| {
            let [side, speed, phase, missed] = [(); 4].map(|()| random.random::<f64>());
            let (side, missed) = (30.0 + 60.0 * side, (80.0 * missed) as usize);
            move |frame: usize| {
                let (time, phase) = (frame as f64, 6.0 * phase);
                let [x, y] =
                    [300.0 * phase + 4.0 * speed * time, 20.0 * (phase + time / 30.0).sin()];
                ([x, y, side, 1.2 * side], !(missed..missed + 10).contains(&frame))
            }
        });
        let found = |frame| paths.iter().map(move |path| path(frame)).filter(|it| it.1);
        let tracks = follow(90, 30.0, |frame| seen(found(frame).map(|it| it.0)));
        for (path, frame) in paths.iter().flat_map(|path| (0..90).map(move |it| (path, it))) {
            let (head, is_seen) = path(frame);
            let slack = if is_seen { 0.005 } else { 0.15 };
            assert!(covers(&tracks, frame, head, slack), "round {round}, frame {frame}");
        }
    }
}

#[test]
fn a_track_has_margins_bridges_two_seconds_and_reaches_a_near_end_of_its_shot() {
    let seen_in = |count, rate, frames: [usize; 2]| {
        spans(follow(count, rate, |frame| seen(frames.contains(&frame).then_some(STILL_HEAD))))
    };
    assert_eq!(seen_in(400, 32.0, [100, 155]), [[84, 171]]);
    assert_eq!(seen_in(400, 32.0, [100, 200]), [[84, 116], [184, 216]]);
    assert_eq!(seen_in(200, 32.0, [50, 150]), [[0, 66], [134, 199]]);
    // At one frame a second, frames count and not seconds.
    assert_eq!(seen_in(100, 1.0, [40, 51]), [[35, 56]]);
}

#[test]
fn a_flash_that_passes_for_a_cut_uncovers_nothing() {
    let tracks = follow(60, 30.0, |frame| match frame {
        30..34 => Seen { greys: [255, 255], ..seen([]) },
        _ => seen([STILL_HEAD]),
    });
    assert!((0..60).all(|frame| covers(&tracks, frame, STILL_HEAD, 0.005)));
}

#[test]
fn another_scene_ends_a_track_and_another_light_does_not() {
    let changing_to = |greys| {
        let at = |frame| if frame < 100 { seen([STILL_HEAD]) } else { Seen { greys, ..seen([]) } };
        spans(follow(200, 32.0, at))
    };
    assert_eq!(changing_to([160, 60]), [[0, 99]]);
    assert_eq!(changing_to([20, 70]), [[0, 115]]);
}

#[test]
fn a_lone_weak_detection_is_hidden_briefly_and_near_misses_alone_not_at_all() {
    let weak = Seen { score: 0.4, ..seen([STILL_HEAD]) };
    let near = Seen { near_misses: vec![[2.0, 0.0, 40.0, 48.0]], ..seen([]) };
    let among = |others: &Seen| {
        spans(follow(20, 30.0, |frame| if frame == 9 { weak.clone() } else { others.clone() }))
    };
    assert_eq!(among(&seen([])), [[7, 11]]);
    assert_eq!(among(&near), [[0, 19]]);
    assert_eq!(follow(20, 30.0, |_| near.clone()), []);
}
