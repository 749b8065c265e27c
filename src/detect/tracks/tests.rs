//! Following faces, on made-up sightings, and following a box, on made-up frames.
//! tests/engine/crossings.rs tries the detector and the tracker together.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::follow::Follower;
use super::{Track, Tracker};
use crate::base::progress::{Progress, run_now};
use crate::data::image::Image;
use crate::detect::ellipse::Ellipse;
use crate::detect::faces::detections::Detection;
use crate::detect::faces::face::{Face, MIN_SCORE};
use crate::detect::faces::search::{Sight, Sighting, THUMBNAIL_SIDE, overview};
use crate::detect::pyramid::Pyramid;

/// One frame of 480×270, and what was found in it.
#[derive(Clone)]
struct Seen {
    /// Which scene it shows, how far that has moved right, and its brightness.
    scene: f64,
    pan: f64,
    light: f64,
    /// Each head's box, and the grey of its looks.
    heads: Vec<([f64; 4], u8)>,
    score: f64,
}

const STILL_HEAD: [f64; 4] = [200.0, 100.0, 40.0, 48.0];

fn seen(heads: impl IntoIterator<Item = [f64; 4]>) -> Seen {
    let heads = heads.into_iter().map(|head| (head, 100)).collect();
    Seen { scene: 0.0, pan: 0.0, light: 1.0, heads, score: 0.9 }
}

/// A level from 0 to 200 that changes over some tens of pixels, and does not repeat.
fn texture(scene: f64, [x, y]: [f64; 2]) -> f64 {
    let wave = |at: i32| {
        let (angle, length) = (2.4 * f64::from(at) + scene, 9.0 + 5.0 * f64::from(at));
        ((x * angle.cos() + y * angle.sin()) / length + 5.0 * scene * f64::from(at)).sin()
    };
    100.0 + 16.0 * (0..6).map(wave).sum::<f64>()
}

fn sight(Seen { scene, pan, light, heads, score }: Seen) -> Sight {
    let tile = overview([480, 270]);
    let grey = |number: usize| {
        let [x, y] = tile.place([number % tile.size[0], number / tile.size[0]].map(|it| it as f64));
        [(light * texture(scene, [x - pan, y])) as u8; 3]
    };
    let sighting = |(sides, looks)| {
        let head @ Ellipse { centre, radii, .. } = Ellipse::in_box(sides);
        let (thumbnail, appearance) = (vec![[looks; 3]; THUMBNAIL_SIDE.pow(2)], vec![[looks; 3]]);
        let detection = Detection { centre, size: radii, turns: 0, score };
        Sighting { detection, head, score, thumbnail, appearance }
    };
    let overview = Some((tile, (0..tile.samples()).map(grey).collect()));
    Sight { sightings: heads.into_iter().map(sighting).collect(), overview, recent: Vec::new() }
}

fn follow(count: usize, rate: f64, at: impl Fn(usize) -> Seen) -> Vec<Track> {
    let mut tracker = Tracker::new(Some(count));
    (0..count).for_each(|frame| tracker.add(frame as f64 / rate, sight(at(frame))));
    tracker.tracks(MIN_SCORE)
}

fn spans(tracks: &[Track]) -> Vec<[usize; 2]> {
    tracks.iter().map(|track| [track.first, track.first + track.heads.len() - 1]).collect()
}

/// Whether these upright ellipses cover a head, but for the outer `slack` of its radius.
fn hold(faces: &[Face], [x, y, width, height]: [f64; 4], slack: f64) -> bool {
    (0..50).map(|step| (f64::from(step) * std::f64::consts::PI / 25.0).sin_cos()).all(
        |(sin, cos)| {
            let [across, down] = [cos, sin].map(|it| (1.0 + (1.0 - slack) * it) / 2.0);
            let (x, y) = (x + width * across, y + height * down);
            faces.iter().any(|Face { head: [left, top, width, height], .. }| {
                ((x - left) / width - 0.5).hypot((y - top) / height - 0.5) <= 0.5
            })
        },
    )
}

