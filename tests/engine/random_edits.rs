//! Seeded random regions on both fast backends, in tiles so small that most regions cross a seam.

use gpublur::testing::{self, Forced, Method};
use gpublur::{
    AdapterId, Backend, Content, Control, Effect, Engine, Light, Options, Overlap, Picture, Region,
    Shape, Stencil, Stroke,
};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::*;

const SIZE: [usize; 2] = [83, 61];

struct Dice(TestRng);

impl Dice {
    fn new() -> Self {
        Self(TestRng::deterministic_rng(RngAlgorithm::ChaCha))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// Often a whole or a half, which puts outlines exactly through the centres of pixels.
    fn number(&mut self, least: f64, most: f64) -> f64 {
        let any = self.0.random_range(least..most);
        [any, any.ceil(), (2.0 * any).ceil() / 2.0][self.below(3)]
    }

    fn point(&mut self) -> [f64; 2] {
        SIZE.map(|side| self.number(-15.0, side as f64))
    }

    fn path(&mut self) -> Vec<[f64; 2]> {
        (0..=self.below(6)).map(|_| self.point()).collect()
    }

    fn shape(&mut self) -> Shape {
        let ([x, y], width, height) =
            (self.point(), self.number(0.3, 60.0), self.number(0.3, 50.0));
        match self.below(7) {
            0 | 1 => Shape::Rectangle([x, y, width, height]),
            2 | 3 => Shape::Ellipse([x, y, width, height]),
            4 => Shape::Brush { points: self.path(), width: width / 3.0 },
            5 => {
                let strokes = [width, height].map(|side| (self.path(), side / 3.0));
                Shape::Strokes(strokes.map(|(points, width)| Stroke { points, width }).into())
            }
            _ => {
                let (width, height) = (1 + self.below(9), 1 + self.below(120));
                let data = (0..width * height)
                    .map(|_| [0, 0, 255, 255, self.below(256) as u8][self.below(5)]);
                Shape::Mask { data: data.collect(), width, height }
            }
        }
    }

    fn effect(&mut self) -> Effect {
        let (radius, edge) = ([self.below(4), self.below(5)], EDGES[self.below(6)]);
        match self.below(9) {
            0 => Effect::Blur(Some(at_edge(Stencil::gaussian(self.number(0.2, 1.0)), edge))),
            1 => Effect::Blur(Some(at_edge(Stencil::mean(radius), edge).with_steps(2).unwrap())),
            2 => Effect::Blur(Some(at_edge(Stencil::disc(radius), edge))),
            3 => Effect::Blur(Stencil::parse_custom(["-1 3 -1", "-1 0 1"][self.below(2)]).ok()),
            4 | 5 => Effect::Pixelate(Some(1 + self.below(25))),
            6 => Effect::Pixelate([None, Some(1000)][self.below(2)]),
            _ => Effect::Fill([(); 3].map(|()| self.below(256) as u8)),
        }
    }

    /// A setting that the shape or the effect does not take is left out.
    fn region(&mut self) -> Region {
        let mut region = Region::new(self.shape(), self.effect()).unwrap();
        if self.one_in(2) {
            let feather = [0.01, 1.0, self.number(1.0, 40.0)][self.below(3)];
            region = region.clone().with_feather(feather).unwrap_or(region);
        }
        if self.one_in(2) {
            let angle = [90.0, 45.0, self.number(-400.0, 400.0)][self.below(3)];
            region = region.clone().with_angle(angle).unwrap_or(region);
        }
        if self.one_in(3) {
            region = region.clone().graded().unwrap_or(region);
        }
        if self.one_in(2) {
            let mut head = || {
                let ([x, y], side) = (self.point(), self.number(5.0, 50.0));
                ([x, y, side, 1.25 * side], self.number(-40.0, 40.0))
            };
            region = region.clone().sparing([head(), head()]).unwrap_or(region);
        }
        match self.below(8) {
            0 => region.inverted(),
            1 => testing::as_background(region),
            _ => region,
        }
    }

    fn options(&mut self) -> Options {
        let mut options = with((0..=self.below(5)).map(|_| self.region()).collect::<Vec<_>>());
        (options.grey, options.clear_invisible) = (self.one_in(6), self.one_in(4));
        options.light = [Light::Stored, Light::Linear][self.below(2)];
        options.overlap = [Overlap::Later, Overlap::Strongest][self.below(2)];
        options
    }

    /// Noise of any depth and channels. If it has alpha, a band of it is invisible.
    fn picture(&mut self) -> Content {
        let (channels, is_deep, [width, height]) = (1 + self.below(4), self.one_in(3), SIZE);
        let levels =
            numbers(&noisy_image(width, height, channels, is_deep)).into_iter().enumerate();
        let is_erased = |index: usize| {
            channels % 2 == 0 && index % channels == channels - 1 && index / channels % width < 9
        };
        let levels = levels.map(|(index, level)| if is_erased(index) { 0 } else { level as u16 });
        match is_deep {
            true => image(width, height, channels, levels.collect::<Vec<_>>()),
            false => {
                image(width, height, channels, levels.map(|level| level as u8).collect::<Vec<_>>())
            }
        }
    }
}

fn tiled(backend: Backend) -> Forced {
    match backend {
        Backend::Gpu => Forced { tile_cells: Some(6000), ..only(Method::General) },
        _ => Forced { tile_cells: Some(1500), ..plain() },
    }
}

/// Changes one picture's edit again and again, and verifies each result. So every pixel that is
/// kept from the last result is checked too.
async fn edit_at_random(engine: &mut Engine, pictures: usize) {
    let (mut dice, control) = (Dice::new(), &Control::default());
    for _ in 0..pictures {
        let (mut picture, mut options) = (Picture::new(dice.picture()), dice.options());
        for _ in 0..4 {
            let report = picture.filter(engine, &options, control).await.unwrap();
            let verdict = picture.verify(engine, control).await.unwrap();
            let layout = picture.original().as_image().map(|image| image.channels());
            assert_eq!((report.backend, verdict.checked), (engine.backend(), verdict.total));
            assert!(verdict.passed, "{verdict:?} {layout:?} {options:?}");

            let (regions, any) = (&mut options.regions, dice.below(1000));
            let (place, count) = (any % regions.len(), regions.len());
            match dice.below(4) {
                0 => regions[place] = dice.region(),
                1 if count > 1 => drop(regions.remove(place)),
                2 => regions.swap(place, count - 1),
                _ => regions.insert(place, dice.region()),
            }
        }
    }
}

/// A browser's software adapter is several times slower than the native one.
const PICTURES: usize = if cfg!(target_arch = "wasm32") { 12 } else { 80 };

#[async_test]
async fn gpu_edits() {
    let engine = &mut lent_engine(Backend::Gpu, tiled(Backend::Gpu)).await;
    edit_at_random(engine, PICTURES).await;
}

#[async_test]
async fn cpu_edits() {
    edit_at_random(&mut engine(Backend::Cpu, tiled(Backend::Cpu)).await, 3 * PICTURES).await;
}

#[async_test]
async fn edits_shared_by_two_devices() {
    let adapters = [AdapterId::HighPerformance; 2];
    let mut engine =
        testing::engine(Some(Backend::Gpu), &adapters, tiled(Backend::Gpu)).await.unwrap();
    edit_at_random(&mut engine, PICTURES / 4).await;
}

/// These are long enough to go to the pool, whose workers see only their tile's input.
#[async_test]
#[cfg_attr(target_arch = "wasm32", ignore = "natively only")]
async fn edits_shared_by_threads() {
    let (engine, original) =
        (&mut engine(Backend::Cpu, plain()).await, noisy_image(500, 400, 4, false));
    for edge in EDGES {
        let blur = Effect::Blur(Some(at_edge(Stencil::gaussian(9.0), edge)));
        let options = with([
            rectangle([-9.0, -9.0, 400.0, 300.0], blur).with_feather(20.0).unwrap(),
            rectangle([300.0, 100.0, 190.0, 290.0], Effect::Pixelate(None)),
            rectangle([470.0, 0.0, 30.0, 400.0], Effect::Fill([255, 0, 0])),
        ]);
        let verdict =
            filter(engine, &original, options.clone()).await.verify(&original, &options).await;
        assert!(verdict.unwrap().passed, "{edge:?}");
    }
}

#[async_test]
async fn a_dense_brush_with_a_wide_feather_is_exact() {
    let spiral = (0..1000).map(|step| {
        let (turn, radius) = (f64::from(step) / 80.0, f64::from(step) / 12.0);
        [150.0 + radius * turn.cos(), 110.0 + radius * turn.sin()]
    });
    let brush =
        Region::new(Shape::Brush { points: spiral.collect(), width: 7.0 }, Effect::Fill([0; 3]));
    let options = with([brush.unwrap().with_feather(25.0).unwrap()]);
    for backend in [Backend::Gpu, Backend::Cpu] {
        conforms(
            &mut engine(backend, plain()).await,
            &noisy_image(300, 220, 3, false),
            options.clone(),
        )
        .await;
    }
}
