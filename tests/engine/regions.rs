//! Regions.

use gpublur::{
    Backend, Content, Edge, Effect, Overlap, Region, Shape, Stencil, Stroke, Warning, WarningCode,
};

use crate::support::*;

/// The output, on which all three backends must agree to a level.
async fn on_all(original: &Content, options: gpublur::Options) -> Vec<f64> {
    let expected =
        output(&mut engine(Backend::Serial, plain()).await, original, options.clone()).await;
    for backend in [Backend::Gpu, Backend::Cpu] {
        let got = output(&mut engine(backend, plain()).await, original, options.clone()).await;
        assert_close(&got, &expected, 1.0, &(backend, &options));
    }
    expected
}

async fn warnings(original: &Content, options: gpublur::Options) -> Vec<Warning> {
    filter(&mut engine(Backend::Cpu, plain()).await, original, options).await.report.warnings
}

fn gaussian(sigma: f64) -> Effect {
    Effect::Blur(Some(Stencil::gaussian(sigma).unwrap()))
}

/// A 7×5 white image with the regions applied, drawn as text: `#` black, `.` white, `+` between.
async fn drawn(regions: impl Into<Vec<Region>>) -> String {
    let levels = on_all(&image(7, 5, 1, vec![255_u8; 35]), with(regions)).await;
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
async fn a_head_s_margin_gives_way_to_a_spared_face_and_its_own_face_does_not() {
    // Along the middle row, the head spans 0 to 100 and its face 7 to 93. The other face starts at 80.
    let head =
        Region::new(Shape::Ellipse([0.0, -59.5, 100.0, 120.0]), Effect::Fill([0; 3])).unwrap();
    let row =
        async |region: Region| on_all(&image(130, 1, 1, vec![255_u8; 130]), with([region])).await;
    let other = [([70.0, -59.5, 100.0, 120.0], 0.0)];
    let hard = row(head.clone().sparing(other).unwrap()).await;
    assert_eq!(hard, [vec![0.0; 93], vec![255.0; 37]].concat());
    let soft = head.with_feather(20.0).unwrap();
    let (bitten, spared) = (row(soft.clone()).await, row(soft.sparing(other).unwrap()).await);
    assert!(bitten[105] < 128.0 && spared[95] > 0.0 && spared[95] < 255.0);
    assert_eq!((&spared[..93], &spared[98..]), (&[0.0; 93][..], &[255.0; 32][..]));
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
    let line = Stroke { points: vec![[0.5, 0.5], [2.5, 0.5]], width: 1.0 };
    let dot = Stroke { points: vec![[4.5, 3.5]], width: 2.0 };
    assert_eq!(
        drawn([black(Shape::Strokes(vec![line, dot]))]).await,
        "###.... ....... ....#.. ...###. ....#.."
    );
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
            (&mut lent_engine(backend, plain()).await, at_edge(Stencil::mean(2), edge));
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
    let squares = on_all(&original, options).await;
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
    for backend in BACKENDS {
        let engine = &mut lent_engine(backend, plain()).await;
        let (clear, solid) = (
            output(engine, &with_secret(0), options.clone()).await,
            output(engine, &with_secret(255), options.clone()).await,
        );
        assert_eq!(clear, solid);
        assert_eq!(clear[4 * (9 * 30 + 15)..][..4], [9.0, 8.0, 7.0, 255.0]);
    }
}

#[async_test]
async fn an_angle_turns_a_shape_clockwise() {
    let bar = |degrees| {
        rectangle([1.0, 2.0, 5.0, 1.0], Effect::Fill([0; 3])).with_angle(degrees).unwrap()
    };
    assert_eq!(drawn([bar(45.0)]).await, "....... ..#.... ...#... ....#.. .......");
    assert_eq!(drawn([bar(-270.0)]).await, ["...#..."; 5].join(" "));
}

#[async_test]
async fn a_mask_is_stretched_bilinearly() {
    let mask = Shape::Mask { data: vec![255, 0], width: 2, height: 1 };
    let region = Region::new(mask, Effect::Fill([0; 3])).unwrap();
    let white = image(4, 2, 1, vec![255_u8; 8]);
    assert_eq!(on_all(&white, with([region.clone()])).await, [0.0, 64.0, 191.0, 255.0].repeat(2));
    assert_eq!(
        on_all(&white, with([region.inverted()])).await,
        [255.0, 191.0, 64.0, 0.0].repeat(2)
    );
}

#[async_test]
async fn an_ellipses_feather_ends_at_its_width() {
    let ellipse =
        Region::new(Shape::Ellipse([50.0, 50.0, 200.0, 40.0]), Effect::Fill([0; 3])).unwrap();
    let white = image(300, 140, 1, vec![u16::MAX; 300 * 140]);
    let levels = on_all(&white, with([ellipse.with_feather(30.0).unwrap()])).await;
    let outline: Vec<_> = (0..1500)
        .map(|step| (f64::from(step) / 1500.0 * std::f64::consts::TAU).sin_cos())
        .collect();
    for (index, level) in levels.into_iter().enumerate().step_by(7) {
        let (x, y) = ((index % 300) as f64 - 149.5, (index / 300) as f64 - 69.5);
        let distances = outline.iter().map(|(sin, cos)| (x - 100.0 * cos).hypot(y - 20.0 * sin));
        match distances.fold(f64::INFINITY, f64::min) {
            30.01.. => assert_eq!(level, 65_535.0, "at {x}, {y}"),
            ..29.8 => assert!(level < 65_535.0, "at {x}, {y}"),
            _ => {}
        }
    }
}

#[test]
fn the_default_size_follows_the_bounding_box() {
    let size = |shape| Region::new(shape, Effect::Blur(None)).unwrap().default_size(1000, 500);
    assert_eq!(size(Shape::Rectangle([4.0, 7.0, 110.0, 3.0])), 8.0);
    assert_eq!(size(Shape::Rectangle([8.0, 13.0, 230.0, 14.0])), 14.0);
    assert_eq!(size(Shape::Ellipse([0.0, 0.0, 300.0, 400.0])), 100.0);
    assert_eq!(size(Shape::Brush { points: vec![[0.0, 0.0], [190.0, 90.0]], width: 10.0 }), 50.0);
    let dot = |at, width| Stroke { points: vec![at], width };
    let dots = Shape::Strokes(vec![dot([0.0, 0.0], 10.0), dot([180.0, 80.0], 30.0)]);
    assert_eq!(size(dots.clone()), 50.0);
    assert_eq!(Region::new(dots, Effect::Blur(None)).unwrap().inverted().default_size(9, 9), 5.0);
    assert_eq!(size(Shape::Mask { data: vec![0, 9, 0, 0], width: 2, height: 2 }), 125.0);
    assert_eq!(
        rectangle([0.0, 0.0, 60.0, 90.0], Effect::Blur(None)).inverted().default_size(9, 9),
        10.0
    );
}

#[async_test]
async fn blocks_start_at_the_box_and_a_short_last_one_joins_its_neighbour() {
    let ramp = image(70, 1, 1, (0..70).map(|x| 2 * x).collect::<Vec<u8>>());
    let widths = async |sides, feather| {
        let region = rectangle(sides, Effect::Pixelate(Some(10))).with_feather(feather).unwrap();
        let levels = on_all(&ramp, with([region])).await;
        levels
            .chunk_by(|a, b| a == b)
            .map(<[f64]>::len)
            .filter(|&width| width > 2)
            .collect::<Vec<_>>()
    };
    assert_eq!(widths([3.0, 0.0, 61.0, 1.0], 0.0).await, [10, 10, 10, 10, 10, 11]);
    assert_eq!(widths([3.0, 0.0, 25.0, 1.0], 0.0).await, [10, 10, 5]);
    assert_eq!(widths([23.0, 0.0, 24.0, 1.0], 1.0).await, [10, 14]);
    assert_eq!(widths([-8.0, 0.0, 30.0, 1.0], 0.0).await, [12, 10]);
}

fn in_order(regions: [Region; 2]) -> gpublur::Options {
    let mut options = with(regions);
    options.overlap = Overlap::Later;
    options
}

#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn a_weak_region_over_a_strong_one_warns_or_yields() {
    let original = noisy_image(60, 40, 3, false);
    let weak = rectangle([8.0, 16.0, 40.0, 8.0], gaussian(1.0));
    let background = rectangle([0.0, 0.0, 5.0, 5.0], gaussian(6.0)).inverted();
    for strong in [rectangle([8.0, 13.0, 40.0, 14.0], Effect::Pixelate(Some(20))), background] {
        let alone = on_all(&original, with([strong.clone()])).await;
        let mut options = with([strong, weak.clone()]);
        assert_eq!(on_all(&original, options.clone()).await, alone);
        assert_eq!(warnings(&original, options.clone()).await, []);
        options.overlap = Overlap::Later;
        assert_ne!(on_all(&original, options.clone()).await, alone);
        assert!(warnings(&original, options).await.concat().contains("(8, 16) is weaker"));
    }
    // Their boxes overlap, and they do not.
    let disc = |corner, sigma| {
        Region::new(Shape::Ellipse([corner, corner, 20.0, 20.0]), gaussian(sigma)).unwrap()
    };
    assert_eq!(warnings(&original, in_order([disc(0.0, 5.0), disc(16.0, 2.0)])).await, []);
}

