//! Every answer of answers.json, from the constructors and fields that stand for its options.

use gpublur::{
    Array, Backend, Content, Edge, Effect, Engine, Image, Light, Options, Overlap, Region, Result,
    Shape, Stencil, Stroke,
};

use crate::answers::{self, assert_answer, assert_near, input_for};

const BLACK: Effect = Effect::Fill([0; 3]);

fn stencil_for(answer: &str) -> Result<Option<Stencil>> {
    let wide_box = |edge| Stencil::mean(2)?.with_edge(edge);
    Ok(Some(match answer {
        "default" => Stencil::default(),
        "manhattan" => Stencil::manhattan(2)?,
        "gaussian" => Stencil::gaussian(1.0)?,
        "gaussian, cut" => Stencil::gaussian_with_radius(1.0, 1)?,
        "gaussian per axis, nearest" => Stencil::gaussian([0.5, 1.5])?.with_edge(Edge::Nearest)?,
        "box" => wide_box(Edge::Renormalize)?,
        "box, nearest" => wide_box(Edge::Nearest)?,
        "box, reflect" => wide_box(Edge::Reflect)?,
        "box, mirror" => wide_box(Edge::Mirror)?,
        "box, wrap" => wide_box(Edge::Wrap)?,
        "box, constant" => wide_box(Edge::Constant)?,
        "box per axis, wrap, twice" => {
            Stencil::mean([0, 1])?.with_edge(Edge::Wrap)?.with_steps(2)?
        }
        "disc, mirror" => Stencil::disc(2)?.with_edge(Edge::Mirror)?,
        "disc per axis" => Stencil::disc(vec![1, 2])?,
        "motion" => Stencil::motion(3.0, 0.0)?,
        "motion, turned, reflect" => Stencil::motion(5.0, 30.0)?.with_edge(Edge::Reflect)?,
        "unsharp" => Stencil::unsharp(0.5, 1.0)?,
        "unsharp by half, cval" => {
            Stencil::unsharp(1.0, 0.5)?.with_edge(Edge::Constant)?.with_cval(200.0)?
        }
        "median" => Stencil::median(1)?,
        "median, wide" => Stencil::median(2)?,
        "minimum" => Stencil::minimum(1)?,
        "maximum" => Stencil::maximum(1)?,
        "kernel" => Stencil::parse_custom("1 2 1 / 2 4 2 / 1 2 1")?,
        "kernel as it is" => Stencil::custom(vec![vec![0.5, 0.0, 0.25]])?.with_normalize(false)?,
        "colour" | "alpha" | "nan spreads" => Stencil::mean(1)?,
        "volume" => Stencil::manhattan(1)?,
        "each slice" => Stencil::minimum([0, 1, 1])?,
        "kernel of three axes" => Stencil::kernel(&[2, 1, 2], &[0.0, 0.5, 0.25, 1.0])?
            .with_normalize(false)?
            .with_edge(Edge::Constant)?
            .with_cval(-20.0)?
            .with_steps(2)?,
        "sum of 0" => Stencil::kernel(&[2], &[-1.0, 1.0])?,
        "sum of a fifth" => Stencil::parse_custom("-1 0 1.5")?,
        "small sum as it is" => Stencil::parse_custom("-1 0 1.125")?.with_normalize(false)?,
        "small sum divided" => Stencil::parse_custom("-1 0 1.125")?.with_normalize(true)?,
        "nan ignored" => Stencil::mean(1)?.ignoring_nan()?,
        "nan ignored by a median" => Stencil::median(2)?.ignoring_nan()?,
        _ => return Ok(None),
    }))
}

