//! A native program's way to hide faces. tests/api/faces.test.js tries the search on many pictures.

use std::ops::ControlFlow;

use gpublur::{Backend, Control, Effect, Error, FaceWeights, Options, Region, Samples, file};

use crate::support::{engine, plain};

fn weights() -> Vec<u8> {
    std::fs::read("target/faces/faces.bin").expect("scripts/face-weights gets the weights")
}

#[pollster::test]
async fn a_face_is_found_and_hidden_alike_on_threads_and_serially() {
    let head = file::decode(include_bytes!("../fixtures/faces/head.png")).unwrap().content;
    let (image, weights) = (head.as_image().unwrap(), FaceWeights::from_bytes(&weights()).unwrap());
    let [mut cpu, mut serial] =
        [engine(Backend::Cpu, plain()).await, engine(Backend::Serial, plain()).await];
    let found = cpu.find_faces(image, &weights, &Control::default()).await.unwrap();
    let again = serial.find_faces(image, &weights, &Control::default()).await.unwrap();
    assert_eq!((found.backend, again.backend), (Backend::Cpu, Backend::Serial));
    assert_eq!((found.faces.len(), &found.faces), (1, &again.faces));

    let mut options = Options::default();
    options.regions.push(Region::new(found.faces[0].shape(), Effect::Fill([1, 2, 3])).unwrap());
    let hidden = cpu.filter(&head, &options).await.unwrap().content;
    let Samples::U8(levels) = hidden.as_image().unwrap().samples() else { panic!() };
    // The eyes, the chin, an ear and the hair.
    for (x, y) in [(75, 100), (118, 103), (95, 172), (48, 115), (100, 35)] {
        assert_eq!(levels[3 * (y * image.width() + x)..][..3], [1, 2, 3], "at {x}, {y}");
    }

    let cancel = Control::default().on_progress(|_| ControlFlow::Break(()));
    assert_eq!(cpu.find_faces(image, &weights, &cancel).await, Err(Error::Cancelled));
}

#[test]
fn other_files_are_refused_as_weights() {
    let good = weights();
    let mut damaged = good.clone();
    damaged[100_000] ^= 1;
    for bad in [&[][..], &good[..good.len() - 4], &good[1..], &damaged] {
        let message = FaceWeights::from_bytes(bad).unwrap_err().to_string();
        assert!(message.contains("scripts/face-weights"), "{message}");
    }
}