#[async_test]
async fn the_faint_end_of_a_feather_or_a_grade_uncovers_too() {
    let original = noisy_image(120, 20, 1, false);
    let hidden_at = |x| rectangle([x, 0.0, 8.0, 20.0], Effect::Pixelate(Some(8)));
    let fading = |sigma| rectangle([0.0, 0.0, 10.0, 20.0], gaussian(sigma)).with_feather(100.0);
    for (x, later, expected) in [
        (80.0, fading(0.6), 1),
        (80.0, fading(6.0).and_then(Region::graded), 1),
        // There only sizes show that are stronger than the pixelation.
        (12.0, fading(8.0).and_then(Region::graded), 0),
    ] {
        let warnings = warnings(&original, in_order([hidden_at(x), later.unwrap()])).await;
        assert_eq!(warnings.iter().filter(|it| it.contains("uncovers")).count(), expected);
    }
}

#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn strongest_sees_through_a_peaked_kernel_and_a_sliver_of_a_block() {
    let (original, blur) = (noisy_image(30, 20, 1, false), gaussian(3.0));
    let all = rectangle([0.0, 0.0, 30.0, 20.0], blur);
    let alone = on_all(&original, with([all.clone()])).await;
    for seeming in [
        rectangle([5.0, 5.0, 9.0, 9.0], peaked()),
        rectangle([-39.0, -39.0, 40.0, 50.0], Effect::Pixelate(Some(20))),
    ] {
        let mut options = with([all.clone(), seeming]);
        options.overlap = Overlap::Strongest;
        assert_eq!(on_all(&original, options).await, alone);
    }
}