fn covers(tracks: &[Track], frame: usize, head: [f64; 4], slack: f64) -> bool {
    hold(&Vec::from_iter(tracks.iter().filter_map(|track| track.at(frame))), head, slack)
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
        spans(&follow(count, rate, |frame| seen(frames.contains(&frame).then_some(STILL_HEAD))))
    };
    assert_eq!(seen_in(400, 32.0, [100, 155]), [[84, 171]]);
    assert_eq!(seen_in(400, 32.0, [100, 200]), [[84, 116], [184, 216]]);
    assert_eq!(seen_in(200, 32.0, [50, 150]), [[0, 66], [134, 199]]);
    // At one frame a second, frames count and not seconds.
    assert_eq!(seen_in(100, 1.0, [40, 51]), [[35, 56]]);
}

#[test]
fn a_flash_that_passes_for_a_cut_uncovers_nothing_even_at_an_end() {
    let tracks = follow(60, 30.0, |frame| match frame {
        0 | 30..34 | 59 => Seen { light: 99.0, ..seen([]) },
        _ => seen([STILL_HEAD]),
    });
    assert!((0..60).all(|frame| covers(&tracks, frame, STILL_HEAD, 0.005)));
}

#[test]
fn another_scene_ends_a_track_and_another_light_or_a_whip_pan_does_not() {
    let changing_to = |later: &dyn Fn(f64) -> Seen| {
        let at = |frame| if frame < 100 { seen([STILL_HEAD]) } else { later(frame as f64 - 99.0) };
        spans(&follow(200, 32.0, at))
    };
    assert_eq!(changing_to(&|_| Seen { scene: 1.0, ..seen([]) }), [[0, 99]]);
    assert_eq!(changing_to(&|_| Seen { light: 0.4, ..seen([]) }), [[0, 115]]);
    assert_eq!(changing_to(&|time| Seen { pan: 300.0 * time.min(5.0), ..seen([]) }), [[0, 115]]);
}

#[test]
fn a_missed_head_goes_with_a_shaking_scene() {
    let pan = |frame: usize| (110.0 * (frame as f64).sin()).round();
    let head = |frame| [STILL_HEAD[0] + pan(frame), STILL_HEAD[1], 40.0, 48.0];
    let tracks =
        follow(40, 25.0, |it| Seen { pan: pan(it), ..seen((it % 4 == 0).then(|| head(it))) });
    assert_eq!(spans(&tracks), [[0, 39]]);
    assert!((0..40).all(|frame| covers(&tracks, frame, head(frame), 0.2)));
    let mut widths = Vec::from_iter(tracks[0].heads.iter().map(|it| it[2]));
    widths.sort_by(f64::total_cmp);
    assert!(widths[30] < 60.0, "{widths:?}");
}

#[test]
fn a_doubtful_face_counts_if_it_recurs_and_a_clear_one_at_once() {
    let count = |score, every: usize| {
        let at = |frame: usize| Seen {
            score,
            ..seen(frame.is_multiple_of(every).then_some(STILL_HEAD))
        };
        follow(60, 30.0, at).len()
    };
    assert_eq!(
        [count(0.42, 1), count(0.42, 3), count(0.6, 99), count(0.85, 99), count(0.25, 1)],
        [1, 0, 0, 1, 0]
    );
}

#[test]
fn somebody_else_in_the_same_place_gets_another_track() {
    let at = |frame| match frame {
        0..20 => seen([STILL_HEAD]),
        20..26 => seen([]),
        _ => Seen { heads: vec![(STILL_HEAD, 130)], ..seen([]) },
    };
    let tracks = follow(40, 30.0, at);
    assert_eq!(spans(&tracks), [[0, 25], [20, 39]]);
    assert_eq!((&tracks[0].doubts[..], tracks[1].thumbnail.bytes()[0]), (&[20..=26][..], 130));
}

#[test]
fn whoever_enters_is_not_stretched_over_the_one_before_them() {
    let head = |frame: usize, start: f64| [10.0 * (frame as f64 - start), 100.0, 40.0, 48.0];
    let both = |frame| [Some(head(frame, 0.0)), (frame >= 12).then(|| head(frame, 12.0))];
    let tracks = follow(40, 30.0, |frame| seen(both(frame).into_iter().flatten()));
    assert_eq!(tracks.len(), 2);
    for frame in 0..40 {
        let [x, y, ..] = head(frame, 0.0);
        assert!(!covers(&tracks[1..], frame, [x + 10.0, y + 24.0, 0.0, 0.0], 0.0), "frame {frame}");
    }
}

