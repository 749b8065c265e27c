//! Two people pass each other, and one of them is kept visible. The clips are composed from one head.

use gpublur::{
    Backend, Content, Control, Effect, Face, FaceWeights, Filtered, Frames, Image, Job, Options,
    Result, Samples, Track, file,
};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::{engine, plain};

const WIDTH: usize = 200;
const HEIGHT: usize = 80;
/// In head.png: the middle of the face, and its height from brow to chin.
const NOSE: [f64; 2] = [95.0, 120.0];
const FACE_HEIGHT: f64 = 110.0;

#[derive(Debug, Clone, Copy)]
struct Person {
    /// Of the face, in pixels.
    height: f64,
    y: f64,
    start: f64,
    speed: f64,
    /// Each colour of the head is multiplied by these.
    tint: [f64; 3],
    shirt: [u8; 3],
}

impl Person {
    /// A pixel's offset from the nose, in heights of the face.
    fn offset(&self, frame: usize, [x, y]: [usize; 2]) -> [f64; 2] {
        let centre = self.start + self.speed * frame as f64;
        [x as f64 + 0.5 - centre, y as f64 + 0.5 - self.y].map(|it| it / self.height)
    }

    fn colour(&self, head: &Image, frame: usize, pixel: [usize; 2]) -> Option<[u8; 3]> {
        let [x, y] = self.offset(frame, pixel);
        if (x / 0.58).hypot((y + 0.15) / 0.75) > 1.0 {
            return (x.abs() < 0.7 && y > 0.55).then_some(self.shirt);
        }
        let Samples::U8(levels) = head.samples() else { panic!() };
        let at = |dx: usize, dy: usize| {
            let [column, row] = [NOSE[0] + x * FACE_HEIGHT, NOSE[1] + y * FACE_HEIGHT];
            &levels[3 * ((row as usize + dy) * head.width() + column as usize + dx)..]
        };
        let four = [at(0, 0), at(2, 0), at(0, 2), at(2, 2)];
        Some([0, 1, 2].map(|c| {
            (self.tint[c] * four.iter().map(|it| f64::from(it[c])).sum::<f64>() / 4.0) as u8
        }))
    }
}

struct Crossing<'a> {
    head: &'a Image,
    /// The one in front comes first.
    people: [Person; 2],
    length: usize,
    frame: Option<Content>,
}

fn pixels() -> impl Iterator<Item = [usize; 2]> {
    (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| [x, y]))
}

impl Crossing<'_> {
    /// The pixels of somebody's face that are in view.
    fn face(&self, who: usize, frame: usize) -> Vec<[usize; 2]> {
        let shows = |&pixel: &[usize; 2]| {
            let [x, y] = self.people[who].offset(frame, pixel);
            (x / 0.38).hypot(y / 0.47) < 1.0
                && (who == 0 || self.people[0].colour(self.head, frame, pixel).is_none())
        };
        pixels().filter(shows).collect()
    }
}

impl Frames for Crossing<'_> {
    fn times(&self) -> Vec<f64> {
        (0..self.length).map(|index| index as f64 / 15.0).collect()
    }

    fn is_video(&self) -> bool {
        true
    }

    fn read(&mut self, frame: usize) -> Result<&Content> {
        let colour = |pixel @ [x, y]: [usize; 2]| {
            let wall = [150 + (x / 50 % 2 * 30) as u8, 170, 190 - y as u8];
            self.people.iter().find_map(|it| it.colour(self.head, frame, pixel)).unwrap_or(wall)
        };
        let image = Image::new(WIDTH, HEIGHT, 3, Vec::from_iter(pixels().flat_map(colour)))?;
        Ok(self.frame.insert(image.into()))
    }

    fn write(&mut self, _: usize, _: Filtered, _: Options) -> Result<()> {
        Ok(())
    }
}

fn covers(track: &Track, frame: usize, [x, y]: [usize; 2]) -> bool {
    track.at(frame).is_some_and(|Face { head: [left, top, width, height], angle, .. }| {
        let (sin, cos) = angle.to_radians().sin_cos();
        let [x, y] = [x as f64 + 0.5 - left - width / 2.0, y as f64 + 0.5 - top - height / 2.0];
        ((x * cos + y * sin) / width).hypot((y * cos - x * sin) / height) <= 0.5
    })
}

#[pollster::test]
async fn whoever_is_kept_is_clear_until_they_meet_and_the_other_is_never_bare() -> Result<()> {
    let head = file::decode(include_bytes!("../fixtures/faces/head.png"))?.content;
    let weights = FaceWeights::from_bytes(&std::fs::read("target/faces/faces.bin").unwrap())?;
    let (job, mut engine) =
        (Job::hiding_faces(weights, Effect::Fill([0; 3]))?, engine(Backend::Cpu, plain()).await);
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for round in 0..30 {
        let mut between = |low: f64, high: f64| low + (high - low) * random.random::<f64>();
        // They start 75 pixels apart, and end as far apart. One may stand still, or be overtaken.
        let length = between(3.5, 7.5).powi(2) as usize;
        let (closing, share) =
            (150.0 / length as f64, [0.0, 1.0, between(-0.1, 1.1)][(round % 5).min(2)]);
        let (side, height) = (if round % 2 == 0 { 1.0 } else { -1.0 }, between(26.0, 36.0));
        let front = Person {
            height,
            y: between(34.0, 40.0),
            start: 100.0 - side * share * 75.0,
            speed: side * share * closing,
            tint: [1.0; 3],
            shirt: [200, 40, 40],
        };
        let mut behind = Person {
            height: height * between(0.7, 1.0),
            y: front.y + between(-6.0, 6.0),
            start: 100.0 + side * (1.0 - share) * 75.0,
            speed: -side * (1.0 - share) * closing,
            ..front
        };
        // A third are twins, whom nothing but their way tells apart.
        if round % 3 > 0 {
            behind.tint = [0.7, 0.6, 0.55];
            behind.shirt = if round % 3 == 1 { [40, 60, 180] } else { front.shirt };
        }
        let mut clip = Crossing {
            head: head.as_image().unwrap(),
            people: [front, behind],
            length,
            frame: None,
        };
        let tracks = job.run(&mut engine, &mut clip, &Control::default()).await?.tracks;

        for kept in [0, 1] {
            let face = clip.face(kept, 0);
            let is_kept = |track: &&Track| covers(track, 0, face[face.len() / 2]);
            let (own, hidden): (Vec<_>, Vec<_>) = tracks.iter().partition(is_kept);
            assert_eq!(own.len(), 1, "round {round}");
            let mut have_met = false;
            for frame in 0..length {
                let is_covered =
                    |&&pixel: &&[usize; 2]| hidden.iter().any(|it| covers(it, frame, pixel));
                let context = format!("round {round}, keeping {kept}, frame {frame} of {length}");
                let other = clip.face(1 - kept, frame);
                let bare = other.len() - other.iter().filter(is_covered).count();
                // A sliver of a cheek is nobody.
                assert!(bare <= 12, "{bare} pixels are bare in {context}");
                let [a, b] = clip.people.map(|it| it.start + it.speed * frame as f64);
                have_met |= (a - b).abs() < 0.6 * (front.height + behind.height) + closing;
                let bitten = clip.face(kept, frame).iter().filter(is_covered).count();
                assert!(have_met || bitten == 0, "{bitten} pixels are covered in {context}");
            }
        }
    }
    Ok(())
}