/// A wide kernel with three quarters of its weight at the centre.
fn peaked() -> Effect {
    let mut rows = vec![vec![1.0; 31]; 31];
    rows[15][15] = 3000.0;
    Effect::Blur(Some(Stencil::custom(rows).unwrap()))
}

#[async_test]
async fn a_faint_mask_and_an_inversion_of_everything_get_warnings() {
    let (original, black) = (noisy_image(9, 9, 1, false), Effect::Fill([0; 3]));
    let faint = Region::new(Shape::Mask { data: vec![200], width: 1, height: 1 }, black.clone());
    assert!(warnings(&original, with([faint.unwrap()])).await.concat().contains("200 of 255"));
    let all = rectangle([0.0, 0.0, 9.0, 9.0], black).inverted();
    assert!(warnings(&original, with([all])).await.concat().contains("hide nothing"));
}

#[async_test]
async fn an_effect_that_hides_little_gets_a_warning() {
    for (effect, words) in [
        (peaked(), "fine detail"),
        (Effect::Blur(Some(Stencil::mean(0).unwrap())), "radius is 0"),
        (Effect::Blur(Some(Stencil::manhattan(50).unwrap())), "manhattan"),
        (Effect::Blur(Some(Stencil::mean([0, 9]).unwrap())), "one axis"),
        (Effect::Pixelate(Some(1)), "block is 1"),
    ] {
        let options = with([rectangle([1.0, 1.0, 5.0, 5.0], effect)]);
        let warnings = warnings(&noisy_image(9, 9, 1, false), options).await;
        assert!(warnings.len() == 1 && warnings[0].contains(words), "{warnings:?}");
    }
}

