//! Finding faces, with weights in version 1 of their format.

use gpublur::{
    Backend, Content, Control, Effect, Engine, Face, FaceWeights, FoundFaces, Options, Region,
    Result, Shape, file,
};

use crate::answers::{fixture, input, numbers, read};

/// The column and the row of the middle of the face in head.png.
pub const NOSE: [usize; 2] = [95, 120];

pub fn head() -> Content {
    file::decode(&fixture("faces/head.png")).unwrap().content
}

/// The very file that release 0.1.0 wrote, which people have copies of. If scripts/face-weights
/// comes to write another, it has to go on writing this one for the tests.
pub fn weights_of_version_1() -> Vec<u8> {
    let file = read("target/faces/faces.bin");
    assert!(file.starts_with(b"gpublur faces 1\n"));
    assert_eq!((file.len(), crc32fast::hash(&file)), (205_300, 0xda9a_6cde));
    file
}

pub fn red_at(content: &Content, [x, y]: [usize; 2]) -> f64 {
    let image = content.as_image().unwrap();
    numbers(content)[(y * image.width() + x) * image.channels()]
}

/// The mean red of head.png around `NOSE`, by a weight for each offset.
pub fn mean_red(weight: impl Fn(f64, f64) -> f64) -> f64 {
    let head = head();
    let (image, levels) = (head.as_image().unwrap(), numbers(&head));
    let (mut sum, mut total) = (0.0, 0.0);
    for (at, pixel) in levels.chunks(image.channels()).enumerate() {
        let [x, y] = [at % image.width(), at / image.width()];
        let weight = weight(x as f64 - NOSE[0] as f64, y as f64 - NOSE[1] as f64);
        (sum, total) = (sum + weight * pixel[0], total + weight);
    }
    sum / total
}

pub fn gaussian(sigma: f64) -> impl Fn(f64, f64) -> f64 {
    move |x, y| (-(x * x + y * y) / (2.0 * sigma * sigma)).exp()
}

/// The face is hidden by this level of red, and the picture's corner is as it was.
#[track_caller]
pub fn assert_hidden(content: &Content, red: f64) {
    let (before, after) = (red_at(&head(), NOSE), red_at(content, NOSE));
    assert!(
        (after - red).abs() <= 1.0 && (before - red).abs() > 2.0,
        "{before} to {after}, not {red}"
    );
    assert_eq!(red_at(content, [0, 0]), red_at(&head(), [0, 0]));
}

#[pollster::test]
async fn a_face_is_found_and_blurred_by_its_size() -> Result<()> {
    let weights = FaceWeights::from_bytes(&weights_of_version_1())?;
    let (mut engine, control, photo) =
        (Engine::new(Backend::Cpu).await?, Control::default(), head());
    let FoundFaces { faces, near_misses, backend, warnings, .. } =
        engine.find_faces(photo.as_image().unwrap(), &weights, &control).await?;
    assert_eq!((faces.len(), backend, warnings.len()), (1, Backend::Cpu, 0));
    let Face { head: sides @ [.., width, height], score, .. } = faces[0];
    assert!(score > 0.5 && near_misses.iter().all(|miss| miss.score < score));
    assert_eq!(faces[0].shape(), Shape::Ellipse(sides));

    let mut options = Options::default();
    options.regions.push(Region::new(faces[0].shape(), Effect::Blur(None))?);
    let output = engine.filter(&photo, &options).await?;
    assert_hidden(&output.content, mean_red(gaussian(width.max(height) / 4.0)));

    let none = engine.find_faces(input("grey").as_image().unwrap(), &weights, &control).await?;
    assert!(none.faces.is_empty() && FaceWeights::from_bytes(b"gpublur faces 1\n").is_err());
    Ok(())
}
