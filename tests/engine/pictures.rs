//! Images that stay with the engine, and views of them.

use gpublur::testing::{self, Forced, Method};
use gpublur::{Backend, Control, Picture, Stencil, View};

use crate::support::*;

fn interactive() -> Control<'static> {
    Control::default().interactive()
}

fn view_with(width: usize, height: usize, change: impl Fn(&mut View)) -> View {
    let mut view = View::new(width, height);
    change(&mut view);
    view
}

fn widened(bytes: Vec<u8>) -> Vec<f64> {
    bytes.into_iter().map(f64::from).collect()
}

#[async_test]
async fn at_100_percent_the_view_is_the_result_right_of_the_split() {
    let (original, options) =
        (image(3, 1, 1, vec![0_u16, 32_768, 65_535]), Stencil::mean(1).unwrap().into());
    for backend in [Backend::Gpu, Backend::Cpu] {
        let (engine, mut picture) =
            (&mut lent_engine(backend, plain()).await, Picture::new(original.clone()));
        let greys = |levels: [u8; 3]| {
            [levels.map(|level| [level, level, level, 255]).concat(), vec![0; 4]].concat()
        };
        assert_eq!(picture.draw(engine, &View::new(4, 1)).await.unwrap(), greys([0, 128, 255]));
        picture.filter(engine, &options, &interactive()).await.unwrap();
        assert_eq!(
            picture.draw(engine, &view_with(4, 1, |view| view.split = 2.0)).await.unwrap(),
            greys([0, 128, 191])
        );
    }
}

#[async_test]
async fn both_backends_draw_alike_across_bands() {
    let (original, options) = (noisy_image(40, 60, 4, false), Stencil::mean(0).unwrap().into());
    for view in [
        &view_with(90, 130, |view| (view.scale, view.x, view.y) = (2.0, -2.0, -1.5)),
        &view_with(20, 30, |view| view.scale = 0.5),
    ] {
        let mut drawn = Vec::new();
        for backend in [Backend::Gpu, Backend::Cpu] {
            let engine =
                &mut lent_engine(backend, Forced { tile_cells: Some(800), ..plain() }).await;
            let mut picture = Picture::new(original.clone());
            picture.filter(engine, &options, &interactive()).await.unwrap();
            drawn.push(widened(picture.draw(engine, view).await.unwrap()));
        }
        assert_close(&drawn[0], &drawn[1], 1.0, &view);
    }
}

#[async_test]
async fn an_array_is_drawn_by_slice_on_its_own_scale() {
    let engine = &mut engine(Backend::Cpu, plain()).await;
    let mut picture = Picture::new(array(&[2, 1, 2], vec![-1.0, 3.0, 0.0, f32::NAN]));
    let slice = picture.draw(engine, &view_with(2, 1, |view| view.slice = 1)).await.unwrap();
    assert_eq!(slice, [64, 64, 64, 255, 255, 0, 255, 255]);
}

#[async_test]
async fn a_result_on_a_lost_device_is_made_again() {
    let (original, options) =
        (noisy_image(30, 20, 3, false), gpublur::Options::from(Stencil::manhattan(2).unwrap()));
    let engine = &mut engine(Backend::Gpu, only(Method::General)).await;
    let expected = filter(engine, &original, options.clone()).await.content;
    let mut picture = Picture::new(original);
    picture.filter(engine, &options, &interactive()).await.unwrap();
    let view = &View::new(30, 20);
    let before = picture.draw(engine, view).await.unwrap();

    testing::destroy_devices(engine)();
    assert_eq!(picture.draw(engine, view).await.unwrap(), before);
    testing::destroy_devices(engine)();
    assert_eq!(picture.result(engine, &Control::default()).await.unwrap(), &expected);
    assert!(
        picture.filter(engine, &options, &interactive()).await.unwrap().warnings[0]
            .contains("new device")
    );
}

#[async_test]
async fn a_dropped_picture_frees_its_buffers() {
    let engine = &mut engine(Backend::Gpu, only(Method::General)).await;
    let mut picture = Picture::new(noisy_image(30, 20, 3, false));
    picture.filter(engine, &Stencil::manhattan(2).unwrap().into(), &interactive()).await.unwrap();
    assert_eq!(testing::gpu_memory(engine)[0], 2 * 4 * 30 * 20);
    drop(picture);
    assert_eq!(testing::gpu_memory(engine)[0], 0);
}

/// Each is more than the 16 MiB that are on their way back at once, and ends in a short piece.
#[cfg(not(target_arch = "wasm32"))]
#[async_test]
async fn large_contents_go_up_and_come_back_whole() {
    let engine = &mut engine(Backend::Gpu, only(Method::General)).await;
    let plane = array(&[2101, 2103], noise(2101 * 2103));
    for content in [noisy_image(2103, 2101, 3, false), noisy_image(1501, 1503, 1, true), plane] {
        assert!(filter(engine, &content, Stencil::mean(0).unwrap()).await.content == content);
    }
}