#[async_test]
async fn an_effect_under_a_quarter_of_its_regions_size_gets_one_warning() {
    let original = noisy_image(300, 100, 1, false);
    // Its default size is 24.
    let head = |x, effect| Region::new(Shape::Ellipse([x, 2.0, 80.0, 96.0]), effect).unwrap();
    let sliver = rectangle([0.0, 0.0, 200.0, 3.0], Effect::Pixelate(None));
    for (regions, expected) in [
        (vec![head(0.0, gaussian(6.0)), head(100.0, Effect::Pixelate(Some(13)))], 0),
        (vec![head(0.0, gaussian(5.9))], 1),
        (vec![head(0.0, Effect::Pixelate(Some(12)))], 1),
        (vec![head(0.0, gaussian(2.0)), head(100.0, gaussian(3.0))], 1),
        (vec![head(0.0, gaussian(2.0)), head(9.0, Effect::Fill([0; 3]))], 1),
        (vec![head(0.0, gaussian(2.0)), head(0.0, Effect::Fill([0; 3]))], 0),
        (vec![head(0.0, gaussian(2.0)).inverted()], 0),
        (vec![sliver, head(290.0, Effect::Pixelate(None))], 0),
    ] {
        let warnings = warnings(&original, with(regions)).await;
        let codes = Vec::from_iter(warnings.iter().map(|warning| warning.code));
        assert_eq!(codes, [WarningCode::WeakEffect].repeat(expected), "{warnings:?}");
    }
}

#[async_test]
async fn hiding_no_region_changes_nothing_and_says_so() {
    let (original, options) = (noisy_image(9, 9, 3, false), gpublur::Options::hiding([]));
    assert_eq!(on_all(&original, options.clone()).await, numbers(&original));
    assert_eq!(warnings(&original, options).await[0].code, WarningCode::NothingHidden);
}

#[async_test]
async fn a_graded_blur_is_a_smaller_blur_where_the_cover_is_less() {
    let original = noisy_image(4, 40, 1, false);
    // Four columns, whose covers are 0, 1/4, 1/2 and 1, as nearly as bytes hold them.
    let mask = Shape::Mask { data: vec![0, 64, 128, 255], width: 4, height: 1 };
    let down = |radius| Stencil::mean([radius, 0]).unwrap();
    let region = Region::new(mask, Effect::Blur(Some(down(8)))).unwrap().graded().unwrap();
    let graded = on_all(&original, with([region])).await;
    for (column, radius) in [0, 2, 4, 8].into_iter().enumerate() {
        let of_column =
            |all: &[f64]| all.iter().skip(column).step_by(4).copied().collect::<Vec<_>>();
        let exact = on_all(&original, down(radius).into()).await;
        assert_close(&of_column(&graded), &of_column(&exact), 1.0, &radius);
    }
}

#[async_test]
async fn a_picture_under_alpha_0_is_cleared_or_kept_with_a_warning() {
    let mut options = with([rectangle([0.0, 0.0, 1.0, 1.0], Effect::Fill([5; 3]))]);
    options.keep_invisible = true;
    let erased = image(4, 1, 2, vec![1_u8, 0, 70, 0, 90, 0, 30, 1]);
    assert_eq!(
        on_all(&erased, options.clone()).await,
        [5.0, 255.0, 70.0, 0.0, 90.0, 0.0, 30.0, 1.0]
    );
    assert!(warnings(&erased, options.clone()).await[0].contains("invisible"));
    let flat = image(3, 1, 2, vec![255_u8, 0, 255, 0, 9, 9]);
    assert_eq!(warnings(&flat, options.clone()).await, []);
    options.keep_invisible = false;
    assert_eq!(on_all(&erased, options.clone()).await, [5.0, 255.0, 0.0, 0.0, 0.0, 0.0, 30.0, 1.0]);
    assert_eq!(warnings(&erased, options).await, []);
}