#[test]
fn whoever_steps_out_from_behind_somebody_is_not_stretched_back_to_the_start() {
    let behind = |frame| (frame >= 48).then_some([222.0, 100.0, 40.0, 48.0]);
    let tracks = follow(60, 32.0, |frame| seen([STILL_HEAD].into_iter().chain(behind(frame))));
    assert_eq!(tracks.iter().filter(|track| track.first < 32).count(), 1);
}

#[test]
fn live_a_face_is_covered_at_once_and_for_two_seconds_after_it_was_last_seen() {
    let mut tracker = Tracker::new(None);
    for frame in 0..200 {
        let is_there = (3..100).contains(&frame) && frame % 10 != 5;
        tracker.add(f64::from(frame) / 32.0, sight(seen(is_there.then_some(STILL_HEAD))));
        let is_covered = hold(&tracker.live(MIN_SCORE), STILL_HEAD, 0.0);
        assert_eq!(is_covered, (3..=163).contains(&frame), "frame {frame}");
    }
}

/// Follows a plate from the frame `start`. Where `plate` gives no box, it is out of sight.
fn follow_plate(count: usize, start: usize, plate: impl Fn(usize) -> Option<[f64; 4]>) -> Track {
    let mut follower = Follower::new(plate(start).unwrap(), start, count);
    for frame in (start..count).chain((0..start).rev()) {
        let sides = plate(frame);
        let grey = |number: usize| {
            let [x, y] = [number % 320, number / 320].map(|it| it as f64);
            let on_plate =
                sides.map(|[left, top, width, height]| [(x - left) / width, (y - top) / height]);
            [match on_plate.filter(|it| it.iter().all(|share| (0.0..1.0).contains(share))) {
                Some([across, down]) => 50.0 + texture(2.0, [200.0 * across, 80.0 * down]),
                None => texture(0.0, [x, y]) / 3.0,
            } as u8; 3]
        };
        let image = Image::new(320, 180, 3, Vec::from_iter((0..320 * 180).flat_map(grey))).unwrap();
        follower.add(
            frame,
            [320, 180],
            &run_now(Pyramid::new(&image, Progress::default())).unwrap(),
        );
    }
    follower.track()
}

#[track_caller]
fn assert_boxed([left, top, across, down]: [f64; 4], [x, y, width, height]: [f64; 4], most: f64) {
    let holds = left <= x && top <= y && left + across >= x + width && top + down >= y + height;
    assert!(
        holds && across * down < most * width * height,
        "{:?}",
        [left, top, across, down, x, y, width, height]
    );
}

#[test]
fn a_box_is_followed_both_ways_in_position_and_size() {
    let plate = |frame: usize| {
        let (time, width) = (frame as f64, 24.0 * 1.035_f64.powi(frame as i32));
        [20.0 + 0.2 * time * time, 80.0 + 30.0 * (time / 3.0).sin(), width, 0.4 * width]
    };
    let track = follow_plate(30, 12, |frame| Some(plate(frame)));
    assert_eq!((track.first, track.heads.len(), track.doubts.len()), (0, 30, 0));
    (0..30).for_each(|frame| assert_boxed(track.heads[frame], plate(frame), 2.3));
}

#[test]
fn where_a_box_is_lost_its_whole_way_is_covered_and_marked() {
    let plate = |frame: usize| [40.0 + 6.0 * frame as f64, 70.0, 40.0, 16.0];
    let is_hidden = |frame| (8..14).contains(&frame) || frame >= 22;
    let track = follow_plate(26, 2, |frame| (!is_hidden(frame)).then(|| plate(frame)));
    assert_eq!(track.doubts, [8..=13, 22..=25]);
    (0..26).for_each(|frame| assert_boxed(track.heads[frame], plate(frame), 6.0));
}
