//! Regions.

use gpublur::{Backend, Content, Edge, Effect, Options, Region, Shape, Stencil};

use crate::support::*;

fn with(regions: impl Into<Vec<Region>>) -> Options {
    let mut options = Options::default();
    options.regions = regions.into();
    options
}

fn rectangle(sides: [f64; 4], effect: Effect) -> Region {
    Region::new(Shape::Rectangle(sides), effect).unwrap()
}

/// A 7×5 white image with the regions applied, drawn as text: `#` black, `.` white, `+` between.
async fn drawn(regions: impl Into<Vec<Region>>) -> String {
    let white = image(7, 5, 1, vec![255_u8; 35]);
    let levels = output(&mut engine(Backend::Cpu, plain()).await, &white, with(regions)).await;
    let mark = |&level: &f64| {
        if level == 0.0 {
            '#'
        } else if level == 255.0 {
            '.'
        } else {
            '+'
        }
    };
    levels.chunks(7).map(|row| row.iter().map(mark).collect()).collect::<Vec<String>>().join(" ")
}

#[async_test]
async fn shapes_cover_the_pixels_whose_centres_they_hold() {
    let black = |shape| Region::new(shape, Effect::Fill([0; 3])).unwrap();
    let square = || black(Shape::Rectangle([2.0, 2.0, 2.0, 1.0]));
    assert_eq!(drawn([square()]).await, "....... ....... ..##... ....... .......");
    assert_eq!(
        drawn([square().with_feather(1.0).unwrap()]).await,
        "....... .++++.. .+##+.. .++++.. ......."
    );
    assert_eq!(
        drawn([black(Shape::Ellipse([0.0, 0.0, 7.0, 5.0]))]).await,
        ".#####. ####### ####### ####### .#####."
    );
    let stroke = Shape::Brush { points: vec![[0.5, 0.5], [3.5, 3.5], [99.0, 3.5]], width: 1.0 };
    assert_eq!(drawn([black(stroke)]).await, "#...... .#..... ..#.... ...#### .......");
    let corner = black(Shape::Rectangle([-5.0, -5.0, 6.0, 6.0]));
    assert_eq!(
        drawn([square().inverted(), corner.inverted()]).await,
        ".###### ####### ##..### ####### #######"
    );
    assert_eq!(
        drawn([black(Shape::Rectangle([50.0, -9.0, 2.0, 2.0]))]).await,
        ["......."; 5].join(" ")
    );
}

#[async_test]
async fn a_region_that_hides_nothing_gets_a_warning() {
    let (engine, white) =
        (&mut engine(Backend::Cpu, plain()).await, image(7, 5, 1, vec![255_u8; 35]));
    for (shape, words) in [
        (Shape::Rectangle([0.0, 0.0, 1.0, 1.0]), None),
        (Shape::Rectangle([6.0, -9.0, 20.0, 10.0]), None),
        (Shape::Rectangle([50.0, 2.0, 2.0, 2.0]), Some("(50, 2) covers no pixel of this 7×5")),
        (Shape::Ellipse([6.0, 4.0, 20.0, 20.0]), Some("covers no pixel")),
        (Shape::Rectangle([0.2, 0.2, 0.3, 0.3]), Some("not shares")),
    ] {
        let region = Region::new(shape, Effect::Fill([0; 3])).unwrap();
        let warnings = filter(engine, &white, with([region])).await.report.warnings;
        assert_eq!(warnings.len(), usize::from(words.is_some()), "{warnings:?}");
        assert!(warnings.concat().contains(words.unwrap_or_default()), "{warnings:?}");
    }
}

#[async_test]
async fn a_blur_region_is_the_whole_blur_inside_and_the_original_outside() {
    let original = noisy_image(40, 30, 4, true);
    for (backend, edge) in [(Backend::Gpu, Edge::Renormalize), (Backend::Cpu, Edge::Wrap)] {
        let (engine, stencil) =
            (&mut engine(backend, plain()).await, at_edge(Stencil::mean(2), edge));
        let whole = output(engine, &original, stencil.clone()).await;
        let options = with([rectangle([0.0, 5.0, 12.0, 10.0], Effect::Blur(Some(stencil)))]);
        let part = filter(engine, &original, options.clone()).await;
        for (index, (got, before)) in
            numbers(&part.content).into_iter().zip(numbers(&original)).enumerate()
        {
            match (index / 4 % 40, index / 4 / 40) {
                (..12, 5..15) => assert!((got - whole[index]).abs() <= 1.0),
                _ => assert_eq!(got, before),
            }
        }
        assert!(part.verify(&original, &options).await.unwrap().passed);
    }
}

#[async_test]
async fn pixelation_takes_each_squares_mean_weighted_by_alpha() {
    let original = image(5, 1, 2, vec![10_u8, 255, 20, 255, 200, 0, 40, 100, 7, 9]);
    let options = with([rectangle([0.0, 0.0, 5.0, 1.0], Effect::Pixelate(Some(2)))]);
    let squares = output(&mut engine(Backend::Cpu, plain()).await, &original, options).await;
    assert_eq!(squares, [15.0, 255.0, 15.0, 255.0, 40.0, 50.0, 40.0, 50.0, 7.0, 9.0]);
}

#[async_test]
async fn nothing_under_a_fill_shows_anywhere() {
    let with_secret = |secret: u8| -> Content {
        let level = |(index, x): (usize, f32)| match (index / 4 % 30, index / 4 / 30) {
            (10..20, 8..12) => secret,
            _ => (x * 256.0) as u8,
        };
        image(30, 20, 4, noise(2400).into_iter().enumerate().map(level).collect::<Vec<_>>())
    };
    let options = with([
        rectangle([0.0, 0.0, 15.0, 20.0], Effect::Blur(None)),
        rectangle([10.0, 8.0, 10.0, 4.0], Effect::Fill([9, 8, 7])).with_feather(3.0).unwrap(),
        rectangle([14.0, 0.0, 16.0, 20.0], Effect::Pixelate(None)),
    ]);
    let engine = &mut engine(Backend::Cpu, plain()).await;
    let (clear, solid) = (
        output(engine, &with_secret(0), options.clone()).await,
        output(engine, &with_secret(255), options).await,
    );
    assert_eq!(clear, solid);
    assert_eq!(clear[4 * (9 * 30 + 15)..][..4], [9.0, 8.0, 7.0, 255.0]);
}