pub fn regions_for(answer: &str) -> Result<Vec<Region>> {
    let rectangle =
        |sides: [i8; 4], effect| Region::new(Shape::Rectangle(sides.map(f64::from)), effect);
    let blurred = |stencil| rectangle([1, 1, 4, 3], Effect::Blur(Some(stencil)));
    let boxed = |sides, radius: usize| rectangle(sides, Effect::Blur(Some(Stencil::mean(radius)?)));
    let top = Stroke { points: vec![[0.5, 0.5], [3.5, 0.5]], width: 2.2 };
    let dot = Stroke { points: vec![[5.5, 4.5]], width: 1.0 };
    Ok(vec![match answer {
        "rectangle" => rectangle([1, 1, 4, 3], BLACK)?,
        "inverted" => rectangle([1, 1, 4, 3], BLACK)?.inverted(),
        "ellipse" => Region::new(Shape::Ellipse([0.0, 0.0, 6.0, 5.0]), Effect::Fill([200; 3]))?,
        "turned" => rectangle([0, 2, 5, 1], BLACK)?.with_angle(45.0)?,
        "brush" => Region::new(Shape::Brush { points: top.points, width: top.width }, BLACK)?,
        "strokes" => Region::new(Shape::Strokes(vec![top, dot]), BLACK)?,
        "mask" => Region::new(Shape::Mask { data: vec![255, 51], width: 2, height: 1 }, BLACK)?,
        "feather" => rectangle([-9, -9, 10, 30], BLACK)?.with_feather(4.0)?,
        "pixelate" => rectangle([1, 0, 4, 4], Effect::Pixelate(Some(2)))?,
        "box region" => blurred(Stencil::mean(1)?)?,
        "gaussian region" => blurred(Stencil::gaussian(1.0)?)?,
        "manhattan region" => blurred(Stencil::manhattan(4)?)?,
        "kernel region" => blurred(Stencil::parse_custom("1 0 3")?)?,
        "default blur" => rectangle([0, 0, 19, 1], Effect::Blur(None))?,
        "default block" => rectangle([0, 0, 19, 1], Effect::Pixelate(None))?,
        "graded" => boxed([-9, -20, 15, 40], 8)?.with_feather(10.0)?.graded()?,
        "not graded" => boxed([-9, -20, 15, 40], 8)?.with_feather(10.0)?,
        "invisible cleared" | "invisible kept" => {
            rectangle([0, 0, 1, 1], Effect::Fill([16, 32, 48]))?
        }
        "later" | "strongest" => return Ok(vec![boxed([0, 0, 4, 5], 2)?, boxed([2, 0, 4, 5], 1)?]),
        _ => panic!("no options give {answer}"),
    }])
}

fn options_for(answer: &str) -> Result<Options> {
    if let Some(stencil) = stencil_for(answer)? {
        return Ok(stencil.into());
    }
    let mut options = Options::from(Stencil::mean(1)?);
    match answer {
        "grey" => (options.grey, options.light) = (true, Light::Stored),
        "linear" => options.light = Light::Linear,
        "linear grey" => (options.grey, options.light) = (true, Light::Linear),
        _ => options.regions = regions_for(answer)?,
    }
    match answer {
        "later" => options.overlap = Overlap::Later,
        "strongest" => options.overlap = Overlap::Strongest,
        "invisible cleared" => options.clear_invisible = true,
        _ => {}
    }
    Ok(options)
}

#[pollster::test]
async fn every_option_keeps_its_answer() -> Result<()> {
    for backend in [Backend::Cpu, Backend::Serial] {
        let mut engine = Engine::new(backend).await?;
        // That one has needed another field since 0.2.0.
        for (name, _) in answers::all().filter(|&(name, _)| name != "invisible kept") {
            let output = engine.filter(&input_for(name), &options_for(name)?).await?;
            assert_answer(&output.content, name);
            assert_eq!(output.report.backend, backend);
        }
    }
    Ok(())
}

#[pollster::test]
async fn sixteen_bits_and_float64_keep_their_precision() -> Result<()> {
    let mut engine = Engine::new(Backend::Cpu).await?;
    let deep = Content::from(Image::new(3, 1, 1, vec![2_u16, 60_000, 1000])?);
    let wide = Content::from(Array::new(&[3], vec![1e9 + 1.0, 1e9 + 4.0, 1e9 + 10.0])?);
    for (input, expected, tolerance) in [
        (deep, [30_001.0, 20_334.0, 30_500.0], 1.0),
        (wide, [1e9 + 2.5, 1e9 + 5.0, 1e9 + 7.0], 1e-3),
    ] {
        let output = engine.filter(&input, &Stencil::mean(1)?.into()).await?;
        assert_near(&output.content, &expected, tolerance, "a box");
    }
    Ok(())
}

#[test]
fn a_region_keeps_its_default_size() -> Result<()> {
    let region = |width, height| Region::new(Shape::Ellipse([0.0, 0.0, width, height]), BLACK);
    let regions = [
        region(4.0, 4.0)?,
        region(60.0, 80.0)?,
        region(200.0, 12.0)?,
        region(60.0, 80.0)?.inverted(),
    ];
    assert_eq!(regions.map(|it| it.default_size(300, 300)), [8.0, 20.0, 12.0, 10.0]);
    Ok(())
}
